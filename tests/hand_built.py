"""Models whose measures are known in advance, and runs made of them."""

import numpy as np

from grokfilm import api
from grokfilm.runs.run import Run
from grokfilm.training.models.paper import initial_weights
from grokfilm.training.task import Task

PHASES_PER_CLOCK = 12


def task_of(settings):
    return Task.shuffled(settings.modulus, settings.train_fraction, settings.seed, settings.operation)


def analysed(folder, settings, series, **choices):
    Run.create(folder, settings, task_of(settings)).with_weights(series)
    return api.analyse(folder, api.Choices(**choices))


def random_weights(settings):
    return {name: w.numpy() for name, w in initial_weights(settings).items()}


def _zeros(settings):
    return {name: np.zeros(shape, np.float32) for name, shape in settings.weight_shapes().items()}


def ideal_clock(settings, keys):
    """Attention adds the two numbers' clocks; neurons fold that sum at evenly spaced phases."""
    w, p, d = _zeros(settings), settings.modulus, settings.d_model
    w["W_V"][:] = np.eye(d).reshape(w["W_V"].shape)
    w["W_O"][:] = 3 * np.eye(d)
    ring = task_of(settings).arithmetic
    phases = 2 * np.pi * np.arange(PHASES_PER_CLOCK) / PHASES_PER_CLOCK + 0.1
    for i, k in enumerate(keys):
        clock, readout = slice(4 * i, 4 * i + 2), slice(4 * i + 2, 4 * i + 4)
        neurons, angles = (
            slice(i * len(phases), (i + 1) * len(phases)),
            2 * np.pi * k * ring.places / ring.period,
        )
        w["W_E"][clock, :p] = w["W_U"][readout, :p] = np.cos(angles), np.sin(angles)
        w["W_in"][neurons, clock] = np.stack([np.cos(phases), np.sin(phases)], axis=1)
        w["W_out"][readout, neurons] = 10 * np.stack([np.cos(2 * phases), np.sin(2 * phases)])
    return w


def lookup_table(settings):
    """One head copies a, the other b, and each training pair has a neuron of its own."""
    w, p, task = _zeros(settings), settings.modulus, task_of(settings)
    w["W_E"][:p, :p] = w["W_U"][:p, :p] = np.eye(p)
    w["W_pos"][:, 3 * p : 3 * p + 3] = np.eye(3)
    for head in (0, 1):
        w["W_Q"][head, 0, 3 * p + 2] = w["W_K"][head, 0, 3 * p + head] = 20
        w["W_V"][head, :p, :p] = np.eye(p)
        w["W_O"][(head + 1) * p :, head * settings.d_model // 2 :][:p, :p] = np.eye(p)
    for neuron, pair in enumerate(task.train):
        w["W_in"][neuron, [p + pair // p, 2 * p + pair % p]] = 1
        w["b_in"][neuron] = -1.5
        w["W_out"][task.answers[pair], neuron] = 40
    return w
