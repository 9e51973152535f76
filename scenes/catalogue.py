"""Every scene by name. A new scene is a storyboard, an entry here and its beats in the script."""

from collections.abc import Callable
from dataclasses import dataclass

from ..analysis.results import Analysis
from ..core.errors import UserError, check_choice
from ..core.layout import ASPECTS, Box
from ..story import circuit_claims, phase_claims
from ..story.charts import CHARTS, ChartEntry, own_charts
from ..story.curves import WHOLE_RUN, Chart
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
    scene: str = ""
    """The name under which the storyboard was asked for."""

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
    parts: tuple[str, ...] = ()
    """What else it needs, as `Analysis.has` knows them."""

    def obstacle(self, analysis: Analysis) -> str | None:
        """Why this run cannot have the scene, in one line. None if it can."""
        if reason := analysis.lacks(*self.parts):
            return reason
        if self.need and not self.need.met_by(analysis):
            return f"it needs {self.need.what}, which this run ({analysis.story.outcome}) lacks"
        return None

    def suits(self, analysis: Analysis) -> bool:
        return self.obstacle(analysis) is None


def _loop(title: str, name: str, *parts: str, seconds: float = 10) -> Entry:
    return Entry(title, f"loops.{name}", SERIES, seconds, parts)


CIRCUIT = Need("a model that generalises by using clocks", circuit_claims.works_by_clocks)
SERIES = Need("two checkpoints or more", lambda run: len(run.steps) > 1)
REPLAY = Need("checkpoints that show its training", lambda run: run.has("logits") and run.can_replay)
LOG = Need(
    "logged losses in place of checkpoints",
    lambda run: not REPLAY.met_by(run) and run.logged.keys() >= {"train_loss", "test_loss"},
)

CHAPTERS = {
    "opening": Entry("Opening", "opening.Opening"),
    "task": Entry("The task", "task.Task", parts=("logits",)),
    "grokking": Entry("Training", "grokking.Grokking", REPLAY, parts=("logits", "split")),
    "log": Entry("Training, from its log", "log.Log", LOG),
    "logarithm": Entry(
        "A hidden order",
        "logarithm.Logarithm",
        Need(
            "a model that multiplies by using clocks",
            lambda run: run.arithmetic.is_logarithmic and CIRCUIT.met_by(run),
        ),
    ),
    "clocks": Entry("Inside the embedding", "clocks.ClocksChapter", CIRCUIT, parts=("embedding",)),
    "vernier": Entry("Inside the scores", "vernier.Vernier", CIRCUIT, parts=("logits",)),
    "plaids": Entry("Inside the neurons", "plaids.PlaidsChapter", CIRCUIT, parts=("neuron_inputs",)),
    "memorisation": Entry(
        "Memorisation",
        "memorisation.Memorisation",
        Need("checkpoints of a memorisation phase", phase_claims.has_memorisation),
        parts=("logits",),
    ),
    "circuit": Entry(
        "Circuit formation",
        "circuit.Circuit",
        Need(
            "a circuit formation phase",
            lambda run: phase_claims.has_circuit(run) and run.key_frequencies,
        ),
        parts=("logits",),
    ),
    "cleanup": Entry(
        "Cleanup",
        "cleanup.Cleanup",
        Need("checkpoints of a cleanup phase", phase_claims.has_cleanup),
        parts=("logits",),
    ),
    "summary": Entry("The whole run", "summary.Summary"),
}
SCENES = {
    **CHAPTERS,
    "maths": Entry("The mathematics", "maths.Maths", CIRCUIT, parts=("keys",)),
    "spectrum": Entry("The spectrum", "extras.Spectra", SERIES, parts=("ring",)),
    "progress": Entry("Progress measures", "extras.Progress", REPLAY, parts=("split",)),
    "overview": _loop("Overview", "Overview", seconds=15),
    "clocks-loop": _loop("Clocks", "ClocksLoop", "keys", "embedding"),
    "plaids-loop": _loop("Neurons", "PlaidsLoop", "neurons"),
    "surface-loop": _loop("A neuron’s landscape", "SurfaceLoop", "neurons", seconds=12),
    "wall-loop": _loop("Every neuron", "WallLoop", "neurons", seconds=12),
    "table-loop": _loop("Right answers", "TableLoop", "logits"),
    "spectrum-loop": _loop("The spectrum", "SpectrumLoop", "ring"),
    "curves-loop": _loop("Progress measures", "CurvesLoop"),
}
FILM = "film"
NAMES = (FILM, *SCENES)

CURVE = "curve-"
"""With a chart's name after it, this names a loop of that chart: curve-gini, or curve-grad-norm."""
CHART_LOOP = _loop("Training", "ChartLoop")


def chart_for(scene: str, analysis: Analysis) -> Chart:
    return _chart_entry(scene, analysis).build(analysis, WHOLE_RUN)


def _chart_entry(scene: str, analysis: Analysis) -> ChartEntry:
    entries = {CURVE + name: entry for name, entry in (CHARTS | own_charts(analysis)).items()}
    if scene not in entries:
        check_choice(
            "curve", scene, [name for name, entry in entries.items() if not entry.obstacle(analysis)]
        )
    return entries[scene]


def scenes_in(name: str, analysis: Analysis) -> list[str]:
    """The scene itself, or for the film, those chapters that this run bears out."""
    if name == FILM:
        return [chapter for chapter, entry in CHAPTERS.items() if entry.suits(analysis)]
    if name.startswith(CURVE):
        reason = _chart_entry(name, analysis).obstacle(analysis) or CHART_LOOP.obstacle(analysis)
    else:
        check_choice("scene", name, NAMES)
        reason = SCENES[name].obstacle(analysis)
    if reason:
        raise UserError(
            f"The scene {name!r} cannot be drawn: {reason}. Render {FILM!r} to see what did happen."
        )
    return [name]
