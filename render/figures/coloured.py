"""One measure of many runs, with a colour for each recipe."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.lines import Line2D

from ...assets.theme import ramp
from ...story import settings
from ...story.labels import capitalised
from ...story.measures import MEASURES
from ...story.recipes import Group, recipe_colour
from . import cohort_wording as words
from . import panels, seeds, tiles
from .charts import marked, stroke
from .cohort import MAX_SERIES, Cohort
from .overlay import Contents
from .sheet import Canvas


class Arrangement(NamedTuple):
    titles: list[str]
    """Of each panel."""
    recipes: list[list[Group]]
    """In each panel."""
    labels: list[str]
    """Of each colour."""
    places: dict[Group, int]
    """Of each recipe among the colours."""


def one_measure(s: Canvas, runs: Cohort, measure: str) -> str:
    entry, is_own = seeds.entry_of(runs, measure), measure not in MEASURES
    # "test loss" says more than "loss", where the legend names recipes and not measures.
    name = entry.noun if entry.axis in entry.noun and not is_own else entry.axis
    colour_each(s, runs, measure, name)
    medians = words.medians(runs) if measure == "test_accuracy" else ""
    return seeds.seeds_caption(runs, measure, f"{name if is_own else capitalised(name)} of", medians)


def colour_each(
    s: Canvas,
    runs: Cohort,
    measure: str,
    y_name: str,
    key: Sequence[Line2D] = (),
    above: float = panels.ABOVE,
) -> list[tuple[Axes, Group, str]]:
    """Returns each recipe with its panel and colour. `key` is added to the legend."""
    titles, recipes, labels, places = _arrangement(runs)
    entry, colours = seeds.entry_of(runs, measure), _colours(s, runs, len(labels))
    has_legend, extent = len(labels) <= MAX_SERIES, seeds.extent(runs, [measure], entry)
    legend = [*(labels if has_legend else ()), *(str(line.get_label()) for line in key)]
    axes, lift = panels.small_multiples(s, titles, y_name, legend, above=above)
    lines, placed = {}, []
    for ax, groups in zip(axes, recipes, strict=True):
        series, curves, alpha = [], [], min(0.2, 0.5 / len(groups))
        for group in groups:
            place = places[group]
            median = seeds.median_curve(s, group, measure, entry)
            curves.append(replace(median, label=labels[place], colour=colours[place]))
            look = marked(s, place, len(labels), 1.2) if has_legend else stroke(s, "thin")
            lines[place], others = seeds.draw_seeds(
                s, ax, group, curves[-1], entry.scale == "log", alpha, look
            )
            series.append(seeds.series_of(runs, group, {"": lines[place]}, others))
            placed.append((ax, group, colours[place]))
        contents = seeds.finish_panel(s, ax, runs, groups, Contents(series, *extent), entry, curves)
        if contents.is_shared:
            lines = dict(enumerate(contents.handles))
    if legend:
        named = [lines[place] for place in sorted(lines)] if has_legend else []
        panels.legend(s, axes[0], [*named, *key], lift, panels.legend_width(s, axes))
    if not has_legend and _is_graded(runs):
        _colour_bar(s, runs, colours, axes[0])
    return placed


def _arrangement(runs: Cohort) -> Arrangement:
    """Many recipes over several settings get a panel for each series, and a colour for each value."""
    if runs.in_one_panel:
        places = {recipe: place for place, recipe in enumerate(runs.recipes)}
        return Arrangement([""], [runs.recipes], [recipe.name or "median" for recipe in runs.recipes], places)
    return Arrangement(
        [series.name for series in runs.series],
        [runs.recipes_in(series) for series in runs.series],
        [settings.value_with_name(runs.against, value) for value in runs.compared],
        {recipe: runs.compared.index(runs.value_of(recipe)) for recipe in runs.recipes},
    )


def _is_graded(runs: Cohort) -> bool:
    """Whether the colours stand for one setting's numbers, in order."""
    by_value = len(runs.series) == 1 or not runs.in_one_panel
    return by_value and runs.is_numeric and runs.against in runs.varied


def _colours(s: Canvas, runs: Cohort, count: int) -> list[str]:
    """Too many to name are shades of one ramp if they are graded, and otherwise all alike."""
    if count <= MAX_SERIES:
        return [recipe_colour(s.theme, place) for place in range(count)]
    if _is_graded(runs):
        return [to_hex(tuple(colour)) for colour in ramp(s.theme.positive[1:], count + 1)[1:]]
    return [s.theme.test] * count


def _colour_bar(s: Canvas, runs: Cohort, colours: Sequence[str], under: Axes) -> None:
    values, shades = runs.compared, ramp(tuple(colours), len(colours))
    named = (0, len(values) // 2, len(values) - 1)
    levels = {(i + 0.5) / len(values): settings.value_alone(runs.against, values[i]) for i in named}
    tiles.colour_bar(s, settings.axis_name(runs.against), shades, levels, under)
