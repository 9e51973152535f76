"""A fixed batch of pairs, and the weighted table look-up that stands in for the first layer."""

from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, pad

from .task import Task


def bags(labels: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Positions in `labels` sorted by label, and where each of `count` labels starts among them."""
    in_order, positions = labels.sort(stable=True)
    return positions, torch.searchsorted(in_order, torch.arange(count, device=labels.device))


class Pairs:
    """A *token row* is a number in a position: row a for the first number, row p + b for the second."""

    def __init__(self, task: Task, indices: np.ndarray, heads: int, device: str = "cpu") -> None:
        p = task.modulus
        self.answers = torch.from_numpy(task.answers[indices]).to(device)
        self.token_rows = torch.from_numpy(np.stack([indices // p, p + indices % p])).to(device)
        """[position, pair]"""
        self._base_row = 2 * p * heads
        rows = self.token_rows.T[:, None] + 2 * p * torch.arange(heads, device=device)[:, None]
        self._table_rows = pad(rows.flatten(1), (0, 1), value=self._base_row)

    def mix(self, table: Tensor, base: Tensor, attention: Tensor) -> Tensor:
        """base + Σ attention[head, position, pair] · table[head, token row of that position].

        Two table rows per head cost a sixteenth of the dense product that they replace.
        """
        rows = torch.cat([table.flatten(0, 1), base[None]])
        shares = pad(attention.flatten(0, 1).T, (0, 1), value=1.0)
        mixed = embedding_bag(self._table_rows, rows.detach(), per_sample_weights=shares, mode="sum")
        result: Any = _TableGradient.apply(mixed, rows, shares.detach(), self)
        return result

    def spread(self, grad: Tensor, shares: Tensor) -> Tensor:
        """The transpose of the look-up: each table row sums the gradients of the pairs that use it."""
        cells, pairs, starts = self._by_table_row
        return embedding_bag(pairs, grad, starts, per_sample_weights=shares.flatten()[cells], mode="sum")

    @cached_property
    def _by_table_row(self) -> tuple[Tensor, Tensor, Tensor]:
        cells, starts = bags(self._table_rows.flatten(), self._base_row + 1)
        return cells, cells // self._table_rows.shape[1], starts


class _TableGradient(torch.autograd.Function):
    """Attaches the table's gradient to a look-up.

    embedding_bag's own sorts its indices on every step and takes six times as long. Ours never change.
    """

    @staticmethod
    def forward(ctx: Any, mixed: Tensor, rows: Tensor, shares: Tensor, pairs: Pairs) -> Tensor:
        ctx.mark_dirty(mixed)
        ctx.shares, ctx.pairs = shares, pairs
        return mixed

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor, Tensor, None, None]:
        return grads[0], ctx.pairs.spread(grads[0], ctx.shares), None, None
