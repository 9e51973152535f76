"""Many runs, grouped into recipes: runs that are known to differ only in their seed.

grokfilm knows the whole recipe of a run that it trained. Of a recording or an import it cannot, so those are
pooled only when the user has given them the same `method`.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np

from ..analysis.phases import Outcome, Story
from ..analysis.results import Analysis, Logged
from ..assets.theme import Theme
from ..core.freshness import digest
from . import claims, wording
from .curves import wheel_colour
from .estimates import Estimate, estimate
from .notes import Note, notes_of
from .settings import SETTINGS, value_with_name

# These do not change what is learnt, so runs that differ in nothing else are seeds of one recipe.
BOOKKEEPING = ("steps", "checkpoint_every", "until_settled")
# These tell runs apart, and are named only where the settings have not done so already.
LAST_RESORTS = ("network", "task", "run")
BASELINES = ("baseline", "control", "vanilla", "default", "adamw", "adam", "sgd")
# Places on the theme's wheel, in an order that keeps the first few far apart.
WHEEL_ORDER = (0, 5, 2, 7, 4, 1, 6, 3)


@dataclass(frozen=True, eq=False)
class Member:
    """The little that is needed of an analysis, so that hundreds can be held at once."""

    name: str
    """Of its folder."""
    key: str
    identity: str
    stated: Mapping[str, Any]
    """`method`, every setting and `LAST_RESORTS`; None where it is not known."""
    networks: str
    """What several like it are, in words: "one-layer transformers"."""
    table: str | None
    """Its task, in words."""
    train_share: float | None
    last: int
    """The last step of which anything is known."""
    curves: Mapping[str, Logged]
    story: Story
    relapses: bool
    """It generalised, and then ended well short of that."""
    notes: Sequence[Note]
    highest_frequency: int
    strengths: Mapping[int, float]
    """Of each key frequency."""

    @classmethod
    def of(cls, run: Analysis, name: str = "") -> "Member":
        name = name or run.folder.name
        curves = {each: Logged(*map(np.array, run.curve(each))) for each in run.curve_names}
        has_table, network = run.has("logits"), wording.network(run)
        # In the order of `SETTINGS`, so that a method or a model names a recipe before its details do.
        settings = dict.fromkeys([*SETTINGS, *asdict(run.settings)])
        stated = {
            **{each: run.stated(each) for each in settings},
            "method": run.method,
            "network": f"{network} of {run.parameters:,} parameters" if run.has("weights") else network,
            "task": _task(run) if has_table else None,
            "run": name if run.origin and not run.method else None,
        }
        return cls(
            name=name,
            key=run.key,
            identity=run.identity,
            stated=stated,
            networks=wording.network(run, plural=True) if has_table else "logged runs",
            table=wording.table(run) if has_table else None,
            train_share=wording.train_share(run),
            last=max(int(curve.steps[-1]) for curve in curves.values()),
            curves=curves,
            story=run.story,
            relapses=claims.relapses(run),
            notes=notes_of(run),
            highest_frequency=run.arithmetic.period // 2 if run.key_frequencies else 0,
            strengths={k: float(run.spectrum[run.reference, k - 1]) for k in run.key_frequencies},
        )

    @property
    def is_judged(self) -> bool:
        """Whether it is known if, and when, it generalised."""
        return self.story.dated and self.story.outcome != Outcome.UNJUDGED

    def has(self, need: str) -> bool:
        """keys, judged, or the name of a curve."""
        return {"keys": bool(self.strengths), "judged": self.is_judged}.get(need, need in self.curves)


def _task(run: Analysis) -> str:
    """Two draws of random labels are one task."""
    cells = run.answers if run.arithmetic.has_rule else run.arithmetic.present
    return f"table {digest(cells.astype(np.int64).tobytes())[:6]}"


class Spread(NamedTuple):
    """A measure over seeds, at each of `steps`."""

    steps: np.ndarray
    least: np.ndarray
    median: np.ndarray
    most: np.ndarray


@dataclass(frozen=True, eq=False)
class Group:
    shared: Mapping[str, Any]
    """The settings that set it apart from the other groups."""
    members: Sequence[Member]

    @property
    def name(self) -> str:
        """Such as "Grokfast" or "weight decay 1, width 64". Empty if there is no other group."""
        if alone := self.shared.get("run"):
            return alone
        named = {k: v for k, v in self.shared.items() if v is not None or k not in LAST_RESORTS}
        return ", ".join(value_with_name(name, value, len(named) > 2) for name, value in named.items())

    def spread(self, measure: str) -> Spread:
        """As far as all the runs go: a median over fewer would jump, and flatter the rest.

        It is empty if any run lacks the measure. Runs measured at other steps than the sparsest are read
        off their curves, so these values are for drawing and not for quoting.
        """
        if not all(measure in member.curves for member in self.members):
            return Spread(*np.empty((4, 0)))
        curves = [member.curves[measure] for member in self.members]
        first, last = max(curve.steps[0] for curve in curves), min(curve.steps[-1] for curve in curves)
        steps = min((each[(each >= first) & (each <= last)] for each, _ in curves), key=len)
        rows = np.array([np.interp(steps, *curve) for curve in curves])
        return Spread(steps, rows.min(0), np.median(rows, 0), rows.max(0))

    def steps_to(self, event: str) -> Estimate:
        """For `grokking_step` or `fitted_step`, over all the runs, whether or not they got there."""
        # Of a run that cannot be judged, nothing is known: it may have got there at any step.
        return estimate([(getattr(m.story, event), m.last if m.is_judged else 0) for m in self.members])

    def median_step(self, event: str) -> float | None:
        """None if the runs that never got there leave it open."""
        return self.steps_to(event).median.exact

    @property
    def reached(self) -> list[Member]:
        """The runs whose test accuracy got to 99%."""
        return [member for member in self.members if member.story.grokking_step is not None]


def recipes_of(members: Sequence[Member]) -> list[Group]:
    """The runs that may be pooled. Where methods differ, the baseline comes first."""
    return grouped(members, varied_in(members))


def varied_in(members: Sequence[Member], first: Sequence[str] = ()) -> list[str]:
    """Settings that are enough to tell the recipes apart. One that merely goes with another is left out.

    Of two that go together, one among `first` is kept.
    """
    varied: list[str] = []
    for name in (*first, *members[0].stated):
        if name not in ("seed", *BOOKKEEPING) and _splits(members, varied, name):
            varied.append(name)
    # The same seed at two lengths is one run, and must not count twice in a median.
    seeded = [member for member in members if member.stated["seed"] is not None]
    for name in BOOKKEEPING:
        if _splits(seeded, [*varied, "seed"], name) or (name in first and _splits(members, varied, name)):
            varied.append(name)
    return varied


def also_differing(members: Sequence[Member], varied: Sequence[str]) -> list[str]:
    """The settings that are known to differ between recipes, and that their names leave out."""
    named = ("seed", *BOOKKEEPING, *LAST_RESORTS, *varied)
    others = [name for name in members[0].stated if name not in named]
    return [name for name in others if len(set(values_in(members, name)) - {None}) > 1]


def _splits(members: Sequence[Member], settings: Sequence[str], another: str) -> bool:
    def groups(names: Sequence[str]) -> int:
        return len({tuple(member.stated[name] for name in names) for member in members})

    return groups([*settings, another]) > groups(settings)


def grouped(members: Iterable[Member], settings: Sequence[str]) -> list[Group]:
    def order(member: Member) -> list[tuple[Any, ...]]:
        return [_rank(name, member.stated[name]) for name in (*settings, "seed")]

    groups: dict[tuple[Any, ...], list[Member]] = {}
    for member in sorted(members, key=order):
        groups.setdefault(tuple(member.stated[name] for name in settings), []).append(member)
    return [Group(dict(zip(settings, values, strict=True)), group) for values, group in groups.items()]


def values_in(members: Iterable[Member], setting: str) -> list[Any]:
    return sorted({member.stated[setting] for member in members}, key=lambda value: _rank(setting, value))


def _rank(setting: str, value: Any) -> tuple[Any, ...]:
    if setting == "run" and value is not None:
        # So that run2 comes before run10.
        return False, re.sub(r"\d+", lambda digits: digits[0].zfill(12), value), value
    if setting != "method":
        return value is None, 0 if value is None else value
    name = (value or "").lower()
    usual = [place for place, word in enumerate(BASELINES) if word in name.split()[:1]]
    return value is not None, usual[0] if usual else len(BASELINES), name, value or ""


def recipe_colour(theme: Theme, place: int) -> str:
    """The first recipe, which is the baseline, is grey. After nine the colours come round again."""
    if place == 0:
        return theme.weights
    return wheel_colour(theme, WHEEL_ORDER[(place - 1) % len(WHEEL_ORDER)] / len(WHEEL_ORDER))
