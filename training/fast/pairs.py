"""A fixed batch of pairs, and the weighted table look-up that stands in for the first layer."""

import warnings
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, pad

from ..task import Task

aten: Any = torch.ops.aten


def bags(labels: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Positions in `labels` sorted by label, and where each of `count` labels starts among them."""
    in_order, positions = labels.sort(stable=True)
    return positions, torch.searchsorted(in_order, torch.arange(count, device=labels.device))


class Pairs:
    """A *token row* is a number in a position: row a for the first number, row p + b for the second.

    A *table row* is a token row of one head. The table's last row is the base, which every pair takes whole.
    """

    def __init__(self, task: Task, indices: np.ndarray, heads: int, device: str = "cpu") -> None:
        p = task.modulus
        self.answers = torch.from_numpy(task.answers[indices]).to(device)
        self.token_rows = torch.from_numpy(np.stack([indices // p, p + indices % p])).to(device)
        """[position, pair]"""
        self.is_sparse = device == "cpu"
        """A sparse product is twice as fast on a CPU, and Apple's GPUs have none."""
        self._base_row = 2 * p * heads
        rows = self.token_rows.T[:, None] + 2 * p * torch.arange(heads, device=device)[:, None]
        self.table_rows = pad(rows.flatten(1), (0, 1), value=self._base_row)

    def mix(self, table: Tensor, shares: Tensor) -> Tensor:
        """Σ shares[pair, j] · table[table_rows[pair, j]].

        Two table rows per head cost a sixteenth of the dense product that they replace.
        """
        return embedding_bag(self.table_rows, table, per_sample_weights=shares, mode="sum")

    def spread(self, grad: Tensor, shares: Tensor) -> Tensor:
        """The transpose of the look-up: each table row sums the gradients of the pairs that use it."""
        cells, pairs, starts = self._by_table_row
        return embedding_bag(pairs, grad, starts, per_sample_weights=shares.take(cells), mode="sum")

    def overlaps(self, grad: Tensor, table: Tensor) -> Tensor:
        """[pair, j]: each pair's gradient dotted with the table rows that it uses."""
        if self.is_sparse:
            dots = torch.sparse.sampled_addmm(self._pattern.to(grad.dtype), grad, table.T, beta=0).values()
        else:
            dots = aten._embedding_bag_per_sample_weights_backward(grad, table, *self._by_pair, 0)
        return dots.view(len(grad), -1)

    @cached_property
    def _by_pair(self) -> tuple[Tensor, Tensor, Tensor]:
        """Every table row that is used, where each pair's start, and the pair that uses each."""
        rows, each = self.table_rows.flatten(), self.table_rows.shape[1]
        cells = torch.arange(len(rows), device=rows.device)
        return rows, cells[::each].contiguous(), cells // each

    @cached_property
    def _by_table_row(self) -> tuple[Tensor, Tensor, Tensor]:
        cells, starts = bags(self.table_rows.flatten(), self._base_row + 1)
        return cells, cells // self.table_rows.shape[1], starts

    @cached_property
    def _pattern(self) -> Tensor:
        count, each = self.table_rows.shape
        parts = torch.arange(count + 1) * each, self.table_rows.flatten(), torch.zeros(count * each)
        with warnings.catch_warnings(action="ignore"):  # That sparse tensors are in beta.
            return torch.sparse_csr_tensor(*parts, (count, self._base_row + 1), check_invariants=True)
