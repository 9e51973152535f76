"""The typeface of a figure, and the room that text takes in it."""

import re
from functools import cache
from pathlib import Path

from matplotlib.font_manager import FontEntry, FontProperties, fontManager
from matplotlib.textpath import text_to_path

from ...core.freshness import key_of
from .looks import DEJAVU, SANS
from .outlines import as_truetype

LARGE, SMALL = 8.0, 7.0


class Typeface:
    """A letter that the chosen files lack comes from the bundled font, or DejaVu. Lengths are inches."""

    def __init__(self, regular: Path, bold: Path) -> None:
        self.families = tuple(_registered(*files) for files in dict.fromkeys([(regular, bold), SANS, DEJAVU]))

    def width(self, text: str, size: float = SMALL) -> float:
        return _width(self.families, text, size)

    def wrap(self, text: str, width: float, size: float = SMALL) -> list[str]:
        """Lines broken between words."""
        return self._filled([self.shortened(word, width, size) for word in text.split()], width, size)

    def wrap_phrases(self, text: str, width: float) -> list[str]:
        """Lines broken after a colon or a comma, where that is enough."""
        phrases = [line for phrase in re.split(r"(?<=[:,]) ", text) for line in self.wrap(phrase, width)]
        return self._filled(phrases, width, SMALL)

    def _filled(self, pieces: list[str], width: float, size: float) -> list[str]:
        lines: list[str] = []
        for piece in pieces:
            if lines and self.width(f"{lines[-1]} {piece}", size) <= width:
                lines[-1] += f" {piece}"
            else:
                lines.append(piece)
        return lines

    def shortened(self, text: str, width: float, size: float = SMALL) -> str:
        """Without its middle, if it is too long. Names tend to differ at their ends."""
        kept, short = min(len(text), 200) // 2, text
        while kept > 0 and self.width(short, size) > width:
            short = f"{text[:kept]}…{text[-kept:]}"
            kept -= 1
        return short


@cache
def _registered(regular: Path, bold: Path) -> str:
    """Under a name of our own, so that another version of the typeface on the system is never picked."""
    family = f"grokfilm {regular.stem} {key_of(regular, bold)}"
    fontManager.ttflist += [
        FontEntry(fname=str(as_truetype(path)), name=family, weight=weight, size="scalable")
        for path, weight in ((regular, 400), (bold, 700))
    ]
    return family


@cache
def _width(families: tuple[str, ...], text: str, size: float) -> float:
    font = FontProperties(family=list(families), size=size, style="normal", weight="normal")
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0] / 72
