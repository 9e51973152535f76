"""Which frequencies each seed settles on."""

from collections import Counter

import numpy as np

from ...story.wording import caption
from . import cohort_wording as words
from . import panels, pointers, ticks
from .cohort import Cohort
from .sheet import Canvas

ROW, COUNTED_ROW, TALLEST = 0.125, 0.1, 5.0
LARGEST_DOT = 5.5


def frequencies(s: Canvas, runs: Cohort) -> str:
    recipes, highest = runs.recipes, max(member.highest_frequency for member in runs.members)
    rows = max(len(group.members) for group in recipes)
    titles = [words.title(runs, group) for group in recipes]
    right, has_seeds = pointers.room_beside(s, ["none"]), None not in runs.values("seed")
    height = max(min(ROW * rows, TALLEST), 0.35)
    y_name = "seed" if has_seeds else "run"
    axes, _ = panels.small_multiples(s, titles, y_name, height=height, right=right, shares_y=False)
    for ax, group in zip(axes, recipes, strict=True):
        ax.set(xlim=(0.3, highest + 0.7), ylim=(rows - 0.5, -0.5), xlabel="key frequency")
        ticks.linear(s, ax, "x", whole=True)
        seeds = [str(m.stated["seed"] if has_seeds else row) for row, m in enumerate(group.members, 1)]
        # A long seed would run into the axis's name, and its last digits tell it from the others.
        short = [seed if len(seed) < 5 else f"…{seed[-3:]}" for seed in seeds]
        ticks.named(s, ax, "y", np.arange(len(seeds)), short)
        pitch = s.size(ax)[1] / rows
        for row, member in enumerate(group.members):
            rule = {"color": s.theme.muted, "alpha": 0.25, "linewidth": s.pt(0.4), "zorder": 0}
            ax.plot([0.3, (member.highest_frequency or highest) + 0.7], [row, row], **rule)
            ks, norms = list(member.strengths), np.array(list(member.strengths.values()))
            if ks:
                filled = member.story.generalised or not member.is_judged
                ax.scatter(
                    ks,
                    [row] * len(ks),
                    s.pt(min(LARGEST_DOT, 72 * pitch)) ** 2 * norms / norms.max(),
                    facecolors=s.theme.readout if filled else s.theme.background,
                    edgecolors=s.theme.readout,
                    linewidths=s.pt(0.6),
                    clip_on=False,
                )
            if pitch >= COUNTED_ROW:
                count = str(len(ks) or "none")
                ax.text(1.015, row, count, va="center_baseline", transform=ax.get_yaxis_transform())
    return _caption(runs, is_counted=s.size(axes[0])[1] / rows >= COUNTED_ROW)


def _caption(runs: Cohort, is_counted: bool) -> str:
    keyed = [member for member in runs.members if member.strengths]
    k, most = Counter(k for member in keyed for k in member.strengths).most_common(1)[0]
    comparable = len(keyed) > 1 and len({member.table for member in keyed}) == 1
    shared = (
        f"No frequency is more common than {k}, which is key in {most} of the {len(keyed)} runs with any."
    )
    return caption(
        f"Key frequencies of {words.models(runs)}.",
        "A dot’s area is that frequency’s strength, relative to the run’s strongest.",
        "The number at the right counts the dots." if is_counted else "",
        "Hollow dots belong to runs that did not reach 99% test accuracy."
        if any(member.is_judged and not member.story.generalised for member in keyed)
        else "",
        (shared if most > 1 else "No two runs share a key frequency.") if comparable else "",
        words.outcomes(runs),
    )
