"""Cuts a timeline into segments of frames, and has the missing ones drawn on every core."""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from fractions import Fraction
from functools import cached_property
from importlib import import_module
from itertools import accumulate, pairwise
from pathlib import Path

from ...analysis.results import Analysis
from ...assets.theme import Theme
from ...core.freshness import code_key, key_of
from ...core.memory import recycling
from ...core.products import Product
from ...core.progress import Reporter
from ...core.workers import work_in_bulk
from ...scenes.catalogue import Staging
from ...scenes.comparison import Comparison
from ...scenes.engine.cues import Cues
from .captions import Caption
from .timeline import Timeline

SEGMENT_FRAMES = 120


def drawing_code(storyboard: str) -> str:
    """Stands for one chapter's code, so that editing it redraws no other."""
    return code_key("render.video.frames", f"scenes.chapters.{storyboard.partition('.')[0]}")


@dataclass(frozen=True, eq=False)
class Shot:
    """Everything that a scene's frames depend on. Shots with the same key are equal."""

    subject: Analysis | Comparison
    scene: str
    storyboard: str
    cues: Cues
    theme: Theme
    staging: Staging
    width: int
    fps: Fraction
    lossless: bool = False
    captions: tuple[Caption, ...] = ()
    """To burn in."""

    @property
    def height(self) -> int:
        return 2 * round(self.width * 9 / 32)

    @cached_property
    def key(self) -> str:
        rest = [getattr(self, field.name) for field in fields(self) if field.name != "subject"]
        return key_of(self.subject.key, rest, drawing_code(self.storyboard))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Shot) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)


@dataclass(frozen=True)
class Segment:
    shot: Shot
    moments: tuple[tuple[float, float], ...]
    """Each frame's time and opacity. With none, this is the scene's poster."""

    @property
    def path(self) -> Path:
        return self.product.files[0]

    @cached_property
    def product(self) -> Product:
        subject = self.shot.subject
        run = subject.runs[0] if isinstance(subject, Comparison) else subject
        name = f"{self.shot.scene}-{key_of(self.shot.key, self.moments)}.{'mp4' if self.moments else 'png'}"
        # Beside the measures, so that it goes when they do.
        return Product(run.folder, [run.measures_folder.with_name("segments") / name])


def cut(timeline: Timeline, shots: Sequence[Shot]) -> list[Segment]:
    """A scene is cut the same way alone and in the film, so that each reuses the other's frames."""
    segments = []
    ramp = [(i + 0.5) / timeline.fade for i in range(timeline.fade)]
    for chapter, shot in zip(timeline.chapters, shots, strict=True):
        times = [float(frame / timeline.fps) for frame in range(chapter.frames)]
        count = math.ceil(chapter.frames / SEGMENT_FRAMES)
        edges = pairwise(chapter.frames * i // count for i in range(count + 1))
        segments.append(Segment(shot, tuple((0.0, opacity) for opacity in ramp)))
        segments += [Segment(shot, tuple((t, 1.0) for t in times[start:end])) for start, end in edges]
        segments.append(Segment(shot, tuple((times[-1], opacity) for opacity in reversed(ramp))))
    return segments[1:-1]


def poster_of(shot: Shot) -> Segment:
    return Segment(replace(shot, captions=()), ())


def draw(segments: Sequence[Segment], label: str, reporter: Reporter) -> list[Path]:
    if missing := [segment for segment in segments if not segment.product.is_fresh()]:
        with reporter.task(label, sum(len(segment.moments) for segment in missing)) as advance:
            for done in accumulate(work_in_bulk(_draw_one, missing)):
                advance(done, "")
    return [segment.path for segment in segments]


def load_manim() -> None:
    """Importing Manim sends every library's chatter to standard output. Keep the log as it was."""
    root = logging.getLogger()
    level, handlers = root.level, list(root.handlers)
    import_module("manim")
    root.setLevel(level)
    root.handlers[:] = handlers


def _draw_one(segment: Segment) -> int:
    load_manim()
    from .frames import write_poster, write_segment

    with recycling():
        (write_segment if segment.moments else write_poster)(segment)
    segment.product.sign()
    return len(segment.moments)
