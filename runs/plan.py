"""Decides what a request to train means for a folder, and checks it before any work starts."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from ..core.errors import UserError
from ..core.progress import SILENT, Reporter
from ..training.settings import Settings, gather_options
from ..training.task import Task
from .folder import bytes_needed, check_space, check_vacant, claimed, unread
from .run import CHOICES, MANIFEST, Run, check_no_import_stopped


@dataclass(frozen=True)
class Plan:
    folder: Path
    settings: Settings
    device: str
    existing: Run | None
    overwrite: bool = False
    """Replace the run in the folder if its settings differ."""

    def __post_init__(self) -> None:
        if self.existing is None:
            self.settings.check_memory()

    @property
    def has_work(self) -> bool:
        run = self.existing
        return run is None or (run.origin is None and run.step < self.settings.steps)

    @property
    def bytes_needed(self) -> int:
        s, done = self.settings, self.existing.step if self.existing else -1
        steps = s.checkpoint_steps()
        return bytes_needed(s, s.weight_shapes(), sum(step > done for step in steps), len(steps))

    def carry_out(self, reporter: Reporter = SILENT) -> Run:
        if self.existing and not self.has_work:
            # Asking for just the steps that a stopped run has made calls it finished.
            is_shortened = self.existing.settings != self.settings
            return replace(self.existing, settings=self.settings).commit() if is_shortened else self.existing
        from ..training.trainer import pick_device
        from .loop import train_to_end

        device = pick_device(self.device)
        s = self.settings
        check_space(self.folder, self.bytes_needed, "Make room, or raise checkpoint_every.")
        with claimed(self.folder):
            # Another process may have trained between the plan and the lock.
            run = plan(self.folder, None, asdict(s), self.overwrite).existing
            if run is None or not run.checkpoints:
                task = Task.shuffled(s.modulus, s.train_fraction, s.seed, s.operation)
                with unread(self.folder, reporter):
                    (self.folder / CHOICES).unlink(missing_ok=True)
                    run = Run.create(self.folder, s, task)
            return train_to_end(replace(run, settings=s).commit(), device, reporter)


def plan(folder: Path, config: Path | None, options: Mapping[str, Any], overwrite: bool = False) -> Plan:
    """Settings that are not asked for come from the run in `folder` if there is one, else from the paper."""
    asked = gather_options(config, options)
    device = asked.pop("device", "auto")
    if not (folder / MANIFEST).exists():
        check_no_import_stopped(folder)
        check_vacant(folder)
        return Plan(folder, Settings(**asked), device, None)

    run = Run.open(folder)
    if run.origin:
        _check_untouched(run, asked)
        return Plan(folder, run.settings, device, run)
    settings = replace(run.settings, **asked)
    old, new = asdict(run.settings), asdict(settings)
    changes = [f"{k} is {old[k]}, not {new[k]}" for k in old if k != "steps" and old[k] != new[k]]
    if settings.steps < run.step:
        changes.append(f"it has {run.step:,} steps, more than {settings.steps:,}")
    # A run that never got to its first commit has nothing to lose.
    if changes and (overwrite or not run.checkpoints):
        return Plan(folder, settings, device, None, overwrite)
    if changes:
        raise UserError(
            f"{folder} holds another run ({'; '.join(changes)}). "
            "Name a new folder, or replace that run with --overwrite."
        )
    if settings.steps == run.step and run.step not in run.checkpoints:
        raise UserError(f"{folder} stopped at step {run.step:,}, between checkpoints. Ask for more steps.")
    return Plan(folder, settings, device, run)


def _check_untouched(run: Run, asked: Mapping[str, Any]) -> None:
    """Another program's optimiser and recipe are not in the run, so it cannot be trained on."""
    assert run.origin
    if asked:
        raise UserError(
            f"{run.folder} holds weights from {run.origin.source}, and grokfilm never trains over those. "
            f"Leave out {', '.join(asked)}, or name a new folder to train in."
        )
    if not run.checkpoints:
        raise UserError(f"{run.folder} has no checkpoints yet. Its training loop must save one first.")
