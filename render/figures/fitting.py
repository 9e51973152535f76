"""Draws a figure again with taller or shorter panels until it has the height that it must have."""

from collections.abc import Callable
from dataclasses import replace

from .sheet import Canvas, Setup

LEAST_STRETCH, MOST_STRETCH = 0.4, 20.0
TOLERANCE = 0.025
MOST_TRIES = 4


def fitted(setup: Setup, draw: Callable[[Setup], Canvas]) -> Canvas:
    """The last canvas drawn. It is still too tall if even the smallest panels do not fit."""
    canvas, goal = draw(setup), setup.options.most_height(setup.inches)
    if setup.host or (canvas.height <= goal and setup.options.height is None):
        return canvas
    if canvas.height > 1.25 * goal and canvas.scale > 1 and setup.options.height is None:
        # Smaller text on a slide leaves more for the pictures than squeezing them would.
        setup = replace(setup, most_scale=max(canvas.scale * 1.15 * goal / canvas.height, 1))
        canvas = draw(setup)
        if canvas.height <= goal:
            return canvas

    # The height is close to linear in the stretch. The first guess takes the figure to be all panel.
    slope = canvas.height
    for _ in range(MOST_TRIES):
        miss = goal - TOLERANCE * canvas.scale / 2 - canvas.height
        stretch = min(max(canvas.stretch + miss / slope, LEAST_STRETCH), MOST_STRETCH)
        if abs(miss) <= TOLERANCE * canvas.scale / 2 or stretch == canvas.stretch:
            break
        before, canvas = canvas, draw(replace(setup, stretch=stretch))
        if canvas.height != before.height:
            slope = abs((canvas.height - before.height) / (stretch - before.stretch))
        elif miss > 0:
            break
    # Pictures in whole rows change their height in jumps, which the guesses may have straddled.
    while canvas.height > goal and canvas.stretch > LEAST_STRETCH:
        canvas = draw(replace(setup, stretch=max(0.9 * canvas.stretch, LEAST_STRETCH)))
    # The panels are as small as they go, so only the enlarged text of a slide can give way.
    while canvas.height > goal and canvas.scale > 1:
        canvas = draw(replace(setup, stretch=canvas.stretch, most_scale=max(0.95 * canvas.scale, 1)))
    return canvas
