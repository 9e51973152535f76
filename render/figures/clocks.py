"""The clocks: numbers as dots on a frequency's plane, and the waves that they send to the logits."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Circle

from ...core.layout import dial
from ...story import wording
from ...story.labels import listed
from ...story.wording import at_step, caption
from . import panels, strips, tiles
from .sheet import EDGE, LARGE, LINE, Sheet, text_width


def shown_clocks(s: Sheet) -> list[int]:
    """The run's clocks and, if they are all key frequencies, one that is not, as the control."""
    run = s.run
    all_keys = set(run.clocks) <= set(run.key_frequencies)
    return [*run.clocks, *([run.control_frequency] if all_keys and run.control_frequency else [])]


def draw_clocks(s: Sheet, most: float = tiles.LARGEST) -> str:
    ks = shown_clocks(s)
    axes = tiles.tiles(
        s, [f"k = {k}" + " (control)" * _is_control(s, k) for k in ks], 0.7, most, by_pair=False
    )
    return _draw_faces(s, [(ax, k, s.subject.index) for ax, k in zip(axes, ks, strict=True)])


def clocks(s: Sheet) -> str:
    strays = draw_clocks(s)
    run, index = s.run, s.subject.index
    errors = run.measures.clock_error_degrees[index, : len(run.key_frequencies)]
    span = wording.span(f"{error:.0f}°" for error in np.sort(errors))
    return caption(
        f"The embedding's clocks {at_step(run, index)}.",
        _how_to_read(s),
        strays,
        span and f"Over test pairs, the median angle between star and ring on the key clocks is {span}.",
    )


def clocks_strip(s: Sheet) -> str:
    ks = shown_clocks(s)
    names = [f"control, {k}" if _is_control(s, k) else f"k = {k}" for k in ks]
    strays = _draw_faces(s, [(ax, ks[row], index) for ax, row, index in strips.frames(s, names)])
    return caption(
        f"The embedding's clocks {strips.steps_shown(s)}, all on one scale.", _how_to_read(s), strays
    )


def vernier(s: Sheet) -> str:
    run, index, theme, keys = s.run, s.subject.index, s.theme, s.run.key_frequencies
    waves, names = run.wave_rows(index), [f"k = {k}" for k in keys]
    if len(keys) > len(waves):
        names[len(waves) - 1 :] = [f"{len(keys) - len(waves) + 1} more"]
    sums = waves.cumsum(0)
    rivals = np.where(np.arange(run.modulus) == run.answer, -np.inf, sums).argmax(1)
    leads = [wording.signed(row[run.answer] - row[c], 1) for row, c in zip(sums, rivals, strict=True)]
    marks = [
        _marker(s, 3.6, "o", theme.accent, f"right answer, {run.answer}"),
        _marker(s, 3.6, "v", theme.ink, "best wrong answer"),
    ]
    tiles.key(s, [Line2D([], [], **mark) for mark in marks])

    columns = {"logit of one wave": waves} if not s.narrow else {}
    columns["logit of the waves so far"] = sums
    names = [name if not row else f"add {name}" for row, name in enumerate(names)]
    right = max(map(text_width, [*names, *(f"lead {lead}" for lead in leads)])) + 2 * EDGE
    pitch, height = (s.width - right) / len(columns), max(0.5, 1.2 / len(names))
    for column, (label, rows) in enumerate(columns.items()):
        left, (low, high) = column * pitch, (rows.min(), rows.max())
        middle = s.y + (len(rows) * (height + 0.04) - 0.04) / 2
        s.text(left + EDGE + LINE / 2, middle, label, LARGE, rotation=90, va="center")
        for row, values in enumerate(rows):
            top, last = s.y + row * (height + 0.04), row == len(rows) - 1
            ax = s.axes(left + panels.LEFT - 0.06, top, pitch - panels.LEFT, height)
            panels.frame(s, ax)
            ax.set(xlim=(-1, run.modulus), ylim=(low - 0.1 * (high - low), high + 0.14 * (high - low)))
            _draw_votes(s, ax, values, last)
            chosen = [run.answer, rivals[row]] if rows is sums else [run.answer]
            for c, mark in zip(chosen, marks, strict=False):
                ax.plot(run.arithmetic.places[c], values[c], clip_on=False, **mark)
            if rows is sums:
                s.text(s.width - right, top + height / 2 - LINE / 2, names[row], ha="left")
                s.text(s.width - right, top + height / 2 + LINE / 2, f"lead {leads[row]}", ha="left")
    s.y += len(names) * (height + 0.04) - 0.04 + panels.BELOW
    return caption(
        f"The logits for {wording.featured_sum(run)} {at_step(run, index)}, built up one key "
        "frequency at a time.",
        "Each frequency adds a wave over the candidate answers $c$; the lead is the right answer's logit "
        "less that of the best wrong answer.",
        f"It is {leads[0]} with one wave" + (f" and {leads[-1]} with all {len(keys)}." if keys[1:] else "."),
    )


def _draw_votes(s: Sheet, ax: Axes, values: np.ndarray, last: bool) -> None:
    """Stems, since a line through so fast a wave would show beats that are not there."""
    p, ring = s.run.modulus, s.run.arithmetic
    ax.axvline(ring.places[s.run.answer], color=s.theme.accent, alpha=0.15, linewidth=s.pt(3.6), zorder=0)
    stem = s.pt(min(0.65 * 72 * s.size(ax)[0] / p, 2))
    ax.vlines(ring.places, 0, values, color=s.theme.restricted, linewidth=stem)
    panels.linear_ticks(s, ax, "x", whole=True)
    # One round value under the peak is enough for a scale, and keeps clear of the next row's ticks.
    peak = 0.95 * ax.get_ylim()[1] / 1.14
    unit = 10 ** np.floor(np.log10(peak)) if peak > 0 else 1
    ticks = [0, peak // unit * unit]
    ax.set_yticks(ticks, [panels.number(tick) for tick in ticks])
    ax.spines["bottom"].set_visible(last)
    ax.tick_params(bottom=last, labelbottom=last)
    ax.xaxis.label.set_text(
        ("logarithm of answer c" if ring.multiplies else "candidate answer c") if last else ""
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
    return f"Of the {inside.size:,} dots, {strays} fall{'s' * (strays == 1)} outside the frames." * bool(
        strays
    )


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


def _marker(s: Sheet, size: float, shape: str, colour: str, label: str) -> dict[str, Any]:
    return {"linestyle": "", "marker": shape, "markersize": s.pt(size), "color": colour, "label": label}


def _pointers(s: Sheet, size: float) -> list[dict[str, Any]]:
    (a, b), theme = s.run.pair, s.theme
    ring = _marker(s, size * 1.05, "o", theme.ink, f"right answer to {s.run.arithmetic.written(a, b)}")
    star = _marker(s, size * 1.1, "*", theme.accent, "model’s output")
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
    return caption(
        "Each dot is a number's embedding, projected with hindsight on the plane that carries frequency $k$ "
        f"{at_step(run, run.reference)}; {'one' if run.arithmetic.multiplies else 'zero'} is at the top "
        "and angles run clockwise.",
        f"For {wording.featured_sum(run)}, the ring is the right answer and the star is where "
        "the logits point.",
        f"The control, $k$ = {listed(controls)}, is not among the key frequencies." if controls else "",
    )
