"""Every scene by name. A new scene is a storyboard, an entry here and its beats in the script."""

from collections.abc import Callable
from dataclasses import dataclass

from ..analysis.results import Analysis
from ..core.errors import UserError, check_choice
from ..core.layout import ASPECTS, Box
from ..story.notes import Note


@dataclass(frozen=True)
class Staging:
    """Choices about the picture that are not part of the analysis."""

    between: tuple[int, int] | None = None
    """The steps that a loop covers."""
    natural_order: bool = False
    """Keep the numbers along a plaid's sides in the order 0, 1, 2…"""
    aspect: str = "16:9"
    """One of `ASPECTS`."""
    notes: tuple[Note, ...] = ()
    """The recorder's marks and the user's notes, which every chart of curves draws."""

    @property
    def frame(self) -> Box:
        return ASPECTS[self.aspect]


@dataclass(frozen=True)
class Need:
    what: str
    met_by: Callable[[Analysis], object]


@dataclass(frozen=True)
class Entry:
    title: str
    storyboard: str
    """`module.Class`, under `chapters`. Manim is imported only to draw."""
    need: Need | None = None
    loop_seconds: float | None = None
    """Set for a silent loop, which has no beats in the script."""

    def suits(self, analysis: Analysis) -> bool:
        return self.need is None or bool(self.need.met_by(analysis))


def _phase(name: str) -> Need:
    return Need(f"checkpoints of a {name} phase", lambda run: run.can_replay and run.story.phase(name))


def _has_circuit(run: Analysis) -> bool:
    return run.key_frequencies != () and run.measures.test_accuracy[run.reference] > 0.9


CIRCUIT = Need("a model that generalises by using clocks", _has_circuit)

SERIES = Need("two checkpoints or more", lambda run: len(run.steps) > 1)
REPLAY = Need("checkpoints that show its training", lambda run: run.can_replay)
LOG = Need(
    "logged losses in place of checkpoints",
    lambda run: not run.can_replay and run.logged.keys() >= {"train_loss", "test_loss"},
)

CHAPTERS = {
    "opening": Entry("Opening", "opening.Opening"),
    "task": Entry("The task", "task.Task"),
    "grokking": Entry("Training", "grokking.Grokking", REPLAY),
    "log": Entry("Training, from its log", "log.Log", LOG),
    "logarithm": Entry(
        "A hidden order",
        "logarithm.Logarithm",
        Need(
            "a model that multiplies by using clocks",
            lambda run: run.arithmetic.multiplies and _has_circuit(run),
        ),
    ),
    "clocks": Entry("Clocks", "clocks.ClocksChapter", CIRCUIT),
    "vernier": Entry("Many clocks, one answer", "vernier.Vernier", CIRCUIT),
    "plaids": Entry("Plaids", "plaids.PlaidsChapter", CIRCUIT),
    "memorisation": Entry("Memorisation", "memorisation.Memorisation", _phase("memorisation")),
    "circuit": Entry(
        "Circuit formation",
        "circuit.Circuit",
        Need(
            "a circuit formation phase",
            lambda run: run.story.phase("circuit formation") and run.key_frequencies,
        ),
    ),
    "cleanup": Entry("Cleanup", "cleanup.Cleanup", _phase("cleanup")),
    "summary": Entry("The whole run", "summary.Summary"),
}
SCENES = {
    **CHAPTERS,
    "spectrum": Entry("The spectrum", "extras.Spectra", SERIES),
    "progress": Entry("Progress measures", "extras.Progress", REPLAY),
    "overview": Entry("Overview", "loops.Overview", SERIES, loop_seconds=15),
    "clocks-loop": Entry(
        "Clocks",
        "loops.ClocksLoop",
        Need("key frequencies and two checkpoints", lambda run: run.clocks and SERIES.met_by(run)),
        loop_seconds=10,
    ),
    "plaids-loop": Entry("Neurons", "loops.PlaidsLoop", SERIES, loop_seconds=10),
    "table-loop": Entry("Right answers", "loops.TableLoop", SERIES, loop_seconds=10),
    "spectrum-loop": Entry("The spectrum", "loops.SpectrumLoop", SERIES, loop_seconds=10),
    "curves-loop": Entry("Progress measures", "loops.CurvesLoop", SERIES, loop_seconds=10),
}
FILM = "film"
NAMES = (FILM, *SCENES)


def scenes_in(name: str, analysis: Analysis) -> list[str]:
    """The scene itself, or for the film, those chapters that this run bears out."""
    check_choice("scene", name, NAMES)
    if name == FILM:
        return [chapter for chapter, entry in CHAPTERS.items() if entry.suits(analysis)]
    entry = SCENES[name]
    if entry.need and not entry.suits(analysis):
        raise UserError(
            f"The scene {name!r} needs {entry.need.what}, which this run ({analysis.story.outcome}) lacks. "
            f"Render {FILM!r} to see what did happen."
        )
    return [name]
