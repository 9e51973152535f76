"""Runs the model on every checkpoint."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
import torch
from torch import Tensor

from ..runs.run import Run
from ..training.fast.forward import Weights, forward
from ..training.fast.pairs import Pairs
from . import fourier
from .clocks import ClockMeasures
from .logits import LogitMeasures
from .neurons import NeuronMeasures
from .series import Row

WORKING_MEMORY = 700_000_000


def load_weights(run: Run, step: int) -> Weights:
    return {name: torch.from_numpy(array) for name, array in run.weights(step).items()}


def all_pairs(run: Run) -> Pairs:
    return Pairs(run.task, np.arange(run.settings.modulus**2), run.settings.heads)


class Measurer:
    """Every measure of one checkpoint, against the key frequencies and planes of the reference."""

    def __init__(self, run: Run, reference: int) -> None:
        task, p = run.task, run.settings.modulus
        self.run, self.pairs = run, all_pairs(run)
        ring = self.ring = task.arithmetic
        self.basis = torch.from_numpy(fourier.real_basis(ring)).float()
        w = load_weights(run, reference)
        right = forward(w, self.pairs)[0][:, :p].argmax(1) == self.pairs.answers
        spectrum = fourier.by_frequency(ring, self._basis_norms(neuron_logit_map(w)))
        generalised = right.numpy()[task.test].mean() >= fourier.HIGH_ACCURACY
        self.keys = fourier.key_frequencies(spectrum, generalised) if ring.has_rule else []
        others = [k for k in fourier.frequencies(ring).tolist() if k not in self.keys]
        others.sort(key=lambda k: spectrum[k - 1])
        self.control = others[len(others) // 2] if others else None
        """The frequency outside K of median strength."""
        self.logits = LogitMeasures(task, self.keys)
        self.neurons = NeuronMeasures(ring)
        self.clocks = ClockMeasures(task, w["W_E"], self.keys + ([self.control] if self.control else []))

    def __call__(self, step: int) -> Row:
        w = load_weights(self.run, step)
        outputs, activations = forward(w, self.pairs)
        W_L = neuron_logit_map(w)
        embedding, neuron_logit = self._basis_norms(w["W_E"].T[:-1]), self._basis_norms(W_L)
        squares = np.array([w[name].double().square().sum() for name in self.run.shapes])
        return {
            **self.logits(outputs),
            **self.neurons(activations),
            **self.clocks(w["W_E"], outputs[:, : len(W_L)]),
            "neuron_readout": (W_L - W_L.mean(0)).norm(dim=0),
            "spectrum_embedding": fourier.by_frequency(self.ring, embedding),
            "spectrum_neuron_logit": fourier.by_frequency(self.ring, neuron_logit),
            "gini_embedding": fourier.gini(embedding),
            "gini_neuron_logit": fourier.gini(neuron_logit),
            "sum_squared_weights": squares.sum(),
            "squared_weights_by_matrix": squares,
        }

    def _basis_norms(self, by_number: Tensor) -> np.ndarray:
        return (self.basis @ by_number).double().norm(dim=1).numpy()


def over_checkpoints(run: Run, measure: Callable[[int], Row]) -> Iterator[Row]:
    """Rows in order. Threads take whole checkpoints, since shared small products stall on a busy machine."""
    threads, s = torch.get_num_threads(), run.settings
    bytes_each = 8 * s.modulus**2 * (s.neurons + 4 * s.modulus)
    workers = max(min(threads, WORKING_MEMORY // bytes_each), 1)
    pending: deque[Future[Row]] = deque()
    try:
        with ThreadPoolExecutor(
            workers, initializer=torch.set_num_threads, initargs=(threads // workers,)
        ) as pool:
            for step in run.steps:
                pending.append(pool.submit(measure, step))
                if len(pending) > 2 * workers:
                    yield pending.popleft().result()
            yield from (row.result() for row in pending)
    finally:
        torch.set_num_threads(threads)


def neuron_logit_map(w: Weights) -> Tensor:
    """W_L, [answer, neuron]."""
    return w["W_U"].T[: w["W_E"].shape[1] - 1] @ w["W_out"]
