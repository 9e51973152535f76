"""What an analysis found. Drawing reads this and never runs the model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..runs.origin import Logged, Origin
from ..training.operations import Arithmetic
from ..training.settings import Settings
from . import fourier
from .arrays import Measures
from .featured import trained_twin
from .phases import Story
from .series import read_series

if TYPE_CHECKING:
    from .choices import Choices

MAX_CLOCKS = 8
MAX_LOGGED = 2000
"""Points of a logged loss that a curve takes."""


@dataclass(frozen=True, eq=False)
class Analysis:
    """Methods take `index`, a position in `steps`. Pickling one is cheap: the arrays stay on disk."""

    folder: Path
    """The run's folder."""
    identity: str
    """Stands for the run's weights and split."""
    key: str
    """Stands for everything here: weights, choices and the analysis code."""
    settings: Settings
    origin: Origin | None
    """Set if another program made the weights."""
    shapes: Mapping[str, Sequence[int]]
    """Of every tensor of the model."""
    logged: Mapping[str, Logged]
    """`train_loss` and `test_loss`, as far as that other program recorded them."""
    steps: np.ndarray
    answers: np.ndarray
    """[a, b]"""
    trained: np.ndarray
    """[a, b]"""
    reference: int
    """The index of the reference checkpoint."""
    key_frequencies: tuple[int, ...]
    control_frequency: int | None
    choices: "Choices"
    """What the user chose, here or earlier."""
    story: Story
    pair: tuple[int, int]
    neurons: tuple[int, ...]
    clocks: tuple[int, ...]
    """The frequencies to show as clocks; none in a run without key frequencies."""
    measures_folder: Path
    featured_folder: Path

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @cached_property
    def measures(self) -> Measures:
        return Measures(**read_series(self.measures_folder))

    @cached_property
    def _featured(self) -> dict[str, np.ndarray]:
        return read_series(self.featured_folder)

    @property
    def modulus(self) -> int:
        return self.settings.modulus

    @property
    def answer(self) -> int:
        return int(self.answers[self.pair])

    @cached_property
    def arithmetic(self) -> Arithmetic:
        return Arithmetic(self.modulus, self.settings.operation, self.answers)

    @property
    def parameters(self) -> int:
        return sum(int(np.prod(shape)) for shape in self.shapes.values())

    def stated(self, setting: str) -> Any:
        """A setting's value, or None if the source of imported weights does not give it."""
        return None if self.origin and setting in self.origin.unknown else getattr(self.settings, setting)

    @property
    def recipe(self) -> str:
        """How the model was trained, as far as is known."""
        names = {"lr": "rate", "weight_decay": "weight decay", "seed": "seed"}
        known = [f"{name} {v:.12g}" for key, name in names.items() if (v := self.stated(key)) is not None]
        return ", ".join(["imported weights" if self.origin else "AdamW", *known])

    @property
    def logits(self) -> np.ndarray:
        """[checkpoint, output], for the featured sum."""
        return self._featured["logits"][:, 0]

    @property
    def twin(self) -> tuple[int, int]:
        """A training sum to set beside the featured one."""
        return trained_twin(self.answers, self.trained, self.pair)

    @property
    def twin_logits(self) -> np.ndarray:
        """[checkpoint, output]"""
        return self._featured["logits"][:, 1]

    def pools(self, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Rising counts of key frequency k's neurons, strongest first, and what that many add to the
        featured answer's logit at the reference checkpoint, as [count, a, b] about its mean."""
        key = self.key_frequencies.index(k)
        return self._featured["pool_counts"][key], self._featured["pools"][key]

    @property
    def neuron_inputs(self) -> np.ndarray:
        """[checkpoint, featured neuron, a, b], before the ReLU."""
        return self._featured["neuron_inputs"]

    def nearest(self, step: float) -> int:
        return nearest_index(self.steps, step)

    def at_step(self, index: int) -> str:
        return f"at step {self.steps[index]:,}" if self.stated("steps") else "at its one checkpoint"

    def curve(self, measure: str) -> Logged:
        """A measure at every checkpoint and, if it was logged, at steps in between."""
        steps, values = self.steps, getattr(self.measures, measure)
        if log := self.logged.get(measure):
            usable = np.flatnonzero((log.steps < steps[-1]) & (log.values > 0))
            usable = usable[:: len(usable) // MAX_LOGGED + 1]
            steps, first = np.unique(np.append(steps, log.steps[usable]), return_index=True)
            values = np.append(values, log.values[usable])[first]
        return Logged(steps, values)

    @property
    def can_replay(self) -> bool:
        """False if there is one checkpoint, or they start after the learning, or they skip a logged wait."""
        return self.story.replayable

    def plaids(self, index: int) -> np.ndarray:
        """[featured neuron, a, b]"""
        return np.maximum(self.neuron_inputs[index].astype(np.float32), 0)

    def plaid_frequency(self, slot: int) -> int:
        """The frequency of a featured neuron at the reference checkpoint; 0 if it is dead."""
        return int(self.measures.neuron_frequency[self.reference, self.neurons[slot]])

    def number_order(self, k: int, natural: bool = False) -> np.ndarray:
        """The order of the numbers that makes a wave readable, if k is a key frequency; else the ring's."""
        sorts = k in self.key_frequencies and not natural
        return fourier.clock_order(self.arithmetic, k) if sorts else self.arithmetic.order

    def plaid_order(self, slot: int, natural: bool = False) -> np.ndarray:
        """`number_order` for a featured neuron."""
        return self.number_order(self.plaid_frequency(slot), natural)

    def plaid_shades(self, inputs: np.ndarray) -> np.ndarray:
        """Featured neurons' inputs, [neuron, a, b], as activations from 0 to 1 on a scale fixed over the run.

        Activations peak mid-run at about twice their final size, so the top of the scale is compressed.
        """
        return np.tanh(np.maximum(inputs, 0) * self._plaid_gains[:, None, None])

    @cached_property
    def plaid_peaks(self) -> np.ndarray:
        """[featured neuron]: its largest activation on the ring, at the reference."""
        return self.plaids(self.reference)[:, self.arithmetic.pairs_on_ring].max(1)

    @cached_property
    def _plaid_gains(self) -> np.ndarray:
        return 1.1 / np.maximum(self.plaid_peaks, 0.05 * self.plaid_peaks.max() or 1)

    def clock(self, k: int) -> tuple[np.ndarray, float]:
        """Clock k's dots, [checkpoint, number] as complex numbers, and its radius at the reference.

        The scale is fixed over the run. It keeps 85% of the dots within 1 when the cloud is widest, and
        all of a finished clock. A frequency outside K gets the scale of the key clocks, so that a clock
        that never formed is not blown up to look like one.
        """
        if k not in self._clocks:
            self._clocks[k] = self._scale_clock(k)
        return self._clocks[k]

    @cached_property
    def _clocks(self) -> dict[int, tuple[np.ndarray, float]]:
        return {}

    def _scale_clock(self, k: int) -> tuple[np.ndarray, float]:
        peers = (k,) if k in self.key_frequencies else (k, *self.key_frequencies)
        dots = [self.measures.clock_dots[:, peer - 1].astype(np.float32) @ [1, 1j] for peer in peers]
        radius = max(np.abs(cloud[self.reference, self.arithmetic.on_ring]).mean() for cloud in dots)
        extent = max(1.25 * radius, *(np.quantile(np.abs(cloud), 0.85, axis=1).max() for cloud in dots))
        return dots[0] / extent, radius / extent

    def stars(self, k: int, logits: np.ndarray | None = None) -> np.ndarray:
        """Where the featured sum's logits, or any [..., output], point on clock k, as complex numbers."""
        return (self.logits if logits is None else logits) @ fourier.turns(self.arithmetic, [k])[0]

    def scaled_stars(self, k: int, logits: np.ndarray | None = None) -> np.ndarray:
        """`stars` on the scale of `clock`: a typical one ends on the rim, and none goes beyond 1."""
        reaches, keys = self.measures.star_reach[self.reference], self.key_frequencies
        reach = reaches[keys.index(k)] if k in keys else max(reaches.max(), np.abs(self.stars(k)).max())
        stars = self.stars(k, logits) * self.clock(k)[1] / reach
        return stars / np.maximum(np.abs(stars), 1)

    def ring(self, k: int, answer: int | None = None) -> complex:
        """Where the featured answer, or another, lies on clock k, on the unit circle."""
        return complex(fourier.turns(self.arithmetic, [k])[0, self.answer if answer is None else answer])

    def logit_waves(self, index: int) -> np.ndarray:
        """[key, output]: each key frequency's part of the featured sum's logits."""
        return fourier.wave_parts(self.arithmetic, self.logits[index].astype(float), self.key_frequencies)

    def wave_rows(self, index: int) -> np.ndarray:
        """`logit_waves` in at most `MAX_CLOCKS` rows, of which the last sums any that are left over."""
        waves = self.logit_waves(index)
        return np.add.reduceat(waves, range(min(len(waves), MAX_CLOCKS)))

    def key_part(self, index: int, answer: int) -> np.ndarray:
        """[output]: P_K L, for any sum with this answer."""
        turn = fourier.turns(self.arithmetic, self.key_frequencies)[:, answer]
        waves = self.measures.key_waves[index]
        return turn.real @ waves[:, 0] + turn.imag @ waves[:, 1]

    def circuit_logits(self, index: int) -> np.ndarray:
        """[output]: the featured sum's restricted logits."""
        return self.key_part(index, self.answer) + self.measures.mean_logits[index]


def nearest_index(steps: np.ndarray, step: float) -> int:
    return int(np.abs(steps - step).argmin())
