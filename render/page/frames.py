"""One checkpoint's pictures, packed for the page. scripts/frames.js unpacks them."""

import base64
import zlib
from typing import Any

import numpy as np

from ...analysis.results import Analysis
from ...analysis.sums import Sums
from ...core.layout import dial
from ...story.labels import percent, short
from .views import spectra_of, views_of

SHADES = 64
MOST_PLAIDS = 16
# Clock positions are whole thousandths of the way to a panel's edge, and scores whole steps of a byte.
CLOCK_UNITS, SCORE_UNITS = 1000, 127
# After a right training pair and a right test pair, as `Theme.cell_colours` lists them.
WRONG, HOLE = 2, 3


def pack(*arrays: np.ndarray) -> str:
    # Searching for long repeats takes several times as long, and finds few in these.
    packer = zlib.compressobj(strategy=zlib.Z_RLE)
    packed = packer.compress(b"".join(array.tobytes() for array in arrays)) + packer.flush()
    return base64.b64encode(packed).decode()


def on_dial(positions: np.ndarray) -> list[Any]:
    """Complex positions as [..., x or y], with y down as on a screen."""
    face = dial(positions) * CLOCK_UNITS
    return np.stack([face.real, -face.imag], axis=-1).round().astype(int).tolist()


class Frames:
    """The pictures of a run that has a network. `sums` was made at the checkpoints in `indices`."""

    def __init__(self, run: Analysis, indices: list[int], sums: Sums) -> None:
        self.run, self.indices, self.sums, self.views = run, indices, sums, views_of(run)
        self.rated = [*run.key_frequencies, *filter(None, [run.control_frequency])] if run.has("keys") else []
        shown = (*run.clocks, *self.rated[len(run.key_frequencies) :]) if "clocks" in self.views else ()
        self.clocks = {k: run.clock(k) for k in shown}
        self.stars = [run.scaled_stars(k, sums.logits) for k in self.clocks]
        self.score_unit = float(np.abs(sums.scores).max() or 1) / SCORE_UNITS
        self.neurons = run.neurons[:MOST_PLAIDS] if "plaids" in self.views else ()
        self.spectra = {name: getattr(run.measures, name) for name in spectra_of(run)}
        self.networks = ["unaided"]
        """Each names a table of right answers, and the accuracy curve that goes with it."""
        if "filtered" in self.views:
            self.networks += ["filtered", "control"] if run.control_frequencies else ["filtered"]

    def legend(self) -> dict[str, Any]:
        """What is the same in every frame."""
        run = self.run
        return {
            "modulus": run.modulus,
            "words": run.arithmetic.words._asdict(),
            "wraps": run.arithmetic.is_modular,
            "hasSplit": run.has("split"),
            "keys": run.key_frequencies,
            "sums": [self._sum(a, b) for a, b in self.sums.pairs.tolist()],
            "featured": self.sums.pairs.tolist().index(list(run.pair)),
            "clocks": [
                {"k": k, "key": k in run.key_frequencies, "rim": round(rim * CLOCK_UNITS)}
                for k, (_, rim) in self.clocks.items()
            ],
            "clockUnits": CLOCK_UNITS,
            "naturalOrder": run.arithmetic.order.tolist(),
            "onRing": np.flatnonzero(run.arithmetic.on_ring).tolist(),
            "plaids": [
                {
                    "neuron": int(neuron),
                    "k": k if (k := run.plaid_frequency(slot)) in run.key_frequencies else None,
                    "order": run.plaid_order(slot).tolist(),
                }
                for slot, neuron in enumerate(self.neurons)
            ],
            "networks": self.networks,
            "answers": pack(run.answers.astype("<i2")),
            "scoreUnit": self.score_unit,
            "scoreRange": [float(self.sums.scores.min()), float(self.sums.scores.max())],
            "spectra": {
                name: {"peak": float(norms.max()), "count": norms.shape[1]}
                for name, norms in self.spectra.items()
            },
        }

    def _sum(self, a: int, b: int) -> dict[str, Any]:
        run, answer = self.run, int(self.run.answers[a, b])
        rings = np.array([run.ring(k, answer) * rim for k, (_, rim) in self.clocks.items()])
        return {
            "a": a,
            "b": b,
            "answer": answer,
            "trained": bool(run.trained[a, b]),
            "text": run.arithmetic.written(a, b),
            "rings": on_dial(rings),
        }

    def frame(self, index: int) -> dict[str, Any]:
        m, row = self.run.measures, self.indices.index(index)
        scores = (self.sums.scores[row] / self.score_unit).round().astype(np.int8)
        tables = [self._cells(network, index) for network in self.networks]
        spectra = {name: norms[index].tolist() for name, norms in self.spectra.items()}
        misses = (
            dict(zip(self.rated, m.clock_error_degrees[index].tolist(), strict=True)) if self.clocks else {}
        )
        rated = self.networks if "filtered" in self.views else []
        return {
            "bytes": pack(self._plaids(index), *tables, scores),
            "dots": [on_dial(dots[index]) for dots, _ in self.clocks.values()],
            "stars": [on_dial(stars[row]) for stars in self.stars],
            "misses": [f"{misses[k]:.0f}°" if k in misses else None for k in self.clocks],
            "guesses": self.sums.guesses[row].tolist(),
            "confidence": [_small_share(share) for share in self.sums.confidence[row].tolist()],
            "spectra": {name: [float(f"{x:.4g}") for x in norms] for name, norms in spectra.items()},
            "norms": {name: [short(x) for x in norms] for name, norms in spectra.items()},
            "unaided": [_small_share(getattr(m, f"{network}_accuracy")[index]) for network in rated],
        }

    def _plaids(self, index: int) -> np.ndarray:
        if not self.neurons:
            return np.zeros(0, np.uint8)
        shades = self.run.plaid_shades(self.run.neuron_inputs[index].astype(np.float32))[:MOST_PLAIDS]
        return (shades * (SHADES - 1)).round().astype(np.uint8)

    def _cells(self, network: str, index: int) -> np.ndarray:
        run = self.run
        if network == "unaided":
            right = run.measures.right[index]
        else:
            right = run.filtered_right(index, control=network == "control")
        cells = np.where(right, ~run.trained, WRONG)
        return np.where(run.arithmetic.present, cells, HOLE).astype(np.uint8)


def _small_share(share: float) -> str:
    """An untrained model's 1 in p must not round to nothing."""
    if np.isnan(share):
        return "–"
    return percent(share) if share >= 0.1 else f"{share:.1%}"
