"""The page of runs that lack something, or that are not the paper's."""

import re
import shutil

import lacking
import numpy as np
from hand_built import analysed, ideal_clock, random_weights, task_of
from on_the_page import legend, words

from grokfilm import api
from grokfilm.render.figures.clocks import what_is_drawn
from grokfilm.runs.origin import Logged, Origin
from grokfilm.runs.run import Run
from grokfilm.story import circuit_claims, values
from grokfilm.story.labels import short
from grokfilm.training.settings import Settings

NONSENSE = re.compile(r"\b(NaN|nan|undefined|null)\b")


def lone_checkpoint(folder, step, logs=None, unknown=()):
    settings = Settings(modulus=37, d_model=32, neurons=64, steps=step)
    weights = ideal_clock(settings, (3, 7, 11)) | {"b_O": np.zeros(32, np.float32)}
    shapes = {name: w.shape for name, w in weights.items()}
    origin = Origin("</script><b>x.pth", shapes, ("lr", "weight_decay", *unknown))
    run = Run.create(folder, settings, task_of(settings), origin)
    (run.with_logged(logs) if logs else run).with_weights({step: weights})
    return api.analyse(folder)


def test_a_run_that_only_memorised_has_no_clocks_and_claims_none(visit, memorised):
    page = visit(memorised)
    assert page.text("#no-clocks").startswith("There are no clocks to show.")
    assert page.texts("#clocks, #chart-progress, #chart-lag, #order, #network") == []
    assert page.text("#left-out p").endswith("because the run has no key frequencies.")
    assert legend(page, "losses")[1] == short(memorised.measures.test_loss[-1])
    assert "groks" not in words(page) and not NONSENSE.search(words(page))


def test_markup_in_a_name_stays_text(visit, memorised, tmp_path):
    name = "<img src=x onerror=alert(1)><!--<script>{{7*7}}&amp;\"'"
    page = visit(api.analyse(shutil.copytree(memorised.folder, tmp_path / name)))
    assert page.text("#name") == name
    assert page.js("document.title").endswith(name)
    assert page.texts("img") == []


def test_one_checkpoint_with_a_log_has_no_accuracy_for_a_logged_step(visit, tmp_path):
    steps = np.arange(901)
    logs = {
        "train_loss": Logged(steps, np.maximum(4 * np.exp(-steps / 10), 1e-6)),
        "test_loss": Logged(np.array([0, 450]), np.array([4.0, 9.0])),
    }
    page = visit(lone_checkpoint(tmp_path, 900, logs))
    assert page.text(".standfirst").endswith(
        "At step 900 it gets 100% of those right, and 100% of the rest. Its log shows that it had learnt its "
        "training examples by step 64, and the unseen ones far later, by step 900."
    )
    assert "</script><b>x.pth" in page.text(".particulars")
    assert "b_O" in page.text("#numbers-matrices")
    assert "decay" not in words(page)
    page.point("#chart-losses .u-over", 0.5)
    page.until("document.querySelectorAll('#chart-losses .legend b')[1].textContent == '9.0'")


def test_one_checkpoint_with_no_step_gets_numbers_and_no_step(visit, tmp_path):
    page = visit(lone_checkpoint(tmp_path, 1, unknown=["steps"]))
    assert page.texts(".plot, .bar") == []
    assert page.texts("#numbers-accuracies dd") == ["100%", "100%"]
    assert not re.search(r"[Ss]teps? \d", words(page)) and not NONSENSE.search(words(page))
    page.until("location.hash.startsWith('#sum=')")


def test_quotients_are_written_as_such_and_a_hole_is_no_wrong_answer(visit, tmp_path):
    settings = Settings(modulus=37, d_model=32, neurons=64, steps=1, operation="divide")
    run = analysed(tmp_path, settings, dict.fromkeys([0, 1], random_weights(settings)))
    page, (a, b) = visit(run), run.pair
    assert page.text("#question") == f"{a} ÷ {b} = {a * pow(b, -1, 37) % 37} mod 37"
    assert "0" not in page.js("document.getElementById('sums').innerText").split()
    page.point("#table canvas", 8.5 / 37, 9.5 / 37)
    assert page.text("#tip").startswith("8 ÷ 9 = 5:")
    page.point("#table canvas", 8.5 / 37, 0.5 / 37)
    assert page.text("#tip") == "not in the table"


def test_a_task_with_no_ring_keeps_its_table_and_neurons(visit, tmp_path):
    run = lacking.no_ring(tmp_path)
    page, (a, b) = visit(run), run.pair
    assert page.text("#question") == f"{a}² + {b}² = {(a * a + b * b) % 11} mod 11"
    assert (len(page.texts("#table, #plaids")), page.texts("#clocks, #no-clocks, .spectra")) == (2, [])
    assert "because the task has no ring" in page.text("#left-out")


def test_a_log_alone_has_its_curves_and_says_what_is_missing(visit, tmp_path):
    page = visit(lacking.log_alone(tmp_path), "step=5000")
    assert page.text("h1") == "A network groks"
    assert page.each(".chart", "e.id") == ["chart-accuracies", "chart-losses", "chart-grad-norm"]
    assert (page.text("#train-accuracy"), legend(page, "grad-norm")) == ("100%", ["6.0×10⁻⁴"])
    assert page.text("#left-out p").endswith("because the run has only a log.")
    assert "mod" not in words(page).split() and not NONSENSE.search(words(page))


def test_a_pizza_with_no_split_has_no_test_and_no_clocks(visit, tmp_path):
    page = visit(lacking.no_split(tmp_path))
    assert (page.text("#kind"), page.texts(".table .key span")) == ("sum", ["right", "wrong"])
    assert "This model is a pizza" in words(page)
    assert not re.search("learnt that clock|Clock order|unseen", words(page))


def test_logits_alone_give_the_table_and_their_spectrum(visit, tmp_path):
    page = visit(lacking.logits_alone(tmp_path))
    assert page.each("#table, .spectra figure > div, #clocks, #plaids", "e.id") == [
        "table",
        "spectrum_logits",
    ]
    assert "no known embedding" in page.text("#left-out")


def test_frequencies_that_miss_the_answer_are_not_called_clocks(tmp_path, monkeypatch):
    settings = Settings(modulus=37, d_model=32, neurons=64, steps=1)
    run = analysed(tmp_path, settings, {1: ideal_clock(settings, (3, 7, 11))})
    assert not circuit_claims.keys_miss(run)
    monkeypatch.setattr(circuit_claims, "keys_aim", lambda run: False)
    page = api.explore(tmp_path).path.read_text(encoding="utf-8")
    assert "do not work as clocks" in page and "learnt that clock" not in page
    assert (values.clocks(run), what_is_drawn(run)) == ("circles", "frequency planes")
