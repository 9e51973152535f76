"""A timeline as one MP4, with its poster, its captions and the times of its beats."""

import json
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from ...core.files import replacing, write_bytes
from ...core.progress import Reporter
from . import captions, encoder, segments
from .encoder import Tags
from .request import POSTER
from .shot import Shot
from .timeline import Timeline

SUBTITLES, BEAT_TIMES = (".srt", ".vtt"), ".beats.json"


def write_movie(
    target: Path, timeline: Timeline, shots: Sequence[Shot], tags: Tags, scratch: Path, reporter: Reporter
) -> None:
    samples, label = timeline.sound(), f"Drawing {target.stem}"
    parts = [*segments.cut(timeline, shots), segments.still_of(timeline.clips[0], shots[0])]
    # ffmpeg levels and encodes the sound on one core, so it does that while the frames are drawn.
    with ThreadPoolExecutor(1) as aside:
        sound = None if samples is None else aside.submit(encoder.write_sound, scratch / "sound.m4a", samples)
        *drawn, poster = segments.draw(parts, label, reporter)
    are_burnt_in = any(shot.captions for shot in shots)
    lines = [] if are_burnt_in else timeline.captions()
    with replacing(target) as partial:
        encoder.write_mp4(partial, drawn, sound and sound.result(), captions.as_srt(lines), tags, scratch)
    write_bytes(target.with_suffix(POSTER), poster.read_bytes())
    if lines:
        write_bytes(target.with_suffix(".srt"), captions.as_srt(lines).encode())
        write_bytes(target.with_suffix(".vtt"), captions.as_vtt(lines).encode())


def with_chapters(tags: Tags, timeline: Timeline, titles: Mapping[str, str]) -> Tags:
    """`titles` has one for each scene."""
    starts = [(timeline.time(origin + clip.frames.start), clip) for origin, clip in timeline.placed()]
    firsts = [next(group) for _, group in groupby(starts, lambda start: start[1].chapter.scene)]
    ends = [*(start for start, _ in firsts[1:]), timeline.seconds]
    chapters = [
        (titles[clip.chapter.scene], start, end) for (start, clip), end in zip(firsts, ends, strict=True)
    ]
    return replace(tags, chapters=chapters)


def write_beat_times(target: Path, timeline: Timeline, words: Mapping[str, str]) -> None:
    """`words` has what is said in each beat. A loop counts as one beat."""
    beats = []
    for origin, clip in timeline.placed():
        for part in clip.by_beat():
            start, end = (timeline.time(origin + frame) for frame in (part.frames.start, part.frames.stop))
            times = {"start": round(start, 3), "end": round(end, 3)}
            beats.append({"beat": part.name, **times, "words": words.get(part.name, "")})
    write_bytes(target, json.dumps(beats, indent=1, ensure_ascii=False).encode())
