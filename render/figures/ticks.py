"""The scales of a panel's axes. matplotlib's locators choose the ticks, as many as have room."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from ...story import labels
from ...story.measures import Scale
from .sheet import Canvas

WIDEST_NAME = 0.8


def number(value: float) -> str:
    """A tick's label."""
    value = float(f"{value:.10g}")
    if 0 < abs(value) < 0.001:
        return labels.short(value).replace(".0×", "×")
    return f"{value:,.10g}".replace("-", "−")


def in_thousands(value: float) -> str:
    """For steps and values that would be too wide in full."""
    if abs(value) >= 1e9:
        return f"{value:.2g}".replace("e+0", "e").replace("e+", "e").replace("-", "−")
    size, letter = (1e6, "M") if abs(value) >= 1e6 else (1e3, "k")
    return number(value / size) + letter if value else "0"


def linear(
    s: Canvas, ax: Axes, along: str, form: Callable[[float], str] = number, whole: bool = False
) -> None:
    """Round values, between limits that are already set."""
    width, height = s.size(ax)
    if along == "x":
        axis, room = ax.xaxis, min(width / (s.text_width(form(round(ax.get_xlim()[1]))) + 0.2), 10)
    else:
        axis, room = ax.yaxis, min(height / 0.17, 7)
    axis.set_major_locator(MaxNLocator(int(max(room, 2)), steps=[1, 2, 5, 10], integer=whole))
    axis.set_major_formatter(FuncFormatter(lambda value, _: form(value)))


def logarithmic(s: Canvas, ax: Axes, along: str, low: float, high: float) -> None:
    """Makes the axis logarithmic, from `low` to `high`."""
    ax.set(**{f"{along}scale": "log", f"{along}lim": (low, high)})
    axis, room = (ax.xaxis, s.size(ax)[0] / 0.35) if along == "x" else (ax.yaxis, s.size(ax)[1] / 0.19)
    axis.set_minor_locator(NullLocator())
    least, most = math.log10(low), math.log10(high)
    powers = MaxNLocator(max(int(room), 2), steps=[1, 2, 3, 4, 5, 10], integer=True).tick_values(least, most)
    decades = [10.0**power for power in powers if least <= power <= most and power % 1 == 0]
    between = [
        tick for tick in LogLocator(subs=(1, 2, 5), numticks=9).tick_values(low, high) if low <= tick <= high
    ]
    if len(decades) >= 2 or (decades and most - least > 2):
        is_plain = decades[0] >= 0.01 and decades[-1] <= 10_000
        axis.set_ticks(decades, [number(tick) if is_plain else _power(tick) for tick in decades])
    elif len(between) >= 2:
        axis.set_ticks(between, [_brief(tick) for tick in between])
    else:
        linear(s, ax, along)


def _brief(value: float) -> str:
    return number(value) if value < 1e5 else in_thousands(value)


def _power(value: float) -> str:
    return "10" + str(round(math.log10(value))).translate(labels.SUPERSCRIPTS)


def step_axis(s: Canvas, ax: Axes, first: float, last: float) -> None:
    if s.options.log_steps:
        logarithmic(s, ax, "x", first, last)
    else:
        ax.set_xlim(first, last)
        is_cramped = last >= 1e5 or (last >= 5000 and s.size(ax)[0] < 1.7)
        linear(s, ax, "x", in_thousands if is_cramped else number, whole=True)
    ax.xaxis.label.set_text("training step")


def value_axis(s: Canvas, ax: Axes, scale: Scale, low: float, high: float) -> None:
    """A y axis with a margin around these values, and a faint grid."""
    if scale == "log":
        margin = max((high / low) ** 0.04, 1.02)
        logarithmic(s, ax, "y", low / margin, high * margin)
    else:
        margin = (0.06 if scale == "linear" else 0.03) * (high - low)
        ax.set(yscale="linear", ylim=(0 if scale == "linear" and low == 0 else low - margin, high + margin))
        plain = in_thousands if max(high, -low) >= 90_000 else number
        linear(s, ax, "y", "{:.0%}".format if scale == "percent" else plain)
    ax.grid(axis="y", color=s.theme.muted, alpha=0.16, linewidth=s.pt(0.4))
    ax.set_axisbelow(True)


def named(s: Canvas, ax: Axes, along: str, places: np.ndarray, names: Sequence[str]) -> float:
    """A tick at each place, between limits that are already set. Each is named where there is room.

    Returns the further height that is needed below, if a name along x takes two lines.
    """
    axis, limits = (ax.xaxis, ax.get_xlim()) if along == "x" else (ax.yaxis, ax.get_ylim())
    length = s.size(ax)[0 if along == "x" else 1]
    inches = (places - min(limits)) * length / np.ptp(limits)
    # A name may take its share of the axis, and must not reach far beyond either end of it.
    widest = max(length / len(names) - 0.08, 0.45) if along == "x" else WIDEST_NAME
    shown, edge = [], -np.inf
    for at, name in zip(inches, names, strict=True):
        lines = s.typeface.wrap(name, widest) if along == "x" else [s.typeface.shortened(name, widest)]
        name = "\n".join([*lines[:1], s.typeface.shortened(" ".join(lines[1:]), widest)]).strip()
        half = max(map(s.text_width, name.split("\n"))) / 2 if along == "x" else 0.03
        fits = at - half > edge + 0.05
        shown.append(name if fits else "")
        edge = at + half if fits else edge
    axis.set_ticks(places, shown, parse_math=False)
    return 0.125 if any("\n" in name for name in shown) else 0
