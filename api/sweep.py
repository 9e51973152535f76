"""Trains and analyses a grid of runs, on this machine or on a cluster."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Unpack

from filelock import FileLock, Timeout

from ..core.cluster import connect
from ..core.errors import UserError
from ..core.files import in_words, user_path
from ..core.progress import AUTOMATIC, Reporter
from ..core.workers import Lost, share_cores, work_locally
from ..runs.folder import check_space
from ..runs.grid import GRID, MAX_RUNS, Grid, GridOptions
from ..runs.plan import Plan, check_same_run, plan_exactly
from ..runs.run import MANIFEST, Run
from ..training.options import gather_options, with_preset
from ..training.settings import Settings
from ..training.user_files import UserFiles, take_files
from .arguments import Folder
from .outcomes import free_table, write_table
from .stages import DEFAULT_RUN
from .together import train_on_a_gpu
from .trials import Findings, Trial, attempt, recall, science_version

DEFAULT_SWEEP = DEFAULT_RUN.with_name("sweep")
TABLE = "outcomes.csv"


@dataclass(frozen=True)
class Sweep:
    table: Path
    """The trials as CSV."""
    swept: Sequence[str]
    """The settings with several values."""
    trials: Sequence[Trial]

    @property
    def failed(self) -> list[Trial]:
        return [trial for trial in self.trials if trial.error]


def sweep(
    folder: Folder = DEFAULT_SWEEP,
    *,
    config: Folder | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    dry_run: bool = False,
    whole_grid: bool = False,
    reporter: Reporter = AUTOMATIC,
    **settings: Unpack[GridOptions],
) -> Sweep:
    """Train and analyse every combination of the settings' values that `folder` does not hold yet.

    Settings that are not given keep the values of the folder's last sweep, unless `whole_grid` is set.
    A run that fails raises nothing: see `Sweep.failed`. With `dry_run`, nothing is trained or written.
    """
    folder = user_path(folder)
    if scheduler is not None and workers is not None:
        raise UserError("workers counts local processes, and a scheduler brings its own. Give one of them.")
    asked, files = take_files(gather_options(Path(config) if config else None, settings))
    device = asked.pop("device", "auto")
    grid = _grid(folder, with_preset(asked), whole_grid)
    plans = [_plan(folder.absolute() / name, recipe, device, files) for name, recipe in grid.runs.items()]
    trials = {intended.folder: recall(intended) for intended in plans}
    # Seed by seed, so that a sweep that is stopped early has tried every recipe.
    jobs = sorted((job for job in plans if not trials[job.folder].findings), key=lambda j: j.settings.seed)
    threads = share_cores(len(jobs), workers)
    if scheduler is None:
        _check_worker(device, science_version())
    _announce(folder, grid, jobs, reporter)
    if dry_run:
        return Sweep(folder / TABLE, grid.swept, list(trials.values()))

    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(folder / ".sweep.lock", blocking=False))
        except Timeout:
            raise UserError(f"Another sweep is at work in {folder}. Wait for it, or stop it.") from None
        cluster = None
        if scheduler is not None and jobs:
            check = partial(_check_worker, device, science_version())
            cluster = stack.enter_context(connect(scheduler, folder, check))
        grid.save(folder)
        table = free_table(folder / TABLE, reporter)
        write_table(table, list(trials.values()))
        if cluster:
            batches = cluster.work(attempt, jobs, reporter)
        else:
            jobs = train_on_a_gpu(jobs, reporter)
            batches = work_locally(attempt, jobs, threads)
        for trial in _follow(jobs, stack.enter_context(closing(batches)), reporter) if jobs else ():
            trials[trial.folder] = trial
            write_table(table, list(trials.values()))
    return Sweep(table, grid.swept, list(trials.values()))


def _grid(folder: Path, asked: dict[str, object], whole_grid: bool) -> Grid:
    if folder.is_file() or (folder / MANIFEST).exists():
        kind = "a file" if folder.is_file() else "a single run"
        raise UserError(f"{folder} is {kind}. Name a folder to hold the sweep's runs.")
    if not (folder / GRID).exists():
        if not asked:
            raise UserError(f"There is no sweep in {folder}. Give a grid, such as: --seed 0-4 --lr 1e-3 3e-3")
        if (folder / TABLE).exists() and not any(folder.glob(f"*/{MANIFEST}")):
            raise UserError(f"{folder} has a {TABLE} that no sweep wrote. Move it, or name a new folder.")
    return (Grid({}) if whole_grid else Grid.saved(folder)).changed(asked)


def _plan(folder: Path, recipe: Settings, device: str, files: UserFiles) -> Plan:
    """A run that has already gone as far as is asked is taken as it is."""
    if (folder / MANIFEST).exists() and (run := Run.open(folder)).step >= recipe.steps:
        recipe = replace(recipe, steps=run.step)
        check_same_run(run, recipe, files)
        return Plan(folder, recipe, device, run)
    return plan_exactly(folder, asdict(recipe), device, files)


def _check_worker(device: str, version: str) -> None:
    if version != science_version():
        raise UserError("A worker has another version of grokfilm. Install the same one on every machine.")
    if device not in ("auto", "cpu"):
        from ..training.devices import check_device

        check_device(device)


def _announce(folder: Path, grid: Grid, jobs: Sequence[Plan], reporter: Reporter) -> None:
    needed = sum(job.bytes_needed() for job in jobs)
    check_space(folder, needed, "Make room, narrow the grid, or raise checkpoint_every.")
    count, begun = len(grid.runs), sum(job.existing is not None for job in jobs)
    runs = "1 run" if count == 1 else f"{count:,} runs"
    tally = f"{runs}: {count - len(jobs):,} finished, {begun:,} to carry on, {len(jobs) - begun:,} new."
    reporter.note(f"{tally} They need about {in_words(needed)}." if jobs else tally)
    if others := {path.parent.name for path in folder.glob(f"*/{MANIFEST}")} - {*grid.runs}:
        reporter.note(f"Runs in {folder} that are outside this grid, and are left alone: {len(others):,}.")


def _follow(
    jobs: Sequence[Plan], batches: Iterator[list[tuple[Plan, Findings | str | Lost]]], reporter: Reporter
) -> Iterator[Trial]:
    """Progress is counted in steps and read from the runs' own folders, wherever the workers are."""
    left, total = {job.folder: job for job in jobs}, sum(job.settings.steps for job in jobs)

    def steps_made() -> int:
        return total - sum(job.settings.steps - _step(job.folder) for job in left.values())

    with reporter.task("Steps", total, steps_made()) as advance:
        for batch in batches:
            for job, result in batch:
                del left[job.folder]
                trial = Trial(job.folder, job.settings)
                if isinstance(result, Findings):
                    trial = replace(trial, findings=result)
                else:
                    cause = result.cause if isinstance(result, Lost) else result
                    trial = replace(trial, error=" ".join(cause.split()) or "It gave no reason.")
                reporter.note(f"{job.folder.name}: {trial.findings.outcome if trial.findings else 'failed'}")
                yield trial
            advance(steps_made(), f"{len(jobs) - len(left):,} of {len(jobs):,} runs")


def _step(folder: Path) -> int:
    manifest = folder / MANIFEST
    return _step_as_of(folder, manifest.stat().st_mtime_ns) if manifest.exists() else 0


@lru_cache(2 * MAX_RUNS)
def _step_as_of(folder: Path, modified: int) -> int:
    return Run.open(folder).step
