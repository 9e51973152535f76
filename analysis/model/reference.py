"""What the reference checkpoint fixes for the whole run: key frequencies, controls and featured neurons."""

from collections.abc import Sequence
from itertools import zip_longest

import numpy as np

from .. import fourier, frequencies
from ..parts import with_keys
from .reader import Reader
from .scoring import mean

FEATURED_NEURONS = 8


class Reference:
    """A measure may use `reading` while it is set up. After that it is let go."""

    def __init__(self, reader: Reader, step: int) -> None:
        self.reader, self.step, self.reading = reader, step, reader.read(step)
        self.keys: list[int] = []
        self.control: int | None = None
        """The frequency outside K of median strength, for a clock that never forms."""
        self.controls: list[int] = []
        """As many frequencies outside K as there are in it, for the filtered network."""
        self.by_strength: list[int] = []
        """K, strongest first."""
        self.source = "neuron_logit" if reader.architecture.is_papers else "logits"
        """The spectrum that K is taken from."""
        if "ring" in reader.parts:
            self._choose_frequencies()
        self.parts = with_keys(reader.parts, self.keys, reader.ring)
        self.neurons: tuple[int, ...] = ()
        if "neurons" in reader.parts:
            self.neurons = choose_neurons(self.neuron_frequency, self.influence, self.by_strength)

    @property
    def neuron_frequency(self) -> np.ndarray:
        return self.reading.plaids.frequency.numpy()

    @property
    def influence(self) -> np.ndarray:
        """[neuron]: the spread of its activations, times its reach into the logits where that is known."""
        spread = self.reading.plaids.variance.sqrt()
        return (spread * self.reading.readout_reach if "readout" in self.parts else spread).numpy()

    def _choose_frequencies(self) -> None:
        reader, reading = self.reader, self.reading
        if reader.architecture.is_papers:
            spectrum = fourier.by_frequency(reader.ring, reader.basis_norms(reading.readout))
            bar = frequencies.READOUT_BAR
        else:
            spectrum, bar = reading.logit_waves.spectrum, frequencies.LOGIT_BAR
        if reader.ring.has_rule:
            self.keys = frequencies.key_frequencies(spectrum, bar, mean(reading.right[reader.test]))
        if self.source == "logits" and "embedding" in reader.parts:
            embedding = fourier.by_frequency(reader.ring, reader.basis_norms(reading.checkpoint.embedding))
            if few := frequencies.few_clocks_behind(self.keys, embedding):
                self.keys, self.source, spectrum = few, "embedding", embedding
        self.by_strength = sorted(self.keys, key=lambda k: -spectrum[k - 1])
        self.control = next(iter(frequencies.middling_frequencies(spectrum, self.keys, 1)), None)
        self.controls = frequencies.middling_frequencies(spectrum, self.keys, len(self.keys))


def choose_neurons(frequency: np.ndarray, influence: np.ndarray, keys: Sequence[int]) -> tuple[int, ...]:
    """The most influential neuron of each key frequency in turn, then the second of each, and so on."""
    ranked = np.argsort(-influence, kind="stable").tolist()
    rounds = zip_longest(*([n for n in ranked if frequency[n] == k] for k in keys))
    in_turn = [n for row in rounds for n in row if n is not None]
    chosen = list(dict.fromkeys(in_turn + ranked))[:FEATURED_NEURONS]
    return tuple(sorted(chosen, key=lambda n: frequency[n]))
