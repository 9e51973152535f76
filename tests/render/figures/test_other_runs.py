"""A run that lacks something gets the figures that it can give, and one line for each of the others."""

import re
from dataclasses import replace

import lacking
import pytest
from figure_faults import faults

from grokfilm.analysis.evidence import evidence_at
from grokfilm.api import FigureOptions, plot
from grokfilm.render.figures.export import RunExporter
from grokfilm.render.figures.numbers import as_csv, as_macros
from grokfilm.render.figures.subject import Subject

# A figure that the run must give, and one that it cannot, with a word of the reason.
EXPECTED = {
    lacking.losses_alone: ("losses", "accuracies", "neither logged"),
    lacking.no_split: ("clock-or-pizza", "filtered", "no split"),
    lacking.logits_alone: ("vernier", "clocks", "no known embedding"),
    lacking.no_ring: ("wall", "spectra", "no ring"),
}


@pytest.mark.parametrize("make", EXPECTED, ids=lambda make: make.__name__)
def test_each_figure_is_drawn_or_says_what_it_needs(make, tmp_path, grokked):
    run, (given, left_out, reason) = make(tmp_path), EXPECTED[make]
    subject = Subject(run, FigureOptions())
    exporter = RunExporter(subject, lambda: evidence_at(run, subject.index))
    pages = {name: exporter.draw(name)[0] for name in exporter.whole_set if not exporter.obstacle(name)}
    assert given in pages and reason in exporter.obstacle(left_out)
    assert {name: found for name, page in pages.items() if (found := faults(page))} == {}

    captions = {name: page.caption for name, page in pages.items()}
    assert not re.search(
        r"\bnan\b|\bNone\b", " ".join([*captions.values(), as_csv(subject), as_macros(subject)])
    )
    commands = [
        re.findall(r"\\grok\w+", as_macros(Subject(each, FigureOptions()))) for each in (run, grokked)
    ]
    assert commands[0] == commands[1]
    if not run.story.dated:
        assert not re.search(r"steps? \d", " ".join(captions.values()))
        assert "is a pizza" in captions.pop("clock-or-pizza")
        assert not re.search(r"\bclocks?\b", " ".join(captions.values()).lower())


@pytest.mark.parametrize(
    "built, words",
    [
        (
            {"layers": 2, "norm": "LayerNorm", "activation": "GELU"},
            "a two-layer transformer with LayerNorm and GELU",
        ),
        ({"family": "mlp", "activation": "square"}, "a one-hidden-layer MLP with quadratic activation"),
        ({"family": None}, "a network"),
    ],
)
def test_a_caption_names_the_real_network(grokked, built, words):
    run = replace(grokked, architecture=replace(grokked.architecture, **built))
    assert f"for {words} trained on 55% of the sums" in plot(run, "losses").caption
