"""One function per stage. Heavy libraries load only when there is work."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Unpack

from ..analysis import analyse as cached
from ..analysis.choices import BY_RULE, Choices
from ..analysis.results import Analysis
from ..core import cache
from ..core.errors import UserError
from ..core.files import user_path
from ..core.products import Result
from ..core.progress import AUTOMATIC, Reporter
from ..runs.plan import plan
from ..runs.run import MANIFEST, Run
from ..training.settings import TrainOptions
from .arguments import Folder, RunLike, choices_of, folder_of, with_keywords

DEFAULT_RUN = Path("output/run")


def train(
    run: RunLike = DEFAULT_RUN,
    *,
    config: Folder | None = None,
    overwrite: bool = False,
    reporter: Reporter = AUTOMATIC,
    **settings: Unpack[TrainOptions],
) -> Result:
    """Train a new run, or resume or extend the one in `run`. With `overwrite`, replace a different one."""
    intended = plan(folder_of(run), Path(config) if config else None, settings, overwrite)
    intended.carry_out(reporter)
    return Result(folder_of(run), intended.has_work)


def analyse(
    run: RunLike = DEFAULT_RUN,
    choices: Choices = BY_RULE,
    *,
    remember: bool = False,
    reset: bool = False,
    reporter: Reporter = AUTOMATIC,
    **keywords: Any,
) -> Analysis:
    """Measure every checkpoint, or fetch the stored result.

    `choices` go on top of those that the run remembers, unless `reset` drops those. With `remember`,
    later calls start from the outcome. Each of the choices may be given as a keyword.
    """
    choices = choices_of(run, with_keywords(choices, keywords))
    with locked(run, reporter):
        opened = Run.open(folder_of(run))
        choices = choices if reset else choices.over(Choices.saved(opened.folder))
        analysis = cached.analyse(opened, choices, reporter)
        if remember and (reset or choices != Choices.saved(opened.folder)):
            choices.save(opened.folder)
    return analysis


def locked(run: RunLike, reporter: Reporter) -> AbstractContextManager[None]:
    """Keeps other commands from changing the run's cache. A folder that holds no run is left untouched."""
    return cache.cache_lock(Run.open(folder_of(run)).folder, reporter)


def list_runs(folder: Folder = DEFAULT_RUN.parent, *, reporter: Reporter = AUTOMATIC) -> list[Run]:
    """One that cannot be opened is reported, and hides no other."""
    runs = []
    for manifest in sorted(user_path(folder).glob(f"*/{MANIFEST}")):
        try:
            runs.append(Run.open(manifest.parent))
        except UserError as error:
            reporter.note(str(error))
    return runs


def clean(folder: RunLike = DEFAULT_RUN, *, reporter: Reporter = AUTOMATIC) -> int:
    """Empty the cache of a run, or of every run in a folder or its sweeps. Returns the bytes freed."""
    folder = folder_of(folder)
    manifests = [path for depth in ("", "*/", "*/*/") for path in sorted(folder.glob(depth + MANIFEST))]
    freed = 0
    for run in [manifest.parent for manifest in manifests] or [folder]:
        try:
            with locked(run, reporter):
                freed += cache.empty(run)
        except UserError as error:
            if run == folder:
                raise
            reporter.note(str(error))
    return freed
