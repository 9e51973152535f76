"""The table of sums, lit where the model is right."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ...story import wording
from ...story.labels import listed, percent
from ...story.moments import Moments
from ...story.wording import at_step, caption
from . import strips, tiles
from .sheet import Sheet

NAMES = ("right, training", "right, test", "wrong")


def table(s: Sheet) -> str:
    """A finished model lights every cell, so the default is the last checkpoint of the wait."""
    run, m = s.run, s.run.measures
    waiting = s.options.step is None and run.story.grokking_step is not None
    index = Moments(run).stirring if waiting else s.subject.index
    ax = tiles.square(s, "a", "b", above=0.2)
    _draw_table(s, ax, index)
    tiles.key(s, _swatches(s), over=ax)
    return caption(
        f"All {wording.table(run)} {at_step(run, index)}.",
        f"The model gets {percent(m.train_accuracy[index])} of the {run.trained.sum():,} training pairs "
        f"right, and {percent(m.test_accuracy[index])} of the {(~run.trained).sum():,} test pairs.",
    )


def table_strip(s: Sheet) -> str:
    for ax, _, index in strips.frames(s, [""]):
        _draw_table(s, ax, index)
    tiles.key(s, _swatches(s))
    accuracies = s.run.measures.test_accuracy[s.subject.strip]
    return caption(
        f"All {wording.table(s.run)}, with $a$ across and $b$ down, {strips.steps_shown(s)}.",
        f"Test accuracy is {listed(map(percent, accuracies))}.",
    )


def _draw_table(s: Sheet, ax: Axes, index: int) -> None:
    kinds = np.where(s.run.measures.right[index], ~s.run.trained, 2)
    tiles.by_pair(s, ax, kinds, s.theme.cell_colours(), -0.5, 2.5)


def _swatches(s: Sheet) -> list[Line2D]:
    square = {"marker": "s", "markersize": s.pt(5), "markeredgewidth": s.pt(0.3), "color": s.theme.muted}
    return [
        Line2D([], [], linestyle="", markerfacecolor=colour, label=name, **square)
        for name, colour in zip(NAMES, s.theme.cell_colours(), strict=True)
    ]
