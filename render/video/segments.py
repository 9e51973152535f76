"""Cuts a timeline into segments of frames, and has the missing ones drawn on every core."""

import logging
import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from importlib import import_module
from itertools import accumulate, pairwise
from pathlib import Path

from ...core.memory import keeping_freed_memory
from ...core.progress import Reporter
from ...core.workers import work_in_bulk
from ...scenes import joins
from ...story.language import in_language
from .shot import Segment, Shot, Still
from .timeline import Clip, Join, Timeline, frames_in

SEGMENT_FRAMES = 120


def cut(timeline: Timeline, shots: Sequence[Shot]) -> list[Segment]:
    segments: list[Segment] = []
    for clip, shot in zip(timeline.clips, shots, strict=True):
        segments += segments_of(clip, shot, segments[-1] if segments else None)
    return segments


def segments_of(clip: Clip, shot: Shot, before: Segment | None) -> list[Segment]:
    """A beat is cut the same way alone, in a deck and in the film, so that each reuses the others' frames."""
    segments = _join(clip, shot, before) if before else []
    for frames in list(clip.beats.values()) or [clip.frames]:
        count = math.ceil(len(frames) / SEGMENT_FRAMES)
        edges = pairwise(len(frames) * part // count for part in range(count + 1))
        segments += [_segment(shot, frames[start:end]) for start, end in edges]
    return segments


def _join(clip: Clip, shot: Shot, before: Segment) -> list[Segment]:
    if clip.join is Join.DISSOLVE:
        first = _segment(shot, [clip.frames.start] * clip.join.frames(shot.fps))
        return [replace(first, dissolves_from=(before.shot, before.times[-1]))]
    if clip.join is Join.TRAVEL:
        end = round(before.times[-1] * shot.fps) + 1
        way_out = range(end, end + frames_in(joins.LEAD_OUT, shot.fps))
        return [_segment(before.shot, way_out), _segment(shot, range(-frames_in(joins.LEAD_IN, shot.fps), 0))]
    return []


def _segment(shot: Shot, frames: Iterable[int]) -> Segment:
    return Segment(shot, tuple(float(frame / shot.fps) for frame in frames))


def poster_of(shot: Shot) -> Still:
    return Still(replace(shot, captions=()))


def still_of(clip: Clip, shot: Shot) -> Still:
    """A whole scene's poster, or else the last frame."""
    if len(clip.frames) == clip.chapter.frames:
        return poster_of(shot)
    return replace(poster_of(shot), time=float(clip.frames[-1] / shot.fps))


def draw(parts: Sequence[Segment | Still], label: str, reporter: Reporter) -> list[Path]:
    # A part that is used twice is drawn once.
    missing = list({part.path: part for part in parts if not part.product.is_fresh()}.values())
    if missing:
        with reporter.task(label, sum(map(_frames, missing))) as advance:
            for done in accumulate(work_in_bulk(_draw_one, missing)):
                advance(done, "")
    return [part.path for part in parts]


def load_manim() -> None:
    """Importing Manim sends every library's chatter to standard output. Keep the log as it was."""
    root = logging.getLogger()
    level, handlers = root.level, list(root.handlers)
    import_module("manim")
    root.setLevel(level)
    root.handlers[:] = handlers


def _frames(part: Segment | Still) -> int:
    return len(part.times) if isinstance(part, Segment) else 1


def _draw_one(part: Segment | Still) -> int:
    load_manim()
    from .worker import write_segment, write_still

    with keeping_freed_memory(), in_language(part.shot.language):
        if isinstance(part, Segment):
            write_segment(part)
        else:
            write_still(part)
    part.product.sign()
    return _frames(part)
