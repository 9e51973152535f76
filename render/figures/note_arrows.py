"""Notes and marks on a step axis. The words go where the panel is emptiest, with an arrow to the curve."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from ...story.curves import Curve
from ...story.notes import Note
from .pointers import fractions
from .sheet import Canvas

MOST_WRITTEN = 4
"""On one panel. The caption names any others."""
WIDTHS = (1.5, 0.9, 0.55)
LINE, CLEAR = 0.115, 0.04
BEST_ARROW = 0.2


class Place(NamedTuple):
    cost: float
    lines: list[str]
    centre: np.ndarray
    half: np.ndarray
    """Of the width and the height."""


def draw_notes(
    s: Canvas,
    ax: Axes,
    notes: Sequence[Note],
    curves: Sequence[Curve],
    owners: Mapping[Note, Curve] | None = None,
) -> None:
    """Call this once the axes have their limits. A figure writes each note's words once.

    A note among `owners` is about that one of the curves.
    """
    if not notes:
        return
    (first, last), size = ax.get_xlim(), np.array(s.size(ax))
    taken, written = _inked(ax, curves) * size, 0
    for note in notes:
        target = note.target([owners[note]] if owners and note in owners else curves)
        if not first <= note.step <= last or (note.measure and not target):
            continue
        if not note.measure:
            ax.axvline(
                note.step, color=s.theme.ink, linewidth=s.pt(0.5), dashes=(3, 2), alpha=0.6, zorder=1.5
            )
        if note in s.notes_drawn:
            continue
        s.notes_drawn.append(note)
        if written < MOST_WRITTEN:
            level = np.nan_to_num(fractions(ax, [target[1]], 1)[0]) if target else 0.5
            tip = np.array([fractions(ax, [note.step], 0)[0], np.clip(level, 0, 1)]) * size
            taken = _write(s, ax, note.text, tip, taken)
            written += 1


def _inked(ax: Axes, curves: Sequence[Curve]) -> np.ndarray:
    """[point, x or y]: points evenly along the curves, in fractions of the axes."""
    points = [np.empty((0, 2))]
    for curve in curves:
        path = fractions(ax, curve.steps, 0) + 1j * np.nan_to_num(fractions(ax, curve.values, 1)).clip(0, 1)
        along = np.append(0, np.abs(np.diff(path)).cumsum())
        even = np.interp(np.linspace(0, along[-1], 120), along, path)
        points.append(np.column_stack([even.real, even.imag]))
    return np.concatenate(points)


def _write(s: Canvas, ax: Axes, text: str, tip: np.ndarray, taken: np.ndarray) -> np.ndarray:
    """Returns `taken`, with points over the words and along the arrow."""
    size = np.array(s.size(ax))
    widths = (
        width for width in WIDTHS if width >= max(map(s.text_width, text.split())) or width == WIDTHS[0]
    )
    places = [
        _best_place(s, s.typeface.wrap(text, min(width, 0.8 * size[0])), size, tip, taken) for width in widths
    ]
    _, lines, centre, half = min(places, key=lambda place: place.cost)
    arrow = {"arrowstyle": "-|>", "color": s.theme.ink, "linewidth": s.pt(0.5), "mutation_scale": s.pt(5.5)}
    ax.annotate(
        "\n".join(lines),
        tuple(tip / size),
        tuple(centre / size),
        "axes fraction",
        "axes fraction",
        arrow | {"shrinkA": 0, "shrinkB": 1.5},
        bbox={"boxstyle": "round,pad=0.2", "facecolor": s.theme.background, "alpha": 0.85},
        ha="center",
        va="center",
        linespacing=1.1,
        zorder=6,
    )
    return np.concatenate(
        [taken, _grid(centre - half, centre + half, (30, 12)), np.linspace(centre, tip, 12)]
    )


def _best_place(s: Canvas, lines: list[str], size: np.ndarray, tip: np.ndarray, taken: np.ndarray) -> Place:
    half = np.array([max(map(s.text_width, lines)), LINE * len(lines)]) / 2 + CLEAR
    centres = _grid(half, np.maximum(size - half, half), (24, 14))
    covered = (np.abs(centres[:, None] - taken) < half).all(2).sum(1)
    arrows = np.linalg.norm(np.maximum(np.abs(centres - tip) - half, 0), axis=1)
    # The note's own rule should not strike its words through.
    struck = np.abs(centres[:, 0] - tip[0]) < half[0]
    costs = covered + 5 * (arrows < 0.1) + 0.4 * struck + 3 * np.abs(arrows - BEST_ARROW) + 0.3 * len(lines)
    is_too_tall = 2 * half[1] > size[1]
    return Place(np.inf if is_too_tall else costs.min(), lines, centres[costs.argmin()], half)


def _grid(low: np.ndarray, high: np.ndarray, counts: tuple[int, int]) -> np.ndarray:
    xs, ys = (np.linspace(low[axis], high[axis], counts[axis]) for axis in (0, 1))
    return np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
