"""Every stage in one call."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..analysis.choices import BY_RULE
from ..core.errors import UserError, check_choice
from ..core.products import Result, Results
from ..core.progress import AUTOMATIC, Reporter
from ..core.receipts import name_within
from ..render.figures.options import FOR_A_PAPER
from ..render.figures.subject import Subject
from ..render.video.options import USUAL, VideoOptions
from ..runs.plan import plan
from ..scenes.catalogue import FILM, SCENES
from ..training.settings import TrainOptions
from .arguments import Folder, RunLike, field_names, folder_of, options_and_choices
from .explore import PAGE, explore
from .figures import figure
from .rehearsal import file_names, rehearse
from .render import render
from .requests import Request, remembered
from .stages import DEFAULT_RUN, analyse, locked
from .update import is_kept_up_to_date, note_stale, repeat

# The film's options that its GIF follows.
SHARED_WITH_GIF = ("theme", "language", "natural_order", "note")
# What a file remembers from the command that made it along with others.
NOT_FOR_THE_FILM = ("between", "duration")


def make(
    run: RunLike = DEFAULT_RUN,
    *,
    config: Folder | None = None,
    overwrite: bool = False,
    options: VideoOptions | None = None,
    reporter: Reporter = AUTOMATIC,
    **keywords: Any,
) -> Results:
    """Train and analyse as needed, write the film, its GIF, a figure and the page, and update the rest.

    Keywords are settings, as for `train`, or the film's options, as for `render`. Each output keeps the
    options that it was last made with, apart from those given here. `options` gives them all.
    """
    run = folder_of(run)
    for name in keywords:
        check_choice("setting or option", name, [*TrainOptions.__annotations__, *field_names(USUAL)])
    given = {name: value for name, value in keywords.items() if value is not None}
    settings = {name: value for name, value in given.items() if name in TrainOptions.__annotations__}
    asked = (asdict(options) if options else {}) | {k: v for k, v in given.items() if k not in settings}

    intended = plan(run, Path(config) if config else None, settings, overwrite)
    earlier = _request_for(run, _video_file(run, FILM, asked))
    kept = {k: v for k, v in earlier.keywords_in(run).items() if k not in NOT_FOR_THE_FILM}
    names = earlier.names_in(run) if "join" in kept else [FILM]
    if intended.has_work:
        with _remembering(run, kept.keys() - asked.keys()):
            rehearse(run, options_and_choices(run, USUAL, BY_RULE, kept | asked)[0], reporter, names)
    intended.carry_out(reporter)

    with locked(run, reporter):
        analysis = analyse(run, reporter=reporter)
        results: list[Result] = []
        if not earlier.runs_code or ("chapter" in asked and "join" not in kept):
            with _remembering(run, kept.keys() - asked.keys()):
                results += render(run, *names, reporter=reporter, **kept | asked)
        if SCENES["overview"].suits(analysis):
            results += _overview(run, asked, reporter)
        if not Subject(analysis, FOR_A_PAPER).obstacle("progress"):
            results += _progress_figure(run, reporter)
        results.append(explore(run, reporter=reporter, **_request_for(run, PAGE).keywords_in(run)))
        for request in remembered(run):
            if is_kept_up_to_date(run, request):
                results += repeat(run, request, reporter, [name_within(run, each.path) for each in results])
        note_stale(run, analysis.identity, reporter)
    return Results(results)


@contextmanager
def _remembering(run: Path, options: Collection[str]) -> Iterator[None]:
    """An error may come from an option that was not given this time, such as a script that has gone."""
    try:
        yield
    except UserError as error:
        if not options:
            raise
        raise UserError(
            f"{error}\nThe film remembers its {', '.join(sorted(options))}. "
            f"To choose afresh, run: grokfilm render {run}"
        ) from None


def _request_for(run: Path, file: str) -> Request:
    return next((request for request in remembered(run) if file in request.files), Request(""))


def _video_file(run: Path, scene: str, asked: Mapping[str, Any]) -> str:
    """Another language or length gets a file of its own, which remembers its own options."""
    return f"videos/{file_names([scene], options_and_choices(run, USUAL, BY_RULE, asked)[0])[0]}"


def _overview(run: Path, for_the_film: Mapping[str, Any], reporter: Reporter) -> list[Result]:
    asked = {name: value for name, value in for_the_film.items() if name in SHARED_WITH_GIF}
    asked["format"] = "gif"
    if "quality" in for_the_film:
        asked["quality"] = "draft" if for_the_film["quality"] == "draft" else None
    earlier = _request_for(run, _video_file(run, "overview", asked))
    if earlier.runs_code or "join" in earlier.keywords:
        return []
    return render(run, "overview", reporter=reporter, **earlier.keywords_in(run) | asked)


def _progress_figure(run: Path, reporter: Reporter) -> list[Result]:
    """If it was asked for with other figures, its options may be valid only beside them."""
    name = "figures/progress.pdf"
    earlier = _request_for(run, name)
    if earlier.files and (run / name).exists():
        return repeat(run, earlier, reporter, done=set(earlier.files) - {name})
    return figure(run, "progress", reporter=reporter)
