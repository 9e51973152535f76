"""Stretches of a scene's time, and values that change during them."""

from bisect import bisect_right
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

QUICK = 0.5
"""Seconds for an entrance or an exit."""


@dataclass(frozen=True)
class Span:
    """Seconds from the start of the scene. Parts are taken by share, so that they fit any narration."""

    start: float
    end: float

    def part(self, start: float, end: float = 1) -> "Span":
        length = self.end - self.start
        return Span(self.start + start * length, self.start + end * length)

    def first(self, seconds: float = QUICK) -> "Span":
        return Span(self.start, min(self.start + seconds, self.end))

    def last(self, seconds: float = QUICK) -> "Span":
        return Span(max(self.end - seconds, self.start), self.end)

    def after(self, seconds: float = QUICK) -> "Span":
        return Span(min(self.start + seconds, (self.start + self.end) / 2), self.end)

    def at(self, share: float) -> "Span":
        """A quick moment that starts this far through."""
        return self.part(share).first()

    def through(self, later: "Span") -> "Span":
        return Span(self.start, later.end)

    def split(self, count: int) -> list["Span"]:
        return [self.part(i / count, (i + 1) / count) for i in range(count)]


@dataclass(frozen=True)
class Cues:
    beats: Mapping[str, Span]
    duration: float


def ease(x: float) -> float:
    return x * x * x * (10 + x * (6 * x - 15))


def dissolve(x: float) -> float:
    """Starts sooner than `ease`, so that the stage is never bare for long."""
    return x * x * (3 - 2 * x)


def glide(x: float) -> float:
    """Steady, apart from a soft start and stop. It suits the replay of training."""
    soft = 0.12
    if x > 0.5:
        return 1 - glide(1 - x)
    return (x * x / (2 * soft) if x < soft else x - soft / 2) / (1 - soft)


def steady(x: float) -> float:
    return x


@dataclass(frozen=True)
class View:
    """What the camera sees: the place in the middle of the frame, and how much it magnifies."""

    centre: complex = 0
    zoom: float = 1

    def towards(self, other: "View", share: float) -> "View":
        """Zooms at an even rate, about the one point that both views show in the same spot."""
        zoom = self.zoom * (other.zoom / self.zoom) ** share
        if abs(other.zoom / self.zoom - 1) > 1e-6:
            share = (1 / zoom - 1 / self.zoom) / (1 / other.zoom - 1 / self.zoom)
        return View(mix(self.centre, other.centre, share), zoom)


def mix(start: Any, end: Any, share: float) -> Any:
    return start + (end - start) * share


class Track:
    """A number as a function of time. A move that starts during another takes over from it."""

    def __init__(self, start: Any = 0.0, between: Callable[[Any, Any, float], Any] = mix) -> None:
        self.start, self.between = start, between
        self.moves: list[tuple[Span, Any, Callable[[float], float]]] = []

    def to(self, value: Any, during: Span, pace: Callable[[float], float] = ease) -> Self:
        place = bisect_right(self.moves, during.start, key=lambda move: move[0].start)
        self.moves.insert(place, (during, value, pace))
        return self

    def __call__(self, time: float) -> Any:
        value = self.start
        for span, target, pace in self.moves:
            if time <= span.start:
                break
            if time >= span.end:
                value = target
            else:
                value = self.between(value, target, pace((time - span.start) / (span.end - span.start)))
        return value
