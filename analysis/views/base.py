"""The fields of an `Analysis`, and what it can say of the run as a whole."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ...runs.architecture import Architecture
from ...runs.origin import Logged, Mark, Origin
from ...training.operations import Arithmetic
from ...training.settings import Settings
from ..arrays import Measures
from ..choices import Choices
from ..groups import unaided_table
from ..phases import Story


@dataclass(frozen=True, eq=False, repr=False)
class AnalysisBase:
    folder: Path
    """The run's folder."""
    identity: str
    """Stands for the run's weights and split."""
    key: str
    """Stands for everything here: weights, logs, choices and the analysis code."""
    settings: Settings
    origin: Origin | None
    """Set if another program made the weights."""
    architecture: Architecture
    shapes: Mapping[str, Sequence[int]]
    """Of every parameter."""
    parts: frozenset[str]
    """The needs that this run meets. Ask `has`."""
    method: str | None
    """The user's name for the way of training."""
    marks: Sequence[Mark]
    logged: Mapping[str, Logged]
    """Whatever the training loop logged."""
    computed: Mapping[str, Logged]
    """What the user's own functions gave for the checkpoints."""
    steps: np.ndarray
    """Of the checkpoints, or of the log if there is nothing else."""
    sampled: np.ndarray
    """The indices of the checkpoints at which the wall and the filtered network were measured."""
    answers: np.ndarray
    """[a, b]"""
    trained: np.ndarray
    """[a, b]"""
    reference: int
    """The index of the reference checkpoint."""
    key_frequencies: tuple[int, ...]
    key_source: str
    """The spectrum that they were taken from: neuron_logit (W_L), logits or embedding."""
    control_frequency: int | None
    """One outside K, for a clock that never forms."""
    control_frequencies: tuple[int, ...]
    """As many outside K as there are in it, for the filtered network. Empty if too few are left."""
    choices: Choices
    """What the user chose, here or earlier."""
    story: Story
    pair: tuple[int, int]
    """The featured sum."""
    neurons: tuple[int, ...]
    """The featured neurons."""
    clocks: tuple[int, ...]
    """The frequencies to show as clocks; none in a run without key frequencies."""
    measures_folder: Path
    featured_folder: Path
    plaids_folder: Path
    pools_folder: Path

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @cached_property
    def measures(self) -> Measures:
        return Measures(self.measures_folder, len(self.steps))

    @property
    def modulus(self) -> int:
        return self.settings.modulus

    @property
    def answer(self) -> int:
        return int(self.answers[self.pair])

    @cached_property
    def arithmetic(self) -> Arithmetic:
        return Arithmetic(self.modulus, self.settings.operation, self.answers)

    @cached_property
    def unaided(self) -> np.ndarray:
        """[a, b]: the pairs that are unseen in both orders, and so cannot be answered from memory."""
        return unaided_table(self.arithmetic.present, self.trained)

    @property
    def parameters(self) -> int:
        return sum(int(np.prod(shape)) for shape in self.shapes.values())

    def stated(self, setting: str) -> Any:
        """A setting's value, or None if the source does not give it or this model has no such thing."""
        is_unknown = self.origin is not None and setting in self.origin.unknown
        return None if is_unknown or setting in self.settings.unused else getattr(self.settings, setting)

    @property
    def recipe(self) -> str:
        """How the model was trained, as far as is known."""
        names = {"lr": "rate", "weight_decay": "weight decay", "seed": "seed"}
        known = [f"{name} {v:.12g}" for key, name in names.items() if (v := self.stated(key)) is not None]
        trainer = "imported weights" if "logits" in self.parts else "an imported log"
        return ", ".join([self.method or (trainer if self.origin else "AdamW"), *known])

    def nearest(self, step: float) -> int:
        return nearest_index(self.steps, step)

    def nearest_sampled(self, step: float) -> int:
        """The index of the nearest checkpoint that has a wall and a filtered network."""
        return int(self.sampled[nearest_index(self.steps[self.sampled], step)])

    def at_step(self, index: int) -> str:
        return f"at step {self.steps[index]:,}" if self.stated("steps") else "at its one checkpoint"

    @property
    def can_replay(self) -> bool:
        """False if there is one checkpoint, or they start after the learning, or they skip a logged wait."""
        return self.story.replayable


def nearest_index(steps: np.ndarray, step: float) -> int:
    return int(np.abs(steps - step).argmin())
