"""Clocks, stars and the waves in the logits. All of these need a ring."""

from functools import cached_property

import numpy as np

from .. import fourier
from ..frequencies import MAX_CLOCKS, first_lasting_lead
from .sums import SumView


class ClockView(SumView):
    @property
    def spectrum(self) -> np.ndarray:
        """[checkpoint, frequency]: the strengths from which the key frequencies were chosen."""
        return getattr(self.measures, f"spectrum_{self.key_source}")

    @property
    def uses_every_frequency(self) -> bool:
        return bool(self.key_frequencies) and len(self.key_frequencies) == self.arithmetic.period // 2

    @cached_property
    def lead_step(self) -> int | None:
        """From here to the reference, the key frequencies are the tallest at every checkpoint.

        None if there is no race: there are no key frequencies, or no others, or no earlier checkpoint.
        """
        if not self.key_frequencies or self.reference == 0:
            return None
        index = first_lasting_lead(self.spectrum[: self.reference + 1], self.key_frequencies)
        return None if index is None else int(self.steps[index])

    @cached_property
    def explained(self) -> dict[str, float]:
        """The shares of variance that the paper's identities explain at the reference, where there are keys.

        `embedding` and `readout` lie in the waves of K; `neurons` lie each in its own frequency's waves;
        `products` are the logits' waves of K as waves in a + b; `logits` are a sum of cos(w_k (a + b − c)).
        """
        series, names = self.measures.series, ("embedding", "readout", "neurons", "products", "logits")
        return {
            name: series.load(f"explained_{name}").item() for name in names if f"explained_{name}" in series
        }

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
        stored = self.measures.series.on_disk("clock_dots")
        dots = [stored[:, peer - 1].astype(np.float32) @ [1, 1j] for peer in peers]
        radius = max(np.abs(cloud[self.reference, self.arithmetic.on_ring]).mean() for cloud in dots)
        extent = max(1.25 * radius, *(np.quantile(np.abs(cloud), 0.85, axis=1).max() for cloud in dots)) or 1
        return dots[0] / extent, radius / extent

    def stars(self, k: int, logits: np.ndarray | None = None) -> np.ndarray:
        """Where the featured sum's logits, or any [..., output], point on clock k, as complex numbers."""
        return (self.logits if logits is None else logits) @ fourier.turns(self.arithmetic, [k])[0]

    def scaled_stars(self, k: int, logits: np.ndarray | None = None) -> np.ndarray:
        """`stars` on the scale of `clock`: a typical one ends on the rim, and none goes beyond 1."""
        reaches, keys = self.measures.star_reach[self.reference], self.key_frequencies
        reach = reaches[keys.index(k)] if k in keys else max(reaches.max(), np.abs(self.stars(k)).max())
        radius = self.clock(k)[1] if "embedding" in self.parts else 0.8
        stars = self.stars(k, logits) * radius / reach
        return stars / np.maximum(np.abs(stars), 1)

    def stars_at_reference(self, k: int) -> np.ndarray:
        """[a, b]: every pair's star, on the clock of a key frequency or of `control_frequency`."""
        clock = [*self.key_frequencies, self.control_frequency].index(k)
        return self.measures.series.on_disk("reference_stars")[0, clock]

    def star_errors(self, k: int) -> np.ndarray:
        """[a, b]: the signed angle from each pair's answer to its star at the reference, in degrees."""
        return fourier.star_errors(self.arithmetic, self.stars_at_reference(k), k)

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
