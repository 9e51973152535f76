"""The language that labels and numbers are written in. It is English, except inside `with in_language(…)`."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache

from babel import Locale, UnknownLocaleError

from ..core.errors import UserError


@dataclass(frozen=True)
class Language:
    code: str = "en"
    """Such as es or pt_BR."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """Words to use in place of the English ones, by their names in `words`."""

    @property
    def is_english(self) -> bool:
        return self.locale.language == "en"

    @property
    def locale(self) -> Locale:
        # The narration is British, with no comma before the last item of a list.
        return _locale("en_GB" if self.code == "en" else self.code)


ENGLISH = Language()
_CURRENT = ContextVar("language", default=ENGLISH)
_locale = cache(Locale.parse)


def current() -> Language:
    return _CURRENT.get()


@contextmanager
def in_language(language: Language) -> Iterator[None]:
    token = _CURRENT.set(language)
    try:
        yield
    finally:
        _CURRENT.reset(token)


def language_code(typed: object) -> str:
    """The usual spelling of a code that the user gave: pt_BR for pt-br."""
    try:
        locale = Locale.parse(str(typed).strip().replace("-", "_"))
    except (ValueError, UnknownLocaleError):
        raise UserError(
            f"Unknown language {typed!r}. Give its code, such as es, de or pt-BR. "
            "A file of translations goes with --script."
        ) from None
    if locale.text_direction == "rtl":
        raise UserError(f"{locale.english_name} is written from right to left, which films cannot do yet.")
    return str(locale)
