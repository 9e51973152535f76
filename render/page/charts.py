"""The curves, each with two sentences: how to read it, and what this run did."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...analysis.results import MAX_CLOCKS, Analysis
from ...story.labels import CURVES, listed, percent, power_of_ten, short
from ...story.wording import at_step, large
from . import colours

MOST_POINTS = 1200


@dataclass(frozen=True)
class Line:
    label: str
    colour: colours.Colour
    values: np.ndarray
    dashed: bool = False


@dataclass(frozen=True)
class Chart:
    name: str
    title: str
    lines: Sequence[Line]
    reading: str
    finding: str
    scale: str = "log"
    """log, linear, unit (from 0 to 1) or percent."""
    written: Callable[[float], str] = short
    decades: float = math.inf
    """How far below its top a logarithmic axis may reach."""
    steps: np.ndarray | None = None
    """Set if the values are not those of the run's checkpoints."""


def charts_of(run: Analysis, shown: Sequence[int]) -> list[dict[str, Any]]:
    """Long curves are thinned, but keep the checkpoints in `shown`."""
    circuit = _of_the_circuit(run) if run.key_frequencies else ()
    charts = [*_of_the_task(run), *_as_logged(run), *circuit, *_of_the_weights(run)]
    return [_plotted(chart, run.steps, run.steps[list(shown)]) for chart in charts]


def _measure(run: Analysis, name: str, suffix: str = "") -> Line:
    style = CURVES[name]
    return Line(style.label + suffix, colours.named(style.colour), getattr(run.measures, name), style.dashed)


def _family(names: Sequence[str], columns: np.ndarray) -> list[Line]:
    wheel = colours.wheel(len(names))
    return [Line(name, wheel[i], columns[:, i], dashed=i % 2 == 1) for i, name in enumerate(names)]


def _peak(run: Analysis, subject: str, values: np.ndarray, written: Callable[[float], str] = short) -> str:
    peak, last = int(values.argmax()), len(values) - 1
    ending = f"{written(values[last])} {at_step(run, last)}"
    if peak == last:
        return f"{subject} is {ending}"
    return f"{subject} is largest, {written(values[peak])}, {at_step(run, peak)}, and is {ending}"


def _course(run: Analysis, phase_name: str, *lines: Line) -> str:
    """How some curves change over a phase, or over the run if no two checkpoints span that phase."""
    phase, last = run.story.phase(phase_name), len(run.steps) - 1
    if not last:
        return f"At step {run.steps[0]:,}, {listed(f'{x.label} is {short(x.values[0])}' for x in lines)}."
    start, end = (run.nearest(phase.start), run.nearest(phase.end)) if phase else (0, 0)
    start, end = (start, end) if start < end else (0, last)
    changes = [
        f"{x.label} {'goes ' * (not i)}from {short(x.values[start])} to {short(x.values[end])}"
        for i, x in enumerate(lines)
    ]
    return f"Between steps {run.steps[start]:,} and {run.steps[end]:,}, {listed(changes)}."


def _of_the_task(run: Analysis) -> Iterator[Chart]:
    m, story, nouns = run.measures, run.story, f"{run.arithmetic.words.noun}s"

    def reaches(step: int | None, accuracy: np.ndarray) -> str:
        return f"ends at {percent(accuracy[-1])}" if step is None else f"has reached 99% by step {step:,}"

    yield Chart(
        "accuracy",
        "Accuracy",
        [_measure(run, "train_accuracy"), _measure(run, "test_accuracy")],
        f"The share of right answers on the {run.trained.sum():,} training {nouns} "
        f"and on the {(~run.trained).sum():,} unseen ones that make the test.",
        f"Training accuracy {reaches(story.fitted_step, m.train_accuracy)}, "
        f"and test accuracy {reaches(story.grokking_step, m.test_accuracy)}.",
        scale="percent",
        written=percent,
    )
    yield Chart(
        "losses",
        "Loss",
        [_measure(run, "train_loss"), _measure(run, "test_loss")],
        "Loss is the model’s surprise at the right answer: "
        f"a uniform guess scores {short(math.log(run.modulus))}, and confident mistakes score more.",
        f"{_peak(run, 'Test loss', m.test_loss)}, when training loss is {short(m.train_loss[-1])}.",
    )


def _as_logged(run: Analysis) -> Iterator[Chart]:
    logs = {name: log for name in CURVES if (log := run.logged.get(name)) and len(log.steps)}
    if not logs:
        return
    steps, lines = np.unique(np.concatenate([log.steps for log in logs.values()])), []
    for name, log in logs.items():
        values = np.full(len(steps), np.nan)
        values[np.searchsorted(steps, log.steps)] = log.values
        lines.append(Line(CURVES[name].label, colours.named(CURVES[name].colour), values))
    yield Chart(
        "logged",
        "Loss, as logged in training",
        lines,
        "The program that trained this model recorded these; the other curves are measured from its weights.",
        f"Its log has {len(steps):,} entries, from step {steps[0]:,} to {steps[-1]:,}.",
        steps=steps,
    )


def _of_the_circuit(run: Analysis) -> Iterator[Chart]:
    m, last, result = run.measures, len(run.steps) - 1, run.arithmetic.line_names[2]
    restricted, excluded = (_measure(run, f"{name}_loss") for name in ("restricted", "excluded"))
    yield Chart(
        "progress",
        "Restricted and excluded loss",
        [_measure(run, "train_loss"), _measure(run, "test_loss"), restricted, excluded],
        "Restricted loss keeps only the key frequencies’ part of the scores, and falls if they can do the "
        "task alone; excluded loss removes that part, and rises if the training set depends on it.",
        _course(run, "circuit formation", restricted, excluded),
    )
    yield Chart(
        "lag",
        "The lag",
        [Line("test ÷ restricted loss", colours.named("weights"), m.lag)],
        "Above 1, the key frequencies alone do better than the whole model does on the test.",
        f"{_peak(run, 'The ratio', m.lag, large)}.",
        written=large,
    )
    strength = m.spectrum_neuron_logit[run.reference]
    ks = sorted(sorted(run.key_frequencies, key=lambda k: -strength[k - 1])[:MAX_CLOCKS])
    each = m.excluded_loss_by_frequency[:, np.array(ks) - 1]
    which = (
        "key frequency" if len(ks) == len(run.key_frequencies) else f"of the {len(ks)} strongest frequencies"
    )
    yield Chart(
        "excluded",
        "Excluded loss, by frequency",
        [*_family([f"k = {k}" for k in ks], each), Line("none", colours.named("train"), m.train_loss)],
        f"Training loss with one {which} removed: the higher a line, the more the model relies on it.",
        f"Removing {ks[each[last].argmax()]} does most harm {at_step(run, last)}, "
        f"giving {short(each[last].max())} against {short(m.train_loss[last])}.",
    )
    on_train = Line("training", colours.named("train"), m.restricted_loss_train)
    on_test = Line("test", colours.named("test"), m.restricted_loss_test, dashed=True)
    yield Chart(
        "restricted",
        "Restricted loss, training and test",
        [on_train, on_test],
        f"The restricted scores depend on {result} alone, so these two nearly agree by construction; "
        "the evidence of a circuit is in whether they fall.",
        _course(run, "circuit formation", on_train, on_test),
    )


def _of_the_weights(run: Analysis) -> Iterator[Chart]:
    m, last, names = run.measures, len(run.steps) - 1, list(run.shapes)
    ginis = [_measure(run, "gini_embedding"), _measure(run, "gini_neuron_logit")]
    yield Chart(
        "gini",
        "Gini coefficient",
        ginis,
        "How unevenly the weights are spread over frequencies: 0 is a flat spectrum, and 1 a single spike.",
        _course(run, "cleanup", *ginis),
        scale="unit",
    )
    decay = run.stated("weight_decay")
    yield Chart(
        "weights",
        "Squared weights",
        [_measure(run, "sum_squared_weights")],
        f"The sum of the squares of all {run.parameters:,} parameters"
        + (f", which a weight decay of {decay:g} pulls down." if decay else "."),
        f"{_peak(run, 'It', m.sum_squared_weights)}.",
        scale="linear",
    )
    squares = m.squared_weights_by_matrix
    yield Chart(
        "matrices",
        "Squared weights, by matrix",
        _family(names, squares),
        "The same sum for each matrix and bias; the smallest values may fall below the axis.",
        f"{names[squares[last].argmax()]} holds the largest share {at_step(run, last)}, "
        f"{percent(squares[last].max() / squares[last].sum())}.",
        decades=5,
    )


def _plotted(chart: Chart, checkpoints: np.ndarray, shown: np.ndarray) -> dict[str, Any]:
    """Heights to draw and texts to show, so that the page has no number to work out or to format."""
    steps = checkpoints if chart.steps is None else chart.steps
    values = np.array([line.values for line in chart.lines], float)
    kept = np.isin(steps, shown)
    for row in values:
        kept[_outline(row)] = True
    steps, values = steps[kept], values[:, kept]
    with np.errstate(divide="ignore", invalid="ignore"):
        heights = np.log10(values) if chart.scale == "log" else values
    drawn = heights[np.isfinite(heights)]
    low, high = (float(drawn.min()), float(drawn.max())) if drawn.size else (0, 0)
    ticks = None
    if chart.scale == "log":
        low = math.floor(max(low, high - chart.decades))
        high = max(high + 0.04 * (high - low), low + 1)
        gap = math.ceil((high - low) / 5)
        ticks = [(n, power_of_ten(n)) for n in range(low, math.floor(high) + 1) if n % gap == 0]
    elif chart.scale == "linear":
        low, high = 0, 1.05 * high
    else:
        low, high = 0, 1.02
        ticks = [(x, percent(x) if chart.scale == "percent" else f"{x:g}") for x in (0, 0.5, 1)]
    return {
        "name": chart.name,
        "title": chart.title,
        "note": f"{chart.reading} {chart.finding}",
        "steps": steps.tolist(),
        "range": [low, high],
        "ticks": ticks,
        "lines": [
            {
                "label": line.label,
                "colour": line.colour,
                "dashed": line.dashed,
                "heights": [round(y, 3) if math.isfinite(y) else None for y in ys],
                "texts": [chart.written(x) if math.isfinite(x) else "–" for x in xs],
            }
            for line, ys, xs in zip(chart.lines, heights.tolist(), values.tolist(), strict=True)
        ],
    }


def _outline(values: np.ndarray) -> np.ndarray:
    """The points that draw a curve. A long one keeps each stretch's highest, so that no spike is lost."""
    known = np.flatnonzero(np.isfinite(values))
    if len(known) <= MOST_POINTS:
        return known
    peaks = [part[values[part].argmax()] for part in np.array_split(known, MOST_POINTS // 2)]
    return np.array([known[0], *peaks, known[-1]])
