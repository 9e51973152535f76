"""Gradients by finite differences, since a stored graph has no backward pass."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor

if TYPE_CHECKING:
    from .network import Checkpoint

# As a share of an embedding's length. Less drowns in float32's rounding, and more crosses ReLUs' corners.
NUDGE = 5e-4


def embedding_gradients(checkpoint: "Checkpoint", a: int, b: int, answer: int) -> Tensor:
    """The table's rows can hold any vectors, so one pass tries many nudged copies of a and of b.

    Rows 0 and 1 hold a and b as they are. Each other row holds one of them, nudged along one axis.
    """
    p, width = checkpoint.embedding.shape
    size = NUDGE * float(checkpoint.embedding.norm(dim=1).mean()) or NUDGE
    nudges = size * torch.cat([torch.eye(width), -torch.eye(width)]).repeat(2, 1)
    is_b = np.arange(4 * width) >= 2 * width
    found = []
    for start in range(0, len(nudges), p - 2):
        some = slice(start, start + p - 2)
        rows = 2 + np.arange(len(is_b[some]))
        pairs = np.where(is_b[some], rows, p * rows + 1)
        change = partial(_table, numbers=[a, b, *np.where(is_b[some], b, a)], nudges=nudges[some])
        found.append(checkpoint.with_embedding(change).logits(pairs)[:, answer])
    up, down = torch.cat(found).view(2, 2, width).unbind(1)
    return (up - down) / (2 * size)


def _table(table: Tensor, numbers: list[int], nudges: Tensor) -> Tensor:
    changed = table.clone()
    changed[: len(numbers)] = table[numbers]
    changed[2 : len(numbers)] += nudges
    return changed
