"""Fonts with PostScript outlines, as most .otf files have, turned into TrueType.

matplotlib labels every font that it embeds in a PDF as TrueType, and readers reject one that is not.
"""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont

from ...core.freshness import file_digest

POSTSCRIPT_TABLES = ("CFF ", "CFF2", "VORG")
TOLERANCE = 0.5
"""In the font's own units, which are usually a thousandth of its size."""


def as_truetype(path: Path) -> Path:
    """The file itself, or a copy that lasts as long as this process."""
    with TTFont(path, fontNumber=0, recalcTimestamp=False) as font:
        if "glyf" in font:
            return path
        shapes, glyphs = font.getGlyphSet(), {}
        for name in font.getGlyphOrder():
            pen = TTGlyphPen(None)
            shapes[name].draw(Cu2QuPen(pen, TOLERANCE, reverse_direction=True))
            glyphs[name] = pen.glyph()
        for table in set(POSTSCRIPT_TABLES) & set(font.keys()):
            del font[table]
        font.sfntVersion = "\x00\x01\x00\x00"
        builder = FontBuilder(font=font)
        builder.isTTF = True
        builder.setupGlyf(glyphs)
        builder.setupHorizontalMetrics(
            {name: (shapes[name].width, glyph.xMin) for name, glyph in glyphs.items()}
        )
        builder.setupMaxp()
        builder.setupPost()
        copy = Path(_scratch().name, f"{file_digest(path)}.ttf")
        font.save(copy)
    return copy


@cache
def _scratch() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="grokfilm-fonts-", ignore_cleanup_errors=True)
