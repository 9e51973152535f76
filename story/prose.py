"""What the page says of a run in words. A claim is made only where the run bears it out."""

from ..analysis.phases import Outcome
from ..analysis.results import Analysis
from .labels import capitalised, listed, percent


def headline(run: Analysis) -> str:
    """The words before the formula."""
    verbs = {Outcome.GROKKED: "groks", Outcome.NO_DELAY: "learns", Outcome.UNSEEN: "learns"}
    verbs[Outcome.MEMORISED] = "memorises"
    return f"A transformer {verbs.get(run.story.outcome, 'trains on')}"


def standfirst(run: Analysis) -> str:
    m, story, nouns = run.measures, run.story, f"{run.arithmetic.words.noun}s"
    task = f"It is shown {percent(run.trained.mean())} of the {run.trained.size:,} possible {nouns}."
    last, rest = f"step {run.steps[-1]:,}", percent(m.test_accuracy[-1])
    if story.fitted_step is None:
        known = percent(m.train_accuracy[-1])
        return f"{task} At {last} it gets {known} of those right, and {rest} of the rest."
    fitted = run.nearest(story.fitted_step)
    knows = f"By step {story.fitted_step:,} it gets {percent(m.train_accuracy[fitted])} of those right"
    at_first = percent(m.test_accuracy[fitted])
    if story.grokking_step is None:
        later = f" At {last}, where the run ends, it gets {rest} of the rest." * (fitted < len(run.steps) - 1)
        return f"{task} {knows}, but {at_first} of the rest.{later}"
    if story.grokking_step <= story.fitted_step:
        return f"{task} {knows}, and {at_first} of the rest."
    if story.outcome == Outcome.GROKKED:
        return (
            f"{task} {knows}, but {at_first} of the rest. Only by step {story.grokking_step:,} has it "
            f"reached 99% on the {nouns} it never saw. What happened in the wait?"
        )
    return f"{task} {knows}, and {at_first} of the rest; those reach 99% by step {story.grokking_step:,}."


def particulars(run: Analysis) -> dict[str, str]:
    s, story = run.settings, run.story
    source = f"; from {run.origin.source}" if run.origin else ""
    heads = f"{s.heads} head{'s' * (s.heads > 1)}"
    by_hand = "; phases set by hand" * (story.rule == "by hand")
    return {
        "Model": f"One layer of width {s.d_model}, {heads}, {s.neurons:,} neurons",
        "Training": capitalised(run.recipe) + source,
        "Outcome": capitalised(story.outcome.value) + by_hand,
        "Key frequencies": listed(run.key_frequencies) or "None",
    }


def holding(run: Analysis, held: int) -> str:
    total = len(run.steps)
    if total == 1:
        return "The run has one checkpoint, and this page holds it."
    share = f"all {total:,} of the run’s" if held == total else f"{held:,} of the run’s {total:,}"
    return f"This page holds {share} checkpoints, and every picture is one of them."
