"""The `sweep` command."""

import shlex
from pathlib import Path
from typing import Annotated, Any, TypedDict

from cyclopts import Group, Parameter

from ..api.sweep import DEFAULT_SWEEP, Sweep
from ..api.sweep import sweep as run_sweep
from ..core.errors import UserError
from ..runs.grid import PAPER
from .progress import Terminal

GRID = Group("Grid", help="One value or several for each, as for `train`. Seeds may be ranges: --seed 0-4 10")
# Values stay text here, so that the options and a TOML file are read by the same rules.
SINGLE = {"preset": str, "table": str, "method": str}
Values = TypedDict("Values", dict.fromkeys(PAPER, list[str]) | SINGLE, total=False)  # type: ignore[misc]


def sweep(
    folder: Path = DEFAULT_SWEEP,
    /,
    *,
    grid: Annotated[Values | None, Parameter(name="*", consume_multiple=True, group=GRID)] = None,
    config: Path | None = None,
    device: str | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    dry_run: bool = False,
) -> None:
    """Train and analyse every combination of the values given, and write a table of outcomes.

    Args:
        folder: Holds a folder for each run. It remembers the grid, so later commands give only changes.
        config: A TOML file with a value or a list for each setting; options override it.
        device: auto, cpu, cuda, cuda:N or mps. [default: auto]
        workers: Runs to train at once on this machine. [default: one for each core]
        scheduler: The address of a Dask scheduler whose workers see the folder.
        dry_run: Check the grid and list its runs, without training.
    """
    asked: dict[str, Any] = {**(grid or {}), "device": device}
    done = run_sweep(
        folder,
        config=config,
        workers=workers,
        scheduler=scheduler,
        dry_run=dry_run,
        reporter=Terminal(),
        **asked,
    )
    if dry_run:
        print("\n".join(f"{trial.status:<12}{folder / trial.folder.name}" for trial in done.trials))
        return
    print(_table(done))
    for trial in done.failed:
        print(f"{trial.folder.name} failed. {trial.error}")
    print(f"Wrote {done.table}. For figures: grokfilm figure {shlex.quote(str(folder))}", flush=True)
    if done.failed:
        raise UserError(
            f"{len(done.failed):,} of {len(done.trials):,} runs failed. The same command tries them again."
        )


def _table(done: Sweep) -> str:
    names = done.swept or ["seed"]
    rows = [[*names, "outcome", "fits at", "groks at", "ends at", "test accuracy", "key frequencies"]]
    for trial in done.trials:
        row = ["-" if name in trial.settings.unused else str(getattr(trial.settings, name)) for name in names]
        if found := trial.findings:
            steps = found.fitted_step, found.grokking_step, found.last_step
            row += [found.outcome, *("-" if step is None else f"{step:,}" for step in steps)]
            row += [f"{found.test_accuracy:.1%}", " ".join(map(str, found.key_frequencies)) or "-"]
        rows.append(row if found else [*row, trial.status, *[""] * 5])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
