"""Captions and numbers as LaTeX that needs no package. The user's own text stays text."""

import re
import unicodedata

from ...story.labels import SUPERSCRIPTS, capitalised

# What LaTeX prints for a missing reference, and as hard to overlook.
MISSING = r"\textbf{??}"
PLAIN_DIGITS = {raised: plain for plain, raised in SUPERSCRIPTS.items()}
_SIGNS = {"<": "<", ">": ">", "|": "|", "−": "-", "→": r"\to", "°": r"^\circ", "×": r"\times", "÷": r"\div"}
_SIGNS |= {"·": r"\cdot", "≤": r"\le", "≥": r"\ge", "±": r"\pm", "∞": r"\infty", "²": "^2"}
_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi o pi rho varsigma sigma tau"
)
_GREEK += " upsilon phi chi psi omega"
_SIGNS |= {chr(ord("α") + i): name if name == "o" else f"\\{name}" for i, name in enumerate(_GREEK.split())}
_SIGNS |= {letter: f"\\{unicodedata.name(letter).split()[-1].title()}" for letter in "ΓΔΘΞΠΣΦΨΩ"} | {
    "Λ": r"\Lambda"
}
ESCAPES = str.maketrans(
    {
        **{sign: "\\" + sign for sign in "&%$#_{}"},
        **{sign: rf"\ensuremath{{{math}}}" for sign, math in _SIGNS.items()},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "…": r"\dots{}",
        "’": "'",
        "“": "``",
        "”": "''",
        "–": "--",
    }
)
# Powers of ten, the weights' names, and sums of a and b are set as mathematics.
MATH = re.compile(
    r"((?:[\d.]+×)?10[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+|\b[Wb]_[A-Za-z]+\b|\(a [+−×÷] b\) mod \d+"
    r"|\d+ [+−×÷] \d+ = \d+ \(mod \d+\)|\ba [+−×÷] b\b|\$[abck]\$)"
)


def as_tex(text: str) -> str:
    """Works in text or in mathematics."""
    pieces = MATH.split(text)
    pieces[::2] = [piece.translate(ESCAPES) for piece in pieces[::2]]
    pieces[1::2] = [rf"\ensuremath{{{_as_math(piece)}}}" for piece in pieces[1::2]]
    return re.sub(r"(?<=\d),(?=\d)", "{,}", re.sub(r"(?<=step) (?=\d)|(?<=et al\.) ", "~", "".join(pieces)))


def _as_math(text: str) -> str:
    text = re.sub(r"[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+", lambda power: f"^{{{power[0].translate(PLAIN_DIGITS)}}}", text)
    text = re.sub(r"_(\w+)", r"_\\mathrm{\1}", text)
    text = re.sub(r"\(mod (\d+)\)", r"\\pmod{\1}", text).replace(" mod ", r" \bmod ")
    return text.strip("$").replace("×", r"\times ").replace("÷", r"\div ").replace("−", "-")


def command(name: str) -> str:
    """\\grokKeyCount for "key count". A command has only letters, so l2_norm is \\grokLTwoNorm."""
    name = unicodedata.normalize("NFKD", re.sub(r"(?<=\d)\.(?=\d)", " point ", name))
    words = re.findall(r"[A-Za-z]+", "".join(map(_in_letters, name)))
    return "\\grok" + "".join(map(capitalised, words))


def _in_letters(character: str) -> str:
    """A digit or a foreign letter becomes its name, and an accent is dropped."""
    if character.isascii() and not character.isdigit():
        return character
    return f" {unicodedata.name(character, '?').split()[-1].lower()} " if character.isalnum() else ""


def macro(name: str, text: str | None) -> str:
    return f"\\newcommand{{{command(name)}}}{{{MISSING if text is None else as_tex(text)}}}\n"


def macros(texts: dict[str, str | None]) -> str:
    """Of two names that give one command, the first is kept, since LaTeX refuses a second definition."""
    lines: dict[str, str] = {}
    for name, text in texts.items():
        lines.setdefault(command(name), macro(name, text))
    return "".join(lines.values())
