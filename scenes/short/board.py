"""What the acts of the short cut share: a headline, a stage, and the way from one act to the next."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from ...core.layout import Box
from ...story import values
from ...story.words import text
from ..engine.cues import Span, Track
from ..engine.marks import LEADING, SMALLEST, Label
from ..engine.stage import Layer
from ..panels import StepCounter
from ..storyboard import Storyboard

CHANGE = 0.6
"""Seconds from one act to the next."""
BEFORE = Span(-1, 0)
NEARER, FURTHER = 1.3, 0.85
BELOW_SIZE, BELOW_HEIGHT = 38, 56


class ShortBoard(Storyboard):
    """A cut has only some of the beats, so each act asks which of its own are there."""

    _act: Layer | None = None
    _steps: tuple[tuple[float, Track], ...] = ()
    """Each act's training step, with the time from which the counter shows it."""
    _headline: tuple[Label, ...] = ()

    @property
    def is_upright(self) -> bool:
        return self.frame.height > self.frame.width

    @cached_property
    def band(self) -> Box:
        """The headline's room. An upright frame has two lines of larger letters."""
        return self.safe.inset(bottom=self.safe.height - (220 if self.is_upright else 84))

    @cached_property
    def stage(self) -> Box:
        return self.safe.inset(top=self.band.height + BELOW_HEIGHT + (44 if self.is_upright else 18))

    @cached_property
    def counter(self) -> StepCounter:
        counter = StepCounter(self.analysis, self.theme, BELOW_SIZE)
        self.add(counter, complex(self.safe.right, self.band.bottom - BELOW_HEIGHT / 2))
        self.drive(counter, counter.show, lambda time: self._step_track(time)(time))
        self.pin(counter)
        self.hide(counter)
        return counter

    def _step_track(self, time: float) -> Track:
        return [track for start, track in self._steps if start <= max(time, 0)][-1]

    def hold_still(self) -> None:
        self.step = self._step_track(self.poster_time)
        super().hold_still()

    def beat(self, name: str) -> Span | None:
        return self.cues.beats.get(name)

    def spanning(self, names: str) -> Span | None:
        """From the first of these beats that the cut has to the last."""
        spans = [span for span in map(self.beat, names.split()) if span]
        return spans[0].through(spans[-1]) if spans else None

    @contextmanager
    def act(self, during: Span, step: float | None = None) -> Iterator[Layer]:
        """What is added in the block takes over the stage, as the camera seems to fly through the last act.

        The act shows `step` from its start, and without one shows no counter.
        """
        earlier, layer, change = self._act, self.layer(), during.first(CHANGE) if self._act else BEFORE
        self._act = layer
        if earlier:
            self.move(earlier, change, 0, NEARER)
            self.fade(change.part(0, 0.7), 0, earlier)
            self.fit(layer, None, Box(0, FURTHER * self.frame.width, FURTHER * self.frame.height))
            self.move(layer, change, 0, 1)
            self.reveal(change.part(0.1, 0.8), layer)
        # A track of its own, so that the last act does not change as it fades.
        self.step = Track(self.stored(self.analysis.steps[-1] if step is None else step))
        self._steps = (*self._steps, (change.part(0.4).start, self.step))
        self.count_steps(change, step is not None)
        with self.inside(layer):
            yield layer

    def count_steps(self, during: Span, is_shown: bool) -> None:
        self.fade(during, float(is_shown and self.analysis.story.dated), self.counter)

    def announce(self, beat: Span, name: str, below: str | None = None, **numbers: Any) -> None:
        """Change the headline to the words of this name, over those named `below`."""
        self.headline(beat, self.words(name, **numbers), self.words(below) if below else "")

    def words(self, name: str, **numbers: Any) -> str:
        run = self.analysis
        return text(f"short.{name}", clock=values.clock(run), clocks=values.clocks(run), **numbers)

    def featured_sum(self) -> str:
        run = self.analysis
        written = run.arithmetic.written(*run.pair, run.answer)
        return (
            self.words("modular", written=written, modulus=run.modulus)
            if run.arithmetic.is_modular
            else written
        )

    def headline(self, beat: Span, words: str, below: str = "") -> None:
        heading = self._fitted(words)
        heading.write(words, complex(self.band.left, self.band.bottom + _height(heading) / 2))
        under = self.label(below, self.theme.muted, BELOW_SIZE, "left")
        room = self.safe.width - self.counter.number.span - self.counter.word.span - 50
        under.squeeze(room)
        self.add(heading)
        self.add(under, complex(self.band.left, self.band.bottom - BELOW_HEIGHT / 2))
        self.pin(heading, under)
        if self._headline:
            self.fade(beat.first(0.2), 0, *self._headline)
            self.reveal(beat.after(0.15).first(0.35), heading, under)
        self._headline = heading, under

    def _fitted(self, words: str) -> Label:
        """As large as fits the band, on as many lines as that takes."""
        size = 92 if self.is_upright else 76
        while True:
            heading = self.label(words, size=size, align="left", bold=True, width=self.band.width)
            if size <= SMALLEST or (
                _height(heading) <= self.band.height + 12 and heading.span <= self.band.width
            ):
                return heading
            size -= 2


def _height(label: Label) -> float:
    return label.size * LEADING * label.line_count
