"""Two to four runs side by side."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..core.errors import UserError
from ..core.files import user_path
from ..core.products import Result
from ..core.progress import AUTOMATIC, Reporter
from ..render.video import script
from ..render.video.comparison import SCENE, SCRIPT, ComparisonRenderer, comparison_facts
from ..render.video.options import USUAL, VideoOptions
from ..runs.run import Run
from ..scenes.comparison import FEWEST, MOST, Comparison
from .arguments import Folder, RunLike, folder_of, with_keywords
from .requests import remember
from .stages import analyse, locked


def compare(
    *runs: RunLike,
    labels: Sequence[str] = (),
    options: VideoOptions = USUAL,
    out: Folder | None = None,
    reporter: Reporter = AUTOMATIC,
    **keywords: Any,
) -> Result:
    """Render the runs side by side, into `out` or the first run's `videos` folder.

    Each is named by the settings that differ, or by its folder, unless there are `labels`.
    """
    options = with_keywords(options, keywords)
    if options.between or options.duration or options.natural_order:
        raise UserError("between, duration and natural_order do not apply to a comparison. Leave them out.")
    with _compared(runs, labels, reporter) as comparison:
        renderer = ComparisonRenderer(comparison, options, reporter)
        result = renderer.render(SCENE, user_path(out or folder_of(runs[0]) / "videos"))
        for place, run in enumerate(comparison.runs):
            # Each run remembers the comparison, to name it once it is stale. One report is enough.
            unreported = replace(result, left=()) if place else result
            remember(run.folder, "compare", (), [], out, [unreported], reporter)
        return result


def write_compare_script(path: Folder) -> Path:
    """Write out the comparison's narration for editing. An existing file is never replaced."""
    return script.write_out(Path(path), SCRIPT)


def compare_facts(
    *runs: RunLike, labels: Sequence[str] = (), reporter: Reporter = AUTOMATIC
) -> dict[str, str | bool]:
    """Every placeholder that the comparison's script may use, with its value for the first run."""
    with _compared(runs, labels, reporter) as comparison:
        return comparison_facts(comparison)


@contextmanager
def _compared(runs: Sequence[RunLike], labels: Sequence[str], reporter: Reporter) -> Iterator[Comparison]:
    if not FEWEST <= len(runs) <= MOST:
        raise UserError(f"A comparison takes {FEWEST} to {MOST} runs, not {len(runs)}.")
    if isinstance(labels, str) or len(labels) not in (0, len(runs)):
        raise UserError(f"Give one label for each of the {len(runs)} runs, or none.")
    # Every folder is opened first, so that a mistyped one does not cost an analysis of the others.
    folders = [Run.open(folder_of(run)).folder.resolve() for run in runs]
    for run, folder in zip(runs, folders, strict=True):
        if folders.count(folder) > 1:
            raise UserError(f"{folder_of(run)} is given twice. Compare different runs.")
    with ExitStack() as turns:
        # Always in one order, or two comparisons could wait for each other.
        for folder in sorted(folders):
            turns.enter_context(locked(folder, reporter))
        yield Comparison(tuple(analyse(run, reporter=reporter) for run in runs), tuple(map(str, labels)))
