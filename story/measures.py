"""How each measure is named, scaled, coloured and explained, for figures, the page and the film.

An entry here is all that a new measure needs to get a figure, a chart on the page and a film curve.
"""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from . import words
from .labels import capitalised, percent, short
from .wording import large

Scale = Literal["log", "linear", "unit", "percent"]
"""`unit` and `percent` both run from 0 to 1."""
Stroke = Literal["thick", "thin", "dashed", "dotted"]


@dataclass(frozen=True)
class Measure:
    noun: str
    """As a sentence calls it: "training loss"."""
    scale: Scale
    colour: str
    """The name of a theme colour."""
    sentence: str = ""
    """How to read it. A measure with a sentence gets a chart of its own; the rest are in charts.py."""
    label: str = ""
    """Beside its curve, if not the noun: "training"."""
    axis: str = ""
    """Along its axis, if not the noun: "loss"."""
    stroke: Stroke = "thick"

    def __post_init__(self) -> None:
        object.__setattr__(self, "label", self.label or self.noun)
        object.__setattr__(self, "axis", self.axis or self.noun)


def _loss(noun: str, label: str, colour: str, stroke: Stroke = "thick") -> Measure:
    return Measure(noun, "log", colour, label=label, axis="loss", stroke=stroke)


def _accuracy(noun: str, label: str, colour: str, stroke: Stroke = "thick") -> Measure:
    return Measure(noun, "percent", colour, label=label, axis="accuracy", stroke=stroke)


def _gini(noun: str, label: str, colour: str, stroke: Stroke = "thick") -> Measure:
    return Measure(noun, "unit", colour, label=label, axis="Gini coefficient", stroke=stroke)


# Keyed by the name that the analysis gives the curve.
MEASURES = {
    "train_accuracy": _accuracy("training accuracy", "training", "train", "thin"),
    "test_accuracy": _accuracy("test accuracy", "test", "test"),
    "all_pairs_accuracy": _accuracy("accuracy on all pairs", "all pairs", "weights"),
    "unaided_accuracy": _accuracy("accuracy of the network as it is", "as it is", "test"),
    "filtered_accuracy": _accuracy("accuracy of the filtered network", "filtered", "restricted", "dashed"),
    "control_accuracy": _accuracy("accuracy of the control", "control", "muted", "dotted"),
    "objective": _loss("training objective", "objective", "train", "thin"),
    "train_loss": _loss("training loss", "training", "train", "thin"),
    "test_loss": _loss("test loss", "test", "test"),
    "all_pairs_loss": _loss("loss on all pairs", "all pairs", "weights"),
    "restricted_loss": _loss("restricted loss", "restricted", "restricted", "dashed"),
    "excluded_loss": _loss("excluded loss", "excluded", "excluded", "dotted"),
    "restricted_loss_train": _loss("restricted training loss", "restricted, training", "restricted"),
    "restricted_loss_test": _loss("restricted test loss", "restricted, test", "ink", "dotted"),
    "worst_excluded_loss": _loss("worst excluded loss", "worst frequency removed", "excluded", "dashed"),
    "filtered_loss": _loss("loss of the filtered network", "filtered", "restricted", "dashed"),
    "control_loss": _loss("loss of the control", "control", "muted", "dotted"),
    "lag": Measure("the ratio", "log", "weights", label="lag", axis="test loss ÷ restricted loss"),
    "gini_embedding": _gini("the embedding’s", "embedding", "embedding", "dashed"),
    "gini_neuron_logit": _gini("the readout’s", "readout", "readout"),
    "sum_squared_weights": Measure("the sum", "linear", "weights", label="total", axis="squared weights"),
    "single_frequency_neurons": Measure(
        "the count",
        "linear",
        "readout",
        "How many neurons have over 85% of their variance in the waves of one frequency.",
        label="neurons",
        axis="single-frequency neurons",
    ),
    "distance_irrelevance": Measure(
        "distance irrelevance",
        "unit",
        "embedding",
        "How little the right answer’s logit depends on the distance between the two numbers (Zhong et al., "
        "2023): it is high for a clock and low for a pizza.",
    ),
    "gradient_symmetricity": Measure("gradient symmetricity", "unit", "readout"),
    "neuron_ipr": Measure(
        "inverse participation ratio",
        "unit",
        "readout",
        "How few frequencies the average neuron uses: 1 for a single one, and 1/n for n of equal power.",
        label="neurons",
    ),
}


def title_of(name: str) -> str:
    """Of the measure's chart. A user's name stays as it was typed."""
    return capitalised(MEASURES[name].axis) if name in MEASURES else name


def measure_of(name: str, values: np.ndarray) -> Measure:
    """The entry for a curve. One that the user logged or computed gets an entry to suit its values."""
    if name in MEASURES:
        return MEASURES[name]
    low, high = (values.min(), values.max()) if len(values) else (0, 0)
    scale: Scale = "linear"
    if re.search(r"acc(uracy)?(?![a-z])", name.lower()) and low >= 0 and high <= 1:
        scale = "percent"
    elif low > 0 and high > 100 * low:
        scale = "log"
    sentence = "The values are the run’s own, logged in training or computed from its checkpoints."
    return Measure("it", scale, "ink", sentence, label=name, axis=name)


def written(value: float, scale: Scale) -> str:
    """A value on that scale, as it is printed."""
    if scale == "percent":
        return percent(value)
    if scale == "log":
        return large(value)
    # A count has no decimals.
    return str(int(value)) if 0 <= value < 100 and value == int(value) else short(value)


def film_words() -> dict[str, str]:
    """All that a film draws of these entries, in English, by the key of its translation."""
    labels = {f"measures.{name}_label": measure.label for name, measure in MEASURES.items()}
    titles = {f"measures.{name}_title": title_of(name) for name in MEASURES}
    return labels | titles


def film_label(name: str) -> str:
    """What stands beside the measure's curve, in the film's language."""
    return words.translated(f"measures.{name}_label", measure_of(name, np.empty(0)).label)


def film_title(name: str) -> str:
    """What stands over the measure's chart, in the film's language."""
    return words.translated(f"measures.{name}_title", title_of(name))
