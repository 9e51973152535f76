"""What the user may choose about a figure."""

import math
import re
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from ...core.errors import UserError, as_choice, as_number, check_flag, check_range
from ...core.steps import as_several, as_step, as_steps, first_and_last
from ...story.notes import check_notes

FORMATS = ("pdf", "svg", "png")
UNITS_PER_INCH = {"in": 1, "cm": 2.54, "mm": 25.4, "pt": 72.27}
LEAST_WIDTH, MOST_WIDTH = 2.5, 36.0
LEAST_HEIGHT, MOST_HEIGHT = 1.0, 48.0
MAX_PIXELS = 10_800
MAX_STRIP = 12


class Venue(NamedTuple):
    column: float
    full: float
    height: float
    """Of the page's text block, less room for a caption."""
    scale: float = 1.0
    """Of text and lines, against a paper's."""


VENUES = {
    "icml": Venue(3.25, 6.75, 7.8),
    "neurips": Venue(5.5, 5.5, 7.8),
    "iclr": Venue(5.5, 5.5, 7.8),
    "acl": Venue(3.03, 6.3, 8.4),
    "ieee": Venue(3.487, 7.14, 8.0),
    "slide": Venue(6.0, 12.0, 7.0, 1.75),
}


@dataclass(frozen=True)
class FigureOptions:
    format: str = "pdf"
    """pdf, svg or png."""
    venue: str = "icml"
    """icml, neurips, iclr, acl, ieee or slide."""
    width: str | float | None = None
    """column, full, or a length such as 2.7in, 85mm or 240pt. By default each figure takes what suits it."""
    height: str | float | None = None
    """A length such as 1.8in. By default it follows from the content, and fits the venue's page."""
    font: str | None = None
    """venue to match the paper's text; times; sans; an installed family; or a font file."""
    phases: str = "bands"
    """How curves show the phases: bands, lines or none."""
    spelling: str = "british"
    """british or american."""
    note: tuple[str, ...] = ()
    """Words with an arrow at a step, such as "5000: rate halved" or "test_loss@grokking: the leap"."""
    step: int | str | None = None
    """The step to show, or a phase's name for its end. The default is the reference checkpoint."""
    strip: tuple[int | str, ...] | None = None
    """The steps or phases in a film strip."""
    between: tuple[int, int] | None = None
    """The first and last step of a curve."""
    log_steps: bool = False
    """Put steps on a logarithmic axis."""
    natural_order: bool = False
    """Keep plaids in the order 0, 1, 2…, not sorted by clock position."""
    dpi: int = 300
    """Of a PNG. Heatmaps inside a PDF or SVG get at least this, and never under 300."""
    theme: str = "light"
    """light, dark, or a TOML file."""
    against: tuple[str, ...] | None = None
    """For many runs, the setting to compare them by, such as method; or two, for a phase diagram."""
    baseline: str | None = None
    """For many runs, the method or value that speed-ups are measured from."""
    where: tuple[str, ...] = ()
    """For many runs, those to show, such as lr=0.01 seed=0-4."""

    def __post_init__(self) -> None:
        settle = partial(object.__setattr__, self)
        settle("format", as_choice("format", self.format, FORMATS))
        settle("venue", as_choice("venue", self.venue, VENUES))
        settle("dpi", as_number("dpi", self.dpi, 50, 1200))
        settle("step", as_step(self.step))
        settle("theme", str(self.theme))
        settle("where", tuple(map(str, as_several(self.where))))
        settle("note", tuple(map(str, as_several(self.note))))
        check_notes(self.note)
        settle("spelling", as_choice("spelling", self.spelling, ("british", "american")))
        phases = {True: "bands", False: "none"}[self.phases] if isinstance(self.phases, bool) else self.phases
        settle("phases", as_choice("phases", phases, ("bands", "lines", "none")))
        for name in ("font", "baseline"):
            settle(name, None if getattr(self, name) is None else str(getattr(self, name)))
        if self.against is not None:
            settle("against", tuple(map(str, as_several(self.against))))
            check_range("The count of settings in against", len(self.against), 1, 2)
        if self.strip is not None:
            settle("strip", as_steps("strip", self.strip, MAX_STRIP))
        if self.between is not None:
            settle("between", first_and_last(self.between))
        for name in ("log_steps", "natural_order"):
            check_flag(name, getattr(self, name))
        width, height = self.inches(wide=True), self.asked_height
        check_range("width in inches", width, LEAST_WIDTH, MOST_WIDTH)
        if height is not None:
            check_range("height in inches", height, LEAST_HEIGHT, MOST_HEIGHT)
        if max(width, height or 0) * self.dpi > MAX_PIXELS:
            raise UserError(f"A figure is at most {MAX_PIXELS:,} pixels across. Lower its size or the dpi.")

    @property
    def span(self) -> tuple[float, float]:
        """The steps that curves may cover. Step 0 has no place on a logarithmic axis."""
        first, last = self.between or (0, math.inf)
        return max(first, int(self.log_steps)), last

    def window(self, steps: np.ndarray) -> np.ndarray:
        """The indices of those of `steps` that lie in `span`."""
        return np.flatnonzero((steps >= self.span[0]) & (steps <= self.span[1]))

    def inches(self, wide: bool) -> float:
        """The width of a figure that, left to itself, takes the full page if it is `wide`."""
        width = ("full" if wide else "column") if self.width is None else str(self.width).strip().lower()
        if width in ("column", "full"):
            return getattr(VENUES[self.venue], width)
        return _in_inches(self.width, "width must be column, full, or a length")

    @property
    def asked_height(self) -> float | None:
        return None if self.height is None else _in_inches(self.height, "height must be a length")

    def most_height(self, width: float) -> float:
        """A figure that is wider than the venue's page is not for that page, and may be any height."""
        venue = VENUES[self.venue]
        return self.asked_height or (venue.height if width <= venue.full + 0.1 else math.inf)


def _in_inches(given: object, rule: str) -> float:
    length = re.fullmatch(rf"(\d*\.?\d+)\s*({'|'.join(UNITS_PER_INCH)})?", str(given).strip().lower())
    if not length:
        raise UserError(f"{rule} such as 3.25in, 85mm or 240pt, not {given!r}.")
    return float(length[1]) / UNITS_PER_INCH[length[2] or "in"]


FOR_A_PAPER = FigureOptions()
