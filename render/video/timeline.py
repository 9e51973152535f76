"""Speech sets the timeline, in whole frames. Picture, sound, captions and chapters all follow it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ...scenes.engine.cues import Cues, Span
from . import captions
from .captions import Caption
from .encoder import SAMPLE_RATE
from .voices import Line

LEAD_IN, BREATH, HOLD, FADE = 0.3, 0.1, 0.6, 0.25
"""Seconds: before a scene's first word, after each beat, at the end of a scene, and between chapters."""

SpokenBeat = tuple[str, float, Sequence[Line]]
"""A beat's name within its scene, its least length in seconds, and its lines."""


@dataclass(frozen=True)
class Chapter:
    """One scene, timed from its own first frame."""

    scene: str
    frames: int
    cues: Cues
    captions: tuple[Caption, ...] = ()
    sounds: tuple[tuple[float, np.ndarray], ...] = ()


def time_narration(scene: str, beats: Sequence[SpokenBeat], fps: Fraction) -> Chapter:
    def frames(seconds: float) -> int:
        return math.ceil(seconds * fps - 1e-9)

    spans, lines, sounds, start = {}, [], [], 0
    for name, least, said in beats:
        now = start or frames(LEAD_IN)
        for line in said:
            end = now + frames(max(line.seconds, captions.SHORTEST))
            text = "\n".join(captions.wrap(captions.shown(line.words)))
            lines += [Caption(float(now / fps), float(end / fps), text)] if text else []
            sounds += [] if line.samples is None else [(float(now / fps), line.samples)]
            now = end + frames(line.pause)
        end = max(now + frames(BREATH), start + frames(least))
        spans[name], start = Span(float(start / fps), float(end / fps)), end
    total = start + frames(HOLD)
    return Chapter(scene, total, Cues(spans, float(total / fps)), tuple(lines), tuple(sounds))


def time_loop(scene: str, seconds: float, fps: Fraction) -> Chapter:
    total = round(seconds * fps)
    return Chapter(scene, total, Cues({}, float(total / fps)))


@dataclass(frozen=True)
class Timeline:
    """Chapters end to end, with a short fade through the background between them."""

    chapters: Sequence[Chapter]
    fps: Fraction

    @property
    def fade(self) -> int:
        return math.ceil(FADE * self.fps)

    def placed(self) -> Iterator[tuple[float, Chapter]]:
        """Each chapter with the time of its first frame."""
        frame = 0
        for chapter in self.chapters:
            yield float(frame / self.fps), chapter
            frame += chapter.frames + 2 * self.fade

    @property
    def frames(self) -> int:
        return sum(chapter.frames + 2 * self.fade for chapter in self.chapters) - 2 * self.fade

    @property
    def seconds(self) -> float:
        return float(self.frames / self.fps)

    def captions(self) -> list[Caption]:
        return [
            Caption(t + c.start, t + c.end, c.text) for t, chapter in self.placed() for c in chapter.captions
        ]

    def sound(self) -> np.ndarray | None:
        sounds = [(t + start, samples) for t, chapter in self.placed() for start, samples in chapter.sounds]
        if not sounds:
            return None
        track = np.zeros(round(self.seconds * SAMPLE_RATE), np.float32)
        for start, samples in sounds:
            track[round(start * SAMPLE_RATE) :][: len(samples)] = samples
        return track
