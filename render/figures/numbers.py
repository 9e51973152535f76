"""A run's numbers for a paper: the curves as a tidy table, and the headline figures as LaTeX macros."""

import csv
import io
import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ...analysis.results import Analysis
from ...story import wording
from ...story.labels import listed, percent, short
from ...story.measures import MEASURES, measure_of, written
from ...story.moments import Moments
from . import latex
from .spelling import spelt
from .subject import Subject

AT_BOUNDARIES = ("train_loss", "test_loss", "restricted_loss", "excluded_loss", "test_accuracy")


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    """A spreadsheet would run a name that starts like a formula, so that gets an apostrophe first."""
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    for row in rows:
        writer.writerow(f"'{x}" if isinstance(x, str) and x.startswith(tuple("=+-@\t\r")) else x for x in row)
    return text.getvalue()


def as_csv(subject: Subject) -> str:
    """One row for each step and measure. A measure that the run does not have is left out."""
    run, phases = subject.run, subject.run.story.phases
    names = [spelt(phase.name, subject.options.spelling) for phase in phases]
    rows = []
    for measure, frequency, matrix, steps, values in _series(run):
        places = np.searchsorted([phase.end for phase in phases], steps).clip(0, len(phases) - 1)
        rows += [
            (step, names[place], measure, frequency, matrix, value)
            for step, place, value in zip(steps.tolist(), places, values.tolist(), strict=True)
            if not math.isnan(value)
        ]
    rows.sort(key=lambda row: row[0])
    if not run.story.dated:
        rows = [("", *row[1:]) for row in rows]
    return csv_text([("step", "phase", "measure", "frequency", "matrix", "value"), *rows])


def _series(run: Analysis) -> Iterator[tuple[str, int | str, str, np.ndarray, np.ndarray]]:
    """Each one's measure, frequency and matrix, then its steps and values."""
    frame, m = run.to_dataframe(), run.measures
    for name in frame.columns:
        yield name, "", "", frame.index.to_numpy(), frame[name].to_numpy()
    if run.has("keys", "split"):
        for k in run.key_frequencies:
            yield "excluded_loss_by_frequency", k, "", run.steps, m.excluded_loss_by_frequency[:, k - 1]
    if run.has("keys"):
        for name in ("clock_sharpness", "clock_error_degrees"):
            for place, k in enumerate(filter(None, [*run.key_frequencies, run.control_frequency])):
                yield name, k, "", run.steps, getattr(m, name)[:, place]
    if run.has("weights"):
        for place, matrix in enumerate(run.shapes):
            yield "squared_weights_by_matrix", "", matrix, run.steps, m.squared_weights_by_matrix[:, place]


def as_macros(subject: Subject) -> str:
    """Apart from its own measures, every run defines the same macros, so a paper survives a retraining."""
    run, spelling = subject.run, subject.options.spelling
    values = _recipe(run) | _outcome(run) | _measures(run)
    values["outcome"] = spelt(run.story.outcome.value, spelling)
    return latex.macros({name: _shown(value) for name, value in values.items()})


def _recipe(run: Analysis) -> dict[str, object]:
    share, has_table = wording.train_share(run), run.has("logits")
    training, test = (None, None) if share is None else wording.pair_counts(run)
    return {
        "identity": run.identity,
        "method": run.method,
        "network": wording.network(run) if has_table else None,
        "modulus": run.modulus if has_table else None,
        "operation": run.arithmetic.words.subject if has_table else None,
        "seed": None if run.stated("seed") is None else str(run.settings.seed),
        "train share": None if share is None else percent(share),
        "train pairs": training,
        "test pairs": test,
        "learning rate": _setting(run.stated("lr")),
        "weight decay": _setting(run.stated("weight_decay")),
        "neurons": run.architecture.neurons or None,
        "parameters": run.parameters or None,
    }


def _outcome(run: Analysis) -> dict[str, object]:
    story = run.story
    values: dict[str, object] = {
        "steps": int(run.steps[-1]) if story.dated else None,
        "key frequencies": listed(run.key_frequencies) or None,
        "key count": len(run.key_frequencies) if run.has("ring") else None,
        "reference step": int(run.steps[run.reference]) if story.dated and run.has("logits") else None,
        "fitted step": story.fitted_step,
        "grokking step": story.grokking_step,
    }
    for name in ("memorisation", "circuit formation", "cleanup"):
        phase, word = story.phase(name), name.split()[0]
        end = values[f"{word} end"] = phase.end if phase and phase.finished else None
        # The values are those of the nearest checkpoint, so a paper needs its step to quote them truly.
        step = values[f"{word} checkpoint"] = None if end is None else int(run.steps[run.nearest(end)])
        for measure in AT_BOUNDARIES:
            values[f"{word} {measure}"] = _written(run, measure, Moments(run).measured(measure, step))
    return values


def _measures(run: Analysis) -> dict[str, object]:
    def pick(name: str, which: str) -> str | None:
        values = run.curve(name).values if run.has(name) else None
        return (
            None if values is None else _written(run, name, values[-1] if which == "final" else values.max())
        )

    own = [name for name in run.curve_names if name not in MEASURES]
    return {
        "peak squared weights": pick("sum_squared_weights", "peak"),
        "final squared weights": pick("sum_squared_weights", "final"),
        "final gini readout": pick("gini_neuron_logit", "final"),
        **{f"final {name}": pick(name, "final") for name in (*MEASURES, *own)},
        **{f"peak {name}": pick(name, "peak") for name in own},
    }


def _written(run: Analysis, name: str, value: float | None) -> str | None:
    return None if value is None else written(value, measure_of(name, run.curve(name).values).scale)


def _setting(value: float | None) -> str | None:
    return None if value is None else short(value) if 0 < value < 1e-4 else f"{value:g}"


def _shown(value: object) -> str | None:
    return None if value is None else f"{value:,}" if isinstance(value, int) else str(value)
