"""Measures that are wanted at one step only, and so are made on request and then kept."""

import numpy as np

from ..core.files import replacing
from ..core.freshness import code_key, key_of
from ..core.products import Product
from ..runs.run import Run
from .arrays import Evidence
from .results import Analysis


def evidence_at(analysis: Analysis, index: int) -> Evidence:
    step = int(analysis.steps[index])
    # The folder's own name already stands for the weights.
    key = key_of(step, code_key("analysis.model.evidence"))
    path = analysis.measures_folder.with_name(f"evidence-{key}.npz")

    def make() -> None:
        from .model.evidence import measure_evidence

        run = Run.reopen(analysis.folder, analysis.steps.tolist(), analysis.identity)
        with replacing(path) as partial:
            np.savez(partial, **vars(measure_evidence(run, step)))

    Product(analysis.folder, [path]).ensure(make)
    with np.load(path) as arrays:
        return Evidence(**arrays)
