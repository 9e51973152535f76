"""Still figures, as files or as matplotlib objects. matplotlib loads only when there is something to draw."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from ..analysis.choices import BY_RULE, Choices
from ..analysis.evidence import evidence_at
from ..analysis.results import Analysis
from ..assets.theme import load_theme
from ..core.cache import cache_lock
from ..core.errors import UserError, check_choice
from ..core.files import user_path
from ..core.products import Results
from ..core.progress import AUTOMATIC, SILENT, Reporter
from ..render.figures.catalogue import FIGURES, SWEEP_FIGURES
from ..render.figures.export import FigureExporter, RunExporter, SweepExporter
from ..render.figures.options import FOR_A_PAPER, FigureOptions
from ..render.figures.subject import Subject
from .arguments import Folder, RunLike, folder_of, options_and_choices
from .cohorts import gather, holds_runs
from .requests import remember
from .stages import DEFAULT_RUN, analyse, locked

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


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
        for name in dict.fromkeys(names or exporter.catalogue):
            obstacle = exporter.obstacle(name)
            (skipped.setdefault(obstacle, []) if obstacle else wanted).append(name)
        for obstacle, group in skipped.items():
            reporter.note(f"Skipped {', '.join(group)}: {obstacle}.")
            if left := [str(file) for name in group for file in exporter.withdraw(name, folder)]:
                reporter.note(f"These are not of this run, and are left as they are: {', '.join(left)}.")
        results = []
        with (reporter if len(wanted) > 1 else SILENT).task("Figures", len(wanted)) as advance:
            for name in wanted:
                results.append(exporter.write(name, folder))
                advance(len(results), "")
        results += [] if names else exporter.write_numbers(folder)
        return remember(folder_of(run), "figure", names, [options, choices], out, results, reporter)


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

    Given `ax`, a figure of one panel is drawn on those axes, and one of several in the space they take up.
    """
    options, choices = options_and_choices(run, options, choices, keywords)
    with _prepared(run, [name], options, choices, reporter) as exporter:
        return exporter.draw(name, ax)[0]


@contextmanager
def _prepared(
    run: RunLike, names: Sequence[str], options: FigureOptions, choices: Choices, reporter: Reporter
) -> Iterator[FigureExporter]:
    """Whatever can be refused without the analysis is refused before it."""
    many = not isinstance(run, Analysis) and holds_runs(user_path(run))
    check_request(names, options, choices, many)
    if many and not isinstance(run, Analysis):
        cohort = gather(user_path(run), options, reporter)
        for name in names:
            if obstacle := cohort.obstacle(name):
                raise UserError(f"Cannot draw {name}: {obstacle}.")
        with cache_lock(user_path(run), reporter):
            yield SweepExporter(cohort)
        return
    with locked(run, reporter):
        if not isinstance(run, Analysis) or choices != run.choices:
            run = analyse(run, choices, reporter=reporter)
        yield _exporter(run, names, options, reporter)


def _exporter(
    analysis: Analysis, names: Sequence[str], options: FigureOptions, reporter: Reporter
) -> FigureExporter:
    subject = Subject(analysis, options)
    for name in names:
        if obstacle := subject.obstacle(name):
            raise UserError(f"Cannot draw {name}: {obstacle}. Train further, or choose another figure.")
    for step in (options.step, *(options.strip or ())):
        if step is not None and (found := int(analysis.steps[subject.find(step)])) != step:
            reporter.note(f"For step {step}, the nearest checkpoint is used: step {found:,}.")
    return RunExporter(subject, lambda: evidence_at(analysis, subject.index))


def check_request(names: Sequence[str], options: FigureOptions, choices: Choices, many: bool) -> None:
    catalogue, others = (SWEEP_FIGURES, FIGURES) if many else (FIGURES, SWEEP_FIGURES)
    elsewhere = "one run. Name a run's folder" if many else "a sweep. Name a folder that holds runs"
    given = [name for name, value in asdict(options).items() if value != getattr(FOR_A_PAPER, name)]
    given += [name for name, value in asdict(choices).items() if value is not None]
    for name in names:
        if isinstance(name, str) and name in others and name not in catalogue:
            raise UserError(f"{name} is a figure of {elsewhere}, or choose from: {', '.join(catalogue)}.")
        check_choice("figure", name, catalogue)
    load_theme(options.theme)
    foreign = ("step", "strip", "natural_order", *asdict(choices)) if many else ("against", "where")
    kinds = {"step": "step", "strip": "strip", "between": "curve", "log_steps": "curve", "against": "against"}
    for option in given:
        if option in foreign:
            raise UserError(f"{option} applies only to the figures of {elsewhere}.")
        takers = [name for name, entry in catalogue.items() if kinds.get(option) in entry.shows]
        if names and takers and not {*names} & {*takers}:
            raise UserError(f"{option} applies only to these figures: {', '.join(takers)}.")
