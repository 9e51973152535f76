"""Groups of seeds on one chart, such as a method against its baseline. Logs alone will do."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from ...analysis.phases import Outcome
from ...analysis.results import Analysis
from ...core.errors import UserError
from ...core.freshness import key_of
from ...story.estimates import Estimate
from ...story.recipes import Group, Member, recipes_of
from ...story.words import text
from ..engine.typeface import BUNDLED, Fonts
from .comparison import Comparison, checked_name, folder_names

MOST_GROUPS, LONGEST_NAME = 6, 48
COMPARED_MEASURES = (
    "test_accuracy",
    "all_pairs_accuracy",
    "test_loss",
    "all_pairs_loss",
    "train_accuracy",
    "train_loss",
)
"""The first of these that every run has is drawn."""


@dataclass(frozen=True, eq=False)
class Groups(Comparison):
    """`runs` has only the first run, since a worker needs no more of the others than their curves."""

    groups: tuple[Group, ...]
    """The baseline comes first."""
    names: tuple[str, ...]
    measure: str

    NOTABLE: ClassVar[float] = 1.1
    """Medians that differ by less than this factor are said to be about the same."""

    @classmethod
    def of(
        cls, given: Sequence[Sequence[Analysis]], labels: Sequence[str] = (), fonts: Fonts = BUNDLED
    ) -> "Groups":
        """`given` has the runs of each thing that the user named: one run, or a folder or list of them."""
        runs = [run for some in given for run in some]
        measure = _common_measure(runs)
        members = [_member(run, name, measure) for run, name in zip(runs, folder_names(runs), strict=True)]
        if len(labels) == len(runs) == len(given):
            groups = [Group({}, [member]) for member in members]
        else:
            groups = recipes_of(members)
        if len(given) > 1:
            places = dict(zip(members, (i for i, some in enumerate(given) for _ in some), strict=True))
            groups.sort(key=lambda group: min(places[member] for member in group.members))
        return cls((runs[0],), tuple(groups), _names(groups, labels, fonts), measure)

    @cached_property
    def key(self) -> str:
        return key_of([[member.key for member in group.members] for group in self.groups], self.names)

    @property
    def titles(self) -> list[str]:
        return list(self.names)

    @property
    def members(self) -> list[Member]:
        return [member for group in self.groups for member in group.members]

    @property
    def is_judged(self) -> bool:
        """Whether it is known of every run when it generalised, or that it did not."""
        return not any(
            member.story.outcome == Outcome.UNJUDGED
            or (member.story.generalised and member.story.grokking_step is None)
            for member in self.members
        )

    @cached_property
    def estimates(self) -> list[Estimate]:
        """Of each group's steps to generalise."""
        return [group.steps_to("grokking_step") for group in self.groups]

    @property
    def rival(self) -> int:
        """The place of the quickest group other than the baseline, or 0 if there is no other."""
        return min(range(1, len(self.groups)), key=lambda place: self.estimates[place].median.most, default=0)

    def extremes(self, place: int) -> tuple[float, float]:
        """The soonest and the latest that any run of a group generalised, or still could."""
        runs = [(member.story.grokking_step, member.last) for member in self.groups[place].members]
        soonest = min(last if step is None else step for step, last in runs)
        return soonest, max(np.inf if step is None else step for step, _ in runs)

    @cached_property
    def steps(self) -> np.ndarray:
        """Every step with a value, as far as a little after the last thing that happens."""
        steps = np.unique(np.concatenate([member.curves[self.measure].steps for member in self.members]))
        leaps = [member.story.grokking_step for member in self.members]
        last = 1.3 * max(leap or np.inf for leap in leaps)
        return steps[: max(int(np.searchsorted(steps, last)), 1) + 1]


def _common_measure(runs: Sequence[Analysis]) -> str:
    for measure in COMPARED_MEASURES:
        if all(run.has(measure) and len(run.curve(measure).steps) > 1 for run in runs):
            return measure
    for run in runs:
        if not any(len(run.curve(name).steps) > 1 for name in COMPARED_MEASURES if run.has(name)):
            raise UserError(
                f"{run.folder} has a single checkpoint or no loss or accuracy, so there is no training to "
                "play. Leave it out."
            )
    raise UserError(
        "These runs have no loss or accuracy in common. Log the same one in each, and import them all with "
        "a split or all without."
    )


def _member(run: Analysis, name: str, measure: str) -> Member:
    member = Member.of(run)
    # Two recordings in folders of one name are still two recipes.
    stated = {**member.stated, "run": member.stated["run"] and name}
    return replace(member, name=name, stated=stated, curves={measure: member.curves[measure]})


def _names(groups: Sequence[Group], labels: Sequence[str], fonts: Fonts) -> tuple[str, ...]:
    own = [group.name or group.members[0].stated["method"] or text("compare.all_runs") for group in groups]
    if len(groups) > MOST_GROUPS:
        raise UserError(
            f"These runs make {len(groups)} groups ({'; '.join(own[:3])}; …), and a clip has room for "
            f"{MOST_GROUPS}. Name fewer runs. Recordings form a group only if they have the same `method`."
        )
    if labels and len(labels) != len(groups):
        raise UserError(f"Give one label for each of the {len(groups)} groups ({'; '.join(own)}), or none.")
    names = tuple(checked_name(name, fonts) for name in labels or own)
    for name in names:
        if len(name) > LONGEST_NAME:
            raise UserError(f"The name {name[:60]!r} is too long for the chart. Give shorter --labels.")
    return names
