"""An analysis as JSON values, and as a summary for people."""

import math
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np

from .arrays import STANDARD_CURVES

if TYPE_CHECKING:
    from .results import Analysis

SCALARS = tuple(name for name in STANDARD_CURVES if not name.startswith(("filtered", "control", "unaided")))


def as_json(analysis: "Analysis") -> dict[str, Any]:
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


def _checkpoints(analysis: "Analysis") -> list[dict[str, Any]]:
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


def summary(analysis: "Analysis") -> str:
    rows = {"Outcome": analysis.story.outcome.value}
    if analysis.method:
        rows["Method"] = analysis.method
    for part in (_extent, _timeline, _final_values, _featured):
        rows |= part(analysis)
    return "\n".join(f"{name:<23}{value}" for name, value in rows.items())


def _extent(analysis: "Analysis") -> dict[str, str]:
    steps = analysis.steps
    if not analysis.has("logits"):
        return {"Checkpoints": f"none; a log to step {steps[-1]:,}"}
    is_dated = analysis.story.dated
    rows = {"Checkpoints": f"{len(steps):,}, to step {steps[-1]:,}" if is_dated else "1, of an unknown step"}
    if analysis.uses_every_frequency:
        rows["Key frequencies"] = f"all {len(analysis.key_frequencies)}"
    else:
        none = "none" if analysis.has("ring") else f"none: {analysis.lacks('ring')}"
        rows["Key frequencies"] = ", ".join(map(str, analysis.key_frequencies)) or none
    if is_dated:
        rows["Reference step"] = f"{steps[analysis.reference]:,}"
    return rows


def _timeline(analysis: "Analysis") -> dict[str, str]:
    story = analysis.story
    if not analysis.has("split"):
        return {"Split": "unknown, so training and test pairs cannot be told apart"}

    def reached(did: bool, step: int | None) -> str:
        if not did:
            return "not reached"
        return "reached" if step is None else f"by step {step:,}"

    rows = {
        "99% on training pairs": reached(story.fitted, story.fitted_step),
        "99% on test pairs": reached(story.generalised, story.grokking_step),
    }
    for phase in story.phases:
        if phase.end > phase.start:
            ending = "" if phase.finished else ", where the run ends"
            rows[phase.name.capitalize()] = f"steps {phase.start:,} to {phase.end:,}{ending}"
    return rows | {"Boundary rule": story.rule}


def _final_values(analysis: "Analysis") -> dict[str, str]:
    rows = {}
    for pairs, label in (
        ("train", "Final training loss"),
        ("test", "Final test loss"),
        ("all_pairs", "Final loss, all pairs"),
    ):
        if analysis.has(f"{pairs}_loss"):
            rows[label] = f"{analysis.curve(f'{pairs}_loss').values[-1]:.3g}"
            if pairs != "train" and analysis.has(f"{pairs}_accuracy"):
                rows[label] += f" (accuracy {analysis.curve(f'{pairs}_accuracy').values[-1]:.1%})"
    return rows


def _featured(analysis: "Analysis") -> dict[str, str]:
    table, rows = analysis.arithmetic, {}
    if analysis.has("logits"):
        modulo = f" (mod {table.modulus})" if table.is_modular else ""
        rows[f"Featured {table.words.noun}"] = table.written(*analysis.pair, analysis.answer) + modulo
    if analysis.neurons:
        rows["Featured neurons"] = ", ".join(map(str, analysis.neurons))
    return rows
