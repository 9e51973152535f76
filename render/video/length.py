"""Chooses what to keep when the film is cut to a length. Words are never hurried: less is said."""

from collections.abc import Callable, Collection, Sequence

from .script import CUT_FACTS, Beat
from .selection import SHORT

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
    "clock",
    "neuron flood ridges",
    "table split",
    "turn votes",
    "neuron wall",
    "hidden",
    "phases",
)
# The chapters that a longer cut can do without, most wanted first. It has all the others.
LONG_CUT = ("task", "plaids", "memorisation", "vernier")
BRIEF = 40
"""Under this many seconds, the words are the fewest."""
ROOMY = 1.35
"""They are the fullest from this many times what all the beats take in their usual words."""
MOST_STRETCH = 1.5
"""Pictures may take this many times their usual time, to fill a length exactly."""


def worded_for(length: float | None, read: Callable[[dict[str, bool]], list[Beat]]) -> list[Beat]:
    """`read` fills the script, given the facts about the cut. Fuller words come once every beat has room."""
    if length is not None:
        beats = read({"brief": length < BRIEF, "roomy": False})
        if length < max(ROOMY * sum(beat.usual_seconds for beat in beats if beat.scene == SHORT), BRIEF):
            return beats
    return read(CUT_FACTS)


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
