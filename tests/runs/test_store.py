"""What holds for any sequence of writes to a run."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest

from grokfilm.api import UserError
from grokfilm.runs.resuming import commit_training, cut_loss_log, read_state
from grokfilm.runs.run import Run
from grokfilm.training.settings import Settings
from grokfilm.training.task import Task


@pytest.mark.parametrize("seed", range(8))
def test_a_run_reopens_as_it_was_last_committed(tmp_path, seed):
    rng = np.random.default_rng(seed)
    operation = ["add", "random"][seed % 2]
    settings = Settings(seed, modulus=rng.integers(7, 20), operation=operation, d_model=8, neurons=8)
    task = Task.shuffled(settings.modulus, rng.uniform(0.1, 0.9), seed, operation)
    run = Run.create(tmp_path / "run", settings, task)
    weights, log = {}, []
    for is_committed in (True, *(rng.random(6) < 0.6)):
        step = run.step + int(rng.integers(1, 50))
        arrays = {name: rng.normal(size=shape).astype("f") for name, shape in run.shapes.items()}
        losses = (10 ** rng.uniform(-12, 3, step + 1 - len(log))).astype("f").tolist()
        digest = run.write_weights(step, arrays)
        further = replace(run, checkpoints={**run.checkpoints, step: digest}, trained_with=["cpu"])
        if is_committed:
            run = commit_training(further, step, losses, arrays)
            weights[step], log = arrays, log + losses
        else:
            with patch.object(Run, "commit", side_effect=KeyboardInterrupt), pytest.raises(KeyboardInterrupt):
                commit_training(further, step, losses, arrays)
        opened = Run.open(run.folder)
        assert opened == run
        assert opened.loss_log().astype("f").tolist() == log
        np.testing.assert_equal(read_state(opened), weights[run.step])
        opened.remove_leftovers()
        cut_loss_log(opened)

    moved = Run.open(run.folder.rename(tmp_path / "moved"))
    files = sorted((moved.folder / "checkpoints").iterdir())
    assert moved.identity == run.identity
    assert moved.steps == [int(file.stem) for file in files] == list(weights)
    np.testing.assert_equal({step: moved.weights(step) for step in moved.steps}, weights)
    np.testing.assert_equal((moved.task.train, moved.task.answers), (task.train, task.answers))

    content = bytearray(files[0].read_bytes())
    content[rng.integers(len(content))] ^= 1 << rng.integers(8)
    files[0].write_bytes(content)
    with pytest.raises(UserError, match=f"{files[0].name} is missing or damaged"):
        moved.weights(moved.steps[0])


def test_checkpoints_of_a_shorter_run_are_those_of_a_longer_one():
    rng = np.random.default_rng(0)
    for steps in [*range(1, 60), *rng.integers(60, 900, 40)]:
        every = rng.choice([None, rng.integers(1, 70)])
        longer = Settings(steps=1000, checkpoint_every=every).checkpoint_steps()
        shorter = Settings(steps=steps, checkpoint_every=every).checkpoint_steps()
        assert shorter == [*(step for step in longer if step < steps), steps]
