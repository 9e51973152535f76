"""Marks that paint their own pixels, at whatever size they are seen: a landscape and a wall of tiles."""

from dataclasses import replace
from typing import Self

import numpy as np
from manim import ImageMobject, config

from ...drawing.relief import Terrain, Viewpoint, unpremultiplied
from .marks import Anchor, flat


class Picture(ImageMobject):
    """Its own `pixel_array` is one pixel, which holds the opacity that Manim's animations set."""

    def __init__(self, width: float, height: float, anchor: Anchor) -> None:
        super().__init__(np.full((1, 1, 4), 255, np.uint8))
        self.room = complex(width, height)
        half = self.room / 2
        self.points = anchor.place([-half.conjugate(), half, -half, half.conjugate()])

    def reset_points(self) -> Self:
        """Manim would size it by its pixels, which it does not have yet."""
        self.points = np.zeros((4, 3))
        return self

    def paint_over(self, pixels: np.ndarray, centre: complex, scale: float, opacity: float) -> None:
        """`centre` is in pixels, y down, and `scale` is the pixels to one unit of `room`."""
        raise NotImplementedError

    def get_pixel_array(self) -> np.ndarray:
        """For Manim's own cameras."""
        corner, right, *_ = flat(self.points)
        size = self.room / self.room.real * abs(right - corner) * config.pixel_width / config.frame_width
        size *= min(1, 4096 / max(size.real, size.imag, 1))
        pixels = np.zeros((max(round(size.imag), 1), max(round(size.real), 1), 4), np.uint8)
        self.paint_over(pixels, size / 2, size.real / self.room.real, self.pixel_array[0, 0, 3] / 255)
        return unpremultiplied(pixels)


class Relief(Picture):
    def __init__(self, terrain: Terrain, width: float, height: float, anchor: Anchor) -> None:
        super().__init__(width, height, anchor)
        self.terrain, self.viewpoint = terrain, Viewpoint()

    @property
    def side(self) -> float:
        """Of the ground, before any zoom."""
        return self.viewpoint.side_in(self.room.real, self.room.imag)

    def look(self, **changes: object) -> None:
        self.viewpoint = replace(self.viewpoint, **{k: v for k, v in changes.items() if v is not None})

    def paint_over(self, pixels: np.ndarray, centre: complex, scale: float, opacity: float) -> None:
        self.terrain.paint(pixels, self.viewpoint, centre, self.side * scale, opacity)


class Tiles(Picture):
    """Squares of one size. `shades` is [tile, a, b] from 0 to 1, and `ramp` is [shade, RGB from 0 to 1]."""

    def __init__(
        self, centres: np.ndarray, side: float, ramp: np.ndarray, width: float, height: float, anchor: Anchor
    ) -> None:
        super().__init__(width, height, anchor)
        self.centres, self.side = centres, side
        self.shades, self.opacities = np.zeros((len(centres), 2, 2), np.float32), np.ones(len(centres))
        self.colours = np.rint(255 * np.column_stack([ramp, np.ones(len(ramp))])).astype(np.uint8)

    def paint_over(self, pixels: np.ndarray, centre: complex, scale: float, opacity: float) -> None:
        from ...drawing import raster

        corners = centre + (self.centres.conj() - self.side * (0.5 + 0.5j)) * scale
        raster.draw_tiles(
            raster.packed(pixels),
            np.ascontiguousarray(self.shades, np.float32),
            corners.view(float).reshape(-1, 2),
            float(self.side * scale),
            raster.packed(self.colours),
            self.opacities * opacity,
        )
