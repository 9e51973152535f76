"""An analysis as JSON values, and as a summary for people."""

import math
from dataclasses import asdict
from typing import Any

from .results import Analysis

SCALARS = (
    "objective",
    "train_loss",
    "test_loss",
    "train_accuracy",
    "test_accuracy",
    "restricted_loss",
    "restricted_loss_train",
    "restricted_loss_test",
    "excluded_loss",
    "worst_excluded_loss",
    "lag",
    "gini_embedding",
    "gini_neuron_logit",
    "sum_squared_weights",
    "single_frequency_neurons",
)


def as_json(analysis: Analysis) -> dict[str, Any]:
    m, settings, story = analysis.measures, analysis.settings, analysis.story
    keys = analysis.key_frequencies
    columns = {
        "step": analysis.steps.tolist(),
        **{name: [x if math.isfinite(x) else None for x in getattr(m, name).tolist()] for name in SCALARS},
        "excluded_loss_by_key_frequency": m.excluded_loss_by_frequency[:, [k - 1 for k in keys]].tolist(),
        "clock_sharpness": m.clock_sharpness[:, : len(keys)].tolist(),
        "clock_error_degrees": m.clock_error_degrees[:, : len(keys)].tolist(),
        "squared_weights": [
            dict(zip(analysis.shapes, row, strict=True)) for row in m.squared_weights_by_matrix.tolist()
        ],
    }
    return {
        "modulus": settings.modulus,
        "operation": settings.operation,
        "train_fraction": settings.train_fraction,
        "split_seed": analysis.origin.split_seed if analysis.origin else settings.seed,
        "run_identity": analysis.identity,
        "reference_step": int(analysis.steps[analysis.reference]),
        "key_frequencies": list(keys),
        "control_frequency": analysis.control_frequency,
        "outcome": story.outcome.value,
        "fitted_step": story.fitted_step,
        "grokking_step": story.grokking_step,
        "boundary_rule": story.rule,
        "phases": [asdict(phase) for phase in story.phases],
        "featured_sum": list(analysis.pair),
        "featured_neurons": list(analysis.neurons),
        "checkpoints": [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)],
    }


def summary(analysis: Analysis) -> str:
    m, story, ring = analysis.measures, analysis.story, analysis.arithmetic

    featured = ring.written(*analysis.pair, analysis.answer)

    def reached(step: int | None) -> str:
        return "not reached" if step is None else f"by step {step:,}"

    rows = {
        "Outcome": story.outcome.value,
        "Checkpoints": f"{len(analysis.steps):,}, to step {analysis.steps[-1]:,}",
        "Key frequencies": ", ".join(map(str, analysis.key_frequencies)) or "none",
        "Reference step": f"{analysis.steps[analysis.reference]:,}",
        "99% on training pairs": reached(story.fitted_step),
        "99% on test pairs": reached(story.grokking_step),
        **{
            phase.name.capitalize(): f"steps {phase.start:,} to {phase.end:,}"
            + ("" if phase.finished else ", where the run ends")
            for phase in story.phases
            if phase.end > phase.start
        },
        "Boundary rule": story.rule,
        "Final training loss": f"{m.train_loss[-1]:.3g}",
        "Final test loss": f"{m.test_loss[-1]:.3g} (accuracy {m.test_accuracy[-1]:.1%})",
        f"Featured {ring.words.noun}": f"{featured} (mod {ring.modulus})",
        "Featured neurons": ", ".join(map(str, analysis.neurons)),
    }
    return "\n".join(f"{name:<23}{value}" for name, value in rows.items())
