"""Curves of many runs: a panel for each recipe."""

from collections.abc import Sequence
from dataclasses import replace

from ...story.measures import MEASURES, Measure
from . import cohort_wording as words
from . import panels, seeds
from .cohort import Cohort
from .overlay import Contents
from .seeds import seeds_caption
from .sheet import Canvas


def accuracies(s: Canvas, runs: Cohort) -> str:
    _panel_each(s, runs, MEASURES["test_accuracy"], ("train_accuracy", "test_accuracy"))
    return seeds_caption(runs, "test_accuracy", "Accuracy of", words.medians(runs))


def losses(s: Canvas, runs: Cohort) -> str:
    _panel_each(s, runs, MEASURES["test_loss"], ("train_loss", "test_loss"))
    return seeds_caption(runs, "test_loss", "Loss of")


def progress(s: Canvas, runs: Cohort) -> str:
    _panel_each(
        s, runs, MEASURES["test_loss"], ("train_loss", "test_loss", "restricted_loss", "excluded_loss")
    )
    keyless = sum(not member.has("keys") for member in runs.members)
    return seeds_caption(
        runs,
        "test_loss",
        "Progress measures for",
        "Restricted loss keeps only the logits’ waves in the answer at a run’s own key frequencies, chosen "
        "with hindsight; excluded loss, on training pairs, removes them.",
        f"Runs with no key frequencies, {keyless} here, have neither, so in their recipes these two "
        "are drawn run by run, as hairlines, with no median."
        if keyless
        else "",
    )


def weights(s: Canvas, runs: Cohort) -> str:
    name = "sum_squared_weights"
    totals = seeds.all_points(runs, [name])[1]
    # Without weight decay the total grows so far that the other recipes would lie flat.
    scale = "log" if totals.max() > 20 * totals.min() else "linear"
    _panel_each(s, runs, replace(MEASURES[name], scale=scale), (name,))
    return seeds_caption(runs, name, "The sum of squares of all parameters of")


def _panel_each(s: Canvas, runs: Cohort, entry: Measure, measures: Sequence[str]) -> None:
    """A panel for each recipe, all on the scale of `entry`."""
    measures = [name for name in measures if any(member.has(name) for member in runs.members)]
    legend = [MEASURES[name].label for name in measures] if len(measures) > 1 else []
    titles = [words.title(runs, group) for group in runs.recipes]
    columns = len(runs.values(runs.varied[-1])) if len(runs.varied) > 1 else None
    axes, lift = panels.small_multiples(s, titles, entry.axis, legend, columns)
    extent = seeds.extent(runs, measures, entry)
    for ax, group in zip(axes, runs.recipes, strict=True):
        curves = [seeds.median_curve(s, group, name, MEASURES[name]) for name in measures]
        drawn = [seeds.draw_seeds(s, ax, group, curve, entry.scale == "log") for curve in curves]
        lines = {curve.label: line for curve, (line, _) in zip(curves, drawn, strict=True)}
        series = seeds.series_of(runs, group, lines, [artist for _, others in drawn for artist in others])
        contents = seeds.finish_panel(s, ax, runs, [group], Contents([series], *extent), entry, curves)
        if ax is axes[0] and (legend or contents.is_shared):
            panels.legend(s, ax, contents.handles, lift, panels.legend_width(s, axes))
