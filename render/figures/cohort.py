"""Many runs, grouped by recipe, and statistics over seeds from which no run is dropped."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property, reduce
from pathlib import Path
from typing import Any

import numpy as np

from ...analysis.phases import Story
from ...analysis.results import Analysis
from ...core.errors import UserError, unknown
from ...story import wording
from ...story.labels import CURVES
from .catalogue import SWEEP_FIGURES
from .options import FigureOptions

MAX_PANELS, MAX_LINES, MAX_ROWS = 12, 8, 100
# These do not change what is learnt, so runs that differ in nothing else are seeds of one recipe.
BOOKKEEPING = ("steps", "checkpoint_every")


@dataclass(frozen=True, eq=False)
class Member:
    """The little that is needed of an analysis. That keeps many files open, so not all can be held."""

    key: str
    identity: str
    stated: Mapping[str, Any]
    """Every setting; None where the source of imported weights does not give it."""
    table: str
    """Its task, in words."""
    period: int
    train_share: float
    steps: np.ndarray
    curves: Mapping[str, np.ndarray]
    story: Story
    strengths: Mapping[int, float]
    """Each key frequency's norm in the readout."""

    @classmethod
    def of(cls, run: Analysis) -> "Member":
        spectrum = run.measures.spectrum_neuron_logit[run.reference]
        return cls(
            run.key,
            run.identity,
            {name: run.stated(name) for name in asdict(run.settings)},
            wording.table(run),
            run.arithmetic.period,
            float(run.trained.mean()),
            run.steps,
            {name: np.array(getattr(run.measures, name)) for name in CURVES},
            run.story,
            {k: float(spectrum[k - 1]) for k in run.key_frequencies},
        )

    @property
    def last(self) -> int:
        return int(self.steps[-1])


@dataclass(frozen=True, eq=False)
class Group:
    shared: Mapping[str, Any]
    """The settings that set it apart from the other groups."""
    members: Sequence[Member]

    @cached_property
    def steps(self) -> np.ndarray:
        """The checkpoints that every run has. A median over fewer runs would jump, and flatter the rest."""
        return reduce(np.intersect1d, (member.steps for member in self.members))

    def spread(self, name: str) -> np.ndarray:
        """[least, median or most, checkpoint in `steps`]; NaN where any run lacks the measure."""
        rows = np.array([member.curves[name][np.isin(member.steps, self.steps)] for member in self.members])
        return np.array([rows.min(0), np.median(rows, 0), rows.max(0)])

    def median_step(self, event: str) -> float | None:
        """Of `grokking_step` or `fitted_step`, over all the runs.

        One that never got there might have at any later step. None if that leaves the median open.
        """
        pairs = [(getattr(member.story, event), member.last) for member in self.members]
        soonest = np.median([last if step is None else step for step, last in pairs])
        latest = np.median([np.inf if step is None else step for step, _ in pairs])
        return float(soonest) if soonest == latest else None

    @property
    def reached(self) -> list[Member]:
        """The runs whose test accuracy got to 99%."""
        return [member for member in self.members if member.story.grokking_step is not None]


def ordered(values: Iterable[Any]) -> list[Any]:
    return sorted(set(values), key=_rank)


def _rank(value: Any) -> tuple[bool, Any]:
    return value is None, value or 0


def grouped(members: Sequence[Member], settings: Sequence[str]) -> list[Group]:
    groups: dict[tuple[Any, ...], list[Member]] = {}
    for member in sorted(members, key=lambda m: [_rank(m.stated[name]) for name in (*settings, "seed")]):
        groups.setdefault(tuple(member.stated[name] for name in settings), []).append(member)
    return [Group(dict(zip(settings, values, strict=True)), group) for values, group in groups.items()]


@dataclass(frozen=True)
class Cohort:
    folder: Path
    members: Sequence[Member]
    missing: int
    """Runs that belong here and have nothing to show."""
    options: FigureOptions
    chosen_by: Sequence[str] = ()
    """The settings by which these runs were picked from more."""

    def __post_init__(self) -> None:
        _ = self.against

    def values(self, setting: str) -> list[Any]:
        return ordered(member.stated[setting] for member in self.members)

    @cached_property
    def varied(self) -> list[str]:
        """The settings in which recipes differ."""
        differing = [name for name in self.members[0].stated if name != "seed" and len(self.values(name)) > 1]
        learning = [name for name in differing if name not in BOOKKEEPING]
        # The same seed at two lengths is one run, and must not count twice in a median.
        repeats = len(grouped(self.members, [*learning, "seed"])) < len(self.members)
        return differing if repeats else learning

    @cached_property
    def recipes(self) -> list[Group]:
        return grouped(self.members, self.varied)

    @cached_property
    def against(self) -> str:
        if self.options.against is None:
            return max(self.varied, key=lambda name: len(self.values(name)), default="seed")
        name, valid = self.options.against.replace("-", "_"), [*self.varied, "seed"]
        if name not in valid:
            raise UserError(unknown("swept setting", self.options.against, valid))
        return name

    @cached_property
    def series(self) -> list[Group]:
        """Runs that differ only in `against` and the seed."""
        return grouped(self.members, [name for name in self.varied if name != self.against])

    def obstacle(self, name: str) -> str | None:
        """Why these runs cannot give that figure, if they cannot."""
        entry, narrow = SWEEP_FIGURES[name], "; choose some with --where"
        if entry.needs_keys and not any(member.strengths for member in self.members):
            return "no run has key frequencies"
        if "curve" in entry.shows and all(len(self.options.window(m.steps)) < 2 for m in self.members):
            return "no run has two checkpoints in this range of steps"
        count = len(self.series if "against" in entry.shows else self.recipes)
        if count > (most := MAX_PANELS if entry.wide else MAX_LINES):
            return f"there is room for {most} recipes, not {count}{narrow}"
        if name == "frequencies" and count * max(len(r.members) for r in self.recipes) > MAX_ROWS:
            return f"there is room for {MAX_ROWS} rows of seeds{narrow}"
        return None
