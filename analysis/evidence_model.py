"""Runs the model at one checkpoint for `evidence`."""

from dataclasses import replace

import numpy as np

from ..runs.run import Run
from ..training.fast.forward import attend, forward
from ..training.operations import Arithmetic
from . import fourier
from .arrays import Evidence
from .logits import LogitMeasures
from .measure import all_pairs, load_weights


def measure_evidence(run: Run, step: int) -> Evidence:
    p, w, pairs = run.settings.modulus, load_weights(run, step), all_pairs(run)
    outputs = forward(w, pairs)[0]
    # Excluded loss is taken over the training pairs, so a task that trains on everything gives all pairs.
    losses = LogitMeasures(replace(run.task, train=np.arange(p * p)), keys=())(outputs)
    return Evidence(
        attention=attend(w, pairs).attention[:, 0].reshape(-1, p, p).numpy(),
        logit_spectrum=_spectrum(run.task.arithmetic, outputs[:, :p].numpy().reshape(p, p, p)),
        loss_without=np.asarray(losses["excluded_loss_by_frequency"]),
        loss=np.asarray(losses["train_loss"]),
    )


def _spectrum(ring: Arithmetic, logits: np.ndarray) -> np.ndarray:
    """`logits` is [a, b, output]. Adding one number to all of a pair's logits changes nothing."""
    basis = fourier.real_basis(ring)[: ring.period].astype(np.float32)
    centred = logits - logits.mean(2, keepdims=True)
    power = np.square(basis @ np.tensordot(basis, centred, 1)).sum(2, dtype=float)
    starts = [0, *range(1, ring.period, 2)]
    return np.sqrt(np.add.reduceat(np.add.reduceat(power, starts, 0), starts, 1))
