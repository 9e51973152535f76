"""The figures with frequency along an axis."""

import math
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from ...analysis import fourier
from ...story import circuit_claims, wording
from ...story.charts import named_keys
from ...story.curves import limits_for
from ...story.labels import listed, percent, short
from ...story.wording import caption
from . import charts, curves, panels, phase_bands, pointers, ticks, tiles
from .note_arrows import draw_notes
from .sheet import Sheet

SPECTRUM_DECADES = 3
TALL = 0.2
"""A bar with this share of the tallest's height is named, if few have."""
NAME_PITCH = 0.2


class Spectrum(NamedTuple):
    name: str
    described: str
    norms: np.ndarray
    """[checkpoint, frequency]"""


def draw_spectra(s: Sheet, height: float | None = None) -> None:
    found, room = _spectra(s), pointers.ROOM_ABOVE
    axes = panels.panels(s, [f"{each.name} norm" for each in found], above=room, between=room, height=height)
    for ax, each in zip(axes, found, strict=True):
        norms = each.norms[s.subject.index]
        ax.bar(fourier.frequencies(s.run.arithmetic), norms, 0.75, color=_key_colours(s))
        ax.set_ylim(0, 1.05 * norms.max() or 1)
        ticks.linear(s, ax, "y")
        _frequency_axis(s, ax, "frequency k")
        _name_frequencies(s, ax, norms)


def spectra(s: Sheet) -> str:
    draw_spectra(s)
    run, index, ks = s.run, s.subject.index, np.array(s.run.key_frequencies, int) - 1
    powers = [each.norms[index] ** 2 for each in _spectra(s)]
    shares = listed(percent(power[ks].sum() / (power.sum() or 1)) for power in powers)
    held = f"They are in colour, and hold {shares} of the squared norms."
    return caption(
        f"Fourier norms, cosine and sine together, of {_both(s)}, {run.at_step(index)}.",
        wording.keys(run),
        held if circuit_claims.some_keys(run) else "",
    )


def history(s: Sheet) -> str:
    run, window, found = s.run, s.subject.window, _spectra(s)
    named = named_keys(run) if circuit_claims.some_keys(run) else []
    names, span = [str(k) for k in named], (run.steps[window].min(), run.steps[window].max())
    right, height = pointers.room_beside(s, names), max(1.45, 0.115 * len(named) / s.stretch)
    phase_names = phase_bands.names_for(s, span, panels.panel_width(s, len(found), right))
    y_names = [f"{each.name} frequency" for each in found]
    axes = panels.panels(s, y_names, above=phase_bands.room_for(phase_names), right=right, height=height)
    # Checkpoints are unevenly spaced, so each column of pixels shows the one nearest to it.
    places = (np.log if s.options.log_steps else np.asarray)(run.steps[window].astype(float))
    count = math.ceil(s.size(axes[0])[0] * tiles.dots_per_inch(s))
    columns = np.searchsorted((places[1:] + places[:-1]) / 2, np.linspace(places[0], places[-1], count))
    peaks = [each.norms[window].max() for each in found]
    for place, (ax, each, peak) in enumerate(zip(axes, found, peaks, strict=True)):
        ax.set_ylim(0.5, run.arithmetic.period // 2 + 0.5)
        ticks.step_axis(s, ax, *span)
        is_on_top = place < panels.abreast(s, len(found))
        phase_bands.draw_phases(s, ax, span, phase_names if is_on_top else [], shaded=False)
        tiles.heatmap(s, ax, each.norms[window][columns].T[::-1], tiles.rising(s), (0, peak))
        ticks.linear(s, ax, "y", whole=True)
        pointers.beside(s, ax, named, names, [s.theme.restricted] * len(named))
        draw_notes(s, ax, s.subject.notes, [])
    tiles.colour_bar(s, "norm ÷ the panel’s largest", tiles.rising(s), {0: "0", 0.5: "0.5", 1: "1"})
    return caption(
        f"Fourier norms through training of {_both(s)}.",
        f"Each panel has one colour scale, up to {listed(map(short, peaks))}.",
        wording.keys(run),
        curves.phases(s),
    )


def logit_spectrum(s: Sheet) -> str:
    run, norms, ks = s.run, s.evidence.logit_spectrum, list(s.run.key_frequencies)
    ax = tiles.square(s, "frequency in a", "frequency in b", above=pointers.ROOM_ABOVE)
    decades = np.log10(np.maximum(norms / (norms.max() or 1), 10.0**-SPECTRUM_DECADES))
    tiles.by_pair(s, ax, decades, tiles.rising(s), -SPECTRUM_DECADES, 0)
    _name_frequencies(s, ax, np.diag(norms)[1:], keys_only=True)
    levels = {1 - e / SPECTRUM_DECADES: f"{10.0**-e:g}" for e in range(SPECTRUM_DECADES + 1)}
    tiles.colour_bar(s, "norm ÷ the largest", tiles.rising(s), levels, under=ax)
    share = (norms[ks, ks] ** 2).sum() / ((norms**2).sum() or 1)
    return caption(
        f"The logits {run.at_step(s.subject.index)} in a two-dimensional Fourier basis over $a$ and $b$: "
        "norms over outputs, cosines and sines, after removing each pair’s mean logit, on a "
        "logarithmic scale.",
        wording.keys(run),
        f"Their cells on the diagonal hold {percent(share)} of the squared norm." if ks else "",
    )


def ablations(s: Sheet) -> str:
    run, index, theme = s.run, s.subject.index, s.theme
    without, whole, keys = s.evidence.loss_without, float(s.evidence.loss), s.run.key_frequencies
    levels = {"nothing removed": (whole, {"color": theme.ink, **charts.stroke(s, "thin")})}
    restricted = run.measures.restricted_loss[index]
    if keys:
        levels["only key frequencies kept"] = (
            restricted,
            {"color": theme.restricted, **charts.stroke(s, "dashed", 0.7)},
        )
    (ax,) = panels.panels(s, ["loss on all pairs"], [list(levels)], pointers.ROOM_ABOVE)
    ks = fourier.frequencies(run.arithmetic)
    ax.vlines(ks, whole, without, colors=_key_colours(s), linewidth=s.pt(0.8))
    sizes = np.where(np.isin(ks, keys), s.pt(3.6), s.pt(2.2)) ** 2
    ax.scatter(ks, without, sizes, _key_colours(s), linewidths=0, zorder=3)
    lines = [ax.axhline(level, label=name, **look) for name, (level, look) in levels.items()]
    values = np.array([*without, *(level for level, _ in levels.values())])
    ticks.value_axis(s, ax, "log", *limits_for(values, "log"))
    _frequency_axis(s, ax, "frequency removed")
    _name_frequencies(s, ax, without, keys_only=True)
    panels.legend(s, ax, lines, pointers.ROOM_ABOVE)
    others, own = np.delete(without, np.array(keys, int) - 1), without[np.array(keys, int) - 1]
    return caption(
        f"Loss on all pairs {run.at_step(index)}, with the logits’ wave in {wording.result(run)} "
        "removed at one frequency.",
        f"The solid line is the loss with nothing removed, {short(whole)}.",
        f"The dashed line is the restricted loss, {short(restricted)}, which keeps only the waves at the key "
        "frequencies."
        if keys
        else "",
        f"Without a key frequency the loss is {wording.span(map(short, np.sort(own)))}." if keys else "",
        f"Without any {'other' if keys else 'one'} it is at most {short(others.max())}."
        if len(others)
        else "",
        wording.keys(run),
    )


def _spectra(s: Sheet) -> list[Spectrum]:
    """The embedding's if there is one, then the readout's if the keys come from it, or else the logits'."""
    run, m, found = s.run, s.run.measures, []
    if run.has("embedding"):
        found.append(Spectrum("embedding", wording.embedding(run), m.spectrum_embedding))
    if run.key_source == "neuron_logit":
        return [*found, Spectrum("readout", "the neurons’ readout W_L", m.spectrum_neuron_logit)]
    return [*found, Spectrum("logit", f"the logits’ waves in {wording.result(run)}", m.spectrum_logits)]


def _both(s: Sheet) -> str:
    first, *second = (each.described for each in _spectra(s))
    return f"{first} (a) and of {second[0]} (b)" if second else first


def _key_colours(s: Sheet) -> list[str]:
    keys = s.run.key_frequencies
    other = s.tint(s.theme.muted, 0.5) if keys else s.theme.muted
    return [s.theme.restricted if k in keys else other for k in fourier.frequencies(s.run.arithmetic)]


def _frequency_axis(s: Sheet, ax: Axes, name: str) -> None:
    ax.set_xlim(0.1, s.run.arithmetic.period // 2 + 0.9)
    ticks.linear(s, ax, "x", whole=True)
    ax.xaxis.label.set_text(name)


def _name_frequencies(s: Sheet, ax: Axes, heights: np.ndarray, keys_only: bool = False) -> None:
    """The key frequencies and any other that stands out: the tallest of them, if not all have room."""
    keys = s.run.key_frequencies if circuit_claims.some_keys(s.run) else ()
    tall = (np.flatnonzero(heights >= TALL * heights.max()) + 1).tolist()
    wanted = {*keys, *(() if keys_only or len(tall) > len(heights) / 2.5 else tall)}
    by_height = sorted(wanted, key=lambda k: -heights[k - 1])
    ks = sorted(by_height[: int(s.size(ax)[0] / NAME_PITCH)])
    colours = [s.theme.restricted if k in s.run.key_frequencies else s.theme.muted for k in ks]
    pointers.above(s, ax, ks, [str(k) for k in ks], colours)
