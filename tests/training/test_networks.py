"""Training networks other than the paper's, and ending once a run has settled."""

import ctypes
import random

import numpy as np
import pytest
import torch
from hand_built import task_of

from grokfilm import api
from grokfilm.core import memory
from grokfilm.runs import loop
from grokfilm.runs.plan import plan
from grokfilm.runs.run import Run
from grokfilm.training.models.building import build_model
from grokfilm.training.models.paper import tokens_of
from grokfilm.training.presets import PRESETS
from grokfilm.training.settings import Settings
from grokfilm.training.trainer import batch_at

TINY = {"modulus": 11, "lr": 1e-2, "checkpoint_every": 10, "device": "cpu"}
OWN_MODEL = """
import torch
from torch import nn

torch.manual_seed(5)


def Model():
    layers = [nn.Linear(16, 24), nn.BatchNorm1d(24), nn.ReLU(), nn.Dropout(0.2), nn.Linear(24, 11)]
    return nn.Sequential(nn.Embedding(11, 8), nn.Flatten(), *layers)


def logits(model, a, b):
    return model(torch.stack([a, b], 1))
"""


@pytest.fixture
def own_model(tmp_path):
    (tmp_path / "mine.py").write_text(OWN_MODEL)
    return f"{tmp_path / 'mine.py'}:Model"


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        (
            {"layers": 2, "layer_norm": True, "activation": "gelu", "d_model": 16, "batch_size": 16},
            ("transformer", 2, "LayerNorm", "GELU"),
        ),
        ({"model": "mlp", "activation": "quadratic", "loss": "squared-error"}, ("mlp", 1, None, "square")),
    ],
)
def test_a_built_in_network_learns_and_is_stored_as_it_is(tmp_path, asked, expected):
    api.train(tmp_path, **TINY, **asked, neurons=32, steps=60)
    run = Run.open(tmp_path)
    found = run.architecture
    assert (found.family, found.layers, found.norm, found.activation) == expected
    assert found.has("embedding") and found.neurons == 32
    assert run.loss_log()[-5:].mean() < run.loss_log()[0] / 2

    module = build_model(run.settings).module
    module.load_state_dict({name: torch.from_numpy(w) for name, w in run.weights(60).items()})
    logits = module(tokens_of(np.arange(121), 11))[:, :11]
    torch.testing.assert_close(run.network.at(60).logits(), logits, atol=1e-4, rtol=1e-4)


def test_a_users_model_resumes_bit_for_bit_and_only_with_its_own_code(tmp_path, own_model):
    whole, parts, asked = tmp_path / "whole", tmp_path / "parts", TINY | {"model": own_model, "batch_size": 8}
    before = torch.get_rng_state(), random.getstate()
    api.train(whole, **asked, steps=30)
    assert torch.equal(torch.get_rng_state(), before[0]) and random.getstate() == before[1]
    api.train(parts, **asked, steps=10)
    with pytest.raises(api.UserError, match=r"Give --model mine\.py:Model again"):
        api.train(parts, steps=30)
    (tmp_path / "mine.py").write_text(OWN_MODEL.replace("0.2", "0.3"))
    with pytest.raises(api.UserError, match=r"the code of mine\.py:Model has changed"):
        api.train(parts, **asked)
    (tmp_path / "mine.py").write_text(f"# A comment.\n{OWN_MODEL}")
    api.train(parts, **asked, steps=30)
    assert Run.open(parts).checkpoints == Run.open(whole).checkpoints
    assert (Run.open(parts).loss_log() == Run.open(whole).loss_log()).all()
    assert str(tmp_path) not in (parts / "run.json").read_text()


def test_the_seed_reaches_a_model_whose_file_sets_its_own(own_model):
    settings = [Settings(seed=seed, model="mine.py:Model") for seed in (0, 0, 1)]
    first, again, other = (next(build_model(s, own_model).module.parameters()) for s in settings)
    assert torch.equal(first, again) and not torch.equal(first, other)


def test_a_model_that_does_not_fit_replaces_nothing(tmp_path, own_model):
    api.train(tmp_path / "run", **TINY, d_model=8, neurons=8, steps=1)
    before = Run.open(tmp_path / "run")
    with pytest.raises(api.UserError, match="Calling the model"):
        api.train(tmp_path / "run", model=own_model, modulus=13, overwrite=True)
    assert Run.open(tmp_path / "run") == before


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"model": "mlp", "heads": 2}, "The model mlp has no heads"),
        ({"model": "mpl"}, "Unknown model 'mpl'"),
        ({"model": "absent.py:Model"}, "There is no file absent.py"),
        ({"model": "model.py"}, "like model.py:Model"),
        ({"preset": "gromow"}, "Unknown preset"),
        ({"operation": "table"}, "Give --table"),
        ({"layer_norm": "no"}, "True or False"),
        ({"layers": 8, "modulus": 251, "neurons": 2048, "train_fraction": 0.9}, "smaller batch_size"),
    ],
)
def test_refusals_write_nothing(tmp_path, asked, message):
    with pytest.raises(api.UserError, match=message):
        api.train(tmp_path / "run", **asked)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_is_a_whole_recipe_and_options_override_it(tmp_path, name):
    api.train(tmp_path, **TINY, d_model=8, neurons=8, pairs="a-le-b", steps=1)
    intended = plan(tmp_path, None, {"preset": name.upper(), "lr": 0.5}, overwrite=True)
    assert intended.settings == Settings(**PRESETS[name] | {"lr": 0.5, "checkpoint_every": 10})


def test_an_epoch_of_batches_repeats_no_pair():
    settings = Settings(modulus=11, batch_size=7)
    task = task_of(settings)
    first, second = (np.concatenate([batch_at(s, settings, task) for s in range(i, i + 5)]) for i in (0, 5))
    assert len({*first}) == len({*second}) == 35 and {*first, *second} <= {*task.train}
    assert (first != second).any()


def test_a_run_ends_once_settled_unless_its_steps_were_stated(tmp_path, monkeypatch):
    histories = []

    def has_settled(steps, accuracy, squares):
        histories.append(steps.tolist())
        if histories == [[10], [10, 100]]:
            raise KeyboardInterrupt
        return steps[-1] >= 200

    monkeypatch.setattr(loop, "has_settled", has_settled)
    monkeypatch.setattr(loop, "COMMIT_SECONDS", 0)
    asked = TINY | {"d_model": 8, "neurons": 8}
    with pytest.raises(KeyboardInterrupt):
        api.train(tmp_path, **asked)
    assert api.train(tmp_path).made and not api.train(tmp_path).made
    assert histories[-1] == [10, 100, 200]
    assert Run.open(tmp_path).step == Run.open(tmp_path).settings.steps == 200
    api.train(tmp_path, seed=1, overwrite=True)
    assert Run.open(tmp_path).step == 200
    api.train(tmp_path, steps=320)
    assert Run.open(tmp_path).step == 320


def test_a_callers_allocator_is_left_alone(monkeypatch):
    monkeypatch.setattr(memory, "_process_is_ours", type(memory._process_is_ours)())
    monkeypatch.setattr(ctypes, "CDLL", lambda name: pytest.fail("It reached for the C library."))
    with memory.keeping_freed_memory():
        pass
