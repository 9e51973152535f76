"""One checkpoint's pictures, packed for the page. scripts/frames.js unpacks them."""

import base64
import zlib
from typing import Any

import numpy as np

from ...analysis.results import Analysis
from ...analysis.sums import Sums
from ...core.layout import dial
from ...story.labels import percent, short

SHADES = 64
MOST_PLAIDS = 16
SPECTRA = ("embedding", "neuron_logit")
# Clock positions are whole thousandths of the way to a panel's edge, and scores whole steps of a byte.
CLOCK_UNITS, SCORE_UNITS = 1000, 127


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
    """`sums` was made at the checkpoints in `indices`."""

    def __init__(self, run: Analysis, indices: list[int], sums: Sums) -> None:
        self.run, self.indices, self.sums = run, indices, sums
        self.rated = [*run.key_frequencies, *filter(None, [run.control_frequency])]
        control = self.rated[len(run.key_frequencies) :] if run.clocks else []
        self.clocks = {k: run.clock(k) for k in (*run.clocks, *control)}
        self.stars = [run.scaled_stars(k, sums.logits) for k in self.clocks]
        self.score_unit = float(np.abs(sums.scores).max() or 1) / SCORE_UNITS

    def legend(self) -> dict[str, Any]:
        """What is the same in every frame."""
        run, m = self.run, self.run.measures
        answers = run.answers[*self.sums.pairs.T].tolist()
        return {
            "sums": [
                {
                    "a": a,
                    "b": b,
                    "answer": answer,
                    "trained": bool(run.trained[a, b]),
                    "text": run.arithmetic.written(a, b),
                    "rings": on_dial(
                        np.array([run.ring(k, answer) * rim for k, (_, rim) in self.clocks.items()])
                    ),
                }
                for (a, b), answer in zip(self.sums.pairs.tolist(), answers, strict=True)
            ],
            "featured": self.sums.pairs.tolist().index(list(run.pair)),
            "clocks": [
                {"k": k, "key": k in run.key_frequencies, "rim": round(rim * CLOCK_UNITS)}
                for k, (_, rim) in self.clocks.items()
            ],
            "clockUnits": CLOCK_UNITS,
            "frequencies": m.spectrum_embedding.shape[1],
            "naturalOrder": run.plaid_order(0, natural=True).tolist(),
            "onRing": np.flatnonzero(run.arithmetic.on_ring).tolist(),
            "plaids": [
                {
                    "neuron": int(neuron),
                    "k": k if (k := run.plaid_frequency(slot)) in run.key_frequencies else None,
                    "order": run.plaid_order(slot).tolist(),
                }
                for slot, neuron in enumerate(run.neurons[:MOST_PLAIDS])
            ],
            "answers": pack(run.answers.astype("<u2")),
            "scoreUnit": self.score_unit,
            "scoreRange": [float(self.sums.scores.min()), float(self.sums.scores.max())],
            "spectrumPeaks": {name: float(getattr(m, f"spectrum_{name}").max()) for name in SPECTRA},
        }

    def frame(self, index: int) -> dict[str, Any]:
        run, m, row = self.run, self.run.measures, self.indices.index(index)
        shades = run.plaid_shades(run.neuron_inputs[index].astype(np.float32))[:MOST_PLAIDS]
        plaids = (shades * (SHADES - 1)).round().astype(np.uint8)
        # As `Theme.cell_colours` lists them: a right training sum, a right test sum, a wrong one.
        cells = np.where(m.right[index], ~run.trained, 2).astype(np.uint8)
        scores = (self.sums.scores[row] / self.score_unit).round().astype(np.int8)
        spectra = {name: getattr(m, f"spectrum_{name}")[index].tolist() for name in SPECTRA}
        misses = dict(zip(self.rated, m.clock_error_degrees[index].tolist(), strict=True))
        return {
            "bytes": pack(plaids, cells, scores),
            "dots": [on_dial(dots[index]) for dots, _ in self.clocks.values()],
            "stars": [on_dial(stars[row]) for stars in self.stars],
            "misses": [f"{misses[k]:.0f}°" if k in misses else None for k in self.clocks],
            "guesses": self.sums.guesses[row].tolist(),
            "confidence": [_confidence(share) for share in self.sums.confidence[row].tolist()],
            "spectra": {name: [float(f"{x:.4g}") for x in norms] for name, norms in spectra.items()},
            "norms": {name: [short(x) for x in norms] for name, norms in spectra.items()},
            "accuracy": [percent(m.train_accuracy[index]), percent(m.test_accuracy[index])],
        }


def _confidence(share: float) -> str:
    """An untrained model's 1 in p must not round to nothing."""
    return percent(share) if share >= 0.1 else f"{share:.1%}"
