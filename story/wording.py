"""Phrases that several captions share, and their translation into LaTeX."""

import re
from collections.abc import Iterable

from ..analysis.results import Analysis
from . import labels

PLAIN_DIGITS = {raised: plain for plain, raised in labels.SUPERSCRIPTS.items()}
ESCAPES = {
    **{sign: "\\" + sign for sign in "&%$#_{}"},
    **{sign: rf"\text{name}{{}}" for sign, name in {"\\": "backslash", "~": "asciitilde"}.items()},
    **{sign: rf"\ensuremath{{{math}}}" for sign, math in {"<": "<", ">": ">", "|": "|", "−": "-"}.items()},
    "→": r"\ensuremath{\to}",
    "^": r"\textasciicircum{}",
    "°": r"\ensuremath{^\circ}",
}
# Powers of ten, the weights' names, and sums of a and b are set as mathematics.
MATH = re.compile(
    r"((?:[\d.]+×)?10[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+|\b[Wb]_[A-Za-z]+\b|\(a [+−×] b\) mod \d+"
    r"|\d+ [+−×] \d+ = \d+ \(mod \d+\)|\ba [+−×] b\b|\$[abck]\$)"
)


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
    return f"the {kind} {ring.words.noun} {ring.written(*run.pair, run.answer)} (mod {run.modulus})"


def model(run: Analysis) -> str:
    return f"a one-layer transformer trained on {run.trained.mean():.0%} of {table(run)}"


def table(run: Analysis) -> str:
    ring = run.arithmetic
    return f"the {ring.words.noun}s {'' if ring.has_rule else 'with '}{ring.formula}"


def result(run: Analysis) -> str:
    """What the circuit's waves are waves in."""
    return "the discrete logarithm of " * run.arithmetic.multiplies + run.arithmetic.line_names[2]


def ring_order(run: Analysis) -> str:
    ring = run.arithmetic
    if ring.multiplies:
        return f"through the powers of {ring.base}, in order of discrete logarithm, with zero last"
    return f"from 0 to {ring.modulus - 1}"


def at_step(run: Analysis, index: int) -> str:
    return run.at_step(index)


def keys(run: Analysis) -> str:
    ks = run.key_frequencies
    if not ks:
        return "The run has no key frequencies."
    return (
        f"The key {'frequencies' if len(ks) > 1 else 'frequency'}, {labels.listed(ks)}, "
        f"{'are' if len(ks) > 1 else 'is'} chosen with hindsight {at_step(run, run.reference)}."
    )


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


def as_tex(text: str) -> str:
    """Plain ASCII that needs no package, and works in text or in mathematics."""
    pieces = MATH.split(text)
    pieces[::2] = [piece.translate(str.maketrans(ESCAPES)) for piece in pieces[::2]]
    pieces[1::2] = [rf"\ensuremath{{{_as_math(piece)}}}" for piece in pieces[1::2]]
    return re.sub(r"(?<=\d),(?=\d)", "{,}", re.sub(r"(?<=step) (?=\d)|(?<=et al\.) ", "~", "".join(pieces)))


def _as_math(text: str) -> str:
    text = re.sub(r"[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+", lambda power: f"^{{{power[0].translate(PLAIN_DIGITS)}}}", text)
    text = re.sub(r"_(\w+)", r"_\\mathrm{\1}", text)
    text = re.sub(r"\(mod (\d+)\)", r"\\pmod{\1}", text).replace(" mod ", r" \bmod ")
    return text.strip("$").replace("×", r"\times ").replace("−", "-")
