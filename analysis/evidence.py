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
    # The folder's own name already stands for the weights and for the code that runs the model.
    key = key_of(step, code_key("analysis.evidence"))
    path = analysis.measures_folder.with_name(f"evidence-{key}.npz")

    def make() -> None:
        from .evidence_model import measure_evidence

        with replacing(path) as partial:
            np.savez(
                partial,
                **vars(
                    measure_evidence(
                        Run.reopen(analysis.folder, analysis.steps.tolist(), analysis.identity), step
                    )
                ),
            )

    Product(analysis.folder, [path]).ensure(make)
    with np.load(path) as arrays:
        return Evidence(**arrays)
