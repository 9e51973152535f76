"""The clocks: numbers as dots on a frequency's plane."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Circle

from ...analysis.results import Analysis
from ...core.layout import dial
from ...story import circuit_claims, values, wording
from ...story.labels import listed
from ...story.wording import caption
from . import strips, tiles
from .sheet import Sheet


def shown_clocks(s: Sheet) -> list[int]:
    """The run's clocks and, if they are all key frequencies, one that is not, as the control."""
    run = s.run
    all_keys = set(run.clocks) <= set(run.key_frequencies)
    return [*run.clocks, *([run.control_frequency] if all_keys and run.control_frequency else [])]


def what_is_drawn(run: Analysis) -> str:
    """Frequencies that miss the answer need not even make circles."""
    return "frequency planes" if circuit_claims.keys_miss(run) else values.clocks(run)


def draw_clocks(s: Sheet, most: float = tiles.LARGEST) -> str:
    ks = shown_clocks(s)
    names = [f"k = {k} (control)" if _is_control(s, k) else f"k = {k}" for k in ks]
    axes = tiles.tiles(s, names, 0.7, most, by_pair=False)
    return _draw_faces(s, [(ax, k, s.subject.index) for ax, k in zip(axes, ks, strict=True)])


def clocks(s: Sheet) -> str:
    strays = draw_clocks(s)
    run, index = s.run, s.subject.index
    errors = run.measures.clock_error_degrees[index, : len(run.key_frequencies)]
    span = wording.span(f"{error:.0f}°" for error in np.sort(errors))
    return caption(
        f"The embedding’s {what_is_drawn(run)} {run.at_step(index)}.",
        _how_to_read(s),
        strays,
        f"Over {wording.judged_pairs(run)}, the median angle between star and ring at the key "
        f"frequencies is {span}.",
    )


def strip(s: Sheet) -> str:
    ks = shown_clocks(s)
    names = [f"control, {k}" if _is_control(s, k) else f"k = {k}" for k in ks]
    strays = _draw_faces(s, [(ax, ks[row], index) for ax, row, index in strips.frames(s, names)])
    return caption(
        f"The embedding’s {what_is_drawn(s.run)} {strips.steps_shown(s)}, all on one scale.",
        _how_to_read(s),
        strays,
    )


def _is_control(s: Sheet, k: int) -> bool:
    return k not in s.run.key_frequencies


def _face(s: Sheet, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Clock k's dots and stars at every checkpoint, in radii of the finished clock."""
    dots, radius = s.run.clock(k)
    return dial(dots) / radius, dial(s.run.scaled_stars(k)) / radius


def _draw_faces(s: Sheet, frames: Sequence[tuple[Axes, int, int]]) -> str:
    """Each frame is its axes, frequency and checkpoint. Returns what the caption must say about them.

    All share one scale. A few stray dots would shrink every clock, so they are left out and counted.
    """
    faces = {k: _face(s, k) for k in {k for _, k, _ in frames}}
    dots = np.array([faces[k][0][index] for _, k, index in frames])
    stars = np.array([faces[k][1][index] for _, k, index in frames])
    offsets = np.maximum(np.abs(np.real(dots)), np.abs(np.imag(dots)))
    reach = max(1.2, 1.05 * np.quantile(offsets, 0.93, axis=1).max(), 1.1 * np.abs(stars).max())
    inside = offsets <= 0.97 * reach
    for (ax, k, _), places, shown, star in zip(frames, dots, inside, stars, strict=True):
        _draw_clock(s, ax, places, shown, star, dial(s.run.ring(k)), reach)
    _explain(s)
    strays = int((~inside).sum())
    verb = "falls" if strays == 1 else "fall"
    return f"Of the {inside.size:,} dots, {strays} {verb} outside the frames." if strays else ""


def _draw_clock(
    s: Sheet, ax: Axes, dots: np.ndarray, shown: np.ndarray, star: complex, ring: complex, reach: float
) -> None:
    run, theme, side, places = s.run, s.theme, s.size(ax)[0], dots[shown]
    ax.set(xlim=(-reach, reach), ylim=(-reach, reach))
    ax.add_artist(Circle((0, 0), 1, fill=False, edgecolor=theme.muted, alpha=0.5, linewidth=s.pt(0.4)))
    size = s.pt(0.9 + 1.5 * side / reach) * (113 / max(run.modulus, 50)) ** 0.3
    ax.scatter(
        np.real(places), np.imag(places), size**2, theme.number_colours(run.modulus)[shown], linewidths=0
    )
    ax.plot([0, star.real], [0, star.imag], color=theme.accent, linewidth=s.pt(0.6))
    for place, mark in zip((ring, star), _pointers(s, 2.4 + 5.5 * side / reach), strict=True):
        ax.plot(place.real, place.imag, clip_on=False, **mark)


def _pointers(s: Sheet, size: float) -> list[dict[str, Any]]:
    (a, b), theme = s.run.pair, s.theme
    ring = tiles.marker(s, size * 1.05, "o", theme.ink, f"right answer to {s.run.arithmetic.written(a, b)}")
    star = tiles.marker(s, size * 1.1, "*", theme.accent, "model’s output")
    return [
        ring | {"markerfacecolor": "none", "markeredgewidth": s.pt(0.7)},
        star | {"markeredgecolor": theme.background, "markeredgewidth": s.pt(0.3)},
    ]


def _explain(s: Sheet) -> None:
    p = s.run.modulus
    tiles.key(s, [Line2D([], [], **mark) for mark in _pointers(s, 6)])
    ticks = {(n + 0.5) / p: str(n) for n in (0, p // 2, p - 1)}
    tiles.colour_bar(s, "number", s.theme.number_colours(p), ticks)


def _how_to_read(s: Sheet) -> str:
    run = s.run
    controls = [k for k in shown_clocks(s) if _is_control(s, k)]
    shown, total = len(set(run.clocks) & set(run.key_frequencies)), len(run.key_frequencies)
    return caption(
        f"{shown} of the {total} key frequencies are shown." if 1 < shown < total else "",
        "The key frequencies do not work as clocks: on most of them, the logits do not point at the answer."
        if circuit_claims.keys_miss(run)
        else "",
        "Each dot is a number’s embedding, projected with hindsight on the plane that carries frequency $k$ "
        f"{run.at_step(run.reference)}; {'one' if run.arithmetic.is_logarithmic else 'zero'} is at the top "
        "and angles run clockwise.",
        f"For {wording.featured_sum(run)}, the ring is the right answer and the star is where "
        "the logits point.",
        f"The control, $k$ = {listed(controls)}, is not among the key frequencies." if controls else "",
    )
