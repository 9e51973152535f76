"""Speech sets the timeline, in whole frames. Picture, sound, captions and chapters all follow it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from fractions import Fraction
from itertools import accumulate, pairwise

import numpy as np

from ...scenes import joins
from ...scenes.engine.cues import Cues, Span
from . import captions
from .captions import Caption
from .encoder import SAMPLE_RATE
from .voices import Line

PAUSE_BEFORE, BREATH, HOLD, DISSOLVE = 0.3, 0.1, 0.6, 0.5
"""Seconds: before a scene's first word, after each beat, at the end of a scene, and between two scenes."""

SpokenBeat = tuple[str, float, Sequence[Line]]
"""A beat's name within its scene, its least length in seconds, and its lines."""


def frames_in(seconds: float, fps: Fraction) -> int:
    return math.ceil(seconds * fps - 1e-9)


@dataclass(frozen=True)
class Chapter:
    """One scene, timed from its own first frame."""

    scene: str
    frames: int
    cues: Cues
    beats: Mapping[str, range] = field(default_factory=dict)
    """The frames of each. The last one has the closing hold too."""
    captions: tuple[Caption, ...] = ()
    sounds: tuple[tuple[float, np.ndarray], ...] = ()
    loops: bool = False


def beat_frames(beat: SpokenBeat, fps: Fraction, is_first: bool = False) -> int:
    _, least, said = beat
    speech = sum(_line_frames(line, fps) + frames_in(line.pause, fps) for line in said)
    before = frames_in(PAUSE_BEFORE, fps) if is_first else 0
    return max(before + speech + frames_in(BREATH, fps), frames_in(least, fps))


def _line_frames(line: Line, fps: Fraction) -> int:
    return frames_in(max(line.seconds, captions.SHORTEST), fps)


def time_narration(scene: str, beats: Sequence[SpokenBeat], fps: Fraction, spare: int = 0) -> Chapter:
    """`spare` frames are shared among the beats. They lengthen the pictures and the pauses, not the words."""
    lengths = [beat_frames(beat, fps, is_first=index == 0) for index, beat in enumerate(beats)]
    edges = [0, *accumulate(map(sum, zip(lengths, shared_out(spare, lengths), strict=True)))]
    spans, ranges, lines, sounds = {}, {}, [], []
    for (name, _, said), (start, end) in zip(beats, pairwise(edges), strict=True):
        spans[name], ranges[name] = Span(float(start / fps), float(end / fps)), range(start, end)
        now = start or frames_in(PAUSE_BEFORE, fps)
        for line in said:
            finish = now + _line_frames(line, fps)
            if text := "\n".join(captions.wrap(captions.shown(line.words))):
                lines.append(Caption(float(now / fps), float(finish / fps), text))
            if line.samples is not None:
                sounds.append((float(now / fps), line.samples))
            now = finish + frames_in(line.pause, fps)
    total = edges[-1] + frames_in(HOLD, fps)
    ranges[beats[-1][0]] = range(edges[-2], total)
    return Chapter(scene, total, Cues(spans, float(total / fps)), ranges, tuple(lines), tuple(sounds))


def shared_out(total: int, weights: Sequence[int]) -> list[int]:
    """Whole shares in proportion to the weights, which add up to `total` exactly."""
    edges = [0, *(total * so_far // sum(weights) for so_far in accumulate(weights))]
    return [end - start for start, end in pairwise(edges)]


def time_silence(scene: str, seconds: float, fps: Fraction, loops: bool) -> Chapter:
    total = round(seconds * fps)
    return Chapter(scene, total, Cues({}, float(total / fps)), loops=loops)


class Join(Enum):
    """How a clip is reached from the one before."""

    CUT = "at once"
    DISSOLVE = "the last frame melts into the first"
    TRAVEL = "one chapter of the film draws its way out, and the next its way in"

    def frames(self, fps: Fraction) -> int:
        if self is Join.TRAVEL:
            return frames_in(joins.LEAD_OUT, fps) + frames_in(joins.LEAD_IN, fps)
        return frames_in(DISSOLVE, fps) if self is Join.DISSOLVE else 0


@dataclass(frozen=True)
class Clip:
    """Some or all of a chapter's frames."""

    chapter: Chapter
    frames: range
    join: Join = Join.CUT

    @property
    def beats(self) -> dict[str, range]:
        return {name: frames for name, frames in self.chapter.beats.items() if frames.start in self.frames}

    @property
    def name(self) -> str:
        """That of its scene, or of its first beat if it is only a part."""
        scene = self.chapter.scene
        is_whole = len(self.frames) == self.chapter.frames
        return scene if is_whole and len(self.beats) != 1 else f"{scene}.{next(iter(self.beats))}"

    def sounds(self, fps: Fraction) -> list[tuple[float, np.ndarray]]:
        return [
            (start, samples) for start, samples in self.chapter.sounds if round(start * fps) in self.frames
        ]

    def by_beat(self) -> list["Clip"]:
        first, *rest = list(self.beats.values()) or [self.frames]
        return [replace(self, frames=first), *(Clip(self.chapter, frames) for frames in rest)]


@dataclass(frozen=True)
class Timeline:
    """Clips end to end, each after its join."""

    clips: Sequence[Clip]
    fps: Fraction
    delay: int = 0
    """Frames before the first join."""

    @property
    def chapters(self) -> list[Chapter]:
        return [clip.chapter for clip in self.clips]

    def placed(self) -> Iterator[tuple[int, Clip]]:
        """Each clip, with the frame at which its chapter starts, or would if it were played whole."""
        frame = self.delay
        for clip in self.clips:
            frame += clip.join.frames(self.fps)
            yield frame - clip.frames.start, clip
            frame += len(clip.frames)

    @property
    def frames(self) -> int:
        return self.delay + sum(clip.join.frames(self.fps) + len(clip.frames) for clip in self.clips)

    @property
    def seconds(self) -> float:
        return self.time(self.frames)

    def time(self, frame: int) -> float:
        return float(frame / self.fps)

    def captions(self) -> list[Caption]:
        return [
            Caption(self.time(origin) + caption.start, self.time(origin) + caption.end, caption.text)
            for origin, clip in self.placed()
            for caption in clip.chapter.captions
            if round(caption.start * self.fps) in clip.frames
        ]

    def sound(self) -> np.ndarray | None:
        sounds = [
            (self.time(origin) + start, samples)
            for origin, clip in self.placed()
            for start, samples in clip.sounds(self.fps)
        ]
        if not sounds:
            return None
        track = np.zeros(round(self.seconds * SAMPLE_RATE), np.float32)
        for start, samples in sounds:
            track[round(start * SAMPLE_RATE) :][: len(samples)] = samples
        return track
