"""An analysis as JSON values."""

import math
from dataclasses import asdict
from typing import Any

import numpy as np

from .arrays import STANDARD_CURVES
from .results import Analysis


def as_json(analysis: Analysis) -> dict[str, Any]:
    settings, story, has_table = analysis.settings, analysis.story, analysis.has("logits")
    return {
        "modulus": settings.modulus if has_table else analysis.stated("modulus"),
        "operation": settings.operation if has_table else analysis.stated("operation"),
        "train_fraction": settings.train_fraction if analysis.trained.any() else None,
        "split_seed": analysis.origin.split_seed if analysis.origin else settings.seed,
        "method": analysis.method,
        "marks": [{"step": step, "text": text} for step, text in analysis.marks],
        "run_identity": analysis.identity,
        "reference_step": int(analysis.steps[analysis.reference]),
        "key_frequencies": list(analysis.key_frequencies),
        "key_source": analysis.key_source if analysis.has("ring") else None,
        "control_frequency": analysis.control_frequency,
        "control_frequencies": list(analysis.control_frequencies),
        "lead_step": analysis.lead_step,
        "explained_variance": analysis.explained,
        "outcome": story.outcome.value,
        "fitted_step": story.fitted_step,
        "grokking_step": story.grokking_step,
        "boundary_rule": story.rule,
        "phases": [asdict(phase) for phase in story.phases],
        "featured_sum": list(analysis.pair) if has_table else None,
        "featured_neurons": list(analysis.neurons),
        "checkpoints": _checkpoints(analysis),
        "logged": {
            name: {"steps": log.steps.tolist(), "values": log.values.tolist()}
            for name, log in analysis.logged.items()
        },
    }


def _checkpoints(analysis: Analysis) -> list[dict[str, Any]]:
    """A row for each, with null for whatever was not measured there."""
    m, keys, steps = analysis.measures, analysis.key_frequencies, analysis.steps.tolist()
    columns: dict[str, list[Any]] = {"step": steps}
    for name in (*STANDARD_CURVES, *m.curves):
        columns[name] = _finite(getattr(m, name))
    for name, log in {**analysis.logged, **analysis.computed}.items():
        if name not in m.curves:
            at_step = dict(zip(log.steps.tolist(), log.values.tolist(), strict=True))
            columns[name] = [at_step.get(step) for step in steps]

    nothing = np.empty((len(steps), 0))
    has_ring = analysis.has("ring")
    each_removed = (
        m.excluded_loss_by_frequency[:, [k - 1 for k in keys]] if analysis.has("ring", "split") else nothing
    )
    columns["excluded_loss_by_key_frequency"] = _finite(each_removed)
    for name in ("clock_sharpness", "clock_error_degrees"):
        columns[name] = _finite(getattr(m, name)[:, : len(keys)] if has_ring else nothing)
    by_matrix = m.squared_weights_by_matrix if analysis.has("weights") else nothing
    columns["squared_weights"] = [dict(zip(analysis.shapes, row, strict=False)) for row in _finite(by_matrix)]
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _finite(values: np.ndarray) -> list[Any]:
    """JSON has no NaN."""
    if values.ndim > 1:
        return [_finite(row) for row in values]
    return [value if math.isfinite(value) else None for value in values.tolist()]
