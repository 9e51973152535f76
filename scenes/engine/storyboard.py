"""A scene whose every frame is a function of the time alone.

`construct` moves nothing. It notes what enters, moves and leaves during which beat, so jumping to a
time equals playing to it, and any process can draw any stretch.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
from manim import Mobject

from ...analysis.results import Analysis
from ...assets.theme import Theme
from ...story.moments import Moments
from ...story.warp import phase_by_phase
from ..catalogue import Staging
from ..panels import Clock, Curves, PhaseBar, StepCounter, Table
from ..panels.panel import Panel
from .camera import Placed, leaves
from .cues import Cues, Span, Track, dissolve, ease, glide, steady
from .marks import PIXEL, TEXT, Align, Label

M = TypeVar("M", bound=Mobject)

# The frame less its 5% margins.
LEFT, RIGHT, TOP, BOTTOM = -864, 864, 486j, -486j
HEADING = LEFT + TOP - 26j
COUNTER = RIGHT + TOP - 26j
HEADING_SIZE, TITLE_SIZE = 48, 112


@dataclass
class _Driver:
    redraw: Callable[..., object]
    tracks: tuple[Callable[[float], Any], ...]
    drawn: list[Any] | None = None


@dataclass
class _Actor:
    position: Track
    scale: Track
    drivers: list[_Driver] = field(default_factory=list)


class Storyboard:
    def __init__(self, analysis: Analysis, theme: Theme, cues: Cues, staging: Staging) -> None:
        self.analysis, self.theme, self.cues, self.staging = analysis, theme, cues, staging
        self.whole = Span(0, cues.duration)
        self.step = Track(float(analysis.steps[0]))
        """The training step on show."""
        self.poster_time = cues.duration
        """The moment that stands for the scene as a still."""
        self.moments = Moments(analysis)
        self.redraws = 0
        """Rises whenever a mobject changes its look."""
        self._actors: dict[Mobject, _Actor] = {}
        self._opacity: dict[Mobject, Track] = defaultdict(lambda: Track(1.0))
        self.construct()

    def construct(self) -> None:
        raise NotImplementedError

    def pose(self, time: float) -> list[Placed]:
        """Everything that is seen at `time`, back to front."""
        opacities = {mobject: track(time) for mobject, track in self._opacity.items()}
        drawing: list[Placed] = []
        for mobject, actor in self._actors.items():
            if opacities.get(mobject) == 0:
                continue
            for driver in actor.drivers:
                values = [track(time) for track in driver.tracks]
                if values != driver.drawn:
                    driver.redraw(*values)
                    driver.drawn = values
                    self.redraws += 1
            drawing += leaves(Placed(mobject, actor.scale(time), actor.position(time) * PIXEL), opacities)
        return drawing

    def hold_still(self) -> None:
        """Stay on the checkpoint nearest to the poster's moment, since a still must not be a blend."""
        self.step.start, self.step.moves = self.stored(self.step(self.poster_time)), []

    # What a storyboard is written in.

    def beats(self, names: str) -> list[Span]:
        return [self.cues.beats[name] for name in names.split()]

    def add(self, mobject: M, at: complex = 0, scale: float = 1) -> M:
        self._actors[mobject] = _Actor(Track(at), Track(scale))
        return mobject

    def enter(self, mobject: M, during: Span, at: complex = 0, scale: float = 1, rise: complex = 24j) -> M:
        self.add(mobject, at - rise, scale)
        self.move(mobject, during, at)
        self.reveal(during, mobject)
        return mobject

    def reveal(self, during: Span, *mobjects: Mobject) -> None:
        """Keep mobjects, or parts of them, unseen until they fade in."""
        self.hide(*mobjects)
        self.fade(during, 1, *mobjects)

    def hide(self, *mobjects: Mobject) -> None:
        for mobject in mobjects:
            self._opacity[mobject].start = 0.0

    def fade(self, during: Span, opacity: float, *mobjects: Mobject) -> None:
        for mobject in mobjects:
            self._opacity[mobject].to(opacity, during, dissolve)

    def leave(self, before: Span, *mobjects: Mobject) -> None:
        """Fade out just in time for a beat to start on a clear stage."""
        self.fade(Span(before.start - 0.2, before.start + 0.2), 0, *mobjects)

    def move(self, mobject: Mobject, during: Span, to: complex, scale: float | None = None) -> None:
        self._actors[mobject].position.to(to, during)
        if scale is not None:
            self._actors[mobject].scale.to(scale, during)

    def drive(self, mobject: Mobject, redraw: Callable[..., object], *tracks: Callable[[float], Any]) -> None:
        """Call `redraw` with the tracks' values whenever they change while `mobject` is seen."""
        self._actors[mobject].drivers.append(_Driver(redraw, tracks))

    def follow(self, panel: Any, during: Span | None, at: complex, *tracks: Track) -> None:
        """Bring on a panel that shows the current step; at once, if there is no `during`."""
        self.add(panel, at) if during is None else self.enter(panel, during, at)
        self.drive(panel, panel.show, self.step, *tracks)

    def play(self, to: float, during: Span, pace: Callable[[float], float] = glide) -> None:
        """Run training forwards or back. It always comes to rest on a stored checkpoint."""
        self.step.to(self.stored(to), during, pace)

    def play_through(self, first: float, last: float, during: Span) -> None:
        """Run across several phases, with time warped so that each gets its share."""
        self.start_at(first)
        self.play(last, during, phase_by_phase(self.analysis.story, self.stored(first), self.stored(last)))

    def replay(self, first: int, last: int, during: Span, pace: Callable[[float], float] = glide) -> None:
        """Rewind to checkpoint `first`, saying so, then run to checkpoint `last`."""
        sign = self.say(
            "◀◀ replay", during.first(0.2), COUNTER - 330, self.theme.accent, align="right", bold=True
        )
        self.fade(during.after(1.3).first(), 0, sign)
        self.play(self.analysis.steps[first], during.first(0.7), ease)
        self.play(self.analysis.steps[last], during.after(0.8), pace)

    def start_at(self, step: float) -> None:
        self.step.start = self.stored(step)

    def stored(self, step: float) -> float:
        return float(self.analysis.steps[self.analysis.nearest(step)])

    def say(
        self,
        text: str,
        during: Span,
        at: complex,
        colour: str | None = None,
        size: float = TEXT + 8,
        align: Align = "centre",
        bold: bool = False,
    ) -> Label:
        return self.enter(Label(text, colour or self.theme.ink, 0, size, align, bold), during, at, rise=12j)

    def emblem(self, side: float) -> Clock | Table:
        """One picture that stands for the model: the lead clock, or the table if there are no clocks."""
        if self.analysis.clocks:
            return Clock(self.analysis, self.theme, self.moments.lead_clock, side)
        return Table(self.analysis, self.theme, 0.8 * side, axes=False)

    def spotlight(self, during: Span, chart: Curves, *names: str) -> None:
        """Dim the other curves, but leave their labels readable."""
        for name, trace in chart.traces.items():
            self.fade(during.first(), 1 if name in names else 0.35, trace.line, trace.tip)
            self.fade(during.first(), 1 if name in names else 0.7, trace.label)

    def open_with(self, title: str, beat: Span, colour: str | None = None, kicker: str = "") -> Label:
        """The first frame is the title. It then becomes the heading."""
        heading = Label(title, colour or self.theme.ink, size=TITLE_SIZE, align="left", bold=True)
        self.add(heading, -heading.span / 2 + 90j)
        self.move(heading, beat.last(0.7), HEADING, HEADING_SIZE / TITLE_SIZE)
        card = self.add(Panel(self.analysis, self.theme))
        card.label(kicker, -25j, size=52)
        ribbon, along = card.number_dots(7), np.linspace(-1, 1, self.analysis.modulus)

        def ripple(time: float) -> None:
            ribbon.put(
                800 * along - 200j + 45j * np.cos(np.pi / 2 * along) * np.sin(4 * np.pi * along - 2 * time)
            )

        self.drive(card, ripple, steady)
        self.fade(beat.last(0.5), 0, card)
        return heading

    def keep_time(self, during: Span | None) -> tuple[StepCounter, PhaseBar]:
        """Bring on the step counter and the phase bar."""
        counter, bar = StepCounter(self.analysis, self.theme), PhaseBar(self.analysis, self.theme)
        self.follow(counter, during, COUNTER)
        self.follow(bar, during, BOTTOM + 54j)
        return counter, bar
