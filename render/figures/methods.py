"""A paper's main figure: each method's accuracy against the baseline's, over seeds."""

from dataclasses import replace

from matplotlib.lines import Line2D

from ...story.measures import MEASURES
from . import cohort_wording as words
from . import panels, pointers, seeds
from .charts import draw_curve, stroke
from .cohort import MOST_IN_ONE_PANEL, Cohort
from .coloured import colour_each
from .sheet import Canvas


def methods(s: Canvas, runs: Cohort) -> str:
    dashed = stroke(s, "dashed", 0.6)
    has_training = any(member.has("train_accuracy") for member in runs.members)
    key = [Line2D([], [], color=s.theme.muted, label="training", **dashed)] if has_training else []
    is_dated = len(runs.recipes) <= MOST_IN_ONE_PANEL and any(
        recipe.median_step("grokking_step") is not None for recipe in runs.recipes
    )
    placed = colour_each(
        s, runs, "test_accuracy", "accuracy", key, pointers.ROOM_ABOVE if is_dated else panels.ABOVE
    )
    dates = []
    for ax, recipe, colour in placed:
        training = seeds.median_curve(s, recipe, "train_accuracy", MEASURES["train_accuracy"])
        draw_curve(s, ax, replace(training, colour=colour, label=""), is_log=False, look=dashed)
        step, (first, last) = recipe.median_step("grokking_step"), ax.get_xlim()
        if is_dated and step is not None and first <= step <= last:
            ax.axvline(step, color=colour, linewidth=s.pt(0.4), zorder=1)
            dates.append((step, f"{step:,.0f}", colour))
    if dates:
        pointers.above(s, placed[0][0], *zip(*dates, strict=True))
    return seeds.seeds_caption(
        runs,
        "test_accuracy",
        "Test accuracy (solid) and training accuracy (dashed) of" if has_training else "Test accuracy of",
        words.medians(runs),
        "Upright lines mark those steps." if dates else "",
        words.speed_ups(runs),
    )
