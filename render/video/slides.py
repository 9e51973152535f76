"""A timeline as slides. Each clip starts on the frame that the one before it holds."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import repeat
from pathlib import Path

from ...core.layout import Box
from ...core.progress import Reporter
from . import encoder, segments
from .encoder import Tags
from .shot import Segment, Shot
from .timeline import Clip, Join, Timeline


@dataclass(frozen=True)
class Slide:
    name: str
    """Of its beat or its scene."""
    title: str
    notes: str
    clip: Clip
    shot: Shot

    @property
    def loops(self) -> bool:
        return self.clip.chapter.loops

    @property
    def has_sound(self) -> bool:
        return bool(self.clip.sounds(self.shot.fps))


@dataclass(frozen=True)
class Deck:
    slides: Sequence[Slide]
    title: str
    authors: str
    background: str
    frame: Box


def parts_of(clip: Clip, by_beat: bool) -> list[Clip]:
    return clip.by_beat() if by_beat else [clip]


def slides_of(
    timeline: Timeline,
    shots: Sequence[Shot],
    by_beat: bool,
    titles: Mapping[str, str],
    words: Mapping[str, str],
) -> list[Slide]:
    """`titles` has one for each scene, and `words` what is said in each beat."""
    slides = []
    for clip, shot in zip(timeline.clips, shots, strict=True):
        for part in parts_of(clip, by_beat):
            notes = "\n".join(filter(None, (words[f"{shot.scene}.{beat}"] for beat in part.beats)))
            slides.append(Slide(part.name, titles[shot.scene], notes, part, shot))
    return slides


def write_clips(deck: Deck, tags: Tags, scratch: Path, reporter: Reporter) -> list[Path]:
    """An MP4 for each slide, in `scratch`. Beside each is its poster: a PNG of its first frame."""
    timelines, parts = _cut(deck.slides)
    segments.draw([segment for of_slide in parts for segment in of_slide], "Drawing slides", reporter)
    folders = [scratch / str(number) for number in range(len(parts))]
    with ThreadPoolExecutor(4) as threads, reporter.task("Making slides", len(parts)) as advance:
        for done, _ in enumerate(threads.map(_write_clip, folders, timelines, parts, repeat(tags)), 1):
            advance(done, "")
    return [folder / "clip.mp4" for folder in folders]


def _cut(slides: Sequence[Slide]) -> tuple[list[Timeline], list[list[Segment]]]:
    timelines, parts, held = [], [], None
    for slide in slides:
        # A loop must end where it starts, and may be left at any frame, so it is joined to nothing.
        held = None if slide.loops else held
        clip = slide.clip if held else replace(slide.clip, join=Join.CUT)
        own = segments.segments_of(clip, slide.shot, held)
        first = [held] if held else []
        timelines.append(Timeline([clip], slide.shot.fps, delay=1 if held else 0))
        held = None if slide.loops else Segment(slide.shot, own[-1].times[-1:])
        # One encoded frame ends this clip and starts the next, so that nothing flickers at the click.
        parts.append([*first, *own, held] if held else own)
    return timelines, parts


def _write_clip(folder: Path, timeline: Timeline, parts: Sequence[Segment], tags: Tags) -> None:
    folder.mkdir()
    samples, frames = timeline.sound(), [part.path for part in parts]
    sound = None if samples is None else encoder.write_sound(folder / "sound.m4a", samples)
    encoder.write_mp4(folder / "clip.mp4", frames, sound, "", tags, folder)
    encoder.write_first_frame(folder / "clip.png", frames[0])
