"""Draws a scene's frames."""

from dataclasses import replace
from typing import Any, cast

import numpy as np
from manim import DL, ManimColor

from ...scenes.engine.camera import BatchCamera, Placed
from ...scenes.engine.marks import PIXEL, Shape
from ...scenes.loading import manim_set_for, mistakes_in, storyboard_class
from .shot import Shot

# Burnt-in captions get a band of their own, so that they never cover data.
CAPTIONED_SCALE, CAPTION_SIZE = 0.88, 42


class Painter:
    def __init__(self, shot: Shot) -> None:
        board = storyboard_class(shot.storyboard)
        # A comparison's storyboard takes the comparison in place of one run.
        subject = cast(Any, shot.subject)
        self.shot = shot
        self._painted: object = None
        self._captions: dict[str, list[Placed]] = {}
        with mistakes_in(shot.storyboard), manim_set_for(shot.staging.frame):
            self.board = board(subject, shot.theme, shot.cues, replace(shot.staging, scene=shot.scene))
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

    def paint(self, time: float) -> bool:
        """Returns False, at no cost, if the camera already holds this picture."""
        drawing = self.pose(time)
        if (picture := (drawing, self.board.redraws)) == self._painted:
            return False
        self._painted = picture
        self.camera.veil(1)
        self.camera.draw(drawing)
        return True

    def frame(self, time: float) -> np.ndarray:
        """Valid until the next call."""
        self.paint(time)
        return self.pixels
