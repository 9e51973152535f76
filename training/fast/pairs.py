"""A fixed batch of pairs, and the weighted table look-up that stands in for the first layer on a CPU."""

import warnings
from functools import cached_property

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, pad

from ..task import Task


def bags(labels: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Positions in `labels` sorted by label, and where each of `count` labels starts among them."""
    in_order, positions = labels.sort(stable=True)
    return positions, torch.searchsorted(in_order, torch.arange(count))


class Pairs:
    """A *token row* is a number in a position: row a for the first number, row p + b for the second.

    A *table row* is a token row of one head. The table's last row is the base, which every pair takes whole.
    """

    def __init__(self, task: Task, indices: np.ndarray, heads: int) -> None:
        p = task.modulus
        self.answers = torch.from_numpy(task.answers[indices])
        self.token_rows = torch.from_numpy(np.stack([indices // p, p + indices % p]))
        """[position, pair]"""
        self._base_row = 2 * p * heads
        rows = self.token_rows.T[:, None] + 2 * p * torch.arange(heads)[:, None]
        self.table_rows = pad(rows.flatten(1), (0, 1), value=self._base_row)

    def mix(self, table: Tensor, shares: Tensor) -> Tensor:
        """Σ shares[pair, j] · table[table_rows[pair, j]].

        Two table rows per head cost a sixteenth of the dense product that they replace.
        """
        return embedding_bag(self.table_rows, table, per_sample_weights=shares, mode="sum")

    def spread(self, grad: Tensor, shares: Tensor) -> Tensor:
        """The transpose of the look-up: each table row sums the gradients of the pairs that use it."""
        cells, pairs, starts = self._by_table_row
        weights = shares.flatten().index_select(0, cells).to(grad.dtype)
        return embedding_bag(pairs, grad, starts, per_sample_weights=weights, mode="sum")

    def overlaps(self, grad: Tensor, table: Tensor) -> Tensor:
        """[pair, j]: each pair's gradient dotted with the table rows that it uses, other than the base."""
        dots = torch.sparse.sampled_addmm(self._pattern.to(grad.dtype), grad, table.T, beta=0).values()
        return dots.view(len(grad), -1)

    @cached_property
    def _by_table_row(self) -> tuple[Tensor, Tensor, Tensor]:
        cells, starts = bags(self.table_rows.flatten(), self._base_row + 1)
        return cells, cells // self.table_rows.shape[1], starts

    @cached_property
    def _pattern(self) -> Tensor:
        rows = self.table_rows[:, :-1]
        count, each = rows.shape
        parts = torch.arange(count + 1) * each, rows.flatten(), torch.zeros(count * each)
        with warnings.catch_warnings(action="ignore"):  # That sparse tensors are in beta.
            return torch.sparse_csr_tensor(*parts, (count, self._base_row + 1), check_invariants=True)
