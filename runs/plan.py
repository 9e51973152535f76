"""Decides what a request to train means for a folder, and checks it before any work starts."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..core.errors import UserError
from ..core.progress import SILENT, Reporter
from ..training.options import gather_options, with_preset
from ..training.settings import Settings
from ..training.task import Task
from ..training.user_files import NO_FILES, UserFiles, take_files
from .folder import bytes_needed, check_vacant
from .run import MANIFEST, Run, check_no_import_stopped

# Changing these does not make it another run.
ADJUSTABLE = ("steps", "until_settled", "method")


@dataclass(frozen=True)
class Plan:
    folder: Path
    settings: Settings
    device: str
    existing: Run | None
    overwrite: bool = False
    """Replace the run in the folder if its settings differ."""
    files: UserFiles = NO_FILES

    def __post_init__(self) -> None:
        if self.existing is None:
            self.settings.check_memory()
            self.files.check_table(self.settings)
        if self.has_work:
            self.files.model(self.settings)

    @property
    def has_work(self) -> bool:
        run = self.existing
        return run is None or (run.origin is None and run.step < self.settings.steps)

    def task(self) -> Task:
        run = self.existing
        return run.task if run and run.checkpoints else self.files.task(self.settings)

    def bytes_needed(self, shapes: Mapping[str, Sequence[int]] | None = None) -> int:
        """Until a network has been built, the paper's stands in for it, once for each layer."""
        s, done = self.settings, self.existing.step if self.existing else -1
        shapes = shapes or {name: (s.layers, *shape) for name, shape in s.weight_shapes().items()}
        steps = s.checkpoint_steps()
        return bytes_needed(s, shapes, sum(step > done for step in steps), len(steps))

    def renewed(self, asked: Mapping[str, Any]) -> "Plan":
        """For the folder as it is now."""
        return plan_exactly(self.folder, asked, self.device, self.files, self.overwrite)

    def carry_out(self, reporter: Reporter = SILENT) -> Run:
        if self.existing and not self.has_work:
            # Asking for just the steps that a stopped run has made calls it finished.
            is_adjusted = self.existing.settings != self.settings
            return replace(self.existing, settings=self.settings).commit() if is_adjusted else self.existing
        from .launch import launch

        return launch([self], reporter)[0]


def plan(folder: Path, config: Path | None, options: Mapping[str, Any], overwrite: bool = False) -> Plan:
    """Settings that are not asked for come from the run in `folder` if there is one, else from the paper."""
    asked, files = take_files(gather_options(config, options))
    device = asked.pop("device", "auto")
    intended = plan_exactly(folder, with_preset(asked), device, files, overwrite)
    if idle := [name for name in intended.settings.unused if name in asked]:
        raise UserError(f"The model {intended.settings.model} has no {' or '.join(idle)}. Leave that out.")
    return intended


def plan_exactly(
    folder: Path, asked: Mapping[str, Any], device: str, files: UserFiles, overwrite: bool = False
) -> Plan:
    """`asked` holds fields of `Settings`."""
    if not (folder / MANIFEST).exists():
        check_no_import_stopped(folder)
        check_vacant(folder)
        usual: dict[str, Any] = {"until_settled": "steps" not in asked}
        return Plan(folder, Settings(**usual | dict(asked)), device, None, files=files)

    run = Run.open(folder)
    if run.origin:
        _check_untouched(run, asked)
        return Plan(folder, run.settings, device, run)
    exact = {"until_settled": False} if "steps" in asked else {}
    settings = replace(run.settings, **exact | dict(asked))
    # A run that never got to its first commit has nothing to lose.
    if (overwrite or not run.checkpoints) and _changes(run, settings, files):
        # Where the old run happened to settle says nothing about the new one.
        settings = replace(settings, steps=Settings.steps) if settings.until_settled else settings
        # Nor does its method's name.
        return Plan(folder, replace(settings, method=asked.get("method")), device, None, overwrite, files)
    check_same_run(run, settings, files)
    if settings.steps == run.step and run.step not in run.checkpoints:
        raise UserError(f"{folder} stopped at step {run.step:,}, between checkpoints. Ask for more steps.")
    return Plan(folder, settings, device, run, files=files)


def check_same_run(run: Run, settings: Settings, files: UserFiles) -> None:
    if run.origin:
        _check_untouched(run, asdict(settings))
    if changes := _changes(run, settings, files):
        raise UserError(
            f"{run.folder} holds another run ({'; '.join(changes)}). "
            "Name a new folder, or replace that run with --overwrite."
        )


def _changes(run: Run, settings: Settings, files: UserFiles) -> list[str]:
    old, new = asdict(run.settings), asdict(settings)
    changes = [f"{k} is {old[k]}, not {new[k]}" for k in old if k not in ADJUSTABLE and old[k] != new[k]]
    if settings.steps < run.step:
        changes.append(f"it has {run.step:,} steps, more than {settings.steps:,}")
    has_table = files.answers is not None and run.checkpoints and not changes
    if has_table and not np.array_equal(run.task.answers, files.task(settings).answers):
        changes.append(f"{settings.table} held other answers")
    if run.stored and not changes and files.digest(settings) not in (None, run.stored.source_digest):
        changes.append(f"the code of {settings.model} has changed")
    return changes


def _check_untouched(run: Run, asked: Mapping[str, Any]) -> None:
    """Another program's optimiser and recipe are not in the run, so it cannot be trained on."""
    assert run.origin
    if asked:
        raise UserError(
            f"{run.folder} holds weights from {run.origin.source}, and grokfilm never trains over those. "
            f"Leave out {', '.join(asked)}, or name a new folder to train in."
        )
    if not run.checkpoints and not run.is_log_only:
        raise UserError(f"{run.folder} has no checkpoints yet. Its training loop must save one first.")
