"""Small runs that lack something: the network, the split, the weights, or a ring."""

import csv

import numpy as np
from curves_only import textbook
from hand_built import analysed, ideal_clock, random_weights, task_of

from grokfilm import api
from grokfilm.runs.architecture import Architecture, StoredNetwork
from grokfilm.runs.origin import Origin
from grokfilm.runs.run import Run
from grokfilm.training.settings import Settings
from grokfilm.training.task import Task


def log_alone(folder, names=("train_loss", "test_loss", "train_accuracy", "test_accuracy", "grad_norm")):
    curves = textbook(every=200)
    curves["grad_norm"] = 1e-4 * (1 + curves["step"] / 1000)
    with (folder / "log.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [("step", *names), *zip(*(curves[n].tolist() for n in ("step", *names)), strict=True)]
        )
    api.import_run(folder / "log.csv", folder / "run")
    return api.analyse(folder / "run")


def losses_alone(folder):
    return log_alone(folder, ["train_loss"])


def no_split(folder):
    """Also a lone checkpoint with no step. Attention averages the two numbers, which makes it a pizza."""
    settings = Settings(modulus=37, d_model=32, neurons=64, steps=1)
    weights = ideal_clock(settings, (3, 7, 11))
    origin = Origin("x.pt", {name: w.shape for name, w in weights.items()}, ("steps", "seed", "lr"))
    Run.create(folder, settings, Task(37, np.empty(0, np.int64)), origin).with_weights({1: weights})
    return api.analyse(folder)


def logits_alone(folder):
    settings = Settings(modulus=13, d_model=8, neurons=8, steps=50)
    sums = np.add.outer(range(13), range(13)).reshape(-1, 1)
    votes = sum(np.cos(2 * np.pi * k * (sums - np.arange(13)) / 13) for k in (2, 5))
    noise = np.random.default_rng(0).normal(size=votes.shape)
    stored = StoredNetwork("arrays", Architecture(parts=("logits",), outputs=13))
    run = Run.create(folder, settings, task_of(settings), Origin("arrays", {})).with_network(stored)
    run.with_weights({0: {"logits": noise.astype(np.float32)}, 50: {"logits": 20 * votes.astype(np.float32)}})
    return api.analyse(folder)


def no_ring(folder):
    settings = Settings(modulus=11, d_model=16, neurons=16, steps=1, operation="squares")
    return analysed(folder, settings, dict.fromkeys([0, 1], random_weights(settings)))


ALL = (log_alone, losses_alone, no_split, logits_alone, no_ring)
