"""A run's phases on a step axis: bands, boundaries, and names that stand over their own bands."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from ...analysis.phases import Phase
from ...story.curves import Span
from . import pointers
from .panels import ABOVE
from .sheet import Sheet

ROW, FOOT, CLEAR = 0.118, 0.06, 0.09
# How far a name may reach beyond the panel.
SPILL_LEFT, SPILL_RIGHT = 0.4, 0.12


class Name(NamedTuple):
    """Lengths are from the panel's left edge."""

    phase: Phase
    anchor: float
    """The middle of its band."""
    left: float
    right: float
    row: int

    def clashes(self, other: "Name") -> bool:
        if self.row == other.row:
            return self.left < other.right + CLEAR and other.left < self.right + CLEAR
        lower, upper = sorted((self, other), key=lambda name: name.row)
        return lower.left - 0.02 < upper.anchor < lower.right + 0.02


def has_phases(s: Sheet) -> bool:
    return len(s.run.story.phases) > 1 and s.options.phases != "none"


def names_for(s: Sheet, span: Span, width: float) -> list[Name]:
    """In as few rows as leave every name over the middle of its band. One that cannot be is left out."""
    warp = np.log if s.options.log_steps else np.asarray
    phases, anchors = _visible(s, span), []
    for phase in phases:
        middle = warp(np.clip([phase.start, phase.end], *span)).mean()
        anchors.append(float(np.interp(middle, warp(span), (0, width))))
    for count in range(len(phases), 0, -1):
        for rows in range(1, count + 1):
            if names := _arranged(s, list(zip(phases, anchors, strict=True))[:count], width, rows, []):
                return names
    return []


def room_for(names: Sequence[Name]) -> float:
    return FOOT + ROW * (max(name.row for name in names) + 1) if names else ABOVE


def draw_phases(s: Sheet, ax: Axes, span: Span, names: Sequence[Name], shaded: bool = True) -> list[Artist]:
    """A line is ruled only at a boundary that the run reached."""
    drawn: list[Artist] = []
    for phase in _visible(s, span):
        start, end = np.clip([phase.start, phase.end], *span)
        if shaded and s.options.phases == "bands":
            # Stronger and weaker in turn, so that neighbours differ in grey too.
            alpha = 0.07 if s.run.story.phases.index(phase) % 2 else 0.16
            colour = s.theme.phase(phase.name)
            drawn.append(ax.axvspan(start, end, color=colour, alpha=alpha, linewidth=0, zorder=0))
        if phase.finished and end < span[1]:
            drawn.append(ax.axvline(end, color=s.theme.muted, linewidth=s.pt(0.4), alpha=0.7, zorder=1))
    width, height = s.size(ax)
    for name in names:
        colour, foot = s.theme.phase(name.phase.name), FOOT + ROW * name.row
        drawn.append(pointers.leader(ax, [name.anchor / width] * 2, [1, 1 + (foot - 0.012) / height], colour))
        at = s.shifted(ax, name.left - name.anchor, foot + 0.015)
        drawn.append(ax.text(name.anchor / width, 1, s.spelt(name.phase.name), color=colour, transform=at))
    return drawn


def _visible(s: Sheet, span: Span) -> list[Phase]:
    phases = s.run.story.phases if has_phases(s) else ()
    return [phase for phase in phases if max(phase.start, span[0]) < min(phase.end, span[1])]


def _arranged(
    s: Sheet, wanted: list[tuple[Phase, float]], width: float, rows: int, placed: list[Name]
) -> list[Name] | None:
    """Tries each place for the next name in turn, and goes back if the later ones then have none."""
    if len(placed) == len(wanted):
        return placed
    for name in _places(s, *wanted[len(placed)], width, rows):
        if not any(map(name.clashes, placed)) and (
            names := _arranged(s, wanted, width, rows, [*placed, name])
        ):
            return names
    return None


def _places(s: Sheet, phase: Phase, anchor: float, width: float, rows: int) -> Iterator[Name]:
    size = s.text_width(phase.name)
    for row in range(rows):
        for share in (0.5, 0.65, 0.35, 0.8, 0.2, 0.98, 0.02):
            left = anchor - share * size
            if left >= -SPILL_LEFT and left + size <= width + SPILL_RIGHT:
                yield Name(phase, anchor, left, left + size, row)
