"""A chapter of a film: a stage with a run, a theme, the narration's beats and a training step on show."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..analysis.results import Analysis
from ..assets.theme import Theme
from ..core.errors import UserError
from ..story.moments import Moments
from ..story.warp import phase_by_phase
from ..story.words import text
from .catalogue import Staging
from .engine.cues import Cues, Span, Track, ease, glide, steady
from .engine.marks import LEADING, TEXT, Align, Label
from .engine.stage import M, Stage
from .panels import Curves, PhaseBar, StepCounter
from .panels.panel import Panel

HEADING_SIZE, TITLE_SIZE = 48, 112
COUNTER_WIDTH = 290


class Storyboard(Stage):
    """Subclass this and write `construct`. Every frame is then a function of the time alone."""

    def __init__(self, analysis: Analysis, theme: Theme, cues: Cues, staging: Staging) -> None:
        super().__init__(staging.frame)
        self.analysis, self.theme, self.cues, self.staging = analysis, theme, cues, staging
        self.whole = Span(0, cues.duration)
        self.step = Track(float(analysis.steps[0]))
        """The training step on show."""
        self.poster_time = cues.duration
        """The moment that stands for the scene as a still."""
        self.moments = Moments(analysis)
        self.heading_at = complex(self.safe.left, self.safe.top - 26)
        self.counter_at = complex(self.safe.right, self.safe.top - 26)
        self._heading: Label | None = None
        self.construct()

    def construct(self) -> None:
        raise NotImplementedError

    def hold_still(self) -> None:
        """Stay on the checkpoint nearest to the poster's moment, since a still must not be a blend."""
        self.step.start, self.step.moves = self.stored(self.step(self.poster_time)), []

    # What a storyboard is written in.

    def beats(self, names: str) -> list[Span]:
        """The spans of this scene's beats in the script, from their names with spaces between."""
        for name in names.split():
            if name not in self.cues.beats:
                raise UserError(
                    f"The script has no beat [{self.staging.scene}.{name}]. Add it to your --script."
                )
        return [self.cues.beats[name] for name in names.split()]

    def add(self, mobject: M, at: complex | None = None, scale: float = 1) -> M:
        for part in mobject.get_family():
            if isinstance(part, Curves):
                part.annotate(self.staging.notes)
        return super().add(mobject, at, scale)

    def follow(self, panel: Any, during: Span | None, at: complex | None = None, *tracks: Track) -> Any:
        """Bring on a panel that shows the current step; at once, if there is no `during`."""
        if during is None:
            self.add(panel, at)
        else:
            self.enter(panel, during, at)
        self.drive(panel, panel.show, self.step, *tracks)
        return panel

    def train_to(self, to: float, during: Span, pace: Callable[[float], float] = glide) -> None:
        """Run training forwards or back. It always comes to rest on a stored checkpoint."""
        self.step.to(self.stored(to), during, pace)

    def train_through(self, first: float, last: float, during: Span) -> None:
        """Run across several phases, with time warped so that each gets its share."""
        self.start_at(first)
        self.train_to(
            last, during, phase_by_phase(self.analysis.story, self.stored(first), self.stored(last))
        )

    def replay(self, first: int, last: int, during: Span, pace: Callable[[float], float] = glide) -> None:
        """Rewind to checkpoint `first`, saying so, then run to checkpoint `last`."""
        at, accent = self.counter_at - COUNTER_WIDTH - 40, self.theme.accent
        sign = self.say(text("panels.replay"), during.first(0.2), at, accent, align="right", bold=True)
        self.pin(sign)
        self.fade(during.after(1.3).first(), 0, sign)
        self.train_to(self.analysis.steps[first], during.first(0.7), ease)
        self.train_to(self.analysis.steps[last], during.after(0.8), pace)

    def start_at(self, step: float) -> None:
        self.step.start = self.stored(step)

    def stored(self, step: float) -> float:
        return float(self.analysis.steps[self.analysis.nearest(step)])

    def label(
        self,
        words: str,
        colour: str | None = None,
        size: float = TEXT + 8,
        align: Align = "centre",
        bold: bool = False,
        width: float | None = None,
    ) -> Label:
        """Text in the theme's font, yet to be added. Lines are wrapped at `width`."""
        return Label(words, colour or self.theme.ink, 0, size, align, bold, None, self.theme.fonts, width)

    def say(
        self,
        words: str,
        during: Span,
        at: complex,
        colour: str | None = None,
        size: float = TEXT + 8,
        align: Align = "centre",
        bold: bool = False,
        width: float | None = None,
        pinned: bool = False,
    ) -> Label:
        label = self.enter(self.label(words, colour, size, align, bold, width), during, at, rise=12j)
        if pinned:
            self.pin(label)
        return label

    def heading(self, words: str, during: Span | None = None, colour: str | None = None) -> Label:
        """Words in the top left corner, in place of the last ones; from the start, with no `during`."""
        heading = self.label(words, colour, HEADING_SIZE, "left", bold=True)
        heading.squeeze(self.safe.width - COUNTER_WIDTH)
        self.pin(
            self.add(heading, self.heading_at - 0.5j * (heading.line_count - 1) * LEADING * heading.size)
        )
        if during and self._heading:
            self.fade(during.part(0, 0.5), 0, self._heading)
        if during:
            self.reveal(during.part(0.5) if self._heading else during, heading)
        self._heading = heading
        return heading

    def spotlight(self, during: Span, chart: Curves, *names: str) -> None:
        """Dim the other curves, but leave their labels readable."""
        for name, trace in chart.traces.items():
            self.fade(during.first(), 1 if name in names else 0.35, trace.line, trace.tip)
            self.fade(during.first(), 1 if name in names else 0.7, trace.label)

    def open_with(self, title: str, beat: Span, colour: str | None = None, kicker: str = "") -> Label:
        """The first frame is the title. It becomes the heading after the beat, so a slide can hold it."""
        heading = self._heading = self.label(title, colour, TITLE_SIZE, "left", bold=True)
        heading.squeeze(self.safe.width)
        self.pin(self.add(heading, -heading.span / 2 + 90j))
        self.move(heading, Span(beat.end, beat.end + 0.4), self.heading_at, HEADING_SIZE / TITLE_SIZE)
        card = self.add(Panel(self.analysis, self.theme))
        card.label(kicker, -25j, size=52, width=self.safe.width)
        ribbon, along = card.number_dots(7), np.linspace(-1, 1, self.analysis.modulus)

        def ripple(time: float) -> None:
            wave = np.cos(np.pi / 2 * along) * np.sin(4 * np.pi * along - 2 * time)
            ribbon.put(0.46 * self.safe.width * along - 200j + 45j * wave)

        self.drive(card, ripple, steady)
        self.fade(Span(beat.end, beat.end + 0.2), 0, card)
        return heading

    def keep_time(self, during: Span | None) -> tuple[StepCounter, PhaseBar]:
        """Bring on the step counter and the phase bar."""
        counter = StepCounter(self.analysis, self.theme)
        bar = PhaseBar(self.analysis, self.theme, self.safe.width - 16)
        self.follow(counter, during, self.counter_at)
        self.follow(bar, during, (self.safe.bottom + 54) * 1j)
        self.pin(counter, bar)
        return counter, bar
