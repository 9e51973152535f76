"""A PowerPoint deck with one clip a slide."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.util import Emu

WIDTH, HEIGHT = Emu(12_192_000), Emu(6_858_000)
TITLE_ONLY = 5


@dataclass(frozen=True)
class Slide:
    title: str
    clip: Path
    poster: Path
    notes: str


def write_deck(target: Path, slides: Sequence[Slide], title: str, background: str) -> None:
    deck: Any = Presentation()
    deck.slide_width, deck.slide_height = WIDTH, HEIGHT
    deck.core_properties.title, deck.core_properties.last_modified_by = title, ""
    for content in slides:
        slide = deck.slides.add_slide(deck.slide_layouts[TITLE_ONLY])
        slide.background.fill.solid()
        slide.background.fill.fore_color.rgb = RGBColor.from_string(background[1:])
        # The clip covers the title, which is there for the outline view and for screen readers.
        slide.shapes.title.text = content.title
        slide.shapes.add_movie(str(content.clip), 0, 0, WIDTH, HEIGHT, str(content.poster), "video/mp4")
        slide.notes_slide.notes_text_frame.text = content.notes
    deck.save(str(target))
