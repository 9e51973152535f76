"""Which of a run's checkpoints the page holds."""

from collections.abc import Callable

import numpy as np

from ...analysis.results import Analysis, nearest_index
from ...story.warp import phase_by_phase

MOST = 200


def _usable(run: Analysis) -> np.ndarray:
    """The switch to the filtered network must work at every step that the page holds."""
    return run.sampled if run.has("filtered") else np.arange(len(run.steps))


def _nearest(run: Analysis, step: float) -> int:
    usable = _usable(run)
    return int(usable[nearest_index(run.steps[usable], step)])


def landmarks(run: Analysis) -> list[int]:
    """Indices of the checkpoints that the story turns on, those least to be spared first."""
    story = run.story
    steps = [run.steps[0], run.steps[-1], story.grokking_step, story.fitted_step, *story.boundaries]
    return list(dict.fromkeys([run.reference, *(_nearest(run, step) for step in steps if step is not None)]))


def shortlist(run: Analysis) -> list[int]:
    """At most `MOST` indices, spaced as the film spaces them, so that each phase gets its share."""
    if len(_usable(run)) <= MOST:
        return _usable(run).tolist()
    first, last, kept = run.steps[0], run.steps[-1], landmarks(run)
    warp = phase_by_phase(run.story, first, last)
    shares = np.linspace(0, 1, MOST - len(kept))
    return sorted({*kept, *(_nearest(run, first + warp(share) * (last - first)) for share in shares)})


def within(budget: int, run: Analysis, indices: list[int], size: Callable[[int], int]) -> list[int]:
    """As many of `indices` as fit in `budget` bytes, landmarks first. `size` is slow and should be cached."""
    wanted = landmarks(run)
    others = [index for index in indices if index not in wanted]
    count = min(len(indices), int(budget / np.mean([size(index) for index in wanted])))
    while True:
        spare = max(count - len(wanted), 0)
        between = ((np.arange(spare) + 0.5) * len(others) / max(spare, 1)).astype(int)
        held = sorted([*wanted[: max(count, 1)], *(others[place] for place in between)])
        total = sum(map(size, held))
        if total <= budget or len(held) == 1:
            return held
        count = len(held) * budget // total
