"""No label is small, cut off or on top of another, whatever the run and the width."""

from dataclasses import replace
from itertools import combinations

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from grokfilm import api
from grokfilm.api.figures import FIGURES, FigureOptions, plot

POINT = 300 / 72


def faults(figure, least_points=7):
    """Lays the figure out as a file would be, and looks at every piece of text that is really drawn."""
    figure.set_dpi(300)
    FigureCanvasAgg(figure)
    drawn = {}

    def record(text, renderer):
        if text.get_visible() and text.get_text():
            # A line's box has room for accents and descenders, which neighbours may share.
            box = text.get_window_extent(renderer)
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
        if any(Bbox.intersection(box, panel) for panel in filled):
            found.append(f"{text.get_text()!r} covers a panel")
    for one, other in combinations(drawn, 2):
        if drawn[one].overlaps(drawn[other]):
            found.append(f"{one.get_text()!r} touches {other.get_text()!r}")
    return found


@pytest.mark.parametrize("width", [3.25, 6.75])
@pytest.mark.parametrize("name", FIGURES)
def test_every_figure_lays_itself_out(grokked, name, width):
    figure = plot(grokked, name, options=FigureOptions(width=width))
    assert faults(figure) == []
    assert figure.get_figwidth() == width
    assert figure.get_figheight() <= 9


@pytest.mark.parametrize(
    "name, options",
    [
        ("four-panel", {"width": 2.5, "log_steps": True}),
        ("four-panel", {"venue": "neurips", "between": (0, 3)}),
        ("spectra-history", {"venue": "acl", "width": "column", "between": (40, 400), "log_steps": True}),
        ("table-strip", {"width": 2.5, "strip": range(0, 1200, 100)}),
        ("ablations", {"step": 0}),
        ("vernier", {"step": 0, "theme": "dark"}),
    ],
)
def test_awkward_options_lay_themselves_out(grokked, name, options):
    assert faults(plot(grokked, name, options=FigureOptions(**options))) == []


def test_a_slide_has_large_text_and_fits_the_screen(grokked):
    figure = plot(grokked, "four-panel", options=FigureOptions(venue="slide"))
    assert faults(figure, least_points=12) == []
    assert figure.get_figwidth() == 12
    assert figure.get_figheight() < 7.5


@pytest.mark.parametrize("count", [1, 8])
def test_any_number_of_clocks_fits(grokked, count):
    figure = plot(replace(grokked, clocks=tuple(range(1, count + 1))), "clocks")
    assert faults(figure) == []
    assert sum(bool(ax.collections) for ax in figure.axes) >= count


def test_an_even_modulus_with_two_checkpoints_fits(tmp_path):
    tiny = {"modulus": 8, "d_model": 8, "heads": 1, "neurons": 8, "steps": 2, "checkpoint_every": 2}
    api.train(tmp_path, device="cpu", **tiny)
    for name in ("poster", "logit-spectrum", "ablations", "plaid-shares", "table-strip"):
        assert faults(plot(tmp_path, name)) == [], name


def test_the_check_itself_finds_faults(grokked):
    figure = plot(grokked, "losses")
    figure.text(0.99, 0.5, "beyond", size=6)
    figure.text(0.5, 0.03, "intruder")
    figure.text(0.5, 0.5, "inside")
    assert {
        "'beyond' is small",
        "'beyond' is cut off",
        "'training step' touches 'intruder'",
        "'inside' covers a panel",
    } <= set(faults(figure))
