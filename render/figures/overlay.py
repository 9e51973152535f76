"""Several calls of `plot` on the user's one axes: each run gets a colour, and the axes hold them all."""

from dataclasses import dataclass, field, replace

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import Collection
from matplotlib.lines import Line2D

from ...story.curves import Span
from ...story.recipes import recipe_colour
from .sheet import Canvas


@dataclass(frozen=True)
class DrawnSeries:
    """What was drawn of one run or one recipe."""

    name: str
    folder: str
    """Stands in for the name where two are the same."""
    lines: dict[str, Line2D]
    """By label."""
    others: list[Line2D | Collection] = field(default_factory=list)


@dataclass(frozen=True)
class Contents:
    """Of one panel."""

    series: list[DrawnSeries]
    span: Span
    limits: tuple[float, float]
    phases: list[Artist] = field(default_factory=list)
    """These are true of one run only, and go when another joins it."""
    is_shared: bool = False

    @property
    def handles(self) -> list[Line2D]:
        return [line for series in self.series for line in series.lines.values()]


def joined(s: Canvas, ax: Axes, new: Contents) -> Contents:
    """`new`, together with whatever earlier calls have left on these axes."""
    old: Contents | None = vars(ax).get("grokfilm_contents")
    if old and any(line in ax.lines for line in old.handles):
        for artist in old.phases:
            if artist.axes:
                artist.remove()
        span, limits = _hull(old.span, new.span), _hull(old.limits, new.limits)
        new = replace(new, series=[*old.series, *new.series], span=span, limits=limits, is_shared=True)
        _tell_apart(s, new.series)
    vars(ax)["grokfilm_contents"] = new
    return new


def _hull(one: tuple[float, float], other: tuple[float, float]) -> tuple[float, float]:
    return min(one[0], other[0]), max(one[1], other[1])


def _tell_apart(s: Canvas, everything: list[DrawnSeries]) -> None:
    names = [series.name for series in everything]
    for place, series in enumerate(everything):
        name = series.name if names.count(series.name) == 1 else series.folder
        for artist in (*series.lines.values(), *series.others):
            artist.set_color(recipe_colour(s.theme, place))
        for label, line in series.lines.items():
            line.set_label(f"{name}: {label}" if label else name)
