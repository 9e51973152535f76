"""The placeholders of a comparison's script."""

from collections.abc import Callable

from ...analysis.results import Analysis
from ...scenes.comparing.comparison import Comparison
from ...scenes.comparing.groups import Groups
from ...scenes.comparing.side_by_side import SideBySide
from ...story import circuit_claims, claims, labels, speech
from ...story.estimates import speed_up
from ...story.facts import Facts, facts_of
from ...story.settings import SETTINGS
from ...story.words import term, text

PLACES = {2: ("left", "right"), 3: ("left", "middle", "right"), 4: ("first", "second", "third", "fourth")}
# While the script is filled in, a name's braces are hidden, lest they be read as {shown|spoken}.
HIDE, RESTORE = str.maketrans("{}", "\ue000\ue001"), str.maketrans("\ue000\ue001", "{}")
OPTIONAL_BEATS = ("has_wait", "has_finish", "has_inside", "has_weights", "judged", "has_rival")
"""The headers of both kinds of comparison may ask for these."""


def comparison_facts(comparison: Comparison, place: int = 0) -> Facts:
    """Those of the whole comparison, and those of the run or group in this place."""
    facts: dict[str, object] = dict.fromkeys(OPTIONAL_BEATS, False)
    facts |= {"grouped": isinstance(comparison, Groups), "name": comparison.titles[place].translate(HIDE)}
    run = comparison.runs[0]
    if isinstance(comparison, Groups):
        facts |= _of_the_groups(comparison) | _of_one_group(comparison, place)
    elif isinstance(comparison, SideBySide):
        run = comparison.runs[place]
        facts |= _of_the_recipes(comparison) | _of_the_results(comparison) | _of_the_beats(comparison)
        facts |= {"place": _places(comparison)[place], "ends_early": run.steps[-1] < comparison.steps[-1]}
    return facts_of(run) | {k: v if isinstance(v, str) else bool(v) for k, v in facts.items()}


# Runs side by side.


def _places(comparison: SideBySide) -> list[str]:
    return [text(f"compare.{place}") for place in PLACES[len(comparison.runs)]]


def _of_the_beats(comparison: SideBySide) -> dict[str, object]:
    runs = comparison.runs
    return {
        "has_wait": comparison.stirring > comparison.fitted,
        "has_finish": comparison.verdicts[-1][0] < comparison.steps[-1],
        "has_inside": any(run.clocks for run in runs) and all(run.has("ring", "embedding") for run in runs),
        "has_weights": "weight_decay" in comparison.differences
        and all(run.has("sum_squared_weights") for run in runs),
    }


def _of_the_recipes(comparison: SideBySide) -> dict[str, object]:
    runs, differences = comparison.runs, comparison.differences
    return {
        "count": speech.count(len(runs)),
        "two": len(runs) == 2,
        "sum": term(comparison.noun),
        "sums": term(f"{comparison.noun}s"),
        "same_task": len({run.arithmetic for run in runs}) == 1,
        "differences": labels.listed(SETTINGS[name].noun for name in differences),
        "one_differs": comparison.varied,
        "several_differ": len(differences) > 1,
        "none_differ": not differences,
        "seeds_only": comparison.varied == "seed",
        "decay_only": comparison.varied == "weight_decay",
        "any_imported": any(run.origin for run in runs),
    }


def _of_the_results(comparison: SideBySide) -> dict[str, object]:
    runs = comparison.runs

    def those(test: Callable[[Analysis], object]) -> str:
        places = [place for place, run in zip(_places(comparison), runs, strict=True) if test(run)]
        if len(places) == len(runs):
            return text("compare.both_runs" if len(runs) == 2 else "compare.every_run")
        return text("compare.those_runs", places=labels.listed(places), count=len(places)) if places else ""

    leaps = [run.story.grokking_step for run in runs if run.story.grokking_step is not None]
    stuck = [run for run in runs if not claims.generalised(run)]
    fits = [run.story.fitted_step for run in runs]
    return {
        "all_fitted": all(step is not None and step <= comparison.fitted for step in fits),
        "all_fitted_step": speech.whole(comparison.fitted),
        "last_step": speech.whole(comparison.steps[-1]),
        "all_generalised": not stuck,
        "none_generalised": len(stuck) == len(runs),
        "generalising_runs": those(claims.generalised),
        "cut_short": any(run.steps[-1] < max(leaps, default=0) for run in stuck if run.arithmetic.has_rule),
        "partly_learned": any(map(claims.mostly_right, stuck)),
        "needs_decay": all((run in stuck) == (run.stated("weight_decay") == 0) for run in runs),
        "clock_runs": those(circuit_claims.works_by_clocks),
        "clockless_runs": those(circuit_claims.no_keys),
        "decay_shrinks": _decay_shrinks(runs),
    }


def _decay_shrinks(runs: tuple[Analysis, ...]) -> bool:
    """Whether, of any two runs, the one with more weight decay ends with the smaller weights."""
    ends = [(run.stated("weight_decay"), run.measures.sum_squared_weights[-1]) for run in runs]
    if any(decay is None for decay, _ in ends):
        return False
    return all(size < other for decay, size in ends for less, other in ends if less < decay)


# Groups of seeds.


def _of_the_groups(comparison: Groups) -> dict[str, object]:
    groups, names = comparison.groups, [name.translate(HIDE) for name in comparison.names]
    facts: dict[str, object] = {
        "count": speech.count(len(groups)),
        "one": len(groups) == 1,
        "two": len(groups) == 2,
        "total": speech.whole(len(comparison.members)),
        "baseline": names[0],
        "any_seeds": any(len(group.members) > 1 for group in groups),
        "shows_accuracy": comparison.measure.endswith("accuracy"),
        "shows_test": comparison.measure.startswith("test"),
        "judged": comparison.is_judged,
        "any_reached": any(group.reached for group in groups),
        "any_unreached": any(len(group.reached) < len(group.members) for group in groups),
        "has_rival": comparison.is_judged and len(groups) > 1,
    }
    rival = comparison.rival
    baseline, best = comparison.estimates[0], comparison.estimates[rival]
    ratio = speed_up(baseline, best)[0]
    (first, last), (rival_first, rival_last) = comparison.extremes(0), comparison.extremes(rival)
    times = ratio.least if ratio.least > 1 else 1 / ratio.most if 0 < ratio.most < 1 else 1
    return facts | {
        "rival": names[rival],
        "sooner": ratio.least >= comparison.NOTABLE,
        "later": ratio.most <= 1 / comparison.NOTABLE,
        "ratio_known": ratio.exact is not None,
        # A bound is rounded down, so that "at least" stays true.
        "times": labels.localised(f"{times if ratio.exact else int(10 * times) / 10:.1f}"),
        "single_seeds": min(baseline.runs, best.runs) == 1,
        "seeds_apart": rival_last < first or last < rival_first,
    }


def _of_one_group(comparison: Groups, place: int) -> dict[str, object]:
    estimate = comparison.estimates[place]
    median = estimate.median.exact
    return {
        "runs": speech.count(estimate.runs),
        "lone_run": estimate.runs == 1,
        "reached": speech.count(estimate.reached),
        "all_reached": estimate.reached == estimate.runs,
        "none_reached": estimate.reached == 0,
        "median_step": "" if median is None else speech.whole(round(median)),
    }
