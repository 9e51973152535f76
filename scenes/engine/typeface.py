"""Text as Bézier outlines, straight from the bundled font.

Manim's Text goes through Pango and an SVG file, which is far too slow for a counter, and reads markup.
"""

from functools import cache, lru_cache
from typing import Any

import numpy as np
import uharfbuzz

from ...assets.theme import BOLD_FONT, REGULAR_FONT

hb: Any = uharfbuzz
HALF_DIGIT_HEIGHT = 0.32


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
def _font(bold: bool) -> Any:
    return hb.Font(hb.Face((BOLD_FONT if bold else REGULAR_FONT).read_bytes()))


@cache
def _glyph(glyph: int, bold: bool) -> np.ndarray:
    pen = _Pen()
    _font(bold).draw_glyph_with_pen(glyph, pen)
    return np.array(pen.curves, dtype=complex).ravel()


@lru_cache(maxsize=512)
def outline(text: str, bold: bool = False) -> tuple[np.ndarray, float]:
    """Control points at size 1, from x = 0 and with digits centred on y = 0; and the width."""
    font, buffer = _font(bold), hb.Buffer()
    buffer.add_str(text)
    buffer.guess_segment_properties()
    hb.shape(font, buffer)
    glyphs, x = [np.empty(0, complex)], 0
    for info, position in zip(buffer.glyph_infos, buffer.glyph_positions or [], strict=True):
        glyphs.append(_glyph(info.codepoint, bold) + complex(x + position.x_offset, position.y_offset))
        x += position.x_advance
    return np.concatenate(glyphs) / font.face.upem - HALF_DIGIT_HEIGHT * 1j, x / font.face.upem


def undrawable(text: str) -> str | None:
    """The first character that would be drawn as an empty box. Both weights have the same ones."""
    return next((c for c in text if not c.isprintable() or not _font(True).get_nominal_glyph(ord(c))), None)
