import math
from itertools import islice

import numpy as np
import pytest
import torch
from hand_built import task_of
from textbook import Textbook, tokens_of, updates

from grokfilm.training.fast.forward import Pass, initial_weights
from grokfilm.training.fast.gradient import gradients
from grokfilm.training.fast.pairs import Pairs
from grokfilm.training.loss import Odds
from grokfilm.training.settings import Settings
from grokfilm.training.trainer import Trainer, pick_device

PAPER = Settings()


def test_seed_zero_starts_where_the_papers_run_did():
    task = task_of(PAPER)
    trainer = Trainer(PAPER, task)
    assert [divmod(int(pair), 113) for pair in task.train[:3]] == [(18, 34), (10, 83), (55, 28)]
    assert (len(task.train), len(task.test)) == (3830, 8939)
    assert sum(w.numel() for w in trainer.weights.values()) == 226_816
    assert trainer.objective().item() == pytest.approx(4.7640523, abs=1e-6)


@pytest.mark.parametrize(
    "settings",
    [
        PAPER,
        Settings(modulus=12, d_model=24, heads=3, neurons=17, seed=1),
        # So few pairs that some numbers never appear.
        Settings(modulus=7, d_model=8, heads=1, neurons=8, train_fraction=0.05),
    ],
)
@pytest.mark.parametrize("is_sparse", [True, False])
def test_logits_and_gradients_equal_the_textbooks(settings, is_sparse):
    task, generator = task_of(settings), torch.Generator().manual_seed(1)
    # Larger weights and non-zero biases, so that attention is far from uniform and every term counts.
    weights = {
        name: (3 * w + 0.1 * torch.randn(w.shape, generator=generator)).double()
        for name, w in initial_weights(settings).items()
    }
    pairs, tokens = Pairs(task, task.train, settings.heads), tokens_of(task.train, settings.modulus)
    textbook, pairs.is_sparse = Textbook(weights), is_sparse
    done = Pass(weights, pairs)
    torch.testing.assert_close((done.logits, done.activations), textbook(tokens))
    ours = gradients(weights, done, Odds(done.logits, pairs.answers).take_gradient())
    textbook.loss(tokens, pairs.answers).backward()
    torch.testing.assert_close(ours, {name: w.grad for name, w in textbook.w.items()})


@pytest.mark.parametrize("device", sorted({"cpu", pick_device("auto")}))
def test_first_updates_equal_the_textbooks(device):
    task = task_of(PAPER)
    trainer, start = Trainer(PAPER, task, device), initial_weights(PAPER)
    textbook = Textbook(start)
    for expected in islice(updates(textbook, PAPER, task), 6):
        assert trainer.objective().item() == pytest.approx(expected, abs=2e-6)
        trainer.update()
    for name, w in trainer.weights.items():
        assert (w.cpu() - textbook.w[name]).norm() < 0.02 * (textbook.w[name] - start[name]).norm(), name


def test_a_tiny_loss_and_its_gradient_are_accurate_in_float32():
    odds, exact = Odds(torch.tensor([[20.0, 0.0, -1.0]]), torch.tensor([0])), math.exp(-20) + math.exp(-21)
    assert odds.losses.item() == pytest.approx(exact, rel=1e-5, abs=0)
    np.testing.assert_allclose(odds.take_gradient()[0], [-exact, math.exp(-20), math.exp(-21)], rtol=1e-5)


def test_bfloat16_products_learn_and_keep_float32_weights():
    settings = Settings(modulus=13, d_model=32, neurons=64, lr=1e-2, precision="bfloat16")
    trainer = Trainer(settings, task_of(settings))
    for _ in range(100):
        trainer.update()
    assert trainer.objective().item() < 0.1
    assert {w.dtype for w in trainer.weights.values()} == {torch.float32}
