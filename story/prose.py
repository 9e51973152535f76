"""What the page says of a run in words. A claim is made only where the run bears it out."""

from ..analysis.results import Analysis
from . import circuit_claims, claims, wording
from .labels import capitalised, listed, percent
from .moments import Moments

MOST_LISTED = 16


def headline(run: Analysis) -> str:
    """The words before the formula. A log alone has no formula to follow them."""
    subjects = {"transformer": "A transformer", "mlp": "An MLP"}
    subject = subjects.get(run.architecture.family or "", "A network")
    if claims.grokked(run):
        return f"{subject} groks"
    if claims.generalised(run):
        return f"{subject} learns"
    if claims.only_memorised(run):
        return f"{subject} memorises"
    return f"{subject} trains" if claims.log_only(run) else f"{subject} trains on"


def standfirst(run: Analysis) -> str:
    return wording.caption(_task(run), _course(run))


def _task(run: Analysis) -> str:
    if claims.log_only(run):
        return "These curves are from its training log."
    if not claims.has_split(run):
        return wording.NO_SPLIT
    training, test = wording.pair_counts(run)
    total = training + test
    return f"It is shown {percent(training / total)} of the {total:,} possible {wording.nouns(run)}."


def _course(run: Analysis) -> str:
    story, moments = run.story, Moments(run)
    step, rest = moments.fitted_step, moments.test_accuracy_when_fitted
    known = moments.measured("train_accuracy", step)
    if step is None or known is None or rest is None or (claims.has_network(run) and not story.replayable):
        return wording.caption(_ending(run), _as_logged(run))

    those, others = _parts(run)
    link = "but" if claims.test_lags(run) else "and"
    fit = f"By step {step:,} it gets {percent(known)} of {those} right, {link} {percent(rest)} of {others}."
    if story.grokking_step is None:
        return wording.caption(fit, _ending(run) if step < story.phases[-1].end else "")
    leap = ""
    if claims.grokked(run):
        leap = f"Only by step {story.grokking_step:,} has it reached 99% on the ones that it never saw."
    elif story.grokking_step > step:
        leap = f"By step {story.grokking_step:,} it has reached 99% on the ones that it never saw."
    relapse = f"It does not last. {_ending(run)}" if claims.relapses(run) else ""
    asks = claims.grokked(run) and claims.waits(run) and story.replayable and not relapse
    return wording.caption(fit, leap, relapse, "What happened in the wait?" if asks else "")


def _parts(run: Analysis) -> tuple[str, str]:
    """How a sentence names the training and the test pairs."""
    return ("those", "the rest") if claims.has_split(run) else ("the training examples", "the test")


def _ending(run: Analysis) -> str:
    """The last accuracies that were measured."""
    those, others = _parts(run)
    wholes = {"train_accuracy": those, "test_accuracy": others}
    if claims.has_network(run) and not claims.has_split(run):
        wholes = {"all_pairs_accuracy": f"all the {wording.nouns(run)}"}
    curves = {whole: run.curve(name) for name, whole in wholes.items() if run.has(name)}
    if not curves:
        return ""
    last = max(int(curve.steps[-1]) for curve in curves.values())
    first, *second = (
        f"{percent(c.values[-1])} of {whole}" for whole, c in curves.items() if c.steps[-1] == last
    )
    clause = f"{wording.when(run, last)} it gets {first} right"
    return wording.sentence(f"{clause}, and {second[0]}" if second else clause)


def _as_logged(run: Analysis) -> str:
    """What a log shows of steps at which no accuracy was measured."""
    story = run.story
    if not (claims.grokked(run) and story.dated):
        return ""
    return (
        f"Its log shows that it had learnt its training examples by step {story.fitted_step:,}, "
        f"and the unseen ones far later, by step {story.grokking_step:,}."
    )


def particulars(run: Analysis) -> dict[str, str]:
    source = f"; from {run.origin.source}" if run.origin else ""
    by_hand = "; phases set by hand" if run.story.rule == "by hand" else ""
    rows = {
        "Model": _model(run),
        "Training": capitalised(run.recipe) + (", at the start" if run.marks else "") + source,
        "Outcome": _outcome(run) + by_hand,
        "Key frequencies": _keys(run),
    }
    return {name: text for name, text in rows.items() if text}


def _outcome(run: Analysis) -> str:
    if claims.delay_unseen(run):
        return "Generalised; too little was recorded to tell whether it grokked"
    return capitalised(run.story.outcome.value)


def _model(run: Analysis) -> str:
    if claims.log_only(run):
        return ""
    built = run.architecture
    sizes = [
        f"width {built.width:,}" if built.width and built.inputs != "one-hot" else "",
        {0: "", 1: "1 head"}.get(built.heads, f"{built.heads} heads"),
        f"{' + '.join(f'{size:,}' for size in built.hidden)} neurons" if built.hidden else "",
    ]
    name = capitalised(wording.network(run))
    return f"{name}: {', '.join(filter(None, sizes))}" if any(sizes) else name


def _keys(run: Analysis) -> str:
    keys = run.key_frequencies
    if not run.has("ring"):
        return ""
    if circuit_claims.every_frequency(run):
        return f"All {len(keys)}"
    if len(keys) > MOST_LISTED:
        return f"{len(keys)} of the {run.arithmetic.period // 2}"
    return listed(keys) or "None"


def holding(run: Analysis, held: int) -> str:
    total = len(run.steps)
    if claims.log_only(run):
        return ""
    if total == 1:
        step = f", at step {run.steps[0]:,}" if claims.dated(run) else ", whose step is not known"
        return f"The run has one checkpoint{step}."
    share = f"all {total:,} of the run’s" if held == total else f"{held:,} of the run’s {total:,}"
    return f"This page holds {share} checkpoints, and every picture is one of them."
