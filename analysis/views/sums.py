"""The featured sum's way through the network, and the whole table under the filtered network."""

from functools import cached_property

import numpy as np

from ..arrays import Flow
from ..featured import trained_twin
from ..series import Series
from .base import AnalysisBase


class SumView(AnalysisBase):
    @property
    def logits(self) -> np.ndarray:
        """[checkpoint, output], for the featured sum."""
        return self._logits_of_both[:, 0]

    @property
    def twin(self) -> tuple[int, int]:
        """A training sum to set beside the featured one."""
        return trained_twin(self.answers, self.trained, self.pair)

    @property
    def twin_logits(self) -> np.ndarray:
        """[checkpoint, output]"""
        return self._logits_of_both[:, 1]

    @cached_property
    def _logits_of_both(self) -> np.ndarray:
        return Series(self.featured_folder).load("logits")

    @cached_property
    def flow(self) -> Flow:
        series, nothing = Series(self.featured_folder), np.empty((len(self.steps), 0))
        names = "embeddings", "attention", "neuron_inputs", "neurons"
        arrays = {name: series.load(name) if name in series else nothing for name in names}
        return Flow(**arrays, logits=self.logits)

    def filtered_right(self, index: int, control: bool = False) -> np.ndarray:
        """[a, b]: the pairs that the filtered network, or its control, gets right at one of `sampled`."""
        tables = self.measures.control_right if control else self.measures.filtered_right
        return tables[self.sampled.tolist().index(index % len(self.steps))]
