"""The page that a figure is drawn on, filled from the top down.

Lengths are inches on a paper's page, measured from the top left; `Canvas.scale` enlarges everything
for a slide. Panels are placed by arithmetic, which keeps the width exact and needs no trial rendering.
"""

import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D, ScaledTranslation, Transform

from ...analysis.arrays import Evidence
from ...assets.theme import Theme, rgb
from ...story.notes import Note
from .options import LEAST_WIDTH, VENUES, FigureOptions
from .spelling import spelt
from .subject import Subject
from .typeface import LARGE, SMALL, Typeface

LINE = 0.13
EDGE = 0.03
TWO_COLUMNS = 5.2
WIDEST = VENUES["ieee"].full
SUBSCRIPTED = re.compile(r"([Wb])_([A-Za-z]{1,4})")
# A subscript may be no smaller than other text, so its letter is larger.
LETTER_SIZE = 9.0


@dataclass(frozen=True)
class Setup:
    """What a canvas is made from."""

    options: FigureOptions
    theme: Theme
    typeface: Typeface
    inches: float
    """The width of a new figure."""
    host: Axes | None
    """The user's axes, to draw on or in place of."""
    own_words: Sequence[str] = ()
    stretch: float = 1.0
    """Of the panels' heights. Pictures that must stay square can only shrink."""
    most_scale: float = float("inf")


class Canvas:
    """A new page, or the space that the user's `host` axes take up."""

    def __init__(self, setup: Setup) -> None:
        self.options, self.theme, self.typeface = setup.options, setup.theme, setup.typeface
        self.host, self.stretch, self.own_words = setup.host, setup.stretch, setup.own_words
        self.inches = self.host.bbox.width / self.host.figure.dpi if self.host else setup.inches
        fitted = min(max(self.inches / VENUES[self.options.venue].scale, LEAST_WIDTH), WIDEST)
        self.scale = min(max(self.inches / fitted, 1), setup.most_scale)
        self.width = max(self.inches / self.scale, LEAST_WIDTH)
        self.y = EDGE
        """Where the next thing goes."""
        self.letters = iter("abcdefghijklmnopqrstuvwxyz")
        self.notes_drawn: list[Note] = []
        self._boxes: dict[Axes, tuple[float, float, float, float]] = {}
        self._to_fractions = Affine2D().scale(1, -1)

    @property
    def narrow(self) -> bool:
        return self.width < TWO_COLUMNS

    @property
    def shrink(self) -> float:
        """Of pictures that must keep their shape."""
        return min(self.stretch, 1)

    @property
    def height(self) -> float:
        """Of what has been drawn, in real inches."""
        return round(self.y + EDGE, 2) * self.scale

    def pt(self, points: float) -> float:
        return points * self.scale

    def tint(self, colour: str, strength: float) -> str:
        """Part of the way from the background to `colour`."""
        return to_hex(tuple(strength * rgb(colour) + (1 - strength) * rgb(self.theme.background)))

    def spelt(self, text: str) -> str:
        return spelt(text, self.options.spelling, self.own_words)

    def text_width(self, text: str, size: float = SMALL) -> float:
        return self.typeface.width(text, size)

    @contextmanager
    def drawing_on(self, figure: Figure) -> Iterator[None]:
        """Draw inside this block, and then call `settle`. The global settings are back when it ends."""
        self._figure = figure
        if not self.host:
            figure.clear()
            figure.set_facecolor(self.theme.background)
        whole = self.host.transAxes if self.host else figure.transFigure
        self.transform: Transform = self._to_fractions + whole
        with matplotlib.style.context(["default", self._style()]):
            yield

    def settle(self) -> None:
        """Give the figure its size and the panels their places. Any height to spare goes above and below."""
        inches = self.height if self.host else self.options.asked_height or self.height
        height, spare = inches / self.scale, (inches - self.height) / self.scale
        self._to_fractions.translate(0, -spare / 2).scale(1 / self.width, 1 / height).translate(0, 1)
        if not self.host:
            self._figure.set_size_inches(self.inches, inches)
            for ax, (left, top, across, down) in self._boxes.items():
                corner = self._to_fractions.transform((left, top + down))
                ax.set_position((corner[0], corner[1], across / self.width, down / height))
        elif self.host not in self._boxes:
            self.host.set_axis_off()
            if self.host.bbox.height / self._figure.dpi < 0.75 * inches:
                wanted = f"{self.width * self.scale:.1f} × {inches:.1f} inches"
                warnings.warn(f"These axes are too small for the figure. Give it {wanted}.", stacklevel=4)

    def axes(self, left: float, top: float, width: float, height: float, alone: bool = False) -> Axes:
        """A figure's only panel is `alone`, and is then the user's own axes if there are any."""
        if not self.host:
            ax = self._figure.add_axes((0, 0, 1, 1))
        elif alone:
            ax, box = self.host, self.host.bbox
            width, height = (side / ax.figure.dpi / self.scale for side in (box.width, box.height))
        else:
            ax = self.host.inset_axes((left, top, width, height), transform=self.transform)
        self._boxes[ax] = left, top, width, height
        return ax

    def axes_below(self, left: float, gap: float, width: float, height: float) -> Axes:
        """Hangs from the middle of the bottom edge of the user's axes."""
        assert self.host
        inches = Affine2D().scale(self.scale) + self.host.figure.dpi_scale_trans
        hung = inches + ScaledTranslation(0.5, 0, self.host.transAxes)  # type: ignore[arg-type]
        ax = self.host.inset_axes((left, -gap - height, width, height), transform=hung)
        self._boxes[ax] = left, gap, width, height
        return ax

    def size(self, ax: Axes) -> tuple[float, float]:
        return self._boxes[ax][2:]

    def left_of(self, ax: Axes) -> float:
        return self._boxes[ax][0]

    def shifted(self, ax: Axes, x: float, y: float) -> Transform:
        """Fractions of the axes, moved right and up by these lengths."""
        return ax.transAxes + ScaledTranslation(x * self.scale, y * self.scale, ax.figure.dpi_scale_trans)

    def text(self, x: float, y: float, text: str, size: float = SMALL, **style: Any) -> None:
        style = {"ha": "center", "va": "center_baseline", "size": self.pt(size), **style}
        (self.host or self._figure).text(x, y, self.spelt(text), transform=self.transform, **style)

    def title(self, x: float, baseline: float, text: str) -> None:
        """Over a small panel. W_in and the like are written with a subscript."""
        if parts := SUBSCRIPTED.fullmatch(text):
            self.text(x, baseline - 0.025, parts[1], LETTER_SIZE, ha="left", va="baseline")
            x, text = x + self.text_width(parts[1], LETTER_SIZE) + 0.003, parts[2]
        self.text(x, baseline, text, ha="left", va="baseline")

    def heading(self, text: str, size: float = LARGE, **style: Any) -> None:
        """A line of its own, broken between words where it is too long."""
        for line in self.typeface.wrap(text, 0.92 * self.width, size):
            self.text(EDGE, self.y + size / 110, line, size, ha="left", **style)
            self.y += size / 55

    def letter(self, left: float, top: float) -> None:
        self.text(left + EDGE, top + LINE / 2, f"({next(self.letters)})", LARGE, ha="left", weight="bold")

    def _style(self) -> dict[str, Any]:
        return {
            "font.family": list(self.typeface.families),
            "font.size": self.pt(SMALL),
            "text.color": self.theme.ink,
            # A dollar sign in a user's note or method is a dollar sign.
            "text.parse_math": False,
            "axes.facecolor": "none",
            "lines.solid_capstyle": "butt",
            "lines.linewidth": self.pt(0.5),
            "lines.markeredgewidth": 0,
            "patch.linewidth": 0,
        }


class Sheet(Canvas):
    """A canvas, and the run to draw on it."""

    def __init__(self, setup: Setup, subject: Subject, evidence: Evidence | None) -> None:
        super().__init__(setup)
        self.subject, self.run, self._evidence = subject, subject.run, evidence

    @property
    def evidence(self) -> Evidence:
        assert self._evidence, "the figure's entry in the catalogue must set needs_evidence"
        return self._evidence
