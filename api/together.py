"""Trains a sweep's seeds side by side on a GPU, which does many of them in little more time than one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace

from ..core.progress import Reporter
from ..runs.plan import Plan

MOST_SEEDS = 16
# What a small GPU can spare.
MOST_BYTES = 2_000_000_000
# The GPU's dense step holds about this many times what the CPU's does.
GPU_OVERHEAD = 3


def train_on_a_gpu(jobs: Sequence[Plan], reporter: Reporter) -> list[Plan]:
    """Gives the plans as they then stand. With no GPU to use, it does nothing."""
    groups = list(groups_of_seeds(jobs))
    if not groups or groups[0][0].device == "cpu":
        return list(jobs)
    from ..training.devices import pick_device

    for group in groups:
        first = group[0]
        try:
            device = pick_device(first.device, first.settings, first.task(), None, reporter.note)
            if device == "cpu":
                break
            from ..runs.launch import launch

            launch([replace(job, device=device) for job in group], reporter)
        except Exception as error:  # One seed that diverges, or a full GPU, must not end the others.
            reporter.note(f"These seeds go on one by one: {str(error).strip() or type(error).__name__}")
    return [job.renewed(asdict(job.settings)) if job.has_work else job for job in jobs]


def groups_of_seeds(jobs: Sequence[Plan]) -> Iterator[list[Plan]]:
    """Runs of the paper's model that are at one step, and differ in their seeds alone."""
    alike = defaultdict(list)
    for job in jobs:
        if job.has_work and job.settings.is_papers_model:
            alike[replace(job.settings, seed=0), job.existing.step if job.existing else 0].append(job)
    for (settings, _), seeds in alike.items():
        size = max(min(MOST_SEEDS, MOST_BYTES // (GPU_OVERHEAD * settings.training_bytes())), 1)
        for start in range(0, len(seeds), size):
            if len(group := seeds[start : start + size]) > 1:
                yield group
