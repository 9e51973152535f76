"""The page in headless Chromium. What it shows is held to the analysis, and to the model itself."""

import shutil

import chromium
import numpy as np
import pytest
from hand_built import analysed, ideal_clock, random_weights, task_of
from playwright.sync_api import expect

from grokfilm import api
from grokfilm.analysis.sums import sample_sums
from grokfilm.api.explore import explore
from grokfilm.assets.theme import load_theme, ramp, rgb
from grokfilm.core.layout import dial
from grokfilm.runs.origin import Logged, Origin
from grokfilm.runs.run import Run
from grokfilm.story.labels import percent, short
from grokfilm.training.settings import Settings

pytestmark = pytest.mark.skipif(not chromium.PROGRAM, reason=chromium.MISSING)
LIGHT = load_theme("light")
# The share of a clock's canvas from its centre to the edge of its scale.
REACH = 0.45
# Views that are out of sight are drawn a moment after the others.
SETTLED = "body[data-settled=true]"


@pytest.fixture(scope="module")
def browser():
    with chromium.launched() as launched:
        yield launched


@pytest.fixture
def visit(browser, tmp_path_factory):
    """Opens a run's page. Any error, warning or request fails the test."""
    pages, problems = [], []

    def visit(run, fragment="", width=1280, **options):
        url = explore(run.folder, out=tmp_path_factory.getbasetemp() / run.identity).path.as_uri()
        page = browser.new_page(viewport={"width": width, "height": 900}, **options)
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", problems.append)
        page.on("request", lambda r: r.url.startswith((url, "data:")) or problems.append(r.url))
        pages.append(page)
        page.goto(f"{url}#{fragment}")
        page.wait_for_selector(SETTLED)
        return page

    yield visit
    for page in pages:
        page.close()
    assert problems == []


def shows(page, step):
    expect(page.locator("#step")).to_have_text(f"{step:,}")
    page.wait_for_selector(SETTLED)


def point(page, selector, across, down=0.5):
    element = page.locator(selector).first
    element.scroll_into_view_if_needed()
    box = element.bounding_box()
    # A scroll puts the tooltip away, and is reported with the next frame.
    page.evaluate("new Promise(requestAnimationFrame)")
    page.mouse.move(box["x"] + across * box["width"], box["y"] + down * box["height"])


def pixels(page, selector, place=0):
    """[x, y, RGB] of a canvas."""
    script = """canvas => {
        const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
        copy.drawImage(canvas, 0, 0);
        return [canvas.width, copy.getImageData(0, 0, canvas.width, canvas.height).data.join()];
    }"""
    page.evaluate("new Promise(requestAnimationFrame)")
    page.wait_for_selector(SETTLED)
    width, values = page.locator(selector).nth(place).evaluate(script)
    return np.array(values.split(","), int).reshape(-1, width, 4).transpose(1, 0, 2)[..., :3] / 255


def legend(page, chart):
    return [text.strip() for text in page.locator(f"#chart-{chart} .legend b").all_text_contents()]


def test_dragging_shows_that_checkpoint_in_every_view(visit, grokked):
    page, m, index = visit(grokked), grokked.measures, grokked.nearest(300)
    shows(page, 1200)
    expect(page.locator("#holding")).to_contain_text(f"all {len(grokked.steps)} of the run’s checkpoints")
    point(page, "#track", 0.9)
    page.mouse.down()
    point(page, "#track", 0.25)
    shows(page, 300)
    page.mouse.up()

    expect(page.locator("#test-accuracy")).to_have_text(percent(m.test_accuracy[index]))
    expect(page.locator("#phase")).to_have_text(next(p.name for p in grokked.story.phases if p.end >= 300))
    curves = {
        "progress": [m.train_loss, m.test_loss, m.restricted_loss, m.excluded_loss],
        "lag": [m.lag],
        "excluded": [*(m.excluded_loss_by_frequency[:, k - 1] for k in grokked.clocks), m.train_loss],
        "restricted": [m.restricted_loss_train, m.restricted_loss_test],
        "gini": [m.gini_embedding, m.gini_neuron_logit],
        "weights": [m.sum_squared_weights],
        "matrices": m.squared_weights_by_matrix.T,
    }
    for chart, series in curves.items():
        assert legend(page, chart) == [short(values[index]) for values in series]

    cells = LIGHT.cell_colours()[np.where(m.right[index], ~grokked.trained, 2)]
    np.testing.assert_allclose(pixels(page, "#table canvas"), cells, atol=0.003)
    point(page, "#spectrum-neuron_logit .u-over", 4.5 / 15)
    expect(page.locator("#tip")).to_have_text(f"frequency 5: norm {short(m.spectrum_neuron_logit[index, 4])}")


def test_plaids_are_the_neurons_activations_in_either_order(visit, grokked):
    page = visit(grokked, "step=300")
    shades = grokked.plaid_shades(grokked.neuron_inputs[grokked.nearest(300)].astype(np.float32))
    colours = ramp(LIGHT.positive)[(shades * 255).round().astype(int)]
    for natural in (False, True):
        page.get_by_label("Natural order" if natural else "Clock order").check()
        for slot in range(8):
            order = grokked.plaid_order(slot, natural)
            expected = colours[slot][order][:, order]
            np.testing.assert_allclose(pixels(page, "#plaids canvas", slot), expected, atol=0.025)


@pytest.mark.parametrize("step, place", [(100, 3), (1200, 60)])
def test_picking_a_sum_shows_the_models_answer_and_its_star(visit, grokked, step, place):
    page, run, k = visit(grokked, f"step={step}"), Run.open(grokked.folder), grokked.clocks[0]
    a, b = sample_sums(grokked)[place]
    chip = page.locator("#sums label").nth(place)
    chip.click()
    expect(chip).to_have_css("border-style", "dashed" if grokked.trained[a, b] else "solid")
    expect(page.locator("#question")).to_have_text(f"{a} + {b} = {(a + b) % 31}")
    logits = run.network.at(step).logits()[31 * a + b].double()
    expect(page.locator("#guess")).to_have_text(str(int(logits.argmax())))
    shown = float(page.text_content("#confidence").rstrip("%")) / 100
    assert shown == pytest.approx(float(logits.softmax(0).max()), abs=0.006)

    face = pixels(page, "#clocks canvas")

    def colour_at(position):
        spot = (0.5 + 0.5j + REACH * np.conj(dial(position))) * len(face)
        return face[int(spot.real), int(spot.imag)]

    np.testing.assert_allclose(
        colour_at(grokked.scaled_stars(k, logits.numpy())), rgb(LIGHT.accent), atol=0.01
    )
    x, y = np.nonzero(np.abs(face - rgb(LIGHT.ink)).max(2) < 0.03)
    ring = 0.5 + 0.5j + REACH * np.conj(dial(grokked.ring(k, (a + b) % 31) * grokked.clock(k)[1]))
    assert np.abs((x + 1j * y) / len(face) - ring).max() < 0.08
    page.wait_for_url(f"**#step={step}&sum={a},{b}")


def test_hovering_a_dot_names_its_number(visit, grokked):
    page, dots = visit(grokked), grokked.clock(grokked.clocks[0])[0][-1]
    loneliest = int(np.sort(np.abs(dots[:, None] - dots))[:, 1].argmax())
    spot = 0.5 + 0.5j + REACH * np.conj(dial(dots[loneliest]))
    point(page, "#clocks canvas", float(spot.real), float(spot.imag))
    expect(page.locator("#tip")).to_have_text(f"number {loneliest}")


def test_the_curves_share_a_cursor_and_their_lines_can_be_hidden(visit, grokked):
    page = visit(grokked)
    point(page, "#chart-losses .u-over", 0.75)
    expect(page.locator("#chart-weights .at")).to_have_text("step 900")
    assert legend(page, "weights") == [short(grokked.measures.sum_squared_weights[grokked.nearest(900)])]
    shows(page, 1200)
    page.mouse.down()
    page.mouse.up()
    shows(page, 900)

    def has_test_line():
        return (np.abs(pixels(page, "#chart-losses canvas") - rgb(LIGHT.test)).max(2) < 0.01).any()

    assert has_test_line()
    toggle = page.locator("#chart-losses .legend button").nth(1)
    toggle.click()
    expect(toggle).to_have_attribute("aria-pressed", "false")
    assert not has_test_line()


def test_the_keyboard_steps_and_plays_with_focus_in_sight(visit, grokked):
    page, steps = visit(grokked), grokked.steps
    for _ in range(3):
        page.keyboard.press("Tab")
    expect(page.locator("#track")).to_have_css("outline-style", "solid")
    first_end = steps[grokked.nearest(grokked.story.phases[0].end)]
    moves = [("Home", 0), ("ArrowRight", 1), ("Shift+ArrowRight", 11), ("PageUp", first_end), ("End", 1200)]
    for key, step in [*moves, ("ArrowLeft", steps[-2]), ("ArrowLeft", steps[-3]), ("Space", 1200)]:
        page.keyboard.press(key)
        shows(page, step)
    expect(page.locator("#play")).to_have_attribute("aria-label", "Play")


def test_reduced_motion_plays_as_a_slide_show(visit, grokked):
    page = visit(grokked, "step=0", reduced_motion="reduce")
    moved = page.evaluate("""new Promise((done) => {
        const { body } = document;
        const report = () => done(Number(body.dataset.step));
        new MutationObserver(report).observe(body, { attributeFilter: ["data-step"] });
        document.getElementById("play").click();
    })""")
    assert grokked.nearest(moved) >= len(grokked.steps) // 16


def test_the_address_sets_the_step_and_the_sum(visit, grokked):
    a, b = sample_sums(grokked)[7]
    page = visit(grokked, f"step=603&sum={a},{b}")
    shows(page, 600)
    expect(page.locator("#question")).to_contain_text(f"{a} + {b} =")
    page.evaluate("location.hash = 'step=soon&sum=%,-1'")
    shows(page, 1200)
    expect(page.locator("#question")).to_contain_text("{} + {} =".format(*grokked.pair))


def test_a_phone_in_the_dark(visit, grokked):
    page = visit(grokked, width=340, color_scheme="dark", has_touch=True)
    assert page.evaluate("document.documentElement.scrollWidth") == 340
    page.tap("#track")
    shows(page, 600)
    for theme in (load_theme("dark"), LIGHT):
        background = "rgb({}, {}, {})".format(*bytes.fromhex(theme.background[1:]))
        expect(page.locator("body")).to_have_css("background-color", background)
        assert np.abs(pixels(page, "#table canvas") - theme.cell_colours()[0]).max(2).min() < 0.003
        page.tap("#theme")


def test_a_run_that_only_memorised_has_no_clocks_and_claims_none(visit, memorised):
    page = visit(memorised)
    expect(page.locator("#no-clocks")).to_be_visible()
    assert page.locator("#clocks, #chart-progress, #chart-lag, #order").count() == 0
    assert legend(page, "losses")[1] == short(memorised.measures.test_loss[-1])
    text = page.inner_text("header") + page.inner_text("main")
    assert not {"groks", "NaN", "nan", "undefined", "null"} & set(text.split())


def test_markup_in_a_name_stays_text(visit, memorised, tmp_path):
    name = "<img src=x onerror=alert(1)><!--<script>{{7*7}}&amp;\"'"
    page = visit(api.analyse(shutil.copytree(memorised.folder, tmp_path / name)))
    expect(page.locator("#name")).to_have_text(name)
    assert page.title().endswith(name)
    assert page.locator("img").count() == 0


def test_one_imported_checkpoint_with_a_log(visit, tmp_path):
    settings = Settings(modulus=37, d_model=32, neurons=64, steps=900)
    weights = ideal_clock(settings, (3, 7, 11)) | {"b_O": np.zeros(32, np.float32)}
    origin = Origin(
        "</script><b>x.pth", {name: w.shape for name, w in weights.items()}, ("lr", "weight_decay")
    )
    logs = {"train_loss": Logged(np.arange(901), np.geomspace(4, 0.004, 901))}
    logs["test_loss"] = Logged(np.array([0, 450]), np.array([4.0, 9.0]))
    Run.create(tmp_path, settings, task_of(settings), origin).with_logged(logs).with_weights({900: weights})
    page = visit(api.analyse(tmp_path))
    shows(page, 900)
    expect(page.locator("#play")).to_be_disabled()
    expect(page.locator(".particulars")).to_contain_text(origin.source)
    expect(page.locator("#chart-matrices")).to_contain_text("b_O")
    assert "decay" not in page.inner_text("body")
    point(page, "#chart-logged .u-over", 0.5)
    expect(page.locator("#chart-logged .legend b").first).to_have_text("0.13")


def test_products_are_written_as_products(visit, tmp_path):
    settings = Settings(modulus=37, d_model=32, neurons=64, steps=1, operation="multiply")
    run = analysed(tmp_path, settings, {0: random_weights(settings), 1: ideal_clock(settings, (5, 7, 11))})
    page, (a, b) = visit(run), run.pair
    expect(page.locator("#question")).to_have_text(f"{a} × {b} = {a * b % 37}")
    expect(page.locator("#guess")).to_have_text(str(a * b % 37))
    assert "0" not in page.inner_text("#sums").split()
    point(page, "#table canvas", 5.5 / 37, 9.5 / 37)
    expect(page.locator("#tip")).to_contain_text("5 × 9 = 8:")
