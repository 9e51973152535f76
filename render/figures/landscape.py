"""One neuron as a lit landscape over all pairs, from the plateau to the ridges that pick an answer."""

import math
from typing import NamedTuple

import numpy as np

from ...assets.theme import ramp
from ...drawing.relief import FLOOR, Terrain, Viewpoint, palette_of
from ...story import circuit_claims, wording
from ...story.labels import listed, short
from ...story.moments import Moments
from ...story.wording import caption
from . import tiles
from .plaids import order_note
from .sheet import EDGE, LINE, Sheet
from .typeface import LARGE

VIEW = Viewpoint()
ASPECT = 0.7
WIDEST = 2.6
HIGHEST = 1.6


class Ground(NamedTuple):
    name: str
    told: str
    """For the caption."""
    heights: np.ndarray
    """[a, b]"""
    is_flooded: bool = False


def landscape(s: Sheet) -> str:
    run, slot = s.run, Moments(s.run).lead_slot
    grounds, order = _grounds(s, slot), run.plaid_order(slot, s.options.natural_order)
    # A number that stands apart from the ring would be a cliff along two edges.
    order = order[run.arithmetic.on_ring[order]]
    columns = min(len(grounds), 2 if s.narrow else 4)
    pitch = (s.width - 2 * EDGE) / columns
    width, peaks = min(pitch - 0.04, WIDEST) * s.shrink, []
    for place, ground in enumerate(grounds):
        in_row = min(columns, len(grounds) - place // columns * columns)
        left = EDGE + (place % columns + (columns - in_row) / 2) * pitch
        heights = ground.heights[order][:, order]
        s.letter(left - EDGE, s.y)
        s.text(left + 0.2, s.y + LINE / 2, ground.name, ha="left")
        peaks.append(float(np.abs(heights).max()))
        _draw_ground(
            s, left + (pitch - width) / 2, s.y + LINE + 0.03, width, _scaled(heights), ground.is_flooded
        )
        if place % columns == columns - 1 or place == len(grounds) - 1:
            s.y += LINE + ASPECT * width + 0.08
    return caption(
        f"Neuron {run.neurons[slot]} of {wording.model(run)}, as a landscape over all pairs.",
        *(f"({letter}) {ground.told}." for letter, ground in zip("abcd", grounds, strict=False)),
        "Each has its own vertical scale, which may cut off the most extreme hundredth of the values; "
        f"the largest in size are {listed(map(short, peaks))}.",
        order_note(s, [run.plaid_frequency(slot)]),
    )


def _scaled(heights: np.ndarray) -> np.ndarray:
    """By nearly the largest, so that one spike does not flatten the rest."""
    return (heights / (np.quantile(np.abs(heights), 0.99) or 1)).clip(FLOOR, HIGHEST)


def _grounds(s: Sheet, slot: int) -> list[Ground]:
    run, index, moments = s.run, s.subject.index, Moments(s.run)
    what = "input" if run.has("neuron_inputs") else "output"

    def at(checkpoint: int) -> Ground:
        name = f"{what}, step {run.steps[checkpoint]:,}" if run.story.dated else what
        return Ground(
            name, f"Its {what} {run.at_step(checkpoint)}", run.neuron_inputs[checkpoint, slot].astype(float)
        )

    early = (moments.shown("memorisation") or (0, 0))[1]
    grounds = [at(early), at(index)] if early < index else [at(index)]
    if run.has("neuron_inputs"):
        inputs, function = grounds[-1].heights, run.architecture.activation
        if function == "ReLU":
            grounds.append(
                Ground("after the ReLU", "Its output: the ReLU floods all below zero", inputs, True)
            )
        else:
            grounds.append(Ground("output", f"Its output, after the {function}", run.activate(inputs)))
    k = run.plaid_frequency(slot)
    if run.has("keys", "readout") and k in run.clocks and k in run.key_frequencies and index == run.reference:
        counts, pools = run.pools(k)
        told = f"What all {counts[-1]} neurons of frequency {k} add to the logit of the answer {run.answer}"
        if circuit_claims.pool_is_stripes(run):
            told += f": mostly a wave in {wording.result(run)}"
        grounds.append(Ground(f"{counts[-1]} neurons’ vote", told, np.asarray(pools[-1], float)))
    return grounds


def _draw_ground(
    s: Sheet, left: float, top: float, width: float, heights: np.ndarray, is_flooded: bool
) -> None:
    height, dots = ASPECT * width, tiles.dots_per_inch(s)
    palette = palette_of(ramp(s.theme.negative), ramp(s.theme.positive))
    terrain = Terrain(heights, palette, 0 if is_flooded else FLOOR)
    ax = s.axes(left, top, width, height)
    ax.set_axis_off()
    tiles.picture(s, ax, terrain.picture(math.ceil(width * dots), math.ceil(height * dots), VIEW))
    side = VIEW.side_in(width, height)
    beyond = 0.1 / side
    for name, spot in (("a", (0.5, 1 + beyond)), ("b", (-beyond, 0.5))):
        at = complex(VIEW.project(*spot, FLOOR)) * side
        s.text(left + width / 2 + at.real, top + height / 2 - at.imag, name, LARGE, label="on its panel")
