"""Encodes the frames of a segment, or one still. This is what a render worker runs."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import av
import imageio.v3 as imageio
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from ...core.files import replacing
from ...scenes.comparing.comparison import Comparison
from ...scenes.engine.cues import dissolve
from .frames import Painter
from .shot import Segment, Shot, Still

Encoding = tuple[str, str, dict[str, str], dict[str, Any]]
"""The encoder, its pixel format, its options, and how colours are converted for it."""
LOSSLESS: Encoding = ("libx264rgb", "rgb24", {"preset": "ultrafast", "qp": "0"}, {})
# A short look-ahead lets still parts of the picture keep their bits, which halves the file at little cost.
FINAL: Encoding = (
    "libx264",
    "yuv420p",
    {
        "preset": "superfast",
        "crf": "27",
        "x264-params": "bframes=0:scenecut=0:weightp=0:mbtree=1:rc-lookahead=6",
        "color_range": "tv",
        **dict.fromkeys(("colorspace", "color_primaries", "color_trc"), "bt709"),
    },
    {"dst_colorspace": Colorspace.ITU709, "dst_color_range": ColorRange.MPEG},
)

PEAK_BITS_PER_PIXEL = 0.1
"""About 6 Mbit/s at 1080p30, which smaller pictures may also use. A wall of noise would take far more."""


def _painter(shot: Shot) -> Painter:
    """A copy of a run has equal shots, but an earlier painter reads from a folder that may have gone."""
    runs = shot.subject.runs if isinstance(shot.subject, Comparison) else [shot.subject]
    return _kept_painter(shot, tuple(run.folder for run in runs))


# A join between two scenes needs both.
@lru_cache(maxsize=2)
def _kept_painter(shot: Shot, folders: tuple[Path, ...]) -> Painter:
    return Painter(shot)


def write_segment(segment: Segment) -> None:
    shot, reformatter = segment.shot, VideoReformatter()
    encoder, pixel_format, options, colour = LOSSLESS if shot.lossless else FINAL
    if not shot.lossless:
        peak = str(round(PEAK_BITS_PER_PIXEL * max(shot.width * shot.height, 1920 * 1080) * shot.fps))
        options = options | {"maxrate": peak, "bufsize": peak}
    with (
        replacing(segment.path) as partial,
        partial.open("wb") as file,
        av.open(file, "w", "mp4") as container,
    ):
        stream = container.add_stream(encoder, shot.fps, options)
        assert isinstance(stream, av.VideoStream)
        stream.width, stream.height, stream.pix_fmt = shot.width, shot.height, pixel_format
        # The workers already fill every core.
        stream.codec_context.thread_count = 1
        frame = None
        for number, (pixels, is_new) in enumerate(_pictures(segment)):
            if is_new or frame is None:
                drawn = av.VideoFrame.from_numpy_buffer(pixels, "rgba")
                frame = reformatter.reformat(drawn, format=pixel_format, threads=1, **colour)
            frame.pts = number
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


def _pictures(segment: Segment) -> Iterator[tuple[np.ndarray, bool]]:
    """Each frame's pixels, and whether they differ from the last."""
    earlier = None
    if segment.dissolves_from:
        shot, time = segment.dissolves_from
        earlier = _painter(shot).frame(time).astype(np.float32)
    painter = _painter(segment.shot)
    for number, time in enumerate(segment.times, 1):
        is_new = painter.paint(time)
        if earlier is None:
            yield painter.pixels, is_new
        else:
            share = dissolve(number / (len(segment.times) + 1))
            yield (earlier + share * (painter.pixels - earlier) + 0.5).astype(np.uint8), True


def write_still(still: Still) -> None:
    # A painter of its own, since holding still changes the storyboard.
    painter = Painter(still.shot)
    if still.time is not None:
        painter.board.poster_time = still.time
    painter.board.hold_still()
    pixels = painter.frame(painter.board.poster_time)[..., :3]
    with replacing(still.path) as partial, partial.open("wb") as file:
        imageio.imwrite(file, pixels, extension=".png", compress_level=3)
