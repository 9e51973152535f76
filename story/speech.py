"""Text as a person would read it aloud, in the current language.

A voice guesses badly at mathematics: left to itself it says 1e-7 as "one e seven", and skips a < altogether.
"""

import math
import re
import unicodedata
from collections.abc import Sequence
from typing import SupportsInt

from num2words import num2words

from . import labels
from .language import current
from .words import text

# The names in assets/words/speech.toml of what stands between two quantities, longest symbols first.
_OPERATORS = {
    "plus_or_minus": ("±", "+/-", "+/−"),
    "range": ("-->", "->", "=>", "→", "⟶", "⇒", "↦"),
    "at_most": ("<=", "≤", "⩽"),
    "at_least": (">=", "≥", "⩾"),
    "unequal": ("!=", "≠"),
    "much_less": ("<<", "≪"),
    "much_greater": (">>", "≫"),
    "less": ("<",),
    "greater": (">",),
    "equals": ("==", "="),
    "approximately": ("≈", "≃", "~", "∼"),
    "equivalent": ("≡",),
    "proportional": ("∝",),
    "member": ("∈",),
    "plus": ("+",),
    "minus": ("−",),
    "times": ("×", "·", "⋅", "∗"),
    "divided": ("÷",),
    "over": ("⁄",),
    "root": ("√",),
    "sum": ("∑",),
    "half": ("½",),
    "infinity": ("∞",),
    "degrees": ("°",),
}
_NAMES = {symbol: name for name, symbols in _OPERATORS.items() for symbol in symbols}
# "It takes < 5 s" compares nothing with anything, so it has no "is".
_BEFORE_A_QUANTITY = {
    "less": "under",
    "greater": "above",
    "at_most": "up_to",
    "at_least": "from",
    "approximately": "about",
}
_SYMBOL = re.compile("|".join(map(re.escape, _NAMES)))
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿⁱᵏ"
_ENDS_A_TERM = r"(?:\d|\)|(?<![^\W\d])[^\W\d])"
_STARTS_A_TERM = r"(?:\d|\(|[^\W\d]\b)"
_UNITS = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
_ROMAN = {"X" * (number // 10) + _UNITS[number % 10]: number for number in range(1, 30)}
_NUMBERED = "phase|part|stage|chapter|section|act|table|figure|type|appendix|fase|parte|capítulo|teil|partie"


def aloud(written: str) -> str:
    """The words to hand to a voice."""
    said = _without_markup(written)
    said = _with_powers(said)
    said = _with_plain_operators(said)
    said = _SYMBOL.sub(_symbol_in_words, said)
    said = re.sub(r"\b[IVX]+\b", _numeral_in_digits, said)
    said = re.sub(r"\bvs\b\.?", _word("versus"), said)
    said = re.sub(r"#(?=\d)", _word("number"), said)
    said = re.sub(r"(?<![\d.,])\b(\d+)k\b", r"\g<1>000", said)
    return re.sub(r" +(?=[.,;:?!](?!\d))", "", " ".join(said.split()))


def _word(name: str) -> str:
    return f" {text(f'speech.{name}')} "


def _without_markup(said: str) -> str:
    # Piper takes whatever is in double square brackets for phonemes.
    said = re.sub(r"[\[\]`]", " ", said)
    said = re.sub(r"(?<![\w*])(\*{1,2})(?=\S)([^*]+)(?<=\S)\1(?![\w*])", r"\2", said)
    said = re.sub("[₀-ₜᵢ-ᵪⱼ]+", lambda lowered: f" {unicodedata.normalize('NFKC', lowered[0])} ", said)
    return said.replace("_", " ")


def _with_powers(said: str) -> str:
    def power(exponent: str) -> str:
        exponent = unicodedata.normalize("NFKC", exponent).replace("-", "−").removeprefix("+")
        if exponent in ("2", "3"):
            return _word("squared" if exponent == "2" else "cubed")
        return f" {text('speech.power', exponent=exponent)} "

    def scientific(found: re.Match[str]) -> str:
        tens = "10" + power(str(int(found[2].replace("−", "-"))))
        return tens if found[1] == "1" else f"{found[1]} × {tens}"

    said = re.sub(r"(?<![\w.,])(\d+(?:[.,]\d+)?)[eE]([-−+]?\d{1,3})\b", scientific, said)
    said = re.sub(f"[{_RAISED}]+", lambda found: power(found[0]), said)
    return re.sub(r"(?<=[\w)])(?:\^|\*\*)\(?([-−+]?\w+)\)?", lambda found: power(found[1]), said)


def _with_plain_operators(said: str) -> str:
    """A keyboard's stand-ins for symbols, wherever they cannot be punctuation."""
    said = re.sub("[¼¾⅐-⅞]", lambda found: f" {unicodedata.normalize('NFKC', found[0])}", said)
    said = re.sub(r"(?<![\d-])(\d[\d.,]*%?)[-–](?=\d[\d.,]*(?![\d-]))", rf"\1{_word('range')}", said)
    said = re.sub(rf"({_ENDS_A_TERM}) - (?={_STARTS_A_TERM})", r"\1 − ", said)
    said = re.sub(r"\bΣ(?=\w)", "∑", said) if current().locale.language != "el" else said
    said = re.sub(r"(?<![\w)-])[-–](?=\d)", "−", said)
    said = re.sub(rf"({_ENDS_A_TERM}) ?\* ?(?={_STARTS_A_TERM})", r"\1 × ", said)
    said = re.sub(r"(?<=\d) ?x(?= ?\d)|(?<=\d)x\b(?! ?[-+−=])", " × ", said)
    said = re.sub(rf"({_ENDS_A_TERM}) ?/ ?(?={_STARTS_A_TERM})", r"\1 ⁄ ", said)
    if current().is_english:
        # The letter, which the voice would take for the article.
        after_the_letter = rf" ?(?:{_SYMBOL.pattern})(?!\d)| (?:squared|cubed|(?:plus|minus|times|and) b)\b"
        said = re.sub(rf"\ba(?={after_the_letter})", "A-", said)
    return said


def _symbol_in_words(found: re.Match[str]) -> str:
    name, before = _NAMES[found[0]], found.string[: found.start()]
    follows_a_term = re.search(rf"(?:{_ENDS_A_TERM}|[%-]) ?$", before)
    return _word(name if follows_a_term else _BEFORE_A_QUANTITY.get(name, name))


def _numeral_in_digits(found: re.Match[str]) -> str:
    """I, V and X are words and letters too, so alone they count only after a word such as "phase"."""
    numeral, before = found[0], found.string[: found.start()]
    is_a_number = len(numeral) > 1 or re.search(rf"\b(?:{_NUMBERED})s? $", before, re.IGNORECASE)
    return str(_ROMAN[numeral]) if is_a_number and numeral in _ROMAN else numeral


# A run's facts, each as {shown|spoken}.


def in_words(number: int) -> str:
    """In a language that num2words lacks, the digits are left for the voice to read."""
    try:
        return num2words(number, lang=current().locale.language).replace(",", "")
    except NotImplementedError:
        return str(number)


def _both(shown: str, spoken: str) -> str:
    return "{" + shown + "|" + spoken + "}"


def whole(number: SupportsInt) -> str:
    return _both(labels.whole(number), in_words(int(number)))


def count(number: SupportsInt) -> str:
    """Written as a word too: five clocks."""
    return in_words(int(number))


def loss(value: float) -> str:
    return _number(labels.as_said(value)) if math.isfinite(value) else text("speech.unknown")


def percent(share: float) -> str:
    return _number(labels.percent(share))


def _number(shown: str) -> str:
    """num2words gets decimals wrong in several languages, so outside English the voice reads the digits."""
    if "×" in shown or not current().is_english:
        return _both(shown, aloud(shown))
    words = num2words(shown.replace(",", "").removesuffix("%")).replace(",", "")
    return _both(shown, f"{words} percent" if shown.endswith("%") else words)


def listed(numbers: Sequence[SupportsInt]) -> str:
    return labels.listed(map(whole, numbers)) or text("speech.none")
