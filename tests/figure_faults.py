"""Looks over a figure for labels that are small, cut off or on top of something else."""

from itertools import combinations

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Annotation, Text
from matplotlib.transforms import Bbox

POINT = 300 / 72


def faults(figure, least_points=7):
    """Lays the figure out as a file would be, and looks at every piece of text that is really drawn."""
    figure.set_dpi(300)
    FigureCanvasAgg(figure)
    drawn = {}

    def record(text, renderer):
        if text.get_visible() and text.get_text():
            # A line's box has room for accents and descenders, which neighbours may share.
            box = Text.get_window_extent(text, renderer)
            spare = 0.17 * text.get_fontsize() * POINT
            drawn[text] = box.padded(-spare, 0) if text.get_rotation() else box.padded(0, -spare)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Text, "draw", record)
        figure.draw_without_rendering()
    assert drawn

    found, page = [], figure.bbox.padded(1)
    filled = [ax.bbox.padded(-1) for ax in figure.axes if ax.images or ax.collections or ax.axison]
    for text, box in drawn.items():
        if text.get_fontsize() < least_points:
            found.append(f"{text.get_text()!r} is small")
        if not (page.contains(*box.min) and page.contains(*box.max)):
            found.append(f"{text.get_text()!r} is cut off")
        belongs_there = isinstance(text, Annotation) or text.get_label() == "on its panel"
        if not belongs_there and any(Bbox.intersection(box, panel) for panel in filled):
            found.append(f"{text.get_text()!r} covers a panel")
    for one, other in combinations(drawn, 2):
        if drawn[one].overlaps(drawn[other]):
            found.append(f"{one.get_text()!r} touches {other.get_text()!r}")
    return found
