"""The figures with frequency along an axis."""

import math

import numpy as np
from matplotlib.axes import Axes

from ...analysis import fourier
from ...story import wording
from ...story.labels import listed, percent, short
from ...story.wording import at_step, caption
from . import charts, panels, tiles
from .sheet import Sheet

MATRICES = {"embedding": "spectrum_embedding", "readout": "spectrum_neuron_logit"}
BOTH = "the embedding W_E (a) and of the readout W_L (b), which maps neurons to logits"
SPECTRUM_DECADES = 3


def draw_spectra(s: Sheet, height: float | None = None) -> None:
    axes = panels.panels(s, [[], []], bool(s.run.key_frequencies), height=height)
    for place, (ax, (name, measure)) in enumerate(zip(axes, MATRICES.items(), strict=True)):
        norms = getattr(s.run.measures, measure)[s.subject.index]
        ax.bar(fourier.frequencies(s.run.arithmetic), norms, 0.75, color=_key_colours(s))
        ax.set_ylim(0, 1.05 * norms.max() or 1)
        panels.linear_ticks(s, ax, "y")
        _frequency_axis(s, ax, "frequency k", f"{name} norm", named=not (place and s.narrow))


def spectra(s: Sheet) -> str:
    draw_spectra(s)
    run, index, ks = s.run, s.subject.index, np.array(s.run.key_frequencies, int) - 1
    powers = [getattr(run.measures, measure)[index] ** 2 for measure in MATRICES.values()]
    shares = listed(percent(power[ks].sum() / power.sum()) for power in powers)
    return caption(
        f"Fourier norms, cosine and sine together, of {BOTH}, {at_step(run, index)}.",
        wording.keys(run),
        f"They hold {shares} of the squared norms." if len(ks) else "",
    )


def spectra_history(s: Sheet) -> str:
    run, window, named = s.run, s.subject.window, s.subject.named_keys
    names, top = [str(k) for k in named], run.arithmetic.period // 2
    height = max(1.45, 0.115 * len(named))
    axes = panels.panels(s, [[], []], charts.has_phases(s), panels.room_beside(names), height)
    # Checkpoints are unevenly spaced, so each column of pixels shows the one nearest to it.
    warp = np.log if s.options.log_steps else np.asarray
    places = warp(run.steps[window].astype(float))
    count = math.ceil(s.size(axes[0])[0] * s.scale * max(s.options.dpi, tiles.PRINT_DPI))
    columns = np.searchsorted((places[1:] + places[:-1]) / 2, np.linspace(places[0], places[-1], count))
    peaks = []
    for place, (ax, (name, measure)) in enumerate(zip(axes, MATRICES.items(), strict=True)):
        norms = getattr(run.measures, measure)[window]
        peaks.append(norms.max())
        ax.set_ylim(0.5, top + 0.5)
        charts.step_axis(s, ax, f"{name} frequency", charts.has_phases(s) and not (place and s.narrow), False)
        tiles.heatmap(s, ax, norms[columns].T[::-1], tiles.rising(s), (0, peaks[-1]))
        panels.linear_ticks(s, ax, "y", whole=True)
        panels.mark_beside(s, ax, named, names, [s.theme.restricted] * len(named))
    tiles.colour_bar(s, "norm ÷ the panel’s largest", tiles.rising(s), {0: "0", 0.5: "0.5", 1: "1"})
    return caption(
        f"Fourier norms through training of {BOTH}.",
        f"Each panel has one colour scale, up to {listed(map(short, peaks))}.",
        wording.keys(run),
        wording.phases(run),
    )


def logit_spectrum(s: Sheet) -> str:
    run, norms, ks = s.run, s.evidence.logit_spectrum, list(s.run.key_frequencies)
    ax = tiles.square(s, "frequency in a", "frequency in b", above=panels.MARKS if ks else 0.05)
    decades = np.log10(np.maximum(norms / (norms.max() or 1), 10.0**-SPECTRUM_DECADES))
    tiles.by_pair(s, ax, decades, tiles.rising(s), -SPECTRUM_DECADES, 0)
    _name_keys(s, ax)
    ticks = {1 - e / SPECTRUM_DECADES: f"{10.0**-e:g}" for e in range(SPECTRUM_DECADES + 1)}
    tiles.colour_bar(s, "norm ÷ the largest", tiles.rising(s), ticks, under=ax)
    share = (norms[ks, ks] ** 2).sum() / ((norms**2).sum() or 1)
    return caption(
        f"The logits {at_step(run, s.subject.index)} in a two-dimensional Fourier basis over $a$ and $b$: "
        "norms over outputs, cosines and sines, after removing each pair's mean logit, on a "
        "logarithmic scale.",
        wording.keys(run),
        f"Their cells on the diagonal hold {percent(share)} of the squared norm." if ks else "",
    )


def ablations(s: Sheet) -> str:
    run, index, theme = s.run, s.subject.index, s.theme
    without, whole, keys = s.evidence.loss_without, float(s.evidence.loss), s.run.key_frequencies
    levels = {"none removed": (whole, theme.ink, charts.THIN)}
    if keys:
        levels["only the key frequencies kept"] = (
            run.measures.restricted_loss[index],
            theme.restricted,
            charts.DASHED,
        )
    (ax,) = panels.panels(s, [list(levels)], marks=bool(keys))
    ks = fourier.frequencies(run.arithmetic)
    ax.vlines(ks, whole, without, colors=_key_colours(s), linewidth=s.pt(0.8))
    sizes = np.where(np.isin(ks, keys), s.pt(3.6), s.pt(2.2)) ** 2
    ax.scatter(ks, without, sizes, _key_colours(s), linewidths=0, zorder=3)
    lines = [
        ax.axhline(level, color=colour, label=name, **{**stroke, "linewidth": s.pt(0.7)})
        for name, (level, colour, stroke) in levels.items()
    ]
    values = np.array([*without, *(level for level, _, _ in levels.values())])
    panels.fit_log(s, ax, values.min(), values.max())
    _frequency_axis(s, ax, "frequency removed", "loss on all pairs", named=True)
    panels.legend(s, ax, lines, bool(keys))
    others, own = np.delete(without, np.array(keys, int) - 1), without[np.array(keys, int) - 1]
    return caption(
        f"Loss on all pairs {at_step(run, index)}, with the logits' wave in {wording.result(run)} "
        "removed at one frequency.",
        f"With none removed it is {short(whole)}.",
        f"Without a key frequency it is {wording.span(map(short, np.sort(own)))}." if keys else "",
        f"Without any {'other' if keys else 'one'} it is at most {short(others.max())}."
        if len(others)
        else "",
        wording.keys(run),
    )


def _key_colours(s: Sheet) -> list[str]:
    other = s.tint(s.theme.muted, 0.5) if s.run.key_frequencies else s.theme.muted
    keys = s.run.key_frequencies
    return [s.theme.restricted if k in keys else other for k in fourier.frequencies(s.run.arithmetic)]


def _frequency_axis(s: Sheet, ax: Axes, x: str, y: str, named: bool) -> None:
    ax.set_xlim(0.1, s.run.arithmetic.period // 2 + 0.9)
    panels.linear_ticks(s, ax, "x", whole=True)
    panels.name_axes(s, ax, x, y)
    if named:
        _name_keys(s, ax)


def _name_keys(s: Sheet, ax: Axes) -> None:
    ks = s.subject.named_keys
    panels.mark_above(s, ax, ks, [str(k) for k in ks], [s.theme.restricted] * len(ks))
