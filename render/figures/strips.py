"""Film strips: the same pictures at several checkpoints, a column for each."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby

from matplotlib.axes import Axes

from ...core.layout import spread
from ...story.labels import listed
from .phase_bands import has_phases
from .sheet import EDGE, LINE, Sheet
from .tiles import LARGEST, tile

GAP = 0.04
SMALLEST = 0.42


def frames(s: Sheet, rows: Sequence[str]) -> Iterator[tuple[Axes, int, int]]:
    """Each frame with its row and checkpoint. A strip too long for the sheet carries on underneath."""
    indices, margin = s.subject.strip, EDGE + (LINE if any(rows) else 0)
    room = s.width - margin - EDGE
    words = max(map(s.text_width, [*rows, f"{s.run.steps[indices[-1]]:,}"]))
    least = max(SMALLEST * s.shrink, words - GAP / 2)
    blocks = math.ceil(len(indices) / ((room + GAP) // (least + GAP)))
    columns = math.ceil(len(indices) / blocks)
    side = min((room + GAP) / columns - GAP, LARGEST if len(rows) == 1 else 1.1)
    side = max(side * s.shrink, min(side, least))
    left = margin + (room + GAP - columns * (side + GAP)) / 2
    for start in range(0, len(indices), columns):
        block = indices[start : start + columns]
        if has_phases(s):
            _phase_bar(s, block, left, side)
        spelt = s.text_width(f"step {s.run.steps[indices[-1]]:,}") < side
        for column, index in enumerate(block):
            step = s.run.steps[index]
            name = f"step {step:,}" if spelt or step == 0 else f"{step:,}"
            s.text(left + column * (side + GAP) + side / 2, s.y + LINE / 2, name)
        s.y += LINE + 0.03
        for row, name in enumerate(rows):
            s.text(left - LINE / 2, s.y + side / 2, name, rotation=90, va="center")
            for column, index in enumerate(block):
                yield tile(s, left + column * (side + GAP), side), row, index
            s.y += side + GAP
        s.y += GAP


def steps_shown(s: Sheet, indices: Sequence[int] = ()) -> str:
    return "at steps " + listed(f"{s.run.steps[index]:,}" for index in indices or s.subject.strip)


def _phase_bar(s: Sheet, indices: Sequence[int], left: float, side: float) -> None:
    """A rule over the frames of each phase, and its name."""
    ax = s.axes(0, s.y + LINE, s.width, 0.03)
    ax.set(xlim=(0, s.width), ylim=(-1, 1))
    ax.set_axis_off()
    names, middles = [], []
    for name, frames in groupby(indices, s.subject.phase_at):
        right = left + len(list(frames)) * (side + GAP) - GAP
        ax.plot([left, right], [0, 0], color=s.theme.phase(name), linewidth=s.pt(1.2))
        names.append(name)
        middles.append((left + right) / 2)
        left = right + GAP
    sizes = [s.text_width(name) + 0.05 for name in names]
    for name, x in zip(names, spread(middles, sizes, 0, s.width), strict=True):
        s.text(x, s.y + LINE / 2, name, color=s.theme.phase(name))
    s.y += LINE + 0.05
