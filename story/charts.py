"""Every chart of curves against the training step: its curves, how to read it, and what the run did.

Figures, the page and the film draw these same charts. A measure with a sentence of its own in measures.py,
and any that the user logged or computed, gets a chart without being named here.
"""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

import numpy as np

from ..analysis.results import MAX_CLOCKS, Analysis
from . import findings, values, wording
from .curves import WHOLE_RUN, Chart, Curve, Span, chart_of, curve_of, family
from .labels import capitalised, percent, short
from .measures import MEASURES, title_of
from .wording import caption, sentence, when

MAX_MATRICES = 12


def accuracies(run: Analysis, span: Span) -> Chart:
    chart = chart_of(run, _task_measures(run, "accuracy"), span)
    if not run.has("logits"):
        reading = "The share of right answers, as the training program logged it."
    elif run.has("split"):
        training, test = wording.pair_counts(run)
        reading = (
            f"The share of right answers on the {training:,} training {wording.nouns(run)} "
            f"and on the {test:,} unseen ones that make the test."
        )
    else:
        reading = f"The share of right answers on all {wording.nouns(run)}. {wording.NO_SPLIT}"
    finding = ", and ".join(findings.reaching(run, curve) for curve in chart.curves)
    return replace(chart, reading=reading, finding=sentence(finding))


def losses(run: Analysis, span: Span) -> Chart:
    chart = chart_of(run, _task_measures(run, "loss"), span)
    reading = "The values are those that the training program logged."
    if run.has("logits"):
        is_logged = any(len(curve.steps) > len(run.steps) for curve in chart.curves)
        reading = caption(
            _what_loss_is(run),
            "Values between checkpoints are those that the training program logged." if is_logged else "",
            "" if run.has("split") else wording.NO_SPLIT,
        )
    *others, last = chart.curves
    finding = caption(
        sentence(findings.peak(run, last, "log")),
        sentence(findings.ending(run, others, "log")) if others else "",
    )
    return replace(chart, reading=reading, finding=finding)


def progress(run: Analysis, span: Span) -> Chart:
    chart = chart_of(run, [*_task_measures(run, "loss"), "restricted_loss", "excluded_loss"], span)
    told = [curve for curve in chart.curves if curve.name != "train_loss"]
    excluded = "; excluded loss, on training pairs, removes them, and rises if the model relies on them."
    return replace(
        chart,
        title="Restricted and excluded loss" if run.has("excluded_loss") else "Restricted loss",
        reading=f"{_restricted_keeps(run)}, and falls if they can do the task alone"
        + (excluded if run.has("excluded_loss") else "."),
        finding=sentence(findings.course(run, told, "log", "circuit formation")),
    )


def filtered(run: Analysis, span: Span) -> Chart:
    chart = chart_of(run, ["unaided_accuracy", "filtered_accuracy", "control_accuracy"], span)
    steps = findings.shared_steps(chart.curves)
    table = np.array([[findings.value_at(curve, step) for step in steps] for curve in chart.curves])
    widest = int((table[1] - table[0]).argmax())
    plain, kept, *control = (percent(value) for value in table[:, widest])
    finding = "Filtering helps at none of these steps."
    if table[1, widest] > table[0, widest]:
        finding = f"Filtering helps most {when(run, steps[widest])}, from {plain} to {kept}"
        finding += f", where the control gets {control[0]}." if control else "."
    reading = caption(
        f"Accuracy on the {wording.nouns(run)} that are unseen in both orders. The filtered network keeps "
        "only the key frequencies in the embeddings and in each pair’s logits, with no further training.",
        "The control keeps other frequencies instead." if control else "",
    )
    return replace(chart, title="Filtered accuracy", reading=reading, finding=finding)


def lag(run: Analysis, span: Span) -> Chart:
    chart = chart_of(run, ["lag"], span)
    return replace(
        chart,
        title="Lag",
        reading="Test loss divided by restricted loss: above 1, the whole model lags behind its own waves "
        "at the key frequencies.",
        finding=sentence(findings.peak(run, chart.curves[0], "log")),
        level=1,
    )


def excluded(run: Analysis, span: Span) -> Chart:
    ks, m = named_keys(run), run.measures
    each = family(
        [f"k = {k}" for k in ks], run.steps, m.excluded_loss_by_frequency[:, np.array(ks) - 1], span
    )
    whole = Curve("train_loss", "none removed", "training loss", run.steps, m.train_loss, "ink").within(span)
    worst = int(np.argmax([curve.values[-1] for curve in each]))
    reading = caption(
        f"Training loss with the logits’ wave in {wording.result(run)} removed at one key frequency $k$: "
        "the higher a curve, the more the model relies on that frequency.",
        _only_the_strongest(run),
    )
    finding = (
        f"Removing frequency {ks[worst]} does most harm {when(run, whole.steps[-1])}: "
        f"the loss is {short(each[worst].values[-1])}, against {short(whole.values[-1])}."
    )
    return Chart("Excluded loss by frequency", "excluded loss", "log", [*each, whole], reading, finding)


def restricted(run: Analysis, span: Span) -> Chart:
    chart = chart_of(run, ["restricted_loss_train", "restricted_loss_test", "worst_excluded_loss"], span)
    training, test = wording.pair_counts(run)
    on_all = (training * run.measures.train_loss + test * run.measures.test_loss) / (training + test)
    whole = Curve("whole", "whole model, all pairs", "the whole model’s", run.steps, on_all, "muted", "thin")
    return replace(
        chart,
        title="Restricted training and test loss",
        curves=[*chart.curves, whole.within(span)],
        reading=f"{_restricted_keeps(run)}. It depends on the answer alone, so its values on training and "
        "test pairs agree by construction; the evidence is in when it falls. Also shown is the training "
        "loss without the one frequency that matters most at each step, which needs no hindsight.",
        finding=sentence(
            findings.course(run, [chart.curves[1], whole.within(span)], "log", "circuit formation")
        ),
    )


def gini(run: Analysis, span: Span) -> Chart:
    chart = chart_of(run, ["gini_embedding", "gini_neuron_logit"], span)
    parts = {"gini_embedding": wording.embedding(run), "gini_neuron_logit": "the neurons’ readout W_L"}
    spread = " and ".join(parts[curve.name] for curve in chart.curves)
    return replace(
        chart,
        reading=f"How unevenly the Fourier norms of {spread} are spread: 0 is a flat spectrum, and 1 a "
        "single spike.",
        finding=sentence(findings.course(run, chart.curves, "unit", "cleanup")),
    )


def weights(run: Analysis, span: Span) -> Chart:
    chart = chart_of(run, ["sum_squared_weights"], span)
    decay = wording.steady(run, "weight_decay")
    count = f"{run.parameters:,} " if run.has("weights") else ""
    under = f", under weight decay {decay:g}" if decay else ""
    return replace(
        chart,
        reading=f"The sum of the squares of all {count}parameters{under}.",
        finding=sentence(findings.peak(run, chart.curves[0], "linear")),
    )


def matrices(run: Analysis, span: Span) -> Chart:
    names, squares = list(run.shapes), run.measures.squared_weights_by_matrix
    last = np.flatnonzero(run.steps <= span[1])[-1]
    largest = sorted(np.argsort(-squares.max(0), kind="stable")[:MAX_MATRICES])
    curves = family([names[i] for i in largest], run.steps, squares[:, largest], span)
    reading = caption(
        "The sum of squares of each weight matrix and bias; the smallest values may fall below the axis.",
        f"The largest {len(curves)} of the {len(names)} are drawn." if len(curves) < len(names) else "",
    )
    finding = (
        f"{names[squares[last].argmax()]} holds the largest share {run.at_step(last)}, "
        f"{percent(squares[last].max() / squares[last].sum())}."
    )
    # Biases start at zero, and the decades that they climb through would flatten everything else.
    return Chart("Squared weights by matrix", "squared weights", "log", curves, reading, finding, None, 5)


def sharpness(run: Analysis, span: Span) -> Chart:
    ks, columns = named_keys(run), run.measures.clock_sharpness
    columns_shown = columns[:, [run.key_frequencies.index(k) for k in ks]]
    curves = family([f"k = {k}" for k in ks], run.steps, columns_shown, span)
    mean = Curve("mean", "", "mean sharpness", run.steps, columns_shown.mean(1), "ink").within(span)
    if run.control_frequency:
        label = f"k = {run.control_frequency} (control)"
        curves.append(
            Curve("control", label, label, run.steps, columns[:, -1], "muted", "dotted").within(span)
        )
    accuracy = curve_of(run, _task_measures(run, "accuracy")[-1], span)
    curves.append(replace(accuracy, label=accuracy.noun, colour="ink"))
    reading = caption(
        f"Sharpness is the mean cosine, over {wording.judged_pairs(run)}, of the angle between the right "
        f"answer and where the logits point on the {values.clock(run)} of frequency $k$.",
        _only_the_strongest(run),
        "The control is not a key frequency." if run.control_frequency else "",
    )
    finding = sentence(findings.course(run, [mean, accuracy], "unit", "circuit formation"))
    title = capitalised(f"{values.clock(run)} sharpness")
    return Chart(title, "sharpness or accuracy", "unit", curves, reading, finding)


def _alone(run: Analysis, measure: str, span: Span) -> Chart:
    chart = chart_of(run, [measure], span)
    return replace(chart, finding=sentence(findings.peak(run, chart.curves[0], chart.scale)))


@dataclass(frozen=True)
class ChartEntry:
    summary: str
    build: Callable[[Analysis, Span], Chart]
    needs: tuple[str, ...] = ()
    """All of these, as `Analysis.has` knows them."""
    any_of: tuple[str, ...] = ()
    """And one of these curves, if any are named."""

    @property
    def uses_keys(self) -> bool:
        return "keys" in self.needs

    def obstacle(self, run: Analysis, span: Span = WHOLE_RUN) -> str | None:
        """Why this run cannot give the chart, in one line. None if it can."""
        if reason := run.lacks(*self.needs):
            return reason
        if self.any_of and not any(map(run.has, self.any_of)):
            return run.lacks(self.any_of[0])
        if len(self.steps(run, span)) == 0:
            return "nothing was measured in this range of steps"
        return None

    def steps(self, run: Analysis, span: Span = WHOLE_RUN) -> np.ndarray:
        """Those at which its main curves have values."""
        known = [run.curve(measure).steps for measure in self.any_of if run.has(measure)]
        steps = np.unique(np.concatenate(known or [run.steps]))
        return steps[(steps >= span[0]) & (steps <= span[1])]


def entry_for(measure: str) -> ChartEntry:
    """For the chart of that measure alone."""
    return ChartEntry(title_of(measure), lambda run, span: _alone(run, measure, span), any_of=(measure,))


_KEYS, _KEYS_AND_SPLIT = ("keys",), ("keys", "split")
CHARTS = {
    "accuracies": ChartEntry(
        "Training and test accuracy",
        accuracies,
        any_of=("test_accuracy", "train_accuracy", "all_pairs_accuracy"),
    ),
    "losses": ChartEntry(
        "Training and test loss", losses, any_of=("test_loss", "train_loss", "all_pairs_loss")
    ),
    "progress": ChartEntry(
        "Training, test, restricted and excluded loss", progress, _KEYS, ("restricted_loss",)
    ),
    "filtered": ChartEntry(
        "Accuracy with only the key frequencies kept",
        filtered,
        (*_KEYS_AND_SPLIT, "filtered"),
        ("filtered_accuracy",),
    ),
    "lag": ChartEntry("Test loss divided by restricted loss", lag, _KEYS_AND_SPLIT, ("lag",)),
    "excluded": ChartEntry("Excluded loss for each key frequency", excluded, _KEYS_AND_SPLIT),
    "restricted": ChartEntry("Restricted loss on training and test pairs", restricted, _KEYS_AND_SPLIT),
    "sharpness": ChartEntry("Clock sharpness beside test accuracy", sharpness, _KEYS),
    "gini": ChartEntry(
        "Sparsity of the embedding's and readout's spectra",
        gini,
        any_of=("gini_embedding", "gini_neuron_logit"),
    ),
    "weights": ChartEntry("Sum of squared weights", weights, any_of=("sum_squared_weights",)),
    "matrices": ChartEntry("Squared weights of each matrix", matrices, ("weights",)),
    **{name.replace("_", "-"): entry_for(name) for name, measure in MEASURES.items() if measure.sentence},
}


def own_charts(run: Analysis, taken: Collection[str] = CHARTS) -> dict[str, ChartEntry]:
    """One for each measure that the user logged or computed, under a name that is not `taken`."""
    entries: dict[str, ChartEntry] = {}
    for measure in run.curve_names:
        if measure not in MEASURES:
            entries[wording.free_name(measure, {*taken, *entries})] = entry_for(measure)
    return entries


def charts_of(run: Analysis) -> dict[str, Chart]:
    """Every chart that the run can give, by name."""
    entries = CHARTS | own_charts(run)
    return {name: entry.build(run, WHOLE_RUN) for name, entry in entries.items() if not entry.obstacle(run)}


def named_keys(run: Analysis) -> list[int]:
    """The key frequencies, or the strongest of them if there are too many to label."""
    if not run.key_frequencies:
        return []
    strength = run.spectrum[run.reference]
    return sorted(sorted(run.key_frequencies, key=lambda k: -strength[k - 1])[:MAX_CLOCKS])


def _task_measures(run: Analysis, kind: str) -> list[str]:
    """Of training and test if the run has both. Else what it has of them, and then that on all pairs."""
    apart = [name for name in (f"train_{kind}", f"test_{kind}") if name in run.curve_names]
    on_all = [f"all_pairs_{kind}"] if f"all_pairs_{kind}" in run.curve_names else []
    return apart if len(apart) == 2 else [*apart, *on_all]


def _what_loss_is(run: Analysis) -> str:
    if run.settings.loss == "squared-error":
        return (
            "Loss is the mean squared error of the outputs, which should be 1 for the right answer, else 0."
        )
    return (
        "Cross-entropy loss is the model’s surprise at the right answer: "
        f"a uniform guess scores {short(math.log(run.modulus))}, and confident mistakes score more."
    )


def _restricted_keeps(run: Analysis) -> str:
    return f"Restricted loss keeps only the logits’ waves in {wording.result(run)} at the key frequencies"


def _only_the_strongest(run: Analysis) -> str:
    shown, total = len(named_keys(run)), len(run.key_frequencies)
    return f"Only the {shown} strongest of the {total} key frequencies are drawn." if shown < total else ""
