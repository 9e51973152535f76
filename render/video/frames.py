"""Draws a scene's frames and encodes segments of them. This is what a render worker runs."""

from functools import lru_cache
from typing import Any

import av
import imageio.v3 as imageio
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter
from manim import DL, ManimColor

from ...core.files import replacing
from ...scenes.engine.camera import BatchCamera, Placed
from ...scenes.engine.marks import PIXEL, Shape
from ...scenes.loading import mistakes_in, storyboard_class
from .segments import Segment, Shot

# Burnt-in captions get a band of their own, so that they never cover data.
CAPTIONED_SCALE, CAPTION_SIZE = 0.88, 42

Encoding = tuple[str, str, dict[str, str], dict[str, Any]]
"""The encoder, its pixel format, its options, and how colours are converted for it."""
LOSSLESS: Encoding = ("libx264rgb", "rgb24", {"preset": "ultrafast", "qp": "0"}, {})
# A fixed quantiser needs no look-ahead, which on flat graphics costs more than the encoding itself.
# Without deblocking and sub-pixel search it is a third faster and as true, for an eighth more bytes.
FINAL: Encoding = (
    "libx264",
    "yuv420p",
    {
        "preset": "superfast",
        "qp": "23",
        "x264-params": "bframes=0:scenecut=0:weightp=0:subme=0:no-deblock=1",
        "color_range": "tv",
        **dict.fromkeys(("colorspace", "color_primaries", "color_trc"), "bt709"),
    },
    {"dst_colorspace": Colorspace.ITU709, "dst_color_range": ColorRange.MPEG},
)


class Painter:
    def __init__(self, shot: Shot) -> None:
        board = storyboard_class(shot.storyboard)
        self.shot = shot
        self._painted: object = None
        self._captions: dict[str, list[Placed]] = {}
        with mistakes_in(shot.storyboard):
            self.board = board(shot.subject, shot.theme, shot.cues, shot.staging)
        self.camera = self.make_camera()

    def make_camera(self) -> BatchCamera:
        frame, width = self.board.frame, self.shot.width
        return BatchCamera(
            pixel_width=width,
            pixel_height=2 * round(width * frame.height / frame.width / 2),
            frame_width=frame.width * PIXEL,
            frame_center=np.zeros(3),
            background_color=ManimColor(self.shot.theme.background),
            background_opacity=1,
        )

    @property
    def pixels(self) -> np.ndarray:
        """[y, x, RGBA]"""
        return self.camera.pixel_array

    def pose(self, time: float) -> list[Placed]:
        with mistakes_in(self.shot.storyboard):
            drawing = self.board.pose(time)
        if not self.shot.captions:
            return drawing
        safe, theme = self.board.safe, self.shot.theme
        lift = (1 - CAPTIONED_SCALE) * safe.top * 1j * PIXEL
        drawing = [placed.within(CAPTIONED_SCALE, lift) for placed in drawing]
        text = next((c.text for c in self.shot.captions if c.start <= time < c.end), "")
        if text not in self._captions:
            band = Shape(theme.background).boxes(
                self.board.frame.point(DL), complex(self.board.frame.right, safe.bottom + 110)
            )
            lines = [
                self.board.label(line, size=CAPTION_SIZE).write(line, (safe.bottom + height) * 1j)
                for line, height in zip(text.splitlines(), (76, 24), strict=False)
            ]
            self._captions[text] = [Placed(mark) for mark in (band, *lines)]
        return drawing + self._captions[text]

    def paint(self, time: float, opacity: float = 1) -> bool:
        """Returns False, at no cost, if the camera already holds this picture."""
        drawing = self.pose(time)
        if (picture := (drawing, self.board.redraws, opacity)) == self._painted:
            return False
        self._painted = picture
        self.camera.veil(1)
        self.camera.draw(drawing)
        if opacity < 1:
            self.camera.veil(1 - opacity)
        return True

    def frame(self, time: float) -> np.ndarray:
        """Valid until the next call."""
        self.paint(time)
        return self.pixels


@lru_cache(maxsize=1)
def _painter(shot: Shot) -> Painter:
    return Painter(shot)


def write_segment(segment: Segment) -> None:
    shot, painter, reformatter = segment.shot, _painter(segment.shot), VideoReformatter()
    encoder, pixels, options, colour = LOSSLESS if shot.lossless else FINAL
    with (
        replacing(segment.path) as partial,
        partial.open("wb") as file,
        av.open(file, "w", "mp4") as container,
    ):
        stream = container.add_stream(encoder, shot.fps, options)
        assert isinstance(stream, av.VideoStream)
        stream.width, stream.height, stream.pix_fmt = shot.width, shot.height, pixels
        # The workers already fill every core.
        stream.codec_context.thread_count = 1
        frame = None
        for number, (time, opacity) in enumerate(segment.moments):
            if painter.paint(time, opacity) or frame is None:
                drawn = av.VideoFrame.from_numpy_buffer(painter.pixels, "rgba")
                frame = reformatter.reformat(drawn, format=pixels, threads=1, **colour)
            frame.pts = number
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


def write_poster(poster: Segment) -> None:
    painter = Painter(poster.shot)
    painter.board.hold_still()
    with replacing(poster.path) as partial, partial.open("wb") as file:
        imageio.imwrite(file, painter.frame(painter.board.poster_time)[..., :3], extension=".png")
