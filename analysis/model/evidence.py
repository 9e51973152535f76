"""Runs the network at one checkpoint for `evidence`."""

import numpy as np
import torch

from ...runs.run import Run
from ...training.operations import Arithmetic
from .. import fourier
from ..arrays import Evidence
from .ablation import Ablation
from .reader import Reader
from .scoring import mean

OUTPUTS_PER_BLOCK = 32


def measure_evidence(run: Run, step: int) -> Evidence:
    reader = Reader(run)
    reading, p = reader.read(step), reader.modulus
    attention = spectrum = loss_without = np.empty(0)
    if "attention" in reader.parts:
        to_a = [reading.checkpoint.attention(block)[:, 0] for block in reader.blocks]
        attention = torch.cat(to_a, dim=1).reshape(-1, p, p).numpy()
    if "ring" in reader.parts:
        spectrum = _spectrum(reader.ring, reading.logits.numpy().reshape(p, p, p))
        loss_without = Ablation(reader, reader.pairs.numpy())(reading.logits, reading.logit_waves).numpy()
    return Evidence(attention, spectrum, loss_without, np.array(mean(reading.losses[reader.pairs])))


def _spectrum(ring: Arithmetic, logits: np.ndarray) -> np.ndarray:
    """`logits` is [a, b, output]. Adding one number to all of a pair's logits changes nothing."""
    basis = fourier.real_basis(ring)[: ring.period].astype(np.float32)
    means, power = logits.mean(2, keepdims=True), np.zeros((ring.period, ring.period))
    for start in range(0, logits.shape[2], OUTPUTS_PER_BLOCK):
        centred = logits[:, :, start : start + OUTPUTS_PER_BLOCK] - means
        power += np.square(basis @ np.tensordot(basis, centred, 1)).sum(2, dtype=float)
    starts = [0, *range(1, ring.period, 2)]
    return np.sqrt(np.add.reduceat(np.add.reduceat(power, starts, 0), starts, 1))
