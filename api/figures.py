"""Still figures, as files or as matplotlib objects. matplotlib loads only when there is something to draw."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..analysis.choices import BY_RULE, Choices
from ..analysis.evidence import evidence_at
from ..analysis.results import Analysis
from ..core.cache import cache_lock
from ..core.errors import UserError, as_choice, nearest
from ..core.files import user_path
from ..core.products import Results
from ..core.progress import AUTOMATIC, SILENT, Reporter
from ..render.figures.catalogue import (
    FIGURES,
    MEASURE_FIGURES,
    SWEEP_FIGURES,
    SWEEP_MEASURE_FIGURES,
    measure_figure,
)
from ..render.figures.export import FigureExporter, RunExporter, SweepExporter, TooTall
from ..render.figures.looks import Look
from ..render.figures.options import FOR_A_PAPER, FigureOptions
from ..render.figures.results import ResultsTable
from ..render.figures.subject import Subject
from ..story.measures import MEASURES
from ..story.wording import free_name
from .arguments import Folder, RunLike, folder_of, options_and_choices, with_keywords
from .cohorts import gather, holds_runs, logged_names
from .requests import remember
from .stages import DEFAULT_RUN, analyse, locked

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Options that only some figures take, and what a figure must show to take them.
OPTION_KINDS = {"step": "step", "strip": "strip", "against": "against"}
OPTION_KINDS |= dict.fromkeys(["between", "log_steps", "note"], "curve")


def figure(
    run: RunLike = DEFAULT_RUN,
    *names: str,
    options: FigureOptions = FOR_A_PAPER,
    choices: Choices = BY_RULE,
    out: Folder | None = None,
    reporter: Reporter = AUTOMATIC,
    **keywords: Any,
) -> Results:
    """Write the named figures and their captions into `out` or the run's `figures` folder.

    With no names: every figure that the run can give, the curves as CSV and the numbers as LaTeX macros.
    If `run` is a sweep, or any other folder of runs, the figures are those of many runs.
    Any of the options and choices may be given as a keyword, such as `venue="icml"`.
    """
    options, choices = options_and_choices(run, options, choices, keywords)
    folder = user_path(out) if out else folder_of(run) / "figures"
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. Name a folder for the figures with --out.")
    with _prepared(run, names, options, choices, reporter) as exporter:
        wanted, skipped = [], {}
        for name in dict.fromkeys(map(exporter.resolved, names) if names else exporter.whole_set):
            obstacle = exporter.obstacle(name)
            (skipped.setdefault(obstacle, []) if obstacle else wanted).append(name)
        for obstacle, group in skipped.items():
            _skip(exporter, group, f"Skipped {', '.join(group)}: {obstacle}.", folder, reporter)
        results = []
        with (reporter if len(wanted) > 1 else SILENT).task("Figures", len(wanted)) as advance:
            for done, name in enumerate(wanted, 1):
                try:
                    results.append(exporter.write(name, folder))
                except TooTall as error:
                    if names:
                        raise
                    _skip(exporter, [name], str(error), folder, reporter)
                advance(done, "")
        results += [] if names else exporter.write_numbers(folder)
        return remember(folder_of(run), "figure", names, [options, choices], out, results, reporter)


def _skip(exporter: FigureExporter, names: Sequence[str], why: str, folder: Path, reporter: Reporter) -> None:
    reporter.note(why)
    if left := [str(file) for name in names for file in exporter.withdraw(name, folder)]:
        reporter.note(f"These are not of this run, and are left as they are: {', '.join(left)}.")


def plot(
    run: RunLike,
    name: str,
    *,
    options: FigureOptions = FOR_A_PAPER,
    choices: Choices = BY_RULE,
    ax: "Axes | None" = None,
    reporter: Reporter = AUTOMATIC,
    **keywords: Any,
) -> "Figure":
    """Draw one figure of a run or a sweep, and return it with its suggested text as `caption`.

    `plt.show()` shows it. Given `ax`, a figure of one panel is drawn on those axes, and one of several in
    the space that they take up. Each further call on the same axes takes another colour.
    """
    options, choices = options_and_choices(run, options, choices, keywords)
    with _prepared(run, [name], options, choices, reporter) as exporter:
        return exporter.draw(exporter.resolved(name), ax, in_pyplot=True)[0]


def results_table(
    folder: Folder, *, options: FigureOptions = FOR_A_PAPER, reporter: Reporter = AUTOMATIC, **keywords: Any
) -> ResultsTable:
    """Steps to fit and to generalise, and the speed-up, for each recipe in a folder of runs.

    The options `against`, `baseline`, `where` and `spelling` apply, and may be given as keywords.
    """
    if not holds_runs(folder_of(folder)):
        raise UserError(f"{folder_of(folder)} is not a folder of runs. Name the folder that holds them.")
    return ResultsTable(gather(folder_of(folder), with_keywords(options, keywords), reporter))


@contextmanager
def _prepared(
    run: RunLike, names: Sequence[str], options: FigureOptions, choices: Choices, reporter: Reporter
) -> Iterator[FigureExporter]:
    """Whatever can be refused without the analysis is refused before it."""
    many = not isinstance(run, Analysis) and holds_runs(folder_of(run))
    check_request(names, options, choices, many, folder_of(run))
    with cache_lock(folder_of(run), reporter) if many else locked(run, reporter):
        if many:
            exporter = SweepExporter(gather(folder_of(run), options, reporter))
        elif isinstance(run, Analysis) and choices == run.choices:
            exporter = _exporter(run, options, reporter)
        else:
            exporter = _exporter(analyse(run, choices, reporter=reporter), options, reporter)
        for name in names:
            if obstacle := exporter.obstacle(exporter.resolved(name)):
                raise UserError(f"Cannot draw {name}: {obstacle}.")
        yield exporter


def _exporter(analysis: Analysis, options: FigureOptions, reporter: Reporter) -> FigureExporter:
    subject = Subject(analysis, options)
    for step in (options.step, *(options.strip or ())):
        if step is not None and (found := int(analysis.steps[subject.find(step)])) != step:
            reporter.note(f"For step {step}, the nearest checkpoint is used: step {found:,}.")
    return RunExporter(subject, lambda: evidence_at(analysis, subject.index))


def check_request(
    names: Sequence[str], options: FigureOptions, choices: Choices, many: bool, folder: Path | None = None
) -> None:
    """Refuse what can be refused with no analysis. The user's own measures in `folder` are figures too."""
    catalogue, others = (SWEEP_FIGURES, FIGURES) if many else (FIGURES, SWEEP_FIGURES)
    known = (SWEEP_MEASURE_FIGURES if many else MEASURE_FIGURES) | catalogue
    elsewhere = "one run. Name a run's folder" if many else "a sweep. Name a folder that holds runs"
    if folder and any(name not in known for name in names):
        own = [name for name in logged_names(folder) if name not in MEASURES]
        for measure in own:
            known[free_name(measure, known)] = measure_figure(measure)
    for name in names:
        if name in others and name not in known:
            raise UserError(f"{name} is a figure of {elsewhere}, or choose from: {', '.join(catalogue)}.")
        if nearest(name, known) is None:
            raise UserError(f"Unknown figure {name!r}. Choose a measure, or one of: {', '.join(catalogue)}.")
    entries = [known[as_choice("figure", name, known)] for name in names]
    Look.of(options)

    given = [name for name, value in asdict(options).items() if value != getattr(FOR_A_PAPER, name)]
    given += [name for name, value in asdict(choices).items() if value is not None]
    foreign = (
        ("step", "strip", "natural_order", *asdict(choices)) if many else ("against", "baseline", "where")
    )
    for option in given:
        if option in foreign:
            raise UserError(f"{option} applies only to the figures of {elsewhere}.")
        kind = OPTION_KINDS.get(option)
        if names and kind and not any(kind in entry.shows for entry in entries):
            takers = [name for name, entry in catalogue.items() if kind in entry.shows]
            raise UserError(f"{option} applies only to these figures: {', '.join(takers)}.")
