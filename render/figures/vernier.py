"""One sum's logits, built up from the waves of the key frequencies."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ...story import wording
from ...story.wording import caption
from . import panels, ticks, tiles
from .sheet import EDGE, LINE, Sheet
from .typeface import LARGE


def vernier(s: Sheet) -> str:
    run, index, theme, keys = s.run, s.subject.index, s.theme, s.run.key_frequencies
    waves, names = run.wave_rows(index), [f"k = {k}" for k in keys]
    if len(keys) > len(waves):
        names[len(waves) - 1 :] = [f"{len(keys) - len(waves) + 1} more"]
    sums = waves.cumsum(0)
    rivals = np.where(np.arange(run.modulus) == run.answer, -np.inf, sums).argmax(1)
    leads = [wording.signed(row[run.answer] - row[c], 1) for row, c in zip(sums, rivals, strict=True)]
    marks = [
        tiles.marker(s, 3.6, "o", theme.accent, f"right answer, {run.answer}"),
        tiles.marker(s, 3.6, "v", theme.ink, "best wrong answer"),
    ]
    tiles.key(s, [Line2D([], [], **mark) for mark in marks])

    columns = {"logit of one wave": waves} if not s.narrow else {}
    columns["logit of the waves so far"] = sums
    names = [name if not row else f"add {name}" for row, name in enumerate(names)]
    right = max(map(s.text_width, [*names, *(f"lead {lead}" for lead in leads)])) + 2 * EDGE
    pitch = (s.width - right) / len(columns)
    height = max(s.stretch * max(0.5, 1.2 / len(names)), 0.27, 1.1 / len(names))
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
        f"The logits for {wording.featured_sum(run)} {run.at_step(index)}, built up one key "
        "frequency at a time.",
        "Each frequency adds a wave over the candidate answers $c$; the lead is the right answer’s logit "
        "less that of the best wrong answer.",
        f"It is {leads[0]} with one wave" + (f" and {leads[-1]} with all {len(keys)}." if keys[1:] else "."),
    )


def _draw_votes(s: Sheet, ax: Axes, values: np.ndarray, last: bool) -> None:
    """Stems, since a line through so fast a wave would show beats that are not there."""
    p, ring = s.run.modulus, s.run.arithmetic
    ax.axvline(ring.places[s.run.answer], color=s.theme.accent, alpha=0.15, linewidth=s.pt(3.6), zorder=0)
    stem = s.pt(min(0.65 * 72 * s.size(ax)[0] / p, 2))
    ax.vlines(ring.places, 0, values, color=s.theme.restricted, linewidth=stem)
    ticks.linear(s, ax, "x", whole=True)
    # One round value under the peak is enough for a scale, and keeps clear of the next row's ticks.
    peak = 0.95 * ax.get_ylim()[1] / 1.14
    unit = 10 ** np.floor(np.log10(peak)) if peak > 0 else 1
    levels = [0, peak // unit * unit]
    ax.set_yticks(levels, [ticks.number(level) for level in levels])
    ax.spines["bottom"].set_visible(last)
    ax.tick_params(bottom=last, labelbottom=last)
    ax.xaxis.label.set_text(
        ("logarithm of answer c" if ring.is_logarithmic else "candidate answer c") if last else ""
    )
