"""The page that a figure is drawn on, filled from the top down.

Lengths are inches on a paper's page, measured from the top left; `Canvas.scale` enlarges everything
for a slide. Panels are placed by arithmetic, which keeps the width exact and needs no trial drawing.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from io import BytesIO
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.font_manager import FontEntry, FontProperties, fontManager
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, ScaledTranslation, Transform

from ...analysis.arrays import Evidence
from ...assets.theme import BOLD_FONT, REGULAR_FONT, Theme, rgb
from .options import FOR_A_PAPER, LEAST_WIDTH, VENUES, FigureOptions
from .subject import Subject

# A name of our own, so that another version of the typeface on the system is never picked instead.
FAMILY = "Source Sans 3 (grokfilm)"
LARGE, SMALL = 8.0, 7.0
LINE = 0.13
EDGE = 0.03
TWO_COLUMNS = 5.2
WIDEST = VENUES["ieee"].full
SAVING = {"pdf.fonttype": 42, "ps.fonttype": 42, "svg.fonttype": "path", "svg.hashsalt": "grokfilm"}

fontManager.ttflist += [
    FontEntry(fname=str(path), name=FAMILY, weight=weight, size="scalable")
    for path, weight in ((REGULAR_FONT, 400), (BOLD_FONT, 700))
]


class Page(Figure):
    """A figure that keeps its exact size and its fonts, whatever the global settings when it is saved."""

    caption = ""

    def savefig(self, fname: Any, **options: Any) -> None:  # type: ignore[override]
        with matplotlib.style.context(["default", SAVING]):
            super().savefig(fname, **{"dpi": FOR_A_PAPER.dpi, **options})

    def _repr_png_(self) -> bytes:
        self.savefig(picture := BytesIO(), format="png", dpi=200)
        return picture.getvalue()


@cache
def text_width(text: str, size: float = SMALL) -> float:
    font = FontProperties(fname=REGULAR_FONT, size=size)
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0] / 72


def wrap(text: str, width: float, size: float = SMALL) -> list[str]:
    """Lines broken between words."""
    lines = [""]
    for word in text.split():
        if text_width(f"{lines[-1]} {word}", size) > width:
            lines.append("")
        lines[-1] = f"{lines[-1]} {word}".strip()
    return lines


class Canvas:
    """A new page `inches` wide, or the space that the user's `host` axes take up."""

    def __init__(self, options: FigureOptions, theme: Theme, inches: float, host: Axes | None) -> None:
        self.options, self.theme, self.host = options, theme, host
        self.inches = host.bbox.width / host.figure.dpi if host else inches
        fitted = min(max(self.inches / VENUES[self.options.venue].scale, LEAST_WIDTH), WIDEST)
        self.width, self.scale = fitted, max(self.inches / fitted, 1)
        self.y = EDGE
        """Where the next thing goes."""
        self.letters = iter("abcdefghijklmnopqrstuvwxyz")
        self._boxes: dict[Axes, tuple[float, float, float, float]] = {}
        self._to_fractions = Affine2D().scale(1, -1)

    @property
    def narrow(self) -> bool:
        return self.width < TWO_COLUMNS

    def pt(self, points: float) -> float:
        return points * self.scale

    def tint(self, colour: str, strength: float) -> str:
        """Part of the way from the background to `colour`."""
        return to_hex(tuple(strength * rgb(colour) + (1 - strength) * rgb(self.theme.background)))

    @contextmanager
    def open(self) -> Iterator[Figure]:
        """Draw inside this block. The height is settled, and the global settings are back, when it ends."""
        with matplotlib.style.context(["default", self._style()]):
            host = self.host
            figure = host.get_figure(root=True) if host else Page(facecolor=self.theme.background)
            assert isinstance(figure, Figure)
            self._figure = figure
            self.transform: Transform = self._to_fractions + (host.transAxes if host else figure.transFigure)
            yield figure
        height = round(self.y + EDGE, 2)
        self._to_fractions.scale(1 / self.width, 1 / height).translate(0, 1)
        if not host:
            figure.set_size_inches(self.inches, height * self.scale)
            for ax, (left, top, across, down) in self._boxes.items():
                corner = self._to_fractions.transform((left, top + down))
                ax.set_position((corner[0], corner[1], across / self.width, down / height))
        elif host not in self._boxes:
            host.set_axis_off()
            if host.bbox.height / figure.dpi < 0.75 * height * self.scale:
                wanted = f"{self.width * self.scale:.1f} × {height * self.scale:.1f} inches"
                warnings.warn(f"These axes are too small for the figure. Give it {wanted}.", stacklevel=5)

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

    def text(self, x: float, y: float, text: str, size: float = SMALL, **style: Any) -> None:
        style = {"ha": "center", "va": "center_baseline", "size": self.pt(size), **style}
        (self.host or self._figure).text(x, y, text, transform=self.transform, **style)

    def heading(self, text: str, size: float = LARGE, **style: Any) -> None:
        """A line of its own, broken between words where it is too long."""
        for line in wrap(text, 0.94 * self.width, size):
            self.text(EDGE, self.y + size / 110, line, size, ha="left", **style)
            self.y += size / 55

    def letter(self, left: float, top: float) -> None:
        self.text(left + EDGE, top + LINE / 2, f"({next(self.letters)})", LARGE, ha="left", weight="bold")

    def _style(self) -> dict[str, Any]:
        theme, pt = self.theme, self.pt
        return {
            "font.family": FAMILY,
            "font.size": pt(SMALL),
            "text.color": theme.ink,
            "axes.facecolor": "none",
            "lines.solid_capstyle": "butt",
            "lines.linewidth": pt(0.5),
            "lines.markeredgewidth": 0,
            "patch.linewidth": 0,
        }


class Sheet(Canvas):
    """A canvas, and the run to draw on it."""

    def __init__(
        self, subject: Subject, theme: Theme, inches: float, evidence: Evidence | None, host: Axes | None
    ) -> None:
        super().__init__(subject.options, theme, inches, host)
        self.subject, self.run, self._evidence = subject, subject.run, evidence

    @property
    def evidence(self) -> Evidence:
        assert self._evidence, "the figure's entry in the catalogue must set needs_evidence"
        return self._evidence
