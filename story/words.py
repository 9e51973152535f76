"""Every word that is drawn on screen, looked up by name in the current language.

`text("clocks.title")` is the key `title` in assets/words/clocks.toml. A value may have {placeholders}, and
may be a table with the forms `one` and `other`, which `count` chooses between. Look words up while
drawing, not on import, since the language is chosen later.
"""

import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from numbers import Real
from string import Formatter
from typing import Any

from ..assets.theme import FOLDER
from .labels import localised
from .language import current

WORDS = FOLDER / "words"


class _LocalFormatter(Formatter):
    """Gives numbers the language's separators, so that {step:,} is 9.925 in German."""

    def format_field(self, value: Any, format_spec: str) -> str:
        formatted = format(value, format_spec)
        return localised(formatted) if isinstance(value, Real) else formatted


def text(name: str, /, **values: Any) -> str:
    english, language = _topic(name.partition(".")[0]), current()
    if name in english:
        template = language.labels.get(name, english[name])
    else:
        count = values["count"]
        template = (
            language.labels.get(f"{name}.{language.locale.plural_form(count)}")
            or language.labels.get(f"{name}.other")
            or english[f"{name}.one" if count == 1 else f"{name}.other"]
        )
    return _LocalFormatter().vformat(template, (), values)


def translated(name: str, english: str) -> str:
    """For words whose English is kept beside their subject, such as a measure's label."""
    return current().labels.get(name, english)


def term(english: str) -> str:
    """For a name that comes as English text: a task's noun, a phase, a chapter's title."""
    return translated(term_name(english), english)


def term_name(english: str) -> str:
    return f"terms.{english}"


def topics() -> list[str]:
    return sorted(file.stem for file in WORDS.glob("*.toml"))


def english_words(topic: str) -> Mapping[str, str]:
    """A topic's words by their full names. A plural has a name for each form."""
    return _topic(topic)


@cache
def _topic(topic: str) -> dict[str, str]:
    table = tomllib.loads((WORDS / f"{topic}.toml").read_text(encoding="utf-8"))
    return dict(_flattened(topic, table))


def _flattened(prefix: str, table: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(f"{prefix}.{key}", value)
        else:
            yield f"{prefix}.{key}", value
