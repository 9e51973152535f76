"""Chooses what to keep when the film is cut to a length. Words are never hurried: less is said."""

from collections.abc import Callable, Collection, Sequence

# What the short cut has at any length, then what it gains as there is time, most wanted first.
# Beats on one line come together or not at all, and a line repeats the beats that it cannot do without.
SHORT_CUT = (
    "hook fit leap result clocks end",
    "wait",
    "name",
    "split",
    "freeze filter",
    "freeze filter cleanup",
    "turn",
    "neuron",
    "freeze filter control",
    "neuron flood ridges",
    "table split",
    "turn votes",
    "neuron wall",
    "hidden",
    "phases",
)
# The chapters that a longer cut can do without, most wanted first. It has all the others.
LONG_CUT = ("task", "plaids", "memorisation", "vernier")
MOST_STRETCH = 1.5
"""Pictures may take this many times their usual time, to fill a length exactly."""


def most_that_fits(
    ranked: Sequence[str], available: Collection[str], fits: Callable[[set[str]], bool]
) -> set[str]:
    """The first group whether it fits or not, and then each further one that does."""
    essential, *optional = (set(group.split()) & set(available) for group in ranked)
    chosen = essential
    if fits(essential):
        for group in optional:
            if fits(chosen | group):
                chosen = chosen | group
    return chosen
