"""Phrases that several captions and charts share."""

import re
from collections.abc import Collection, Iterable
from typing import Any

from ..analysis.results import Analysis
from . import labels

NO_SPLIT = "The split is not known, so training and test cannot be told apart."
MAX_LISTED = 12
COUNTS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight")
# ReLU goes without saying.
ACTIVATIONS = {"ReLU": None, "square": "quadratic activation"}


def span(ascending: Iterable[str]) -> str:
    words = list(ascending)
    return " to ".join(dict.fromkeys(words[:1] + words[-1:]))


def large(value: float) -> str:
    """As `labels.short`, without claiming seven figures for a value in the millions."""
    mantissa, exponent = f"{value:.1e}".split("e")
    return labels.short(value) if value < 1e4 else f"{mantissa}×{labels.power_of_ten(int(exponent))}"


def signed(value: float, decimals: int) -> str:
    return f"{value:z.{decimals}f}".replace("-", "−")


def featured_sum(run: Analysis) -> str:
    ring, kind = run.arithmetic, "training" if run.trained[run.pair] else "unseen"
    noun = f"{kind} {ring.words.noun}" if run.has("split") else ring.words.noun
    wrapped = f" (mod {run.modulus})" if ring.is_modular else ""
    return f"the {noun} {ring.written(*run.pair, run.answer)}{wrapped}"


def network(run: Analysis, plural: bool = False) -> str:
    """Such as: one-layer transformer, two-layer transformer with LayerNorm and GELU, or just network."""
    built, s = run.architecture, "s" if plural else ""
    if built.family not in ("transformer", "mlp"):
        return f"network{s}"
    count = COUNTS[built.layers] if built.layers < len(COUNTS) else str(built.layers)
    activation = ACTIVATIONS.get(built.activation or "", built.activation)
    if built.family == "mlp":
        name = f"{count}-hidden-layer MLP{s}" if built.layers else f"MLP{s}"
    else:
        name = f"{count}-layer transformer{s}" if built.layers else f"transformer{s}"
    features = [built.norm, activation, "constant attention" if built.constant_attention else None]
    return f"{name} with {labels.listed(filter(None, features))}" if any(features) else name


def with_article(noun: str) -> str:
    return f"{'an' if noun.startswith(('eight', 'MLP')) else 'a'} {noun}"


def model(run: Analysis) -> str:
    """Such as: a one-layer transformer trained on 30% of the sums (a + b) mod 113."""
    if not run.has("logits"):
        return f"a run of {run.method}" if run.method else "the logged run"
    share = train_share(run)
    data = table(run) if share is None else f"{share:.0%} of {table(run)}"
    text = f"{with_article(network(run))} trained on {data}"
    return f"{text} ({run.method})" if run.method else text


def train_share(run: Analysis) -> float | None:
    if not run.has("logits", "split"):
        return None
    training, test = pair_counts(run)
    return training / (training + test)


def table(run: Analysis) -> str:
    ring = run.arithmetic
    if not ring.has_rule:
        return f"the {nouns(run)} with {ring.formula}"
    return f"the {nouns(run)} {'' if ring.is_modular else 'of '}{ring.formula}"


def embedding(run: Analysis) -> str:
    return "the first layer’s weights" if run.architecture.inputs == "one-hot" else "the embedding W_E"


def nouns(run: Analysis) -> str:
    return f"{run.arithmetic.words.noun}s"


def pair_counts(run: Analysis) -> tuple[int, int]:
    """Of training and of test pairs. A hole in the table is neither."""
    training = int(run.trained.sum())
    return training, int(run.arithmetic.present.sum()) - training


def judged_pairs(run: Analysis) -> str:
    return "test pairs" if run.has("split") else "all pairs"


def steady(run: Analysis, setting: str) -> Any:
    """A setting's value if it is known to hold for the whole run, else None. Any mark may be a change."""
    varies = setting in run.curve_names and len(set(run.curve(setting).values.tolist())) > 1
    return None if run.marks or varies else run.stated(setting)


def free_name(measure: str, taken: Collection[str]) -> str:
    """A name for the chart of a user's measure, fit for a file: grad-norm, or table-2 if table is taken."""
    name = "-".join(re.findall(r"[^\W_]+", measure.lower()))[:80] or "measure"
    numbered = (f"{name}-{number}" for number in range(2, len(taken) + 3))
    return next(each for each in (name, *numbered) if each not in taken)


def result(run: Analysis) -> str:
    """What the circuit's waves are waves in."""
    written = run.arithmetic.line_names[2]
    return f"the discrete logarithm of {written}" if run.arithmetic.is_logarithmic else written


def ring_order(run: Analysis) -> str:
    ring = run.arithmetic
    if ring.is_logarithmic:
        return f"through the powers of {ring.base}, in order of discrete logarithm, with zero last"
    return f"from 0 to {ring.modulus - 1}"


def when(run: Analysis, step: int) -> str:
    """For a step at which a curve has a value. A lone checkpoint may have no known step."""
    return run.at_step(run.nearest(step)) if step in run.steps else f"at step {step:,}"


def sentence(clause: str) -> str:
    return f"{labels.capitalised(clause)}."


def keys(run: Analysis) -> str:
    ks = run.key_frequencies
    if not ks:
        return "The run has no key frequencies."
    if run.uses_every_frequency:
        return f"All {len(ks)} frequencies are key frequencies."
    noun, verb = ("key frequency", "is") if len(ks) == 1 else ("key frequencies", "are")
    if len(run.steps) == 1:
        return (
            f"The {noun} {verb} {labels.listed(ks)}."
            if len(ks) <= MAX_LISTED
            else f"It has {len(ks)} {noun}."
        )
    which = f"{noun}, {labels.listed(ks)}," if len(ks) <= MAX_LISTED else f"{len(ks)} {noun}"
    return f"The {which} {verb} chosen with hindsight {run.at_step(run.reference)}."


def phases(run: Analysis) -> str:
    ends = [f"{phase.name} (step {phase.end:,})" for phase in run.story.phases if phase.finished]
    by_hand = ", set by hand" if run.story.rule == "by hand" else ""
    subject = "boundaries are the ends" if len(ends) > 1 else "boundary is the end"
    return f"The phase {subject} of {labels.listed(ends)}{by_hand}." if ends else ""


def caption(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def as_plain(text: str) -> str:
    """A caption writes a lone variable as $a$, which tells it from the article."""
    return re.sub(r"\$([abck])\$", r"\1", text)
