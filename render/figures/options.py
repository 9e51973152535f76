"""What the user may choose about a figure."""

import re
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from ...core.errors import UserError, as_choice, as_number, check_flag, check_range
from ...core.steps import as_several, as_step, as_steps, first_and_last

FORMATS = ("pdf", "svg", "png")
UNITS_PER_INCH = {"in": 1, "cm": 2.54, "mm": 25.4, "pt": 72.27}
LEAST_WIDTH, MOST_WIDTH = 2.5, 36.0
MAX_PIXELS = 10_800
MAX_STRIP = 12


class Venue(NamedTuple):
    column: float
    full: float
    scale: float = 1.0
    """Of text and lines, against a paper's."""


VENUES = {
    "icml": Venue(3.25, 6.75),
    "neurips": Venue(5.5, 5.5),
    "iclr": Venue(5.5, 5.5),
    "acl": Venue(3.03, 6.3),
    "ieee": Venue(3.5, 7.16),
    "slide": Venue(6.0, 12.0, 1.75),
}


@dataclass(frozen=True)
class FigureOptions:
    format: str = "pdf"
    """pdf, svg or png."""
    venue: str = "icml"
    """icml, neurips, iclr, acl, ieee or slide."""
    width: str | float | None = None
    """column, full, or a length such as 2.7in, 85mm or 240pt. By default each figure takes what suits it."""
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
    against: str | None = None
    """For a sweep, the setting along the x axis of `grokking`. The default is the one with most values."""
    where: tuple[str, ...] = ()
    """For a sweep, the runs to show, such as lr=0.01 seed=0-4."""

    def __post_init__(self) -> None:
        settle = partial(object.__setattr__, self)
        settle("format", as_choice("format", self.format, FORMATS))
        settle("venue", as_choice("venue", self.venue, VENUES))
        settle("dpi", as_number("dpi", self.dpi, 50, 1200))
        settle("step", as_step(self.step))
        settle("theme", str(self.theme))
        settle("where", tuple(map(str, as_several(self.where))))
        if self.strip is not None:
            settle("strip", as_steps("strip", self.strip, MAX_STRIP))
        if self.between is not None:
            settle("between", first_and_last(self.between))
        for name in ("log_steps", "natural_order"):
            check_flag(name, getattr(self, name))
        inches = self.inches(wide=True)
        check_range("width in inches", inches, LEAST_WIDTH, MOST_WIDTH)
        if inches * self.dpi > MAX_PIXELS:
            raise UserError(f"A figure is at most {MAX_PIXELS:,} pixels wide. Lower the width or the dpi.")

    def window(self, steps: np.ndarray) -> np.ndarray:
        """Which of these checkpoints lie along a curve. Step 0 has no place on a logarithmic axis."""
        first, last = self.between or (0, np.inf)
        return np.flatnonzero((steps >= max(first, int(self.log_steps))) & (steps <= last))

    def inches(self, wide: bool) -> float:
        """The width of a figure that, left to itself, takes the full page if it is `wide`."""
        width = ("full" if wide else "column") if self.width is None else str(self.width).strip().lower()
        if width in ("column", "full"):
            return getattr(VENUES[self.venue], width)
        length = re.fullmatch(rf"(\d*\.?\d+)\s*({'|'.join(UNITS_PER_INCH)})?", width)
        if not length:
            raise UserError(
                f"width must be column, full, or a length such as 3.25in, 85mm or 240pt, not {self.width!r}."
            )
        return float(length[1]) / UNITS_PER_INCH[length[2] or "in"]


FOR_A_PAPER = FigureOptions()
