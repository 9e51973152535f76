"""A run's numbers for a paper: the curves as a tidy table, and the headline figures as LaTeX macros."""

import csv
import io
import math

import numpy as np

from ...analysis.report import SCALARS
from ...story import wording
from ...story.labels import listed, percent, short
from .subject import Subject

# What LaTeX prints for a missing reference, and as hard to overlook.
MISSING = r"\textbf{??}"


def as_csv(subject: Subject) -> str:
    """One row for each checkpoint and measure. A measure that the run does not have is left out."""
    run, m = subject.run, subject.run.measures
    rated = [*run.key_frequencies, *filter(None, [run.control_frequency])]
    series: list[tuple[str, int | str, str, np.ndarray]] = [
        (name, "", "", getattr(m, name)) for name in SCALARS
    ]
    for k in run.key_frequencies:
        series.append(("excluded_loss_by_frequency", k, "", m.excluded_loss_by_frequency[:, k - 1]))
    for name in ("clock_sharpness", "clock_error_degrees"):
        series += [(name, k, "", getattr(m, name)[:, i]) for i, k in enumerate(rated)]
    for i, matrix in enumerate(run.shapes):
        series.append(("squared_weights_by_matrix", "", matrix, m.squared_weights_by_matrix[:, i]))

    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(["step", "phase", "measure", "frequency", "matrix", "value"])
    for index, step in enumerate(run.steps):
        phase = next(phase.name for phase in run.story.phases if step <= phase.end)
        writer.writerows(
            [step, phase, *names, values[index]] for *names, values in series if not math.isnan(values[index])
        )
    return text.getvalue()


def as_macros(subject: Subject) -> str:
    """Every run defines the same macros, so that a paper still compiles after a retraining."""
    run, m, settings, story = subject.run, subject.run.measures, subject.run.settings, subject.run.story
    ends = {phase.name: phase.end for phase in story.phases if phase.finished}
    values: dict[str, object] = {
        "identity": run.identity,
        "modulus": run.modulus,
        "operation": run.arithmetic.words.subject,
        "seed": None if run.stated("seed") is None else str(settings.seed),
        "train share": percent(run.trained.mean()),
        "train pairs": int(run.trained.sum()),
        "test pairs": int((~run.trained).sum()),
        "learning rate": _setting(run.stated("lr")),
        "weight decay": _setting(run.stated("weight_decay")),
        "neurons": settings.neurons,
        "parameters": run.parameters,
        "steps": int(run.steps[-1]),
        "outcome": story.outcome.value,
        "key frequencies": listed(run.key_frequencies) or None,
        "key count": len(run.key_frequencies),
        "reference step": int(run.steps[run.reference]),
        "fitted step": story.fitted_step,
        "grokking step": story.grokking_step,
        "peak squared weights": float(m.sum_squared_weights.max()),
        "final squared weights": float(m.sum_squared_weights[-1]),
        "final gini embedding": float(m.gini_embedding[-1]),
        "final gini readout": float(m.gini_neuron_logit[-1]),
        "final single frequency neurons": int(m.single_frequency_neurons[-1]),
    }
    moments: dict[str, int | None] = {"final": int(run.steps[-1])}
    for phase in ("memorisation", "circuit formation", "cleanup"):
        moments[phase.split()[0]] = values[f"{phase.split()[0]} end"] = ends.get(phase)
    for moment, step in moments.items():
        for name in ("train_loss", "test_loss", "restricted_loss", "excluded_loss", "test_accuracy"):
            value = math.nan if step is None else float(getattr(m, name)[run.nearest(step)])
            values[f"{moment} {name}"] = percent(value) if "accuracy" in name and value >= 0 else value
    values["final train accuracy"] = percent(m.train_accuracy[-1])
    return "".join(macro(name, _shown(value)) for name, value in values.items())


def macro(name: str, text: str | None) -> str:
    """Defines \\grokKeyCount for the name "key count"."""
    command = "".join(filter(str.isalpha, name.title()))
    return f"\\newcommand{{\\grok{command}}}{{{MISSING if text is None else wording.as_tex(text)}}}\n"


def _setting(value: float | None) -> str | None:
    return None if value is None else short(value) if 0 < value < 1e-4 else f"{value:g}"


def _shown(value: object) -> str | None:
    if isinstance(value, float):
        return short(value) if math.isfinite(value) else None
    return None if value is None else f"{value:,}" if isinstance(value, int) else str(value)
