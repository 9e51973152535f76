"""Runs side by side, or groups of seeds on one chart."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeGuard, cast

from ..analysis.results import Analysis
from ..core.errors import UserError
from ..core.files import user_path
from ..core.products import Result
from ..core.progress import AUTOMATIC, Reporter
from ..render.video import request, script
from ..render.video.comparison import SCENE, ComparisonRenderer
from ..render.video.comparison_facts import comparison_facts
from ..render.video.options import USUAL, VideoOptions
from ..render.video.translation import load_language
from ..runs.run import MANIFEST, Run
from ..scenes.comparing.comparison import Comparison, checked_name
from ..scenes.comparing.groups import Groups
from ..scenes.comparing.side_by_side import FEWEST, MOST, SideBySide, fits_columns
from ..story.language import in_language
from .arguments import Folder, RunLike, folder_of, with_keywords
from .cohorts import holds_runs, stated_runs
from .requests import remember
from .stages import analyse, locked

Compared = RunLike | Sequence[RunLike]
"""A run, a folder of runs, or a list of runs."""
NOT_FOR_COMPARISONS = ("between", "duration", "natural_order", "length", "aspect", "chapter", "after")


def compare(
    *runs: Compared,
    labels: Sequence[str] = (),
    options: VideoOptions = USUAL,
    out: Folder | None = None,
    reporter: Reporter = AUTOMATIC,
    **keywords: Any,
) -> Result:
    """Render two to four runs side by side; or folders of runs, more runs, or logs, as groups of seeds.

    The files go into `out`, or into `videos` in the first folder. Each run or group is named by its method,
    the settings that differ, or its folder, unless there are `labels`.
    """
    options = with_keywords(options, keywords)
    check_comparison(runs, labels, options)
    comparison, folders = _compared(runs, labels, options, reporter)
    home = folder_of(runs[0]) if _is_named(runs[0]) else folders[0]
    with ExitStack() as turns:
        # Always in one order, or two comparisons could wait for each other.
        for run in sorted(comparison.runs, key=lambda run: run.folder.resolve()):
            turns.enter_context(locked(run, reporter))
            # Another command may have emptied its cache since it was analysed.
            analyse(run.folder, reporter=reporter)
        result = ComparisonRenderer(comparison, options, reporter).render(
            SCENE, user_path(out or home / "videos")
        )
    for place, folder in enumerate(folders):
        with locked(folder, reporter):
            # Each run remembers the comparison, to name it once it is stale. One report is enough.
            remember(
                folder, "compare", (), [], out, [replace(result, left=()) if place else result], reporter
            )
    return result


def check_comparison(runs: Sequence[Compared], labels: Sequence[str], options: VideoOptions) -> None:
    """Refuse whatever is wrong, as far as can be told without opening the runs."""
    if given := [name for name in NOT_FOR_COMPARISONS if getattr(options, name) != getattr(USUAL, name)]:
        raise UserError(f"These options do not apply to a comparison: {', '.join(given)}. Leave them out.")
    if isinstance(labels, str):
        raise UserError(f"Give one label for each run or group, as a list, not {labels!r}.")
    if not any(_is_many(each) for each in runs):
        if len(runs) < FEWEST:
            raise UserError(f"A comparison takes two runs or more, or a folder of runs, not {len(runs)}.")
        _refuse_repeats([folder_of(each) for each in runs if _is_named(each)])
    theme, language = options.loaded_theme(), load_language(options.language, options.script)
    for label in labels:
        checked_name(str(label), theme.fonts)
    with in_language(language):
        script.sections_of(options.script, script.COMPARISON)
        request.check_drawable(options, theme, language, [])
        request.voice_for(options, Path())


def write_compare_script(path: Folder) -> Path:
    """Write out the comparison's narration for editing. An existing file is never replaced."""
    return script.write_out(Path(path), script.COMPARISON)


def compare_facts(
    *runs: Compared, labels: Sequence[str] = (), reporter: Reporter = AUTOMATIC
) -> dict[str, str | bool]:
    """Every placeholder that the comparison's script may use, with its value for the first run or group."""
    check_comparison(runs, labels, USUAL)
    return dict(comparison_facts(_compared(runs, labels, USUAL, reporter)[0]))


def _compared(
    given: Sequence[Compared], labels: Sequence[str], options: VideoOptions, reporter: Reporter
) -> tuple[Comparison, list[Path]]:
    """The comparison, and every run's folder."""
    listed = [_runs_in(each, reporter) for each in given]
    # Every folder is opened first, so that a mistyped one does not cost an analysis of the others.
    folders = [Run.open(folder_of(run)).folder.resolve() for runs in listed for run in runs]
    _refuse_repeats(folders)
    if len(folders) < FEWEST:
        raise UserError(f"A comparison takes two runs or more, and there is only {folders[0]}.")
    analyses = [[analyse(run, reporter=reporter) for run in runs] for runs in listed]
    with in_language(load_language(options.language, options.script)):
        return _arranged(analyses, any(map(_is_many, given)), tuple(map(str, labels)), options), folders


def _arranged(
    analyses: Sequence[Sequence[Analysis]], as_groups: bool, labels: tuple[str, ...], options: VideoOptions
) -> Comparison:
    runs, fonts = [run for some in analyses for run in some], options.loaded_theme().fonts
    methods = [run.method for run in runs if run.method]
    has_seeds_of_methods = 1 < len(set(methods)) < len(methods) and len(labels) != len(runs)
    if as_groups or has_seeds_of_methods or len(runs) > MOST or not all(map(fits_columns, runs)):
        return Groups.of(analyses, labels, fonts)
    if len(labels) not in (0, len(runs)):
        raise UserError(f"Give one label for each of the {len(runs)} runs, or none.")
    return SideBySide(tuple(runs), labels, fonts)


def _is_named(given: Compared) -> TypeGuard[RunLike]:
    return isinstance(given, str) or not isinstance(given, Sequence)


def _is_many(given: Compared) -> bool:
    return not _is_named(given) or holds_runs(folder_of(given))


def _runs_in(given: Compared, reporter: Reporter) -> list[RunLike]:
    if not _is_named(given):
        runs: list[Any] = list(cast(Sequence[RunLike], given))
    elif holds_runs(folder_of(given)):
        folders = [folder_of(given) / name for name in stated_runs(folder_of(given))]
        runs = [folder for folder in folders if _can_be_shown(folder, reporter)]
    else:
        return [given]
    if not runs:
        raise UserError(f"There is no run to compare in {given}.")
    return runs


def _can_be_shown(folder: Path, reporter: Reporter) -> bool:
    """A run that cannot be opened is reported, and hides no other."""
    if not (folder / MANIFEST).exists():
        return False
    try:
        run = Run.open(folder)
    except UserError as error:
        reporter.note(str(error))
        return False
    return bool(run.steps) or run.is_log_only


def _refuse_repeats(folders: Sequence[Path]) -> None:
    resolved = [folder.resolve() for folder in folders]
    for folder, real in zip(folders, resolved, strict=True):
        if resolved.count(real) > 1:
            raise UserError(f"{folder} is given twice. Compare different runs.")
