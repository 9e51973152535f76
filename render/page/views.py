"""The page's views, and what each needs of a run."""

from typing import NamedTuple

from ...analysis.results import Analysis
from ...story.labels import capitalised, listed


class View(NamedTuple):
    called: str
    needs: tuple[str, ...]


VIEWS = {
    "sum": View("the scores for one pair", ("logits",)),
    "clocks": View("the clocks", ("keys", "embedding")),
    "table": View("the table", ("logits",)),
    "filtered": View("the filtered network", ("filtered",)),
    "spectra": View("the spectrum", ("ring",)),
    "plaids": View("the neurons", ("neurons",)),
    "restricted": View("the restricted loss", ("keys",)),
    "excluded": View("the excluded loss", ("keys", "split")),
}


def views_of(run: Analysis) -> set[str]:
    return {name for name, view in VIEWS.items() if run.has(*view.needs)}


def left_out(run: Analysis) -> list[str]:
    """A line for each reason that some view is missing."""
    by_reason: dict[str, list[str]] = {}
    for view in VIEWS.values():
        if reason := run.lacks(*view.needs):
            by_reason.setdefault(reason, []).append(view.called)
    return [f"{capitalised(listed(names))}, because {reason}." for reason, names in by_reason.items()]


def spectra_of(run: Analysis) -> dict[str, str]:
    """The title of each spectrum that is drawn, by its name among the measures."""
    if not run.has("ring"):
        return {}
    titles = {}
    if run.has("embedding"):
        titles["spectrum_embedding"] = "Embedding: from numbers into the model"
    if run.key_source == "neuron_logit":
        titles["spectrum_neuron_logit"] = "Readout: from neurons to answers"
    else:
        titles["spectrum_logits"] = "Scores: waves in the answer"
    return titles
