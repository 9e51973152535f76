"""Neurons and attention heads, as pictures over all pairs."""

import numpy as np
from matplotlib.axes import Axes

from ...analysis.fourier import SINGLE_FREQUENCY_SHARE, frequencies, turns
from ...story import values
from ...story.labels import percent
from ...story.moments import Moments
from ...story.wording import caption, ring_order, span
from . import panels, pointers, strips, ticks, tiles
from .sheet import Sheet

STRIP_ROWS = 4


def draw_plaids(s: Sheet, most: float = tiles.LARGEST) -> str:
    run = s.run
    names = [
        f"neuron {n}" + _frequency_line(s, run.plaid_frequency(slot)) for slot, n in enumerate(run.neurons)
    ]
    for slot, ax in enumerate(tiles.tiles(s, names, most=most)):
        _draw_plaid(s, ax, slot, s.subject.index)
    _explain(s)
    return order_note(s, [run.plaid_frequency(slot) for slot in range(len(run.neurons))])


def plaids(s: Sheet) -> str:
    order = draw_plaids(s)
    run, index = s.run, s.subject.index
    return caption(
        f"Activations over all pairs of {len(run.neurons)} of the {run.architecture.neurons:,} neurons, "
        f"{run.at_step(index)}.",
        order,
        _scale_note(s),
    )


def strip(s: Sheet) -> str:
    run = s.run
    # The first neuron of each frequency comes before the second of any.
    ks = [run.plaid_frequency(slot) for slot in range(len(run.neurons))]
    slots = sorted(sorted(range(len(ks)), key=lambda slot: ks[:slot].count(ks[slot]))[:STRIP_ROWS])
    for ax, row, index in strips.frames(s, [f"neuron {run.neurons[slot]}" for slot in slots]):
        _draw_plaid(s, ax, slots[row], index)
    _explain(s)
    return caption(
        f"Activations of {len(slots)} of the {run.architecture.neurons:,} neurons over all pairs, "
        f"with $a$ across and $b$ down, {strips.steps_shown(s)}.",
        order_note(s, [ks[slot] for slot in slots]),
        _scale_note(s),
    )


def shares(s: Sheet) -> str:
    run, index, moments = s.run, s.subject.index, Moments(s.run)
    slot = moments.lead_slot
    plaid = run.plaids(index)[slot].astype(float)
    parts, of_parts = moments.lead_parts(plaid)
    on_ring, lines = run.arithmetic.pairs_on_ring, run.arithmetic.line_names
    centred, k = (plaid - plaid[on_ring].mean()) * on_ring, run.plaid_frequency(slot)
    rest = centred - parts.sum(0)
    told = [percent(share) for share in (*of_parts, rest[on_ring].var() / (plaid[on_ring].var() or 1))]
    names = ["= wave in a", *(f"+ wave in {line}" for line in lines[1:]), "+ the rest"]
    names = [f"neuron {run.neurons[slot]}", *map("\n".join, zip(names, told, strict=True))]
    peak = float(np.abs(centred).max()) or 1
    for ax, shown in zip(tiles.tiles(s, names, 0.8), [centred, *parts, rest], strict=True):
        tiles.by_pair(s, ax, in_order(s, shown, k), tiles.diverging(s), -peak, peak)
    ends = {0: ticks.number(float(f"{-peak:.2g}")), 0.5: "0", 1: ticks.number(float(f"{peak:.2g}"))}
    tiles.colour_bar(s, "activation less its mean", tiles.diverging(s), ends)
    aside = ", the only one that depends on the answer alone," if run.arithmetic.has_rule else ""
    return caption(
        f"Neuron {run.neurons[slot]} {run.at_step(index)}, split into its waves of frequency "
        f"{k or moments.lead_clock}, with their shares of its variance.",
        f"The wave in {lines[2]}{aside} holds {told[2]}.",
        order_note(s, [k]),
    )


def neurons(s: Sheet) -> str:
    run, index, m = s.run, s.subject.index, s.run.measures
    alive = m.neuron_frequency[index] > 0
    counts, edges = np.histogram(m.neuron_shares[index, alive].sum(1).clip(0, 1), 40, (0, 1))
    (ax,) = panels.panels(s, ["neurons"], above=pointers.ROOM_ABOVE)
    ax.bar(edges[:-1], counts, 0.88 / len(counts), align="edge", color=s.theme.weights)
    ax.set(xlim=(0, 1), ylim=(0, 1.05 * max(counts.max(), 1)))
    ticks.linear(s, ax, "x", "{:.0%}".format)
    ticks.linear(s, ax, "y", whole=True)
    ax.xaxis.label.set_text("variance explained by one frequency")
    bar, tuned = percent(SINGLE_FREQUENCY_SHARE), int(m.single_frequency_neurons[index])
    ax.axvline(SINGLE_FREQUENCY_SHARE, color=s.theme.accent, linewidth=s.pt(0.7), dashes=(4, 2))
    pointers.above(s, ax, [SINGLE_FREQUENCY_SHARE], [f"{tuned} of {len(alive)} over {bar}"], [s.theme.accent])
    dead = int((~alive).sum())
    return caption(
        f"The share of each neuron’s variance over all pairs that the waves of one frequency explain, "
        f"{run.at_step(index)}.",
        f"It is over {bar} for {tuned} of the {len(alive)} neurons.",
        f"Neurons that never vary, {dead} in all, are left out." if dead else "",
    )


def attention(s: Sheet) -> str:
    run, maps = s.run, s.evidence.attention
    ks, ends = [0] * len(maps), dict.fromkeys(f"{share:.2f}" for share in (maps.min(), maps.max()))
    # Attention that is the same for every pair has no frequency to name.
    if run.has("ring") and len(ends) > 1:
        waves = turns(run.arithmetic, frequencies(run.arithmetic))
        ks = (np.abs(maps.mean(2) @ waves.T).argmax(1) + 1).tolist()
    names = [f"head {head}" + _frequency_line(s, k) for head, k in enumerate(ks)]
    for ax, shown, k in zip(tiles.tiles(s, names), maps, ks, strict=True):
        tiles.by_pair(s, ax, in_order(s, shown, k), tiles.rising(s))
    tiles.colour_bar(s, "attention to a", tiles.rising(s), {0: "0", 0.5: "0.5", 1: "1"})
    layer = "in the first layer and " if run.architecture.layers > 1 else ""
    return caption(
        f"The share of each head’s attention from the last token that goes to $a$, {layer}over all pairs, "
        f"{run.at_step(s.subject.index)}.",
        f"It ranges from {span(ends)}." if len(ends) > 1 else f"It is {span(ends)} for every pair.",
        order_note(s, ks),
    )


def _sorts(s: Sheet, k: int) -> bool:
    return k in s.run.key_frequencies and not s.options.natural_order


def in_order(s: Sheet, table: np.ndarray, k: int) -> np.ndarray:
    order = s.run.number_order(k, s.options.natural_order)
    return table[order][:, order]


def _frequency_line(s: Sheet, k: int) -> str:
    return f"\nk = {k}" if k in s.run.key_frequencies else ""


def _draw_plaid(s: Sheet, ax: Axes, slot: int, index: int) -> None:
    shades = s.run.plaid_shades(s.run.neuron_inputs[index].astype(np.float32))[slot]
    tiles.by_pair(s, ax, in_order(s, shades, s.run.plaid_frequency(slot)), tiles.rising(s))


def _explain(s: Sheet) -> None:
    run, levels = s.run, np.array([0, 0.25, 0.5, 1, 2])
    inputs = run.neuron_inputs[run.reference].astype(np.float32)
    # Shades are the tanh of a multiple of the activation, so the shade of a peak gives those of the rest.
    at_peak = run.plaid_shades(inputs)[run.plaid_peaks.argmax(), run.arithmetic.pairs_on_ring].max()
    shades = np.tanh(np.arctanh(at_peak) * levels)
    named = {float(shade): f"{level:g}" for shade, level in zip(shades[::-1], levels[::-1], strict=True)}
    tiles.colour_bar(s, "relative activation", tiles.rising(s), named)


def _scale_note(s: Sheet) -> str:
    return f"Each neuron’s colours are relative to its largest activation {s.run.at_step(s.run.reference)}."


def order_note(s: Sheet, ks: list[int]) -> str:
    if not any(_sorts(s, k) for k in ks):
        return f"Both axes run {ring_order(s.run)}."
    others = (
        ""
        if all(_sorts(s, k) for k in ks)
        else f" Where that is no key frequency, they run {ring_order(s.run)}."
    )
    return (
        f"Along $a$ and $b$ the numbers are sorted by their place on the {values.clock(s.run)} of the "
        f"strongest frequency $k$, in three laps, so that a fast wave appears as three slow ones.{others}"
    )
