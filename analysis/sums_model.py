"""Runs the model on the sample of sums, on request, and keeps the result."""

from collections.abc import Sequence

import numpy as np

from ..core.files import replacing
from ..core.freshness import code_key, key_of
from ..core.products import Product
from ..runs.run import Run
from .results import Analysis
from .sums import Sums, sample_sums


def sums_at(analysis: Analysis, indices: Sequence[int]) -> Sums:
    pairs, steps = sample_sums(analysis), analysis.steps[list(indices)].tolist()
    # The folder's own name already stands for the weights and for the code that runs the model.
    key = key_of(pairs.tolist(), steps, code_key("analysis.sums_model"))
    path = analysis.measures_folder.with_name(f"sums-{key}.npy")

    def make() -> None:
        with replacing(path) as partial:
            np.save(
                partial,
                _logits(
                    Run.reopen(analysis.folder, analysis.steps.tolist(), analysis.identity), pairs, steps
                ),
            )

    Product(analysis.folder, [path]).ensure(make)
    return Sums(pairs, np.load(path))


def _logits(run: Run, pairs: np.ndarray, steps: Sequence[int]) -> np.ndarray:
    from ..training.fast.forward import forward
    from ..training.fast.pairs import Pairs
    from .measure import load_weights

    p = run.settings.modulus
    batch = Pairs(run.task, pairs @ [p, 1], run.settings.heads)
    return np.stack([forward(load_weights(run, step), batch)[0][:, :p].numpy() for step in steps])
