"""Still figures, as files or as matplotlib objects. matplotlib loads only when there is something to draw."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ..analysis.choices import BY_RULE, Choices
from ..analysis.evidence import evidence_at
from ..analysis.results import Analysis
from ..assets.theme import load_theme
from ..core.errors import UserError, check_choice
from ..core.freshness import Result
from ..core.progress import SILENT, Reporter
from ..render.figures.catalogue import FIGURES
from ..render.figures.export import Press
from ..render.figures.options import FOR_A_PAPER, FigureOptions
from ..render.figures.subject import Subject
from .stages import DEFAULT_RUN, Folder, analyse

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def figure(
    run: Folder = DEFAULT_RUN,
    *names: str,
    options: FigureOptions = FOR_A_PAPER,
    choices: Choices = BY_RULE,
    out: Folder | None = None,
    reporter: Reporter = SILENT,
) -> list[Result]:
    """Write the named figures and their captions into `out` or the run's `figures` folder.

    With no names: every figure that the run can give, the curves as CSV and the numbers as LaTeX macros.
    """
    folder = Path(out) if out else Path(run) / "figures"
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. Name a folder for the figures with --out.")
    press = _prepare(run, names, options, choices, reporter)
    wanted, skipped = [], {}
    for name in dict.fromkeys(names or FIGURES):
        obstacle = press.subject.obstacle(name)
        (skipped.setdefault(obstacle, []) if obstacle else wanted).append(name)
    for obstacle, group in skipped.items():
        reporter.note(f"Skipped {', '.join(group)}: {obstacle}.")
    results = []
    with (reporter if len(wanted) > 1 else SILENT).task("Figures", len(wanted)) as advance:
        for name in wanted:
            results.append(press.write(name, folder))
            advance(len(results), "")
    return results if names else results + press.write_numbers(folder)


def plot(
    run: Folder | Analysis,
    name: str,
    *,
    options: FigureOptions = FOR_A_PAPER,
    choices: Choices = BY_RULE,
    ax: "Axes | None" = None,
    reporter: Reporter = SILENT,
) -> "Figure":
    """Draw one figure, and return it with its suggested text as `caption`.

    Given `ax`, a figure of one panel is drawn on those axes, and one of several in the space they take up.
    """
    return _prepare(run, [name], options, choices, reporter).draw(name, ax)[0]


def _prepare(
    run: Folder | Analysis, names: Sequence[str], options: FigureOptions, choices: Choices, reporter: Reporter
) -> Press:
    """Whatever can be refused without the analysis is refused before it."""
    for name in names:
        check_choice("figure", name, FIGURES)
    load_theme(options.theme)
    asked = {"step": "step", "strip": "strip", "between": "curve", "log_steps": "curve"}
    for option, kind in asked.items():
        takers = [name for name, entry in FIGURES.items() if kind in entry.shows]
        if (
            names
            and getattr(options, option) is not getattr(FOR_A_PAPER, option)
            and not {*names} & {*takers}
        ):
            raise UserError(f"{option} applies only to these figures: {', '.join(takers)}.")
    if isinstance(run, Analysis) and choices != BY_RULE:
        raise UserError("An analysis has its choices made. Pass them to analyse, or give the run's folder.")

    analysis = run if isinstance(run, Analysis) else analyse(run, choices, reporter=reporter)
    subject = Subject(analysis, options)
    for name in names:
        if obstacle := subject.obstacle(name):
            raise UserError(f"Cannot draw {name}: {obstacle}. Train further, or choose another figure.")
    for step in (options.step, *(options.strip or ())):
        if step is not None and (found := int(analysis.steps[subject.find(step)])) != step:
            reporter.note(f"For step {step}, the nearest checkpoint is used: step {found:,}.")
    return Press(subject, lambda: evidence_at(analysis, subject.index))
