"""Films and figures of other operations, and of weights that were trained elsewhere."""

import re

import numpy as np
import pytest
from conftest import GROKS, MEMORISES, trained
from hand_built import ideal_clock, task_of
from inspection import beat_times, layout_faults, longest_stillness, painter, texts

from grokfilm import api
from grokfilm.render.video import captions
from grokfilm.render.video.renderer import VideoRenderer
from grokfilm.runs.origin import Logged, Origin
from grokfilm.runs.run import Run
from grokfilm.scenes.catalogue import scenes_in
from grokfilm.training.settings import Settings

ADDITION = re.compile(r"\bsums?\b(?! of)|a \+ b|\d \+ \d|addition", re.IGNORECASE)


def film(run):
    """Its chapters, and every word that is shown or spoken, once its layout has been checked."""
    chapters, shown = scenes_in("film", run), set()
    for scene in chapters:
        drawn = painter(run, scene)
        times = beat_times(drawn.shot.cues)
        assert layout_faults(drawn, times) == {}, scene
        shown |= {text for time in times for text, *_ in texts(drawn.pose(time))}
    beats = VideoRenderer(run, api.VideoOptions(voice="none")).beats(chapters)
    return chapters, "\n".join([*shown, *(captions.shown(beat.words) for beat in beats)])


@pytest.fixture(scope="module")
def multiplied(tmp_path_factory):
    return trained(tmp_path_factory, "multiplied", GROKS | {"operation": "multiply", "steps": 800})


def test_a_film_of_multiplication_sorts_by_logarithm_and_never_speaks_of_sums(multiplied):
    chapters, words = film(multiplied)
    assert chapters[2:5] == ["grokking", "logarithm", "clocks"]
    assert "keep multiplying by 3" in words
    assert multiplied.arithmetic.written(*multiplied.pair) in words
    assert ADDITION.findall(words) == []
    assert longest_stillness(painter(multiplied, "logarithm"))[0] <= 4
    # Zero has its own part in the circuit, so it puts no floor under the restricted loss.
    assert multiplied.measures.restricted_loss[-1] < 0.01


def test_figures_of_multiplication(multiplied):
    for name in ("progress", "vernier", "plaid-shares", "attention", "logit-spectrum", "table"):
        assert ADDITION.findall(api.plot(multiplied, name).caption) == [], name
    with pytest.raises(api.UserError, match="Zero is on no clock"):
        api.analyse(multiplied.folder, api.Choices(sum=(0, 5)))


@pytest.mark.parametrize(
    ("operation", "phrases"),
    [
        ("subtract", ["go back by", "test differences"]),
        ("random", ["There is no rule", "could only memorise"]),
    ],
)
def test_the_words_follow_the_operation(tmp_path_factory, operation, phrases):
    run = trained(tmp_path_factory, operation, MEMORISES | {"operation": operation, "steps": 100})
    words = film(run)[1]
    assert [phrase for phrase in phrases if phrase not in words] == []
    assert ADDITION.findall(words) == []
    assert run.answer == run.answers[run.pair] == Run.open(run.folder).task.answers[np.dot(run.pair, [23, 1])]


def finished_model(folder, logs):
    settings = Settings(modulus=31, d_model=32, neurons=96, steps=5000)
    origin = Origin("model.pth", settings.weight_shapes(), unknown=["seed", "lr", "weight_decay"])
    run, steps = Run.create(folder, settings, task_of(settings), origin), np.arange(0, 5000, 10)
    if logs:
        losses = {"train_loss": np.exp(-steps / 30) + 1e-6, "test_loss": np.where(steps < 3000, 9, 1e-3)}
        run = run.with_logged({name: Logged(steps, values) for name, values in losses.items()})
    run.with_weights({5000: ideal_clock(settings, (3, 7, 12))})
    return api.analyse(folder)


def test_one_checkpoint_and_its_logs_give_a_film_and_curves(tmp_path):
    run = finished_model(tmp_path, logs=True)
    chapters, words = film(run)
    assert chapters == ["opening", "task", "log", "clocks", "vernier", "plaids", "summary"]
    assert "called grokking" in words
    assert "steps 5,000 to 5,000" not in run.summary()
    assert not re.search("seed|weight decay|only looks sudden|untrained", words, re.IGNORECASE)
    lines = {line.get_label(): line for line in api.plot(run, "progress").axes[0].lines}
    assert (len(lines["test"].get_xdata()), list(lines["restricted"].get_xdata())) == (501, [5000])
    with pytest.raises(api.UserError, match="two checkpoints"):
        api.render(tmp_path, "overview")


def test_one_checkpoint_alone_claims_nothing_about_training(tmp_path):
    chapters, words = film(finished_model(tmp_path, logs=False))
    assert chapters == ["opening", "task", "clocks", "vernier", "plaids", "summary"]
    assert not re.search("grokked|memoris|no long wait|along with", words, re.IGNORECASE)


def test_a_log_alone_gives_a_short_film_of_its_curves(tmp_path):
    rows = [f"{step},{np.exp(-step / 30) + 1e-6},{9 if step < 3000 else 1e-3}" for step in range(0, 5000, 50)]
    (tmp_path / "log.csv").write_text("\n".join(["step,train_loss,test_loss", *rows]))
    api.import_run(tmp_path / "log.csv", tmp_path / "run")
    chapters, words = film(api.analyse(tmp_path / "run"))
    assert chapters == ["opening", "log", "summary"]
    assert not re.search("neuron|clock|transformer", words, re.IGNORECASE)
