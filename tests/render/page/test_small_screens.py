"""The page on a phone and in an iframe."""

import re

import numpy as np
import pytest
from on_the_page import TEXTS, overlaps, pixels, settle, shows

from grokfilm.api.explore import explore
from grokfilm.assets.theme import load_theme, rgb


def luminance(colour):
    colour = np.asarray(colour)
    return np.where(colour <= 0.04045, colour / 12.92, ((colour + 0.055) / 1.055) ** 2.4) @ [
        0.2126,
        0.7152,
        0.0722,
    ]


def test_a_finger_that_scrolls_changes_no_step(visit, grokked):
    page = visit(grokked, width=320, height=640, has_touch=True)
    x, y = page.spot("#chart-losses .u-over")
    page.touch((x, y), (x + 1, y), (x + 2, y - 1), (x + 3, y - 30), (x + 3, y - 60))
    settle(page)
    assert page.text("#step") == "1,200"

    start, end = (page.spot("#track", share) for share in (0.8, 0.25))
    page.touch(start, (start[0] - 30, start[1] + 1), end)
    page.until("Math.abs(document.body.dataset.step - 300) <= 10")
    page.touch(page.spot("#track"))
    page.until("Math.abs(document.body.dataset.step - 600) <= 10")


def test_a_narrow_phone_keeps_its_labels_apart_and_the_answer_in_sight(visit, grokked):
    page = visit(grokked, "step=100", width=320, height=560)
    assert page.js("document.documentElement.scrollWidth") <= 320
    assert overlaps(page) == []
    page.click("#sums label", place=2)
    answer = page.box("#guess")
    assert page.box(".bar")["bottom"] <= answer["top"] < answer["bottom"] <= page.box("#sums")["top"]


def test_every_text_is_legible_in_either_theme(visit, grokked):
    page = visit(grokked, "step=300")
    for theme in map(load_theme, ("light", "dark")):
        assert np.abs(pixels(page, "#table canvas") - theme.cell_colours()[0]).max(2).min() < 0.003
        for colour in {text["color"] for text in page.js(TEXTS)}:
            channels = np.array(re.findall(r"\d+", colour), int) / 255
            darker, lighter = sorted([luminance(channels), luminance(rgb(theme.background))])
            # Text in the background's own colour is on a filled button.
            assert darker == pytest.approx(lighter) or (lighter + 0.05) / (darker + 0.05) >= 4.5, colour
        page.click("#theme")
        page.js("new Promise((done) => setTimeout(done, 300))")


@pytest.mark.parametrize("by_address", [True, False])
def test_the_compact_form_fits_an_iframe(visit, grokked, tmp_path, by_address):
    written = None if by_address else explore(grokked.folder, out=tmp_path, compact=True).path
    page = visit(grokked, "compact" if by_address else "", width=720, height=600, page=written)
    assert page.js("[document.documentElement.scrollWidth, document.documentElement.scrollHeight]") == [
        720,
        600,
    ]
    assert page.texts("#tabs button") == ["One sum", "Table", "Neurons", "Measures"]
    for place in range(3):
        page.click("#tabs button", place=place)
        assert page.each("section:not([inert])", "e.scrollHeight - e.clientHeight") == [0]
        assert overlaps(page) == []
    page.click("#track")
    shows(page, 600)
    page.until(f"location.hash.startsWith('#{'compact&' if by_address else ''}step=600')")


def test_safari_is_told_not_to_select_the_controls(grokked, tmp_path):
    assert "-webkit-user-select: none" in explore(grokked.folder, out=tmp_path).path.read_text("utf-8")
