"""Every word that is drawn on screen, looked up by name.

`text("clocks.title")` is the key `title` in assets/words/clocks.toml. A value may have {placeholders}, and
may be a table with the forms `one` and `other`, which `count` chooses between.
"""

import tomllib
from functools import cache
from typing import Any

from ..assets.theme import FOLDER


def text(name: str, **values: object) -> str:
    topic, _, key = name.partition(".")
    entry = _topic(topic)[key]
    if isinstance(entry, dict):
        entry = entry["one" if values["count"] == 1 else "other"]
    return entry.format_map(values)


@cache
def _topic(topic: str) -> dict[str, Any]:
    return tomllib.loads((FOLDER / "words" / f"{topic}.toml").read_text(encoding="utf-8"))
