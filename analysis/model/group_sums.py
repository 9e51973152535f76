"""Sums of rows by group, the one fast step behind the waves in logits and in neurons."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag


class GroupSums:
    """Row `rows[i]` of a table counts towards group `groups[i]`. A row may be in several groups, or none."""

    def __init__(self, rows: np.ndarray, groups: np.ndarray, count: int) -> None:
        order = np.argsort(groups, kind="stable")
        self.rows = torch.from_numpy(rows[order])
        self.starts = torch.from_numpy(groups[order].searchsorted(np.arange(count)))
        self.sizes = torch.from_numpy(np.bincount(groups, minlength=count))

    def __call__(self, table: Tensor) -> Tensor:
        """[group, column]"""
        return embedding_bag(self.rows, table, self.starts, mode="sum")
