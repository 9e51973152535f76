"""One recipe's measure over its seeds: the median, in a band from the least to the most."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import Collection
from matplotlib.lines import Line2D

from ...story.curves import Curve, Span, limits_for
from ...story.measures import Measure, measure_of
from ...story.notes import Note
from ...story.recipes import Group
from ...story.wording import caption
from . import cohort_wording as words
from . import ticks
from .charts import draw_curve, stroke
from .cohort import Cohort
from .note_arrows import draw_notes
from .overlay import Contents, DrawnSeries, joined
from .sheet import Canvas


def all_points(runs: Cohort, measures: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The steps and values of every run that are within the options' range."""
    curves = [member.curves[name] for member in runs.members for name in measures if member.has(name)]
    steps, values = (np.concatenate(part) for part in zip(*curves, strict=True))
    inside = runs.options.window(steps)
    return steps[inside], values[inside]


def entry_of(runs: Cohort, measure: str) -> Measure:
    return measure_of(measure, all_points(runs, [measure])[1])


def extent(runs: Cohort, measures: Sequence[str], entry: Measure) -> tuple[Span, tuple[float, float]]:
    steps, values = all_points(runs, measures)
    return (steps.min(), steps.max()), limits_for(values, entry.scale)


def median_curve(s: Canvas, group: Group, measure: str, entry: Measure) -> Curve:
    spread = group.spread(measure)
    curve = Curve(measure, entry.label, entry.noun, spread.steps, spread.median, entry.colour, entry.stroke)
    return curve.within(s.options.span)


def draw_seeds(
    s: Canvas,
    ax: Axes,
    group: Group,
    median: Curve,
    is_log: bool,
    alpha: float = 0.2,
    look: dict[str, Any] | None = None,
) -> tuple[Line2D, list[Line2D | Collection]]:
    """The median's line, and what is drawn with it.

    Where the runs have no median, because some have ended or lack the measure, each is drawn alone.
    """
    spread, colour, others = group.spread(median.name), median.colour_in(s.theme), []
    if len(group.members) > 1:
        at = s.options.window(spread.steps)
        fill = {"color": colour, "alpha": alpha, "linewidth": 0, "zorder": 1}
        others.append(ax.fill_between(spread.steps[at], spread.least[at], spread.most[at], **fill))
    rest = max(spread.steps[-1] if len(spread.steps) > 1 else 0, s.options.span[0]), s.options.span[1]
    hairline = stroke(s, median.stroke) | {"linewidth": s.pt(0.7 if median.dashed else 0.4), "color": colour}
    for member in group.members:
        if member.has(median.name):
            own = replace(median, **member.curves[median.name]._asdict()).within(rest)
            others += ax.plot(own.steps, own.values, **hairline) if len(own.steps) > 1 else []
    return draw_curve(s, ax, median, is_log, look), others


def series_of(
    runs: Cohort, group: Group, lines: dict[str, Line2D], others: list[Line2D | Collection]
) -> DrawnSeries:
    name = group.name or group.members[0].stated["method"] or runs.folder.name
    return DrawnSeries(name, f"{runs.folder.name} {group.name}".strip(), lines, others)


def finish_panel(
    s: Canvas,
    ax: Axes,
    runs: Cohort,
    groups: Sequence[Group],
    contents: Contents,
    entry: Measure,
    curves: Sequence[Curve],
) -> Contents:
    """Set the scales and add the notes. Returns `contents`, with what earlier calls drew on these axes."""
    contents = joined(s, ax, contents)
    ticks.step_axis(s, ax, *contents.span)
    ticks.value_axis(s, ax, entry.scale, *contents.limits)
    notes = _notes_for(runs, groups)
    # Where a recipe owns a note, the panel has several recipes and one curve for each.
    owners = {note: curves[groups.index(group)] for note, group in notes.items() if group}
    draw_notes(s, ax, list(notes), [curve for curve in curves if len(curve.steps)], owners)
    return contents


def _notes_for(runs: Cohort, groups: Sequence[Group]) -> dict[Note, Group | None]:
    """The option's notes and the runs' marks, each with its recipe if it is that recipe's alone.

    A mark that not all these runs have says whose it is.
    """
    notes: dict[Note, Group | None] = dict.fromkeys(runs.notes)
    members = [member for group in groups for member in group.members]
    for note in dict.fromkeys(note for member in members for note in member.notes):
        marked = [member for member in members if note in member.notes]
        owner = next((group for group in groups if list(group.members) == marked), None)
        if marked == members:
            notes[note] = None
        elif owner:
            notes[replace(note, text=f"{owner.name}: {note.text}")] = owner
        else:
            notes[replace(note, text=f"{note.text} ({len(marked)} of {len(members)} runs)")] = None
    return dict(sorted(notes.items(), key=lambda item: item[0].step))


def seeds_caption(runs: Cohort, measure: str, opening: str, *details: str) -> str:
    """`opening` is followed by the runs: "Accuracy of"."""
    ends = [{m.curves[measure].steps[-1] for m in group.members if m.has(measure)} for group in runs.recipes]
    lacking = sum(not member.has(measure) for member in runs.members)
    return caption(
        f"{opening} {words.models(runs)}.",
        "Lines are medians over seeds and bands run from the least to the most, whatever became of each run."
        if any(len(group.members) > 1 for group in runs.recipes)
        else "",
        "A median stops where its shortest run does; longer runs go on as hairlines."
        if any(len(each) > 1 for each in ends)
        else "",
        f"It is missing from {words.count(lacking, 'run')}, whose recipes have no median." if lacking else "",
        words.outcomes(runs),
        *details,
    )
