"""Curves of many runs: the median over seeds, in a band from the least to the most."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ...story.wording import caption
from . import cohort_wording as words
from . import panels
from .charts import Chart, Curve, draw_curve, family, steps_along, styled, value_axis
from .cohort import Cohort, Group
from .sheet import Canvas

ACCURACY = Chart("accuracy", (), limits=(0, 1), percent=True)
LOSS = Chart("loss", (), log=True)
LOSSES = ("train_loss", "test_loss")


def accuracies(s: Canvas, runs: Cohort) -> str:
    _panel_each(s, runs, ACCURACY, ("train_accuracy", "test_accuracy"))
    return _caption(runs, "Accuracy of", words.medians(runs.recipes))


def losses(s: Canvas, runs: Cohort) -> str:
    _panel_each(s, runs, LOSS, LOSSES)
    return _caption(runs, "Cross-entropy loss of")


def progress(s: Canvas, runs: Cohort) -> str:
    _panel_each(s, runs, LOSS, (*LOSSES, "restricted_loss", "excluded_loss"))
    keyless = words.keyless(runs.members)
    return _caption(
        runs,
        "Progress measures for",
        "Restricted loss keeps only the logits' waves in the answer at a run's own key frequencies, chosen "
        "with hindsight; excluded loss, on training pairs, removes them.",
        f"Runs with no key frequencies, {keyless} here, have neither, so in their recipes these two "
        "are drawn run by run, as hairlines, with no median." * bool(keyless),
    )


def weights(s: Canvas, runs: Cohort) -> str:
    totals = np.concatenate([member.curves["sum_squared_weights"] for member in runs.members])
    # Without weight decay the total grows so far that the other recipes would lie flat.
    chart = Chart("squared weights", (), log=bool(totals.max() > 20 * totals.min()))
    _panel_each(s, runs, chart, ("sum_squared_weights",))
    return _caption(runs, "The sum of squares of all parameters of")


def test_accuracy(s: Canvas, runs: Cohort) -> str:
    names = [
        f"{words.recipe(group) or 'median'} ({len(group.reached)}/{len(group.members)})"
        for group in runs.recipes
    ]
    (ax,) = panels.panels(s, [names])
    _axes(s, ax, runs, replace(ACCURACY, label="test accuracy"), ["test_accuracy"])
    styles = family(s, names, np.empty((0, len(names))))
    lines = [
        _band(s, ax, group, "test_accuracy", style, log=False, alpha=min(0.2, 0.45 / len(names)))
        for group, style in zip(runs.recipes, styles, strict=True)
    ]
    panels.legend(s, ax, lines)
    return _caption(
        runs, "Test accuracy of", "The legend counts the runs that reach 99%.", words.medians(runs.recipes)
    )


def _panel_each(s: Canvas, runs: Cohort, chart: Chart, measures: Sequence[str]) -> None:
    """A panel for each recipe, all on the same scales. The first has the legend."""
    styles = [styled(s, name, np.empty(0)) for name in measures]
    legend = [style.label for style in styles] if len(styles) > 1 else []
    titles = [words.title(runs, group) for group in runs.recipes]
    axes = panels.panels(s, [legend, *[[]] * (len(titles) - 1)], titles=titles)
    for ax, group in zip(axes, runs.recipes, strict=True):
        _axes(s, ax, runs, chart, measures)
        lines = [_band(s, ax, group, *pair, chart.log) for pair in zip(measures, styles, strict=True)]
        if legend and ax is axes[0]:
            panels.legend(s, ax, lines)


def _axes(s: Canvas, ax: Axes, runs: Cohort, chart: Chart, measures: Sequence[str]) -> None:
    windows = [(member, s.options.window(member.steps)) for member in runs.members]
    steps = np.concatenate([member.steps[window] for member, window in windows])
    steps_along(s, ax, chart.label, int(steps.min()), int(steps.max()))
    value_axis(s, ax, chart, np.concatenate([m.curves[name][at] for m, at in windows for name in measures]))


def _band(s: Canvas, ax: Axes, group: Group, name: str, style: Curve, log: bool, alpha: float = 0.2) -> Any:
    """Where the runs have no median, because some have ended or lack the measure, each is drawn alone."""
    least, median, most = group.spread(name)
    window = s.options.window(group.steps)
    fill = {"color": style.colour, "alpha": alpha, "linewidth": 0, "zorder": 1}
    ax.fill_between(group.steps[window], least[window], most[window], **fill)
    summed = group.steps[np.isfinite(median)]
    for member in group.members:
        own = s.options.window(member.steps)
        own = own[member.steps[own] >= (summed[-1] if len(summed) > 1 else 0)]
        if len(own) > 1 and np.isfinite(values := member.curves[name][own]).any():
            width = 0.7 if "dashes" in style.stroke else 0.4
            hairline: dict[str, Any] = style.stroke | {"linewidth": s.pt(width), "markersize": s.pt(2)}
            ax.plot(member.steps[own], values, color=style.colour, **hairline)
    return draw_curve(s, ax, group.steps[window], median[window], style, log)


def _caption(runs: Cohort, opening: str, *details: str) -> str:
    uneven = any(member.last > max(g.steps, default=-1) for g in runs.recipes for member in g.members)
    return caption(
        f"{opening} {words.models(runs)}.",
        "Lines are medians over seeds and bands run from the least to the most, whatever became of each run."
        * any(len(group.members) > 1 for group in runs.recipes),
        "A median stops at the last checkpoint that all its runs share; longer runs go on as hairlines."
        * uneven,
        words.outcomes(runs),
        *details,
    )
