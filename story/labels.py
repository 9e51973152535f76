"""How numbers and lists are printed in the current language, for the films, the figures and the page."""

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import SupportsInt

from babel.lists import format_list
from babel.numbers import get_decimal_symbol, get_group_symbol

from .language import current

SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u2060\ufeff\ufffe\uffff]")


def localised(number: str) -> str:
    """A number as Python formats it, with the language's separators: 1,234.5 is 1.234,5 in German."""
    locale = current().locale
    # Few typefaces have the narrow space that French groups digits with.
    group = get_group_symbol(locale).replace("\u202f", "\u00a0")
    return number.translate({ord(","): group, ord("."): get_decimal_symbol(locale)})


def whole(number: SupportsInt) -> str:
    return localised(f"{int(number):,}")


def power_of_ten(exponent: int) -> str:
    return localised(f"{10.0**exponent:g}") if -2 <= exponent <= 3 else _ten_to_the(exponent)


def _ten_to_the(exponent: int) -> str:
    return "10" + str(exponent).translate(SUPERSCRIPTS)


def short(value: float) -> str:
    """Two significant figures, or the whole number from 100 up: 3,671 or 0.21 or 3.9×10⁻⁷."""
    if value < 0:
        return f"−{short(-value)}"
    if value >= 99.5:
        return localised(f"{value:,.0f}")
    if value >= 0.001:
        return localised(f"{value:#.2g}".rstrip("."))
    mantissa, exponent = f"{value:.1e}".split("e")
    return f"{localised(mantissa)}×{power_of_ten(int(exponent))}" if value else "0"


def as_said(value: float) -> str:
    """Rounder still, to match the narration: 13 or 1.3 or 0.2 or 1×10⁻⁷."""
    if value >= 3 or value == 0:
        return whole(round(value))
    if value >= 0.01:
        return localised(f"{value:.2g}" if value >= 1 else f"{value:.1g}")
    digit, exponent = f"{value:.0e}".split("e")
    return f"{digit}×{_ten_to_the(int(exponent))}"


def percent(share: float) -> str:
    """Never rounds up to 100%, or to the 99% that counts as having learnt."""
    number = f"{math.floor(share * 1000) / 10:g}" if 0.985 <= share < 1 else f"{share:.0%}"[:-1]
    pattern = current().locale.percent_formats[None]
    return (pattern.prefix[0] + localised(number) + pattern.suffix[0]).replace("\u202f", "\u00a0")


def listed(items: Iterable[object]) -> str:
    words = [str(item) for item in items]
    if len(words) > 2 and any(re.fullmatch(r"\d+(,\d+)+", word) for word in words):
        words = ["; ".join(words[:-1]), words[-1]]
    return format_list(words, locale=current().locale)


def as_prose(text: str) -> str:
    """On one line, with accents joined to their letters and without a word processor's invisible marks."""
    return " ".join(unicodedata.normalize("NFC", INVISIBLE.sub("", text)).split())


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
