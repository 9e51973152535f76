"""Clock or pizza: the two tests of Zhong et al. (2023), "The Clock and the Pizza", arXiv:2306.17844."""

import random

import numpy as np
import torch

from ..model.measurer import Measurer, When
from ..model.reader import Reading
from ..series import Row

SAMPLES, SAMPLE_SEED = 100, 42
MOST_SHUFFLED = 128**3
"""Shuffling more would take seconds, so a larger table draws its sample directly."""


class DistanceIrrelevance(Measurer):
    """A pizza's logit for the right answer depends on a − b, and a clock's does not."""

    needs = ("logits", "keys")

    def __call__(self, reading: Reading) -> Row:
        ring = self.ring
        # Only on an odd ring do a + b and a − b together say which pair it is.
        if ring.period % 2 == 0:
            return {}
        right_logits = reading.logits.numpy()[np.arange(ring.table.size), ring.table.ravel()]
        arranged = np.empty((ring.period, ring.period))
        results, distances = ring.lines[2:, ring.pairs_on_ring]
        arranged[results, distances] = right_logits[ring.pairs_on_ring.ravel()]
        spread = arranged.std()
        return {"distance_irrelevance": arranged.std(0).mean() / spread} if spread else {}


class GradientSymmetricity(Measurer):
    """A pizza starts from the mean of the two embeddings, so a logit's gradient is the same at both."""

    needs = ("keys", "embedding", "rerun")
    when = When.AT_REFERENCE

    def __call__(self, reading: Reading) -> Row:
        # A first layer on one-hot inputs adds a's weights to b's, so the test would give 1 for any weights.
        if self.reader.architecture.inputs == "one-hot":
            return {}
        gradients = [
            reading.checkpoint.embedding_gradients(*triple) for triple in _triples(self.ring.modulus)
        ]
        at_a, at_b = torch.stack(gradients).double().unbind(1)
        return {"gradient_symmetricity": torch.cosine_similarity(at_a, at_b, eps=1e-30).mean()}


def _triples(p: int) -> list[tuple[int, int, int]]:
    """The authors' sample: the first of all (a, b, answer) once they are shuffled."""
    dice = random.Random(SAMPLE_SEED)
    if p**3 > MOST_SHUFFLED:
        drawn = dice.sample(range(p**3), SAMPLES)
    else:
        drawn = list(range(p**3))
        dice.shuffle(drawn)
    return [(index // p**2, index // p % p, index % p) for index in drawn[:SAMPLES]]
