"""How figures of many runs name their recipes, and what every such caption owes the reader."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from ...analysis.phases import Outcome
from ...story import wording
from ...story.labels import listed
from ...story.settings import SETTINGS
from . import panels
from .cohort import Cohort, Group, Member

NOUNS = {name: each.noun for name, each in SETTINGS.items()}
NOUNS |= {"steps": "number of steps", "checkpoint_every": "checkpoint spacing"}
BRIEF = {"modulus": "p", "train_fraction": "share", "weight_decay": "decay", "lr": "lr"}
MAX_LISTED = 8


def setting(name: str) -> str:
    """As it is written before a value or along an axis."""
    return NOUNS[name].removeprefix("number of ")


def value(name: str, given: Any) -> str:
    if given is None or isinstance(given, str) or name == "seed":
        return "unknown" if given is None else str(given)
    return f"{100 * given:.4g}%" if name == "train_fraction" else panels.number(given)


def recipe(group: Group) -> str:
    """With many settings their names are cut short, to fit a legend."""
    brief = BRIEF if len(group.shared) > 2 else {}
    return ", ".join(
        given if isinstance(given, str) else f"{brief.get(name, setting(name))} {value(name, given)}"
        for name, given in group.shared.items()
    )


def verb(cohort: Cohort) -> str:
    """Reaching 99% with no wait is not grokking."""
    outcomes = {member.story.outcome for member in cohort.members}
    return "generalised" if outcomes & {Outcome.NO_DELAY, Outcome.UNSEEN} else "grokked"


def title(cohort: Cohort, group: Group) -> str:
    return f"{recipe(group)}: {len(group.reached)} of {len(group.members)} {verb(cohort)}"


def steps(numbers: Iterable[float]) -> str:
    return wording.span(f"{number:,.0f}" for number in sorted(numbers))


def models(cohort: Cohort) -> str:
    """Such as: 10 one-layer transformers trained on 30% of the sums (a + b) mod 113, with 5 seeds for…"""
    members, recipes = cohort.members, cohort.recipes
    share = wording.span(f"{share:.0%}" for share in sorted(member.train_share for member in members))
    tables = {member.table for member in members}
    task = tables.pop() if len(tables) == 1 else "the pairs of their tasks"
    text = f"{_count(len(members), 'one-layer transformer')} trained on {share} of {task}"
    if len(recipes) == 1:
        return text + ", each with its own seed" * (len(cohort.values("seed")) == len(members) > 1)
    sizes = sorted(len(group.members) for group in recipes)
    each = f"{steps(sizes)} seed{'s' * (sizes[-1] > 1)}"
    return f"{text}, with {each} for each {listed(NOUNS[name] for name in cohort.varied)}"


def outcomes(cohort: Cohort) -> str:
    """What became of every run, and how long it had."""
    members = cohort.members
    counts = Counter(member.story.outcome for member in members)
    told = listed(f"{counts[outcome]} {outcome.value}" for outcome in Outcome if counts[outcome])
    early = sum(member.last < (member.stated["steps"] or 0) for member in members)
    chosen = [
        f"{setting(name)} {' or '.join(value(name, each) for each in cohort.values(name))}"
        for name in cohort.chosen_by
        if len(cohort.values(name)) <= MAX_LISTED
    ]
    return wording.caption(
        f"These are the runs with {listed(chosen)}." * bool(chosen),
        f"Outcomes after {steps(member.last for member in members)} steps: {told}.",
        f"{_count(early, 'run')} failed or stopped before the steps asked for." * bool(early),
        f"Not shown, having no checkpoints to analyse: {_count(cohort.missing, 'more run')}."
        * bool(cohort.missing),
    )


def medians(groups: Sequence[Group]) -> str:
    """Each recipe's median grokking step, if there are few enough to read."""
    found = [(group, group.median_step("grokking_step")) for group in groups]
    known = [f"{step:,.0f}" + f" ({recipe(g)})" * bool(g.shared) for g, step in found if step is not None]
    if not 0 < len(known) <= MAX_LISTED:
        return ""
    return f"The median run reaches 99% test accuracy at step {listed(known)}."


def keyless(members: Sequence[Member]) -> int:
    return sum(not member.strengths for member in members)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
