"""What every caption of many runs owes the reader: which runs they are, and what became of each."""

import math
from collections import Counter
from collections.abc import Callable, Iterable

from ...analysis.phases import Outcome
from ...story import settings, wording
from ...story.estimates import Bounds, speed_up
from ...story.labels import listed
from ...story.recipes import Group, also_differing
from .cohort import Cohort

MAX_LISTED = 8


def verb(cohort: Cohort) -> str:
    """Reaching 99% with no wait is not grokking."""
    outcomes = {member.story.outcome for member in cohort.members}
    return "generalised" if outcomes & {Outcome.NO_DELAY, Outcome.UNSEEN} else "grokked"


def title(cohort: Cohort, group: Group) -> str:
    judged = sum(member.is_judged for member in group.members)
    return f"{group.name}: {len(group.reached)} of {judged} {verb(cohort)}" if judged else group.name


def steps(numbers: Iterable[float]) -> str:
    return wording.span(f"{number:,.0f}" for number in sorted(numbers))


def models(cohort: Cohort) -> str:
    """Such as: 10 one-layer transformers trained on 30% of the sums (a + b) mod 113, with 5 seeds for…"""
    members, recipes = cohort.members, cohort.recipes
    kinds = list(dict.fromkeys(member.networks for member in members))
    text = f"{len(members):,} {kinds[0] if len(kinds) == 1 else 'runs'}" if len(members) > 1 else "one run"
    if 1 < len(kinds) <= 3:
        text += f" ({'; '.join(kinds)})"
    tables, shares = {member.table for member in members}, [member.train_share for member in members]
    if None not in tables:
        task = str(tables.pop()) if len(tables) == 1 else "the pairs of their tasks"
        share = wording.span(f"{share:.0%}" for share in sorted(filter(None, shares)))
        text += f" trained on {share} of {task}" if all(shares) else f" trained on {task}"
    if len(recipes) == 1:
        text += f" ({method})" if (method := members[0].stated["method"]) else ""
        return f"{text}, each with its own seed" if len(cohort.values("seed")) == len(members) > 1 else text
    sizes = sorted(len(group.members) for group in recipes)
    unit = "run" if None in cohort.values("seed") else "seed"
    if cohort.varied == ["method"] and len(recipes) <= MAX_LISTED:
        return f"{text}: {listed(f'{group.name} ({count(len(group.members), unit)})' for group in recipes)}"
    named = [settings.noun(name) for name in cohort.varied if name != "run"]
    each = count(sizes[0], unit) if sizes[0] == sizes[-1] else f"{steps(sizes)} {unit}s"
    if "method" in cohort.varied and len(methods := cohort.values("method")) <= MAX_LISTED:
        named[named.index("method")] += f" ({', '.join(settings.value_alone('method', m) for m in methods)})"
    return f"{text}, with {each} for each {listed(named)}" if named else text


def outcomes(cohort: Cohort) -> str:
    """What became of every run, how long it had, and what a reader could not tell from the names."""
    members = cohort.members
    counts = Counter(member.story.outcome for member in members)
    told = listed(f"{counts[outcome]} {outcome.value}" for outcome in Outcome if counts[outcome])
    early = sum(m.last < (m.stated["steps"] or 0) and not m.stated["until_settled"] for m in members)
    relapsed = sum(member.relapses for member in members)
    chosen = [
        f"{settings.axis_name(name)} "
        + " or ".join(settings.value_alone(name, v) for v in cohort.values(name))
        for name in cohort.chosen_by
        if len(cohort.values(name)) <= MAX_LISTED
    ]
    others = [settings.noun(name) for name in also_differing(members, cohort.varied)]
    dated = [member.last for member in members if member.story.dated]
    return wording.caption(
        f"These are the runs with {listed(chosen)}." if chosen else "",
        f"The recipes also differ in {listed(others)}." if others else "",
        "Runs that are not known to share a recipe are shown apart." if "run" in cohort.varied else "",
        f"Outcomes after {steps(dated)} steps: {told}." if dated else f"Outcomes: {told}.",
        f"After reaching 99% test accuracy, {count(relapsed, 'run')} ended below 90%." if relapsed else "",
        f"{count(early, 'run')} failed or stopped before the steps asked for." if early else "",
        f"Not shown, having no checkpoints to analyse: {count(cohort.missing, 'more run')}."
        if cohort.missing
        else "",
    )


def medians(cohort: Cohort) -> str:
    """Each recipe's median step of generalising, if there are few enough to read."""
    if len(cohort.recipes) > MAX_LISTED:
        return ""
    found = {group.name: group.median_step("grokking_step") for group in cohort.recipes}
    known = [
        f"{step:,.0f} ({name})" if name else f"{step:,.0f}"
        for name, step in found.items()
        if step is not None
    ]
    median = "median " if len(cohort.recipes) < len(cohort.members) else ""
    return f"The {median}step by which test accuracy reaches 99% is {listed(known)}." if known else ""


def speed_ups(cohort: Cohort) -> str:
    """Each recipe against the baseline, where there is one baseline and the medians settle anything."""
    baseline = cohort.baseline_of(cohort.recipes[0])
    if baseline is None or len(cohort.series) > 1 or len(cohort.recipes) > MAX_LISTED:
        return ""
    told = []
    for recipe in cohort.recipes:
        ratio, interval = speed_up(baseline.steps_to("grokking_step"), recipe.steps_to("grokking_step"))
        if recipe is not baseline and (written := ratio_in_words(ratio)):
            has_seeds = len(recipe.members) + len(baseline.members) > 2 and math.isfinite(interval.most)
            over_seeds = f" ({ratio_range(interval)} over seeds)" if has_seeds else ""
            told.append(f"{written}{over_seeds} for {recipe.name}")
    return f"The speed-up over {baseline.name}, as a ratio of medians, is {listed(told)}." if told else ""


def ratio_in_words(ratio: Bounds, above: str = "over ", below: str = "under ") -> str:
    """Empty if nothing is known of it. A bound is rounded away from what it claims."""
    if ratio.exact is not None:
        return f"{ratio.exact:.{_decimals(ratio.exact)}f}×" if 0 < ratio.exact < math.inf else ""
    if ratio.most == math.inf:
        return f"{above}{_rounded(ratio.least, math.floor)}×" if ratio.least else ""
    return f"{ratio_range(ratio)}×" if ratio.least else f"{below}{_rounded(ratio.most, math.ceil)}×"


def ratio_range(ratio: Bounds, joint: str = " to ") -> str:
    most = "∞" if ratio.most == math.inf else _rounded(ratio.most, math.ceil)
    return f"{_rounded(ratio.least, math.floor) if ratio.least else 0}{joint}{most}"


def _decimals(ratio: float) -> int:
    return 2 if ratio < 1.2 else 1


def _rounded(ratio: float, towards: Callable[[float], int]) -> str:
    decimals = _decimals(ratio)
    return f"{towards(round(ratio * 10**decimals, 6)) / 10**decimals:.{decimals}f}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
