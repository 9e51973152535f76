"""The filtered network: the real one, with every wave but the key frequencies' deleted.

They are deleted from the numbers' embeddings and from each pair's own logits. Unlike the restricted loss,
this averages over no other pairs and needs no answers. The control keeps as many frequencies from outside K.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

from .. import fourier
from ..model.measurer import Measurer, When
from ..model.reader import Reading
from ..model.reference import Reference
from ..model.scoring import is_right, mean
from ..series import Row


class FilteredNetwork(Measurer):
    needs = ("filtered",)
    when = When.SAMPLED

    def __init__(self, reference: Reference) -> None:
        super().__init__(reference)
        kept: dict[str, Sequence[int]] = {"filtered": reference.keys, "control": reference.controls}
        self.filters = {
            name: torch.from_numpy(fourier.keeping(self.ring, ks)).float() for name, ks in kept.items() if ks
        }

    def __call__(self, reading: Reading) -> Row:
        row: dict[str, object] = {}
        for name, waves in self.filters.items():
            losses, right = self._run(reading, waves)
            row[f"{name}_accuracy"] = mean(right[self.reader.unaided])
            row[f"{name}_loss"] = mean(losses[self.reader.unaided])
            row[f"{name}_right"] = (
                right.numpy().reshape(self.ring.present.shape) & self.ring.present
            )  # [a, b]
        return row

    def _run(self, reading: Reading, waves: Tensor) -> tuple[Tensor, Tensor]:
        """Each pair's loss, and whether it is right. `waves` is [wave, number], and orthonormal."""
        filtered = reading.checkpoint.with_embedding(lambda table: waves.T @ (waves @ table))
        losses, right = [], []
        for block in self.reader.blocks:
            logits, answers = filtered.logits(block) @ waves.T @ waves, self.reader.answers[block]
            losses.append(self.reader.scoring.losses(logits, answers))
            right.append(is_right(logits, answers))
        return torch.cat(losses), torch.cat(right)
