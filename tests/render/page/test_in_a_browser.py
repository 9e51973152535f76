"""The page in Chromium and Firefox. What it shows is held to the analysis, and to the model itself."""

import numpy as np
import pytest
from on_the_page import legend, pixels, settle, shows

from grokfilm.analysis.sums import sample_sums
from grokfilm.api.explore import explore
from grokfilm.assets.theme import load_theme, ramp, rgb
from grokfilm.core.layout import dial
from grokfilm.runs.run import Run
from grokfilm.story.charts import charts_of
from grokfilm.story.labels import percent, short

LIGHT = load_theme("light")
# The share of a clock's canvas from its centre to the edge of its scale.
REACH = 0.45


def table_of(run, right):
    return LIGHT.cell_colours()[np.where(right, ~run.trained, 2)]


def test_dragging_shows_that_checkpoint_in_every_view(visit, grokked):
    page, m, index = visit(grokked), grokked.measures, grokked.nearest(300)
    shows(page, 1200)
    assert f"all {len(grokked.steps)} of the run’s checkpoints" in page.text("#holding")
    page.point("#track", 0.9)
    page.down()
    page.point("#track", 0.25)
    shows(page, 300)
    page.up()

    assert page.text("#test-accuracy") == percent(m.test_accuracy[index])
    assert page.text("#phase") == next(p.name for p in grokked.story.phases if p.end >= 300)
    losses = [m.train_loss, m.test_loss, m.restricted_loss, m.excluded_loss]
    assert legend(page, "progress") == [short(loss[index]) for loss in losses]
    for name, chart in charts_of(grokked).items():
        if len(chart.curves[0].steps) > 1:
            assert legend(page, name) == [chart.written(curve.values[index]) for curve in chart.curves]

    np.testing.assert_allclose(pixels(page, "#table canvas"), table_of(grokked, m.right[index]), atol=0.003)
    page.point("#spectrum_neuron_logit .u-over", 4.5 / 15)
    assert page.text("#tip") == f"frequency 5: norm {short(m.spectrum_neuron_logit[index, 4])}"


def test_the_switch_shows_the_filtered_network_and_its_control(visit, grokked):
    page, m, index = visit(grokked, "step=100"), grokked.measures, grokked.nearest(100)
    shares = [float(text.rstrip("%")) / 100 for text in page.texts("#network b")]
    measured = [m.unaided_accuracy[index], m.filtered_accuracy[index], m.control_accuracy[index]]
    assert shares == pytest.approx(measured, abs=0.005)
    for place, control in ((1, False), (2, True)):
        page.click("#network label", place=place)
        expected = table_of(grokked, grokked.filtered_right(index, control))
        np.testing.assert_allclose(pixels(page, "#table canvas"), expected, atol=0.003)


def test_plaids_are_the_neurons_activations_in_either_order(visit, grokked):
    page = visit(grokked, "step=300")
    shades = grokked.plaid_shades(grokked.neuron_inputs[grokked.nearest(300)].astype(np.float32))
    colours = ramp(LIGHT.positive)[(shades * 255).round().astype(int)]
    for natural in (False, True):
        page.click("#order label", place=int(natural))
        for slot in (0, 3, 7):
            order = grokked.plaid_order(slot, natural)
            expected = colours[slot][order][:, order]
            np.testing.assert_allclose(pixels(page, "#plaids canvas", slot), expected, atol=0.025)


@pytest.mark.parametrize("step, place", [(100, 3), (1200, 60)])
def test_picking_a_sum_shows_the_models_answer_and_its_star(visit, grokked, step, place):
    page, run, k = visit(grokked, f"step={step}"), Run.open(grokked.folder), grokked.clocks[0]
    a, b = sample_sums(grokked)[place]
    page.click("#sums label", place=place)
    settle(page)
    assert page.style("#sums label:has(:checked)", "border-top-style") == (
        "dashed" if grokked.trained[a, b] else "solid"
    )
    assert page.text("#question") == f"{a} + {b} = {(a + b) % 31} mod 31"
    logits = run.network.at(step).logits()[31 * a + b].double()
    assert page.text("#guess") == str(int(logits.argmax()))
    shown = float(page.text("#confidence").rstrip("%")) / 100
    assert shown == pytest.approx(float(logits.softmax(0).max()), abs=0.006)

    face = pixels(page, "#clocks canvas")
    star = (0.5 + 0.5j + REACH * np.conj(dial(grokked.scaled_stars(k, logits.numpy())))) * len(face)
    np.testing.assert_allclose(face[int(star.real), int(star.imag)], rgb(LIGHT.accent), atol=0.01)
    x, y = np.nonzero(np.abs(face - rgb(LIGHT.ink)).max(2) < 0.03)
    ring = 0.5 + 0.5j + REACH * np.conj(dial(grokked.ring(k, (a + b) % 31) * grokked.clock(k)[1]))
    assert np.abs((x + 1j * y) / len(face) - ring).max() < 0.08
    page.until(f"location.hash == '#step={step}&sum={a},{b}'")


def test_hovering_a_dot_names_its_number(visit, grokked):
    page, dots = visit(grokked), grokked.clock(grokked.clocks[0])[0][-1]
    loneliest = int(np.sort(np.abs(dots[:, None] - dots))[:, 1].argmax())
    spot = 0.5 + 0.5j + REACH * np.conj(dial(dots[loneliest]))
    page.point("#clocks canvas", float(spot.real), float(spot.imag))
    assert page.text("#tip") == f"number {loneliest}"


def test_the_curves_share_a_cursor_and_their_lines_can_be_hidden(visit, grokked):
    page = visit(grokked)
    page.point("#chart-losses .u-over", 0.75)
    settle(page)
    assert page.text("#chart-weights .at") == "step 900"
    assert legend(page, "weights") == [short(grokked.measures.sum_squared_weights[grokked.nearest(900)])]
    shows(page, 1200)
    page.down()
    page.up()
    shows(page, 900)

    def has_test_line():
        return (np.abs(pixels(page, "#chart-losses canvas") - rgb(LIGHT.test)).max(2) < 0.01).any()

    assert has_test_line()
    page.click("#chart-losses .legend button", place=1)
    assert page.each("#chart-losses .legend button", "e.ariaPressed") == ["true", "false"]
    assert not has_test_line()


def test_the_keyboard_steps_and_plays_with_focus_in_sight(visit, grokked):
    page, steps = visit(grokked), grokked.steps
    for _ in range(5):
        page.press("Tab")
    assert page.style("#track", "outline-style") == "solid"
    first_end = steps[grokked.nearest(grokked.story.phases[0].end)]
    moves = [("Home", 0), ("ArrowRight", 1), ("Shift+ArrowRight", 11), ("PageUp", first_end), ("End", 1200)]
    for key, step in [*moves, ("ArrowLeft", steps[-2]), ("ArrowLeft", steps[-3]), ("Space", 1200)]:
        page.press(key)
        shows(page, step)
    assert page.each("#play", "e.ariaLabel") == ["Play"]


def test_the_buttons_and_arrows_step_even_after_a_click_on_a_sum(visit, grokked):
    page, index = visit(grokked, "step=600"), grokked.nearest(600)
    page.click("#sums label", place=5)
    settle(page)
    question = page.text("#question")
    page.press("ArrowRight")
    shows(page, grokked.steps[index + 1])
    assert page.text("#question") == question
    page.press("ArrowDown")
    page.until(f"document.getElementById('question').textContent != '{question}'")
    for button, place in (("#next", index + 2), ("#previous", index + 1)):
        page.click(button)
        shows(page, grokked.steps[place])


@pytest.mark.parametrize("browser", ["chromium"], indirect=True)
def test_it_follows_the_systems_dark_theme_and_reduced_motion(visit, grokked):
    page = visit(grokked, "step=0", reduced_motion="reduce", color_scheme="dark")
    assert page.text("#theme") == "Light theme"
    moved = page.js("""new Promise((done) => {
        const { body } = document;
        const report = () => done(Number(body.dataset.step));
        new MutationObserver(report).observe(body, { attributeFilter: ["data-step"] });
        document.getElementById("play").click();
    })""")
    assert grokked.nearest(moved) >= len(grokked.steps) // 16


def test_the_address_sets_the_step_and_the_sum(visit, grokked):
    a, b = sample_sums(grokked)[7]
    page = visit(grokked, f"step=1,003&sum={a},{b}")
    shows(page, 1000)
    assert page.text("#question").startswith(f"{a} + {b} =")
    page.js("location.hash = 'step=soon&sum=%,-1'")
    shows(page, 1200)
    assert page.text("#question").startswith("{} + {} =".format(*grokked.pair))


def test_notes_are_flagged_at_their_steps_and_stay_text(visit, grokked, tmp_path):
    notes = ["300: <b>rate</b> halved", "test_loss@600: peak"]
    page = visit(grokked, page=explore(grokked.folder, out=tmp_path, note=notes).path)
    assert page.texts("#notes bdi") == ["<b>rate</b> halved", "peak"]
    assert page.each("#chart-losses .pole", "e.style.left") == ["25%", "50%"]
    assert page.each("#chart-weights .pole, #track .pole", "e.style.left") == ["25%", "25%"]
