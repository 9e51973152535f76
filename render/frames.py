"""Draws a scene's frames and encodes stretches of them. This is what a render worker runs."""

from dataclasses import replace
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any

import av
import imageio.v3 as imageio
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter
from manim import ManimColor

from ..core.files import replacing
from ..scenes import chapters
from ..scenes.camera import BatchCamera, Placed
from ..scenes.marks import PIXEL, Label
from ..scenes.storyboard import Storyboard
from .stretches import Shot, Stretch

# Burnt-in captions get a band of their own, so that they never cover data.
CAPTIONED_SCALE, CAPTIONED_LIFT = 0.88, 58j
CAPTION_LINES = (-410j, -462j)

Encoding = tuple[str, str, dict[str, str], dict[str, Any]]
"""The encoder, its pixel format, its options, and how colours are converted for it."""
LOSSLESS: Encoding = ("libx264rgb", "rgb24", {"preset": "ultrafast", "qp": "0"}, {})
# A fixed quantiser needs no look-ahead, which on flat graphics costs more than the encoding itself.
FINAL: Encoding = (
    "libx264",
    "yuv420p",
    {
        "preset": "superfast",
        "qp": "23",
        "x264-params": "bframes=0:scenecut=0:weightp=0",
        "color_range": "tv",
        **dict.fromkeys(("colorspace", "color_primaries", "color_trc"), "bt709"),
    },
    {"dst_colorspace": Colorspace.ITU709, "dst_color_range": ColorRange.MPEG},
)


class Painter:
    def __init__(self, shot: Shot) -> None:
        module, name = shot.storyboard.split(".")
        board = getattr(import_module(f"{chapters.__name__}.{module}"), name)
        self.shot = shot
        self.board: Storyboard = board(shot.subject, shot.theme, shot.cues, shot.staging)
        self.camera = BatchCamera(
            pixel_width=shot.width,
            pixel_height=shot.height,
            frame_width=1920 * PIXEL,
            frame_center=np.zeros(3),
            background_color=ManimColor(shot.theme.background),
            background_opacity=1,
        )

    def pose(self, time: float) -> list[Placed]:
        drawing = self.board.pose(time)
        if not self.shot.captions:
            return drawing
        lift = CAPTIONED_LIFT * PIXEL
        drawing = [
            p._replace(scale=p.scale * CAPTIONED_SCALE, shift=p.shift * CAPTIONED_SCALE + lift)
            for p in drawing
        ]
        text = next((c.text for c in self.shot.captions if c.start <= time < c.end), "")
        lines = zip(text.splitlines(), CAPTION_LINES, strict=False)
        return drawing + [Placed(Label(line, self.shot.theme.ink, at, 42)) for line, at in lines]

    def frame(self, time: float, opacity: float = 1) -> np.ndarray:
        """[y, x, RGBA], valid until the next call."""
        self.camera.reset()
        self.camera.draw(self.pose(time))
        if opacity < 1:
            self.camera.veil(1 - opacity)
        return self.camera.pixel_array


@lru_cache(maxsize=1)
def _painter(shot: Shot) -> Painter:
    return Painter(shot)


def write_stretch(stretch: Stretch) -> int:
    shot, painter, reformatter = stretch.shot, _painter(stretch.shot), VideoReformatter()
    encoder, pixels, options, colour = LOSSLESS if shot.lossless else FINAL
    with (
        replacing(stretch.path) as partial,
        partial.open("wb") as file,
        av.open(file, "w", "mp4") as container,
    ):
        stream = container.add_stream(encoder, shot.fps, options)
        assert isinstance(stream, av.VideoStream)
        stream.width, stream.height, stream.pix_fmt = shot.width, shot.height, pixels
        # The workers already fill every core.
        stream.codec_context.thread_count = 1
        for number, (time, opacity) in enumerate(stretch.moments):
            drawn = av.VideoFrame.from_numpy_buffer(painter.frame(time, opacity), "rgba")
            frame = reformatter.reformat(drawn, format=pixels, threads=1, **colour)
            frame.pts = number
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return len(stretch.moments)


def write_poster(shot: Shot, path: Path) -> None:
    painter = Painter(replace(shot, captions=()))
    painter.board.hold_still()
    with replacing(path) as partial, partial.open("wb") as file:
        imageio.imwrite(file, painter.frame(painter.board.poster_time)[..., :3], extension=".png")
