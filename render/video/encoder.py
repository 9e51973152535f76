"""Every ffmpeg command. The binary is the one that imageio-ffmpeg ships."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ffmpeg as untyped_ffmpeg
import numpy as np

from ...core.errors import UserError
from .boxes import switch_subtitles_off

ffmpeg: Any = untyped_ffmpeg

SAMPLE_RATE = 48_000
LOUDNESS = -16.0
"""LUFS"""
# −2.5 dB leaves room for the peaks between samples and for those that AAC adds.
PEAK = 0.75


@dataclass(frozen=True)
class Tags:
    title: str
    authors: str
    language: str
    chapters: Sequence[tuple[str, float, float]] = ()
    """Each one's title, start and end."""


def binary() -> str:
    from imageio_ffmpeg import get_ffmpeg_exe

    return get_ffmpeg_exe()


def decode_audio(path: Path, most_seconds: float) -> np.ndarray:
    source = ffmpeg.input(_file(path), protocol_whitelist="file")["a:0"]
    command = source.output("pipe:", format="f32le", ac=1, ar=SAMPLE_RATE, t=most_seconds)
    return np.frombuffer(_run(command, f"read the sound in {path}")[0], np.float32)


def write_sound(target: Path, sound: np.ndarray) -> Path:
    command = _levelled(sound).output(
        _file(target), format="mp4", acodec="aac", audio_bitrate="128k", aac_coder="fast"
    )
    _run(command, "encode the sound", sound.tobytes())
    return target


def write_mp4(
    target: Path, segments: Sequence[Path], sound: Path | None, subtitles: str, tags: Tags, scratch: Path
) -> None:
    """Join encoded segments without encoding them again, and add the rest."""
    import langcodes

    language = f"language={langcodes.Language.get(tags.language).to_alpha3()}"
    (scratch / "chapters.txt").write_text(_metadata(tags), encoding="utf-8")
    # ffmpeg-python maps a stream from every input. This one has none, so ask for one that may be absent.
    metadata = ffmpeg.input(_file(scratch / "chapters.txt"), format="ffmetadata")["d?"]
    streams, options = [metadata, _joined(segments, scratch).video], {"c:v": "copy"}
    if sound is not None:
        streams.append(ffmpeg.input(_file(sound)).audio)
        options |= {"c:a": "copy", "metadata:s:a:0": language}
    if subtitles:
        (scratch / "captions.srt").write_text(subtitles, encoding="utf-8")
        streams.append(ffmpeg.input(_file(scratch / "captions.srt"))["s"])
        options |= {"c:s": "mov_text", "metadata:s:s:0": language}
    # Left to itself, ffmpeg picks a timescale so fine that a chapter of 45 seconds overflows it.
    options |= {"movflags": "+faststart", "movie_timescale": "1000"}
    command = ffmpeg.output(*streams, _file(target), format="mp4", **options)
    _run(command, f"write the video in {target.parent}")
    if subtitles:
        switch_subtitles_off(target)


def write_first_frame(target: Path, video: Path) -> None:
    _run(ffmpeg.input(_file(video)).output(_file(target), vframes=1, pix_fmt="rgb24"), "save a poster")


def write_gif(target: Path, segments: Sequence[Path], colours: int, scratch: Path) -> None:
    """One palette for the clip, and no dithering, so that flat colour stays flat and still."""
    palette = _file(scratch / "palette.png")
    _run(
        _joined(segments, scratch).filter("palettegen", max_colors=colours).output(palette), "choose colours"
    )
    frames = [_joined(segments, scratch), ffmpeg.input(palette)]
    command = ffmpeg.filter(frames, "paletteuse", dither="none", diff_mode="rectangle")
    _run(command.output(_file(target), format="gif", loop=0), f"write the GIF in {target.parent}")


def _levelled(sound: np.ndarray) -> Any:
    """The sound in stereo at the target loudness, to be fed through standard input."""

    def at_gain(decibels: float) -> Any:
        mono = ffmpeg.input("pipe:", format="f32le", ar=SAMPLE_RATE, ch_layout="mono").filter(
            "volume", f"{decibels}dB"
        )
        return mono.filter("alimiter", limit=PEAK, level=0, latency=1).filter(
            "aformat", channel_layouts="stereo"
        )

    gain = 0.0
    # The limiter takes back a little of each gain, so measure again until it is close.
    for _ in range(4):
        meter = at_gain(gain).filter("ebur128", framelog="quiet").output("-", format="null")
        report = _run(meter, "measure the loudness", sound.tobytes(), level="info")[1].decode(
            errors="replace"
        )
        miss = LOUDNESS - float(re.findall(r"I:\s+(-?[\d.]+) LUFS", report)[-1])
        gain += miss
        if abs(miss) < 1:
            break
    return at_gain(gain)


def _joined(segments: Sequence[Path], scratch: Path) -> Any:
    quoted = (_file(path).replace("'", r"'\''") for path in segments)
    (scratch / "segments.txt").write_text("".join(f"file '{path}'\n" for path in quoted), encoding="utf-8")
    return ffmpeg.input(_file(scratch / "segments.txt"), format="concat", safe=0)


def _metadata(tags: Tags) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"([=;#\\\n])", r"\\\1", text)

    lines = [";FFMETADATA1", f"title={escaped(tags.title)}", f"artist={escaped(tags.authors)}"]
    for name, start, end in tags.chapters:
        times = [f"START={round(start * 1000)}", f"END={round(end * 1000)}"]
        lines += ["[CHAPTER]", "TIMEBASE=1/1000", *times, f"title={escaped(name)}"]
    return "\n".join(lines) + "\n"


def _file(path: Path) -> str:
    """Without the prefix, ffmpeg takes a name with a colon for a protocol."""
    if re.search("[\n\r\ud800-\udfff]", name := str(path.absolute())):
        raise UserError(f"ffmpeg cannot take {name!r}, for its line break or invalid Unicode. Rename it.")
    return f"file:{name}"


def _run(command: Any, purpose: str, feed: bytes | None = None, level: str = "error") -> tuple[bytes, bytes]:
    try:
        start = [binary(), "-hide_banner", "-nostdin", "-y", "-loglevel", level]
        return command.run(cmd=start, input=feed, capture_stdout=True, capture_stderr=True)
    except ffmpeg.Error as error:
        reason = error.stderr.decode(errors="replace").strip().splitlines() or ["it was stopped"]
        raise UserError(f"ffmpeg could not {purpose}: {reason[-1]}") from None
