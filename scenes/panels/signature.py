"""Whose work it is: the user's names and logo."""

from manim import ImageMobject

from ...analysis.results import Analysis
from ...assets.theme import Theme
from ...core.layout import Box
from ...story.labels import listed
from ..engine.marks import LEADING, PIXEL, SMALLEST
from .panel import Panel

LOGO = Box(0, 240, 96)
GAP = 32


class Signature(Panel):
    """The names on the left and the logo on the right, resting on the origin's level. It may be empty."""

    def __init__(self, analysis: Analysis, theme: Theme, width: float, small: bool = False) -> None:
        super().__init__(analysis, theme)
        credits, room = theme.credits, width
        self.tallness, share = 0.0, 0.7 if small else 1
        if credits.logo:
            logo = ImageMobject(credits.logo.pixels())
            logo.scale(Box(0, logo.width, logo.height).scale_to_fit(LOGO) * share * PIXEL)
            across, self.tallness = logo.width / PIXEL, logo.height / PIXEL
            self.add(logo.move_to(self.anchor.place(complex(width - across, self.tallness) / 2)))
            room -= across + GAP
        foot = 0.0
        for words, colour, size in (
            (credits.affiliation, theme.muted, 34),
            (listed(credits.authors), theme.ink, 42),
        ):
            if words:
                label = self.label(words, 0, colour, max(share * size, SMALLEST), "left").squeeze(room)
                height = LEADING * max(label.size, SMALLEST) * label.line_count
                label.write(words, complex(-width / 2, foot + height / 2))
                foot += height
        self.tallness = max(self.tallness, foot)
