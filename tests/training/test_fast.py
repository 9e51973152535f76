"""The fast paths, held to the plain module of the paper's model."""

import math
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
import torch
from hand_built import task_of

from grokfilm.training.devices import gpus
from grokfilm.training.fast import products
from grokfilm.training.fast.cpu import CpuTrainer
from grokfilm.training.fast.forward import Pass
from grokfilm.training.fast.gpu import GpuTrainer
from grokfilm.training.fast.gradient import gradients
from grokfilm.training.fast.pairs import Pairs
from grokfilm.training.loss import Odds, SquaredErrors
from grokfilm.training.models.paper import (
    PaperModel,
    initial_weights,
    textbook_loss,
    textbook_updates,
    tokens_of,
)
from grokfilm.training.settings import Settings

PAPER = Settings()
SMALL = Settings(modulus=12, d_model=24, heads=3, neurons=17, seed=1)
# So few pairs that some numbers never appear.
SPARSE = Settings(modulus=7, d_model=8, heads=1, neurons=8, train_fraction=0.05)


def lively_weights(settings):
    """Larger, with biases, so that attention is far from uniform and every term counts."""
    dice = torch.Generator().manual_seed(1)
    return {
        k: 2 * w + 0.1 * torch.randn(w.shape, generator=dice) for k, w in initial_weights(settings).items()
    }


def plain_gradients(weights, task):
    model = PaperModel({name: w.double() for name, w in weights.items()})
    textbook_loss(
        model, tokens_of(task.train, task.modulus), torch.tensor(task.answers[task.train])
    ).backward()
    return {name: w.grad for name, w in model.named_parameters()}


def worst_error(found, expected):
    return max(((found[name] - right).norm() / right.norm()).item() for name, right in expected.items())


def test_seed_zero_starts_where_the_papers_run_did():
    task = task_of(PAPER)
    trainer = CpuTrainer(PAPER, task)
    assert [divmod(int(pair), 113) for pair in task.train[:3]] == [(18, 34), (10, 83), (55, 28)]
    assert (len(task.train), len(task.test)) == (3830, 8939)
    assert sum(w.numel() for w in trainer.weights.values()) == 226_816
    assert trainer.objective().item() == pytest.approx(4.7640523, abs=1e-6)


@pytest.mark.parametrize("settings", [SMALL, SPARSE])
def test_logits_neurons_and_gradients_equal_the_plain_models(settings):
    task, weights = task_of(settings), {name: w.double() for name, w in lively_weights(settings).items()}
    pairs, tokens = Pairs(task, task.train, settings.heads), tokens_of(task.train, settings.modulus)
    model, done = PaperModel(weights), Pass(weights, pairs)
    stream = model.embed(tokens)
    torch.testing.assert_close(done.activations, model.neurons(stream + model.attend(stream))[:, -1])
    torch.testing.assert_close(done.logits, model(tokens)[:, -1])
    found = gradients(weights, done, Odds(done.logits, pairs.answers).take_gradient())
    torch.testing.assert_close(found, plain_gradients(weights, task))


@pytest.fixture(scope="module")
def full_size():
    task, weights = task_of(PAPER), lively_weights(PAPER)
    return weights, Pairs(task, task.train, PAPER.heads), plain_gradients(weights, task)


@pytest.mark.parametrize("hidden", [None, "has_bfloat16", "has_avx512"])
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 2e-3), (torch.bfloat16, 0.06)])
def test_each_processors_products_give_the_gradient(full_size, monkeypatch, hidden, dtype, tolerance):
    weights, pairs, expected = full_size
    if hidden:
        monkeypatch.setattr(products, "has_bfloat16", lambda: False)
        monkeypatch.setattr(products, hidden, lambda: False)
    done = Pass(weights, pairs, dtype)
    found = gradients(weights, done, Odds(done.logits, pairs.answers).take_gradient())
    assert worst_error(found, expected) < tolerance
    assert {gradient.dtype for gradient in found.values()} == {torch.float32}


@pytest.mark.parametrize("device", [None, "cpu", *gpus()])
def test_first_updates_equal_the_plain_models(device):
    settings = Settings(modulus=53, d_model=64, neurons=256)
    task, start = task_of(settings), initial_weights(settings)
    trainer = GpuTrainer([(settings, task)], device) if device else CpuTrainer(settings, task)
    model = PaperModel(start)
    for expected in islice(textbook_updates(model, settings, task), 6):
        assert trainer.objective().item() == pytest.approx(expected, abs=4e-6)
        trainer.update()
    moved = {name: torch.from_numpy(w) - start[name] for name, w in trainer.checkpoints()[0].items()}
    assert worst_error(moved, {name: w - start[name] for name, w in model.named_parameters()}) < 0.02


@pytest.mark.parametrize("change", [{}, {"batch_size": 16}, {"loss": "squared-error"}])
def test_seeds_trained_together_are_as_if_trained_alone(change):
    runs = [(s, task_of(s)) for s in (replace(SMALL, seed=seed, lr=0.01, **change) for seed in range(3))]
    together, alone = GpuTrainer(runs, "cpu"), [CpuTrainer(*run) for run in runs]
    for _ in range(12):
        for trainer in (together, *alone):
            trainer.update()
    torch.testing.assert_close(together.objective(), torch.cat([trainer.objective() for trainer in alone]))
    for state, trainer in zip(together.states(), alone, strict=True):
        for name, expected in trainer.states()[0].items():
            assert np.linalg.norm(state[name] - expected) <= 1e-3 * np.linalg.norm(expected), name


def test_a_tiny_loss_and_its_gradient_are_accurate_in_float32():
    odds, exact = Odds(torch.tensor([[20.0, 0.0, -1.0]]), torch.tensor([0])), math.exp(-20) + math.exp(-21)
    assert odds.losses.item() == pytest.approx(exact, rel=1e-5, abs=0)
    np.testing.assert_allclose(odds.take_gradient()[0], [-exact, math.exp(-20), math.exp(-21)], rtol=1e-5)
    assert Odds(torch.tensor([[0.0, 500.0]]), torch.tensor([0])).losses.item() == 500


def test_squared_error_is_torchs():
    outputs, answers = torch.randn(5, 7, requires_grad=True), torch.tensor([0, 6, 3, 3, 1])
    expected = torch.nn.functional.mse_loss(outputs, torch.eye(7)[answers])
    expected.backward()
    found = SquaredErrors(outputs.detach(), answers)
    torch.testing.assert_close((found.losses.mean(), found.take_gradient()), (expected, outputs.grad))


def test_bfloat16_products_learn_and_keep_float32_weights():
    settings = Settings(modulus=13, d_model=32, neurons=64, lr=1e-2, precision="bfloat16")
    task = task_of(settings)
    for trainer in (CpuTrainer(settings, task), GpuTrainer([(settings, task)], "cpu")):
        for _ in range(100):
            trainer.update()
        assert trainer.objective().item() < 0.1
        assert {w.dtype for w in trainer.weights.values()} == {torch.float32}
