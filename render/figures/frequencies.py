"""Which frequencies each seed settles on."""

from collections import Counter

import numpy as np

from ...story.wording import caption
from . import cohort_wording as words
from . import panels
from .cohort import Cohort
from .sheet import Canvas

ROW = 0.125
LARGEST_DOT = 5.5


def frequencies(s: Canvas, runs: Cohort) -> str:
    recipes, highest = runs.recipes, max(member.period // 2 for member in runs.members)
    rows = max(len(group.members) for group in recipes)
    titles = [words.title(runs, group) for group in recipes]
    right = panels.room_beside(["none"])
    axes = panels.panels(s, [[]] * len(recipes), right=right, height=max(ROW * rows, 0.3), titles=titles)
    for ax, group in zip(axes, recipes, strict=True):
        ax.set(xlim=(0.3, highest + 0.7), ylim=(rows - 0.5, -0.5))
        panels.linear_ticks(s, ax, "x", whole=True)
        seeds = [words.value("seed", member.stated["seed"]) for member in group.members]
        # A long seed would run into the axis's name, and its last digits tell it from the others.
        short = ["?" if seed == "unknown" else seed if len(seed) < 5 else f"…{seed[-3:]}" for seed in seeds]
        ax.set_yticks(range(len(seeds)), short)
        panels.name_axes(s, ax, "key frequency", "seed")
        for row, member in enumerate(group.members):
            rule = {"color": s.theme.muted, "alpha": 0.25, "linewidth": s.pt(0.4), "zorder": 0}
            ax.plot([0.3, member.period // 2 + 0.7], [row, row], **rule)
            ks, norms = list(member.strengths), np.array(list(member.strengths.values()))
            if ks:
                filled = member.story.grokking_step is not None
                ax.scatter(
                    ks,
                    [row] * len(ks),
                    s.pt(LARGEST_DOT) ** 2 * norms / norms.max(),
                    facecolors=s.theme.readout if filled else s.theme.background,
                    edgecolors=s.theme.readout,
                    linewidths=s.pt(0.6),
                    clip_on=False,
                )
            count = str(len(ks) or "none")
            ax.text(1.015, row, count, va="center_baseline", transform=ax.get_yaxis_transform())
    return _caption(runs)


def _caption(runs: Cohort) -> str:
    keyed = [member for member in runs.members if member.strengths]
    k, most = Counter(k for member in keyed for k in member.strengths).most_common(1)[0]
    comparable = len(keyed) > 1 and len({member.table for member in keyed}) == 1
    shared = (
        f"No frequency is more common than {k}, which is key in {most} of the {len(keyed)} runs with any."
    )
    return caption(
        f"Key frequencies of {words.models(runs)}.",
        "A dot's area is that frequency's norm in the readout W_L, relative to the run's largest, and the "
        "number at the right counts the dots.",
        "Hollow dots belong to runs that did not reach 99% test accuracy."
        * any(member.story.grokking_step is None for member in keyed),
        (shared if most > 1 else "No two runs share a key frequency.") * comparable,
        words.outcomes(runs),
    )
