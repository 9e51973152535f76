"""Text as Bézier outlines, straight from a font file.

Manim's Text goes through Pango and an SVG file, which is far too slow for a counter, and reads markup.
"""

from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import uharfbuzz

from ...assets.theme import BOLD_FONT, REGULAR_FONT

hb: Any = uharfbuzz
HALF_DIGIT_HEIGHT = 0.32

Fonts = tuple[Path, Path]
"""The files of a regular and a bold face."""
BUNDLED: Fonts = REGULAR_FONT, BOLD_FONT


class _Pen:
    """Collects a glyph's outline as cubic curves of four complex points."""

    def __init__(self) -> None:
        self.curves: list[list[complex]] = []
        self.at = 0j

    def moveTo(self, point: tuple[float, float]) -> None:
        self.at = complex(*point)

    def lineTo(self, point: tuple[float, float]) -> None:
        middle = (self.at + complex(*point)) / 2
        self.qCurveTo((middle.real, middle.imag), point)

    def qCurveTo(self, handle: tuple[float, float], point: tuple[float, float]) -> None:
        pull, end = 2 * complex(*handle), complex(*point)
        self.curves.append([self.at, (self.at + pull) / 3, (end + pull) / 3, end])
        self.at = end

    def curveTo(self, *points: tuple[float, float]) -> None:
        self.curves.append([self.at, *(complex(*point) for point in points)])
        self.at = complex(*points[-1])

    def closePath(self) -> None:
        """HarfBuzz has already drawn the closing line."""


@cache
def _font(file: Path) -> Any:
    return hb.Font(hb.Face(file.read_bytes()))


@cache
def _glyph(glyph: int, file: Path) -> np.ndarray:
    pen = _Pen()
    _font(file).draw_glyph_with_pen(glyph, pen)
    return np.array(pen.curves, dtype=complex).ravel()


def _has(file: Path, character: str) -> bool:
    return bool(_font(file).get_nominal_glyph(ord(character)))


@lru_cache(maxsize=512)
def outline(text: str, bold: bool = False, fonts: Fonts = BUNDLED) -> tuple[np.ndarray, float]:
    """Control points at size 1, from x = 0 and with digits centred on y = 0; and the width.

    The bundled font stands in for characters that another lacks, as most lack ✓ and ⁻⁷.
    """
    own, spare = fonts[int(bold)], BUNDLED[int(bold)]
    glyphs, x = [np.empty(0, complex)], 0.0
    for file, characters in groupby(text, lambda character: own if _has(own, character) else spare):
        font, buffer = _font(file), hb.Buffer()
        buffer.add_str("".join(characters))
        buffer.guess_segment_properties()
        hb.shape(font, buffer)
        for info, position in zip(buffer.glyph_infos, buffer.glyph_positions or [], strict=True):
            offset = complex(position.x_offset, position.y_offset)
            glyphs.append(x + (_glyph(info.codepoint, file) + offset) / font.face.upem)
            x += position.x_advance / font.face.upem
    return np.concatenate(glyphs) - HALF_DIGIT_HEIGHT * 1j, x


def wrapped(text: str, width: float, bold: bool = False, fonts: Fonts = BUNDLED) -> list[str]:
    """Lines no wider than `width` at size 1, unless a single word is."""
    lines: list[str] = []
    for word in text.split(" "):
        if lines and outline(f"{lines[-1]} {word}", bold, fonts)[1] <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def undrawable(text: str, fonts: Fonts = BUNDLED) -> str | None:
    """The first character that would be drawn as an empty box."""
    for character in text:
        if not character.isprintable() or not (_has(fonts[1], character) or _has(BOLD_FONT, character)):
            return character
    return None
