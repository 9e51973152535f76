"""Decides what a request to train means for a folder, and checks it before any work starts."""

import math
import shutil
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..core.errors import UserError
from ..core.progress import SILENT, Reporter
from .run import LOSS_LOG, MANIFEST, SPLIT, Run
from .settings import Settings, gather_options
from .task import Task


@dataclass(frozen=True)
class Plan:
    folder: Path
    settings: Settings
    device: str
    existing: Run | None

    @property
    def has_work(self) -> bool:
        return self.existing is None or self.existing.step < self.settings.steps

    def carry_out(self, reporter: Reporter = SILENT) -> Run:
        if self.existing and not self.has_work:
            # Asking for just the steps that a stopped run has made calls it finished.
            is_shortened = self.existing.settings != self.settings
            return replace(self.existing, settings=self.settings).commit() if is_shortened else self.existing
        from .loop import train_to_end
        from .trainer import pick_device

        device = pick_device(self.device)
        self._check_space()
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self.folder / ".training.lock", blocking=False):
                # Another process may have trained between the plan and the lock.
                run = plan(self.folder, None, asdict(self.settings)).existing
                s = self.settings
                if run is None or not run.checkpoints:
                    run = Run.create(
                        self.folder, s, Task.shuffled(s.modulus, s.train_fraction, s.seed, s.operation)
                    )
                return train_to_end(replace(run, settings=s).commit(), device, reporter)
        except Timeout:
            raise UserError(f"Another process is training {self.folder}. Wait for it, or stop it.") from None

    def _check_space(self) -> None:
        done = self.existing.step if self.existing else -1
        count = sum(step > done for step in self.settings.checkpoint_steps())
        needed = count * 4 * sum(math.prod(shape) for shape in self.settings.weight_shapes().values())
        folder = self.folder.absolute()
        free = shutil.disk_usage(next(path for path in (folder, *folder.parents) if path.exists())).free
        if needed > free:
            raise UserError(
                f"{count:,} checkpoints need {needed / 1e9:.1f} GB and the disk has {free / 1e9:.1f} GB "
                "free. Make room, or raise checkpoint_every."
            )


def plan(folder: Path, config: Path | None, options: Mapping[str, Any]) -> Plan:
    """Settings that are not asked for come from the run in `folder` if there is one, else from the paper."""
    asked = gather_options(config, options)
    device = asked.pop("device", "auto")
    if not (folder / MANIFEST).exists():
        _check_vacant(folder)
        return Plan(folder, Settings(**asked), device, None)

    run = Run.open(folder)
    settings = replace(run.settings, **asked)
    old, new = asdict(run.settings), asdict(settings)
    changes = [f"{k} is {old[k]}, not {new[k]}" for k in old if k != "steps" and old[k] != new[k]]
    if settings.steps < run.step:
        changes.append(f"it has {run.step:,} steps, more than {settings.steps:,}")
    if changes:
        raise UserError(f"{folder} holds another run ({'; '.join(changes)}). Name a new folder.")
    if settings.steps == run.step and run.step not in run.checkpoints:
        raise UserError(f"{folder} stopped at step {run.step:,}, between checkpoints. Ask for more steps.")
    return Plan(folder, settings, device, run)


def _check_vacant(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. A run needs a folder.")
    for name in ("checkpoints", "resume", "cache", LOSS_LOG, SPLIT):
        if (folder / name).exists():
            raise UserError(f"{folder} has {name} but no {MANIFEST}, so it is not a run. Name a new folder.")
