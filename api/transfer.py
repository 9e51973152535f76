"""Weights in from other programs, and out to them."""

from typing import Any

from ..analysis.choices import Choices
from ..core.errors import as_number
from ..core.files import user_path
from ..core.products import Result
from ..core.progress import AUTOMATIC, Reporter
from ..runs import export as exporter
from ..runs.importers import importer
from ..runs.importers.options import NO_OPTIONS, ImportOptions
from ..runs.run import Run
from ..training.settings import LIMITS
from .arguments import Folder, RunLike, folder_of, with_keywords
from .stages import DEFAULT_RUN


def import_run(
    source: Folder,
    run: Folder = DEFAULT_RUN,
    options: ImportOptions = NO_OPTIONS,
    *,
    overwrite: bool = False,
    reporter: Reporter = AUTOMATIC,
    **keywords: Any,
) -> Result:
    """Turn weights or a log, on disk or at `hf://owner/repo/path`, into a run."""

    def follow_the_paper(imported: Run) -> None:
        if importer.is_published(imported):
            Choices(reference=importer.PUBLISHED_STEP).save(imported.folder)
            reporter.note(f"The reference is step {importer.PUBLISHED_STEP:,}, which the paper analyses.")

    options = with_keywords(options, keywords)
    return importer.import_run(source, user_path(run), options, reporter, follow_the_paper, overwrite)


def export(
    run: RunLike = DEFAULT_RUN,
    *,
    layout: str | None = None,
    step: int | None = None,
    out: Folder | None = None,
) -> Result:
    """Write a checkpoint, the last by default, as a state dict that another program loads."""
    step = None if step is None else as_number("step", step, 0, LIMITS["steps"][1])
    return exporter.export(Run.open(folder_of(run)), layout, step, user_path(out) if out else None)
