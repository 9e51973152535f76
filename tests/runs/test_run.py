import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock

from grokfilm import api
from grokfilm.api import UserError
from grokfilm.runs.run import Run
from grokfilm.training.options import gather_options
from grokfilm.training.settings import Settings

TINY = {"modulus": 11, "d_model": 16, "neurons": 16, "device": "cpu"}


def trained(folder, **settings):
    api.train(folder, **TINY | settings)
    return Run.open(folder)


def test_the_default_series_is_dense_and_denser_at_the_start():
    steps = Settings().checkpoint_steps()
    gaps = np.diff(steps)
    assert 600 <= len(steps) <= 900
    assert (steps[0], steps[-1], gaps[0]) == (0, 20_000, 1)
    assert gaps.max() <= 30
    assert (np.diff(gaps) >= 0).all()


@pytest.mark.parametrize(("every", "expected"), [(1, list(range(8))), (3, [0, 3, 6, 7]), (100, [0, 7])])
def test_any_spacing_with_a_loss_for_every_step(tmp_path, every, expected):
    run = trained(tmp_path, steps=7, checkpoint_every=every)
    assert run.steps == expected
    assert len(run.loss_log()) == 8
    assert {w.dtype for w in run.weights(7).values()} == {np.dtype("float32")}


def test_the_log_holds_the_objective_of_each_checkpoint(grokked):
    log = Run.open(grokked.folder).loss_log()
    np.testing.assert_allclose(log[grokked.steps], grokked.measures.objective, rtol=1e-3)


def test_an_extended_run_equals_one_trained_in_one_go(tmp_path):
    whole = trained(tmp_path / "whole", steps=60)
    trained(tmp_path / "parts", steps=30)
    assert api.train(tmp_path / "parts", steps=60, device="cpu").made
    parts = Run.open(tmp_path / "parts")
    assert parts.identity == whole.identity
    assert (parts.loss_log() == whole.loss_log()).all()
    assert not api.train(tmp_path / "parts").made


def test_training_resumes_bit_for_bit_after_a_kill(tmp_path):
    folder = tmp_path / "killed"
    code = f"from grokfilm import api; api.train({str(folder)!r}, steps=1_000_000, **{TINY})"
    with subprocess.Popen([sys.executable, "-c", code]) as process:
        while process.poll() is None and not (folder / "checkpoints/0000100.safetensors").exists():
            time.sleep(0.01)
        process.kill()
    assert Run.open(folder).step > 0
    steps = Run.open(folder).step + 300
    resumed, whole = trained(folder, steps=steps), trained(tmp_path / "whole", steps=steps)
    assert resumed.identity == whole.identity
    assert (folder / "train_loss.csv").read_bytes() == (whole.folder / "train_loss.csv").read_bytes()


@pytest.mark.parametrize(
    ("change", "message"), [({"seed": 4}, "seed is 0, not 4"), ({"steps": 2}, "has 5 steps")]
)
def test_other_settings_never_replace_a_run(tmp_path, change, message):
    before = trained(tmp_path, steps=5)
    with pytest.raises(UserError, match=message):
        api.train(tmp_path, **change)
    assert Run.open(tmp_path) == before


@pytest.mark.parametrize("name", ["checkpoints", "train_loss.csv", "split.safetensors"])
def test_someone_elses_files_are_not_trained_over(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(UserError, match="not a run"):
        trained(tmp_path, steps=1)
    assert (tmp_path / name).read_text() == "mine"


def test_two_trainers_cannot_share_a_run(tmp_path):
    with FileLock(tmp_path / ".training.lock"), pytest.raises(UserError, match="Another process"):
        trained(tmp_path, steps=1)


def test_a_diverging_run_stops_and_keeps_what_is_good(tmp_path):
    for _ in range(2):
        with pytest.raises(UserError, match="diverged"):
            trained(tmp_path, steps=500, lr=1, weight_decay=100)
    run = Run.open(tmp_path)
    assert run.step == run.steps[-1] > 2
    assert np.isfinite(run.loss_log()).all()
    assert all(np.isfinite(w).all() for w in run.weights(run.steps[-1]).values())


def test_a_changed_bit_in_the_state_is_never_trained_on(tmp_path):
    trained(tmp_path, steps=2)
    (state,) = (tmp_path / "resume").iterdir()
    content = state.read_bytes()
    state.write_bytes(content[:-1] + bytes([content[-1] ^ 1]))
    with pytest.raises(UserError, match="cannot be trained further"):
        api.train(tmp_path, steps=3)


def test_damage_and_newer_formats_are_named(tmp_path):
    run = trained(tmp_path, steps=2)
    (tmp_path / "checkpoints/0000001.safetensors").write_bytes(b"oops")
    with pytest.raises(UserError, match=r"0000001\.safetensors is missing or damaged"):
        run.weights(1)
    (tmp_path / "train_loss.csv").write_text("step,objective\n0,2.4\n")
    with pytest.raises(UserError, match=r"train_loss\.csv is missing or damaged"):
        api.train(tmp_path, steps=5)
    manifest = tmp_path / "run.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 99}))
    with pytest.raises(UserError, match="format 99"):
        Run.open(tmp_path)


def test_a_toml_file_from_windows_is_read_and_options_override_it(tmp_path):
    config = tmp_path / "run.toml"
    config.write_bytes(b"\xef\xbb\xbfseed = 3\r\nweight-decay = 2\r\nlr = 3e-3\r\n")
    assert Settings(**gather_options(config, {"seed": 5})) == Settings(seed=5, weight_decay=2.0, lr=3e-3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sede = 1", "Did you mean 'seed'"),
        ("steps = 0", "steps must be a whole number from 1"),
        ("steps = 1.5", "steps must be a whole number"),
        ("lr = nan", "lr must be a number"),
        ('seed = "3"', "seed must be"),
        ("modulus = 100000", "modulus must be"),
        ("d_model = 30", "multiple of heads"),
        ("steps = 1000000\ncheckpoint_every = 1", "at most 100,000 checkpoints"),
        ('device = "tpu"', "not available"),
        ("seed: 1", "not valid TOML"),
    ],
)
def test_bad_settings_are_refused_before_anything_is_written(tmp_path, text, message):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(UserError, match=message):
        api.train(tmp_path / "run", config=tmp_path / "bad.toml")
    assert not (tmp_path / "run").exists()


def test_a_stored_run_in_format_1_opens_whole_and_trains_on(tmp_path):
    """Every later version must pass this with the folder unchanged."""
    folder = shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "run")
    run = Run.open(folder)
    assert (run.settings.modulus, run.settings.seed, run.steps, len(run.task.train)) == (
        7,
        5,
        [0, 10, 20],
        14,
    )
    np.testing.assert_allclose(api.analyse(folder).measures.objective, run.loss_log()[run.steps], rtol=1e-5)
    api.train(folder, steps=30, device="cpu")
    assert Run.open(folder).loss_log()[30] < run.loss_log()[20]


def test_a_users_own_onnx_file_outlasts_more_training(tmp_path):
    tiny = {"modulus": 7, "d_model": 8, "neurons": 8}
    api.train(tmp_path, **tiny, steps=1)
    (tmp_path / "network.onnx").write_text("mine")
    api.train(tmp_path, steps=2)
    api.train(tmp_path, seed=1, steps=1, overwrite=True)
    assert (tmp_path / "network.onnx").read_text() == "mine"
