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
    # The folder's own name already stands for the weights.
    key = key_of(pairs.tolist(), steps, code_key("analysis.model.close_ups"))
    path = analysis.measures_folder.with_name(f"sums-{key}.npy")

    def make() -> None:
        from .model.close_ups import logits_of

        run = Run.reopen(analysis.folder, analysis.steps.tolist(), analysis.identity)
        with replacing(path) as partial:
            np.save(partial, logits_of(run, pairs, steps))

    Product(analysis.folder, [path]).ensure(make)
    return Sums(pairs, np.load(path))
