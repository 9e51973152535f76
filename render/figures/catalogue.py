"""Every figure by name. Light to import: a figure's module loads only when it is drawn."""

from dataclasses import dataclass
from typing import Literal

from ...story.charts import CHARTS, ChartEntry, entry_for
from ...story.measures import MEASURES

CURVE, STEP, STRIP, AGAINST = ("curve",), ("step",), ("strip",), ("against",)


@dataclass(frozen=True)
class Entry:
    summary: str
    drawer: str
    """module.function, which draws on a `Sheet`, or on a `Canvas` for many runs, and returns the caption."""
    shows: tuple[str, ...]
    """A curve, a step or a strip: decides which of the options that choose steps apply."""
    needs: tuple[str, ...] = ()
    """As `Analysis.has` knows them."""
    wide: bool = False
    """Takes the full page width unless told otherwise."""
    needs_evidence: bool = False
    any_at_reference: tuple[str, ...] = ()
    """Curves of which one must have a value at the reference checkpoint."""
    chart: ChartEntry | None = None
    """The chart that it draws, which the drawer is given. It has needs of its own."""
    measure: str | None = None
    """For many runs, the one measure that it draws, which the drawer is given."""
    layout: Literal["panels", "colours", "series", "cells"] = "panels"
    """For many runs, how it tells recipes apart, which decides how many it has room for."""


def chart_figure(chart: ChartEntry, drawer: str = "curves.one_chart") -> Entry:
    return Entry(chart.summary, drawer, CURVE, chart=chart)


def measure_figure(measure: str, summary: str = "") -> Entry:
    return Entry(
        summary or f"{measure} of every recipe",
        "coloured.one_measure",
        (*CURVE, *AGAINST),
        measure=measure,
        layout="colours",
    )


_CLOCKS, _FILTERED = ("keys", "embedding"), ("filtered", "filtered_accuracy")
FIGURES = {
    **{name: chart_figure(chart) for name, chart in CHARTS.items() if name != "filtered"},
    # Every run has this one, since `make` draws it. Without key frequencies it is the losses alone.
    "progress": Entry(CHARTS["progress"].summary, "curves.progress", CURVE, chart=CHARTS["losses"]),
    "matrices": chart_figure(CHARTS["matrices"], "curves.matrices"),
    "filtered-accuracy": chart_figure(CHARTS["filtered"]),
    "four-panel": Entry(
        "The four progress measures",
        "curves.four_panel",
        CURVE,
        ("keys", "split", "weights", "embedding"),
        wide=True,
    ),
    "spectra": Entry("Fourier spectra of the embedding and readout", "spectra.spectra", STEP, ("ring",)),
    "spectra-history": Entry(
        "Those spectra through training", "spectra.history", CURVE, ("ring",), wide=True
    ),
    "logit-spectrum": Entry(
        "The logits' spectrum in a and b", "spectra.logit_spectrum", STEP, ("ring",), needs_evidence=True
    ),
    "ablations": Entry(
        "Loss with each frequency removed", "spectra.ablations", STEP, ("ring",), needs_evidence=True
    ),
    "clocks": Entry("The clocks, with the star and ring of one sum", "clocks.clocks", STEP, _CLOCKS),
    "vernier": Entry("The clocks' waves adding up to one answer", "vernier.vernier", STEP, ("keys",)),
    "clock-or-pizza": Entry(
        "The run between a known clock and a known pizza",
        "pizza.clock_or_pizza",
        (),
        ("keys",),
        any_at_reference=("distance_irrelevance", "gradient_symmetricity"),
    ),
    "plaids": Entry("Neurons' activations over all pairs", "plaids.plaids", STEP, ("neurons",)),
    "plaid-shares": Entry("One neuron split into its waves", "plaids.shares", STEP, ("neurons", "ring")),
    "landscape": Entry("One neuron as a lit landscape", "landscape.landscape", STEP, ("neurons",)),
    "wall": Entry("Every neuron, sorted by clock and phase", "wall.wall", STEP, ("neurons",), wide=True),
    "neurons": Entry(
        "Variance explained by one frequency, over all neurons", "plaids.neurons", STEP, ("neurons", "ring")
    ),
    "attention": Entry(
        "Each head's attention to a", "plaids.attention", STEP, ("attention",), needs_evidence=True
    ),
    "table": Entry("Which sums the model gets right", "table.table", STEP, ("logits",)),
    "filtered": Entry("Unseen sums, with only the key frequencies kept", "table.filtered", STEP, _FILTERED),
    "clocks-strip": Entry("The clocks through training", "clocks.strip", STRIP, _CLOCKS),
    "plaids-strip": Entry("The plaids through training", "plaids.strip", STRIP, ("neurons",)),
    "wall-strip": Entry("The wall through training", "wall.strip", STRIP, ("neurons",), wide=True),
    "table-strip": Entry("The table through training", "table.strip", STRIP, ("logits",), wide=True),
    "poster": Entry("The run on one page", "poster.poster", (*CURVE, *STEP), ("logits",), wide=True),
}

# For many runs. A need is met if any run meets it. A wide one takes a column if it has a single panel.
SWEEP_FIGURES = {
    "methods": Entry(
        "Each method against the baseline",
        "methods.methods",
        (*CURVE, *AGAINST),
        ("test_accuracy",),
        layout="colours",
    ),
    "accuracies": Entry(
        "Training and test accuracy over seeds", "bands.accuracies", CURVE, ("test_accuracy",), wide=True
    ),
    "losses": Entry("Training and test loss over seeds", "bands.losses", CURVE, ("test_loss",), wide=True),
    "progress": Entry("The four losses over seeds", "bands.progress", CURVE, ("keys",), wide=True),
    "weights": Entry(
        "Sum of squared weights over seeds", "bands.weights", CURVE, ("sum_squared_weights",), wide=True
    ),
    "test-accuracy": measure_figure("test_accuracy", "Every recipe's test accuracy"),
    "test-loss": measure_figure("test_loss", "Every recipe's test loss"),
    "grokking": Entry(
        "The grokking step against a setting", "delays.grokking", AGAINST, ("judged",), layout="series"
    ),
    "phase-diagram": Entry(
        "The outcome over two settings", "diagrams.outcomes", AGAINST, ("judged",), layout="cells"
    ),
    "steps-diagram": Entry(
        "Steps to generalise over two settings", "diagrams.steps", AGAINST, ("judged",), layout="cells"
    ),
    "frequencies": Entry("Key frequencies by seed", "frequencies.frequencies", (), ("keys",), wide=True),
}

# Drawn only when they are named.
MEASURE_FIGURES = {name.replace("_", "-"): chart_figure(entry_for(name)) for name in MEASURES}
SWEEP_MEASURE_FIGURES = {name.replace("_", "-"): measure_figure(name) for name in MEASURES}
