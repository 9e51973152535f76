"""Curves of many runs: a panel for each recipe, or one measure with a colour for each recipe."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.lines import Line2D

from ...assets.theme import ramp
from ...story import settings
from ...story.curves import Curve
from ...story.labels import capitalised
from ...story.measures import MEASURES, Measure
from ...story.recipes import Group, recipe_colour
from . import cohort_wording as words
from . import panels, seeds, ticks, tiles
from .charts import marked, stroke
from .cohort import MAX_SERIES, Cohort
from .note_arrows import draw_notes
from .overlay import Contents, Series, joined
from .seeds import seeds_caption
from .sheet import Canvas

LOSSES = ("train_loss", "test_loss")


def accuracies(s: Canvas, runs: Cohort) -> str:
    _panel_each(s, runs, MEASURES["test_accuracy"], ("train_accuracy", "test_accuracy"))
    return seeds_caption(runs, "test_accuracy", "Accuracy of", words.medians(runs))


def losses(s: Canvas, runs: Cohort) -> str:
    _panel_each(s, runs, MEASURES["test_loss"], LOSSES)
    return seeds_caption(runs, "test_loss", "Loss of")


def progress(s: Canvas, runs: Cohort) -> str:
    _panel_each(s, runs, MEASURES["test_loss"], (*LOSSES, "restricted_loss", "excluded_loss"))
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


def one_measure(s: Canvas, runs: Cohort, measure: str) -> str:
    entry = seeds.entry_of(runs, measure)
    # "test loss" says more than "loss", where the legend names recipes and not measures.
    name = entry.noun if measure in MEASURES and entry.axis in entry.noun else entry.axis
    colour_each(s, runs, measure, name)
    medians = words.medians(runs) if measure == "test_accuracy" else ""
    return seeds_caption(runs, measure, f"{capitalised(name) if measure in MEASURES else name} of", medians)


def _panel_each(s: Canvas, runs: Cohort, entry: Measure, measures: Sequence[str]) -> None:
    """A panel for each recipe, all on the scale of `entry`."""
    measures = [name for name in measures if any(member.has(name) for member in runs.members)]
    legend = [MEASURES[name].label for name in measures] if len(measures) > 1 else []
    titles = [words.title(runs, group) for group in runs.recipes]
    columns = len(runs.values(runs.varied[-1])) if len(runs.varied) > 1 else None
    axes, lift = panels.small_multiples(s, titles, entry.axis, legend, columns)
    for ax, group in zip(axes, runs.recipes, strict=True):
        curves = [seeds.median_curve(s, group, name, MEASURES[name]) for name in measures]
        drawn = [seeds.draw_seeds(s, ax, group, curve, entry.scale == "log") for curve in curves]
        lines = {curve.label: line for curve, (line, _) in zip(curves, drawn, strict=True)}
        series = _series(runs, group, lines, [artist for _, others in drawn for artist in others])
        contents = _finish(
            s, ax, runs, [group], Contents([series], *seeds.extent(runs, measures, entry)), entry, curves
        )
        if ax is axes[0] and (legend or contents.is_shared):
            panels.legend(s, ax, contents.handles, lift, panels.legend_width(s, axes))


def colour_each(
    s: Canvas,
    runs: Cohort,
    measure: str,
    y_name: str,
    key: Sequence[Line2D] = (),
    above: float = panels.ABOVE,
) -> list[tuple[Axes, Group, str]]:
    """One measure, in a colour for each recipe. `key` joins the legend. Returns their panels and colours.

    Many recipes over several settings get a panel for each series, and a colour for each compared value.
    """
    entry = seeds.entry_of(runs, measure)
    if runs.in_one_panel:
        titles, panel_groups = [""], [runs.recipes]
        labels = [group.name or "median" for group in runs.recipes]
    else:
        titles, panel_groups = (
            [each.name for each in runs.series],
            [runs.recipes_in(each) for each in runs.series],
        )
        labels = [settings.value_with_name(runs.against, value) for value in runs.compared]
    has_legend, colours = len(labels) <= MAX_SERIES, _colours(s, runs, len(labels))
    legend = [*(labels if has_legend else ()), *(str(line.get_label()) for line in key)]
    axes, lift = panels.small_multiples(s, titles, y_name, legend, above=above)
    handles, placed, extent = {}, [], seeds.extent(runs, [measure], entry)
    for ax, groups in zip(axes, panel_groups, strict=True):
        series, curves = [], []
        for group in groups:
            place = (
                runs.recipes.index(group) if runs.in_one_panel else runs.compared.index(runs.value_of(group))
            )
            curve = replace(
                seeds.median_curve(s, group, measure, entry), label=labels[place], colour=colours[place]
            )
            look = (
                marked(s, place, len(labels)) | {"linewidth": s.pt(1.2)} if has_legend else stroke(s, "thin")
            )
            alpha = min(0.2, 0.5 / len(groups))
            handles[place], others = seeds.draw_seeds(s, ax, group, curve, entry.scale == "log", alpha, look)
            series.append(_series(runs, group, {"": handles[place]}, others))
            curves.append(curve)
            placed.append((ax, group, colours[place]))
        contents = _finish(s, ax, runs, groups, Contents(series, *extent), entry, curves)
        handles = dict(enumerate(contents.handles)) if contents.is_shared else handles
    if entries := [*(handles[place] for place in sorted(handles) if has_legend), *key]:
        panels.legend(s, axes[0], entries, lift, panels.legend_width(s, axes))
    if not has_legend and _is_graded(runs):
        _colour_bar(s, runs, colours, axes[0])
    return placed


def _is_graded(runs: Cohort) -> bool:
    return (
        runs.is_numeric and runs.against in runs.varied and (len(runs.series) == 1 or not runs.in_one_panel)
    )


def _colours(s: Canvas, runs: Cohort, count: int) -> list[str]:
    """Too many to name are shades of one ramp if they are numbers in order, and otherwise all alike."""
    if count <= MAX_SERIES:
        return [recipe_colour(s.theme, place) for place in range(count)]
    if _is_graded(runs):
        return [to_hex(tuple(colour)) for colour in ramp(s.theme.positive[1:], count + 1)[1:]]
    return [s.theme.test] * count


def _colour_bar(s: Canvas, runs: Cohort, colours: Sequence[str], under: Axes) -> None:
    values = runs.compared
    named = (0, len(values) // 2, len(values) - 1)
    levels = {(i + 0.5) / len(values): settings.value_alone(runs.against, values[i]) for i in named}
    tiles.colour_bar(
        s, settings.axis_name(runs.against), np.array(ramp(tuple(colours), len(colours))), levels, under
    )


def _series(runs: Cohort, group: Group, lines: dict[str, Line2D], others: list) -> Series:
    name = group.name or group.members[0].stated["method"] or runs.folder.name
    return Series(name, f"{runs.folder.name} {group.name}".strip(), lines, others)


def _finish(
    s: Canvas,
    ax: Axes,
    runs: Cohort,
    groups: Sequence[Group],
    contents: Contents,
    entry: Measure,
    curves: Sequence[Curve],
) -> Contents:
    contents = joined(s, ax, contents)
    ticks.step_axis(s, ax, *contents.span)
    ticks.value_axis(s, ax, entry.scale, *contents.limits)
    notes = seeds.notes_for(runs, groups)
    # Where a recipe owns a note, the panel has several recipes and one curve for each.
    owners = {note: curves[groups.index(group)] for note, group in notes.items() if group}
    draw_notes(s, ax, list(notes), [curve for curve in curves if len(curve.steps)], owners)
    return contents
