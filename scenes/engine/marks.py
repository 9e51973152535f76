"""The mobjects that panels are made of. Any Manim camera draws them; `BatchCamera` draws them fast.

A position is a complex number x + iy, in pixels of a 1080p frame, from the centre of the panel, y up.
"""

from typing import Literal, Self

import numpy as np
from manim import (
    RESAMPLING_ALGORITHMS,
    CapStyleType,
    ImageMobject,
    LineJointType,
    ManimColor,
    VGroup,
    VMobject,
)
from numpy.typing import ArrayLike

from .typeface import outline

PIXEL = 8 / 1080
"""In Manim's units."""
TEXT = 32
"""The usual size of text, and the smallest."""

Align = Literal["left", "centre", "right"]

_THIRDS = np.linspace(0, 1, 4)
_HANDLE = 4 / 3 * np.tan(np.pi / 8)
_CIRCLE = np.outer(1j ** np.arange(4), [1, 1 + _HANDLE * 1j, _HANDLE + 1j, 1j]).ravel()


def flat(points: np.ndarray) -> np.ndarray:
    """Manim's 3-D points as complex numbers."""
    return points[..., 0] + 1j * points[..., 1]


class Anchor(VMobject):
    """An unseen pixel-long line that moves with its panel, so that redrawn parts land in place."""

    def __init__(self) -> None:
        super().__init__(stroke_width=0)
        self.points = np.outer(_THIRDS, [PIXEL, 0, 0])

    def place(self, positions: ArrayLike) -> np.ndarray:
        origin, *_, unit = flat(self.points)
        z = origin + (unit - origin) * np.asarray(positions)
        points = np.zeros((*z.shape, 3))
        points[..., 0], points[..., 1] = z.real, z.imag
        return points


class Shape(VMobject):
    """Any number of lines, boxes or circles of one colour. With no `line` width it is filled."""

    def __init__(
        self, colour: str, line: float = 0, opacity: float = 1, anchor: Anchor | None = None
    ) -> None:
        super().__init__(
            color=ManimColor(colour),
            stroke_width=line * PIXEL * 100,
            fill_opacity=0 if line else opacity,
            stroke_opacity=opacity if line else 0,
            joint_type=LineJointType.ROUND,
            cap_style=CapStyleType.ROUND,
        )
        self.anchor = anchor or Anchor()
        self.is_straight = True

    @property
    def rgba(self) -> np.ndarray:
        """The colour in use, which may be written to."""
        return (self.stroke_rgbas if self.stroke_width else self.fill_rgbas)[0]

    def curves(self, control_points: np.ndarray) -> Self:
        self.points, self.is_straight = self.anchor.place(control_points.ravel()), False
        return self

    def lines(self, starts: ArrayLike, ends: ArrayLike) -> Self:
        first, last = (np.ravel(end)[:, None] for end in np.broadcast_arrays(starts, ends))
        self.curves(first * (1 - _THIRDS) + last * _THIRDS)
        self.is_straight = True
        return self

    def path(self, corners: ArrayLike) -> Self:
        """One line through `corners`, or one for each row of them."""
        corners = np.asarray(corners)
        return self.lines(corners[..., :-1], corners[..., 1:])

    def boxes(self, corner: ArrayLike, opposite: ArrayLike) -> Self:
        u, v = np.broadcast_arrays(np.asarray(corner, complex), np.asarray(opposite, complex))
        across = np.real(v - u)
        return self.path(np.stack([u, u + across, v, v - across, u], axis=-1))

    def circles(self, centres: ArrayLike, radius: float) -> Self:
        return self.curves(np.add.outer(centres, radius * _CIRCLE))

    def star(self, centre: complex, radius: float) -> Self:
        spokes = np.arange(11) % 10
        return self.path(centre + 1j * radius * np.where(spokes % 2, 0.45, 1) * np.exp(0.2j * np.pi * spokes))

    def arrow(self, corners: ArrayLike, head: float = 16) -> Self:
        z = np.asarray(corners)
        lengths = np.abs(np.diff(z))
        heading = np.exp(1j * np.angle(z[-1] - z[-2]))
        barbs = z[-1] - min(head, lengths.sum()) * heading * np.exp([0.5j, -0.5j])
        return self.lines([*z[:-1], *barbs], [*z[1:], z[-1], z[-1]]) if lengths.any() else self.lines([], [])


class Label(Shape):
    def __init__(
        self,
        text: str,
        colour: str,
        at: complex = 0,
        size: float = TEXT,
        align: Align = "centre",
        bold: bool = False,
        anchor: Anchor | None = None,
    ) -> None:
        super().__init__(colour, anchor=anchor)
        self.size, self.align, self.bold, self.at = size, align, bold, at
        self.write(text)

    def write(self, text: str, at: complex | None = None) -> Self:
        self.text, self.at = text, self.at if at is None else at
        glyphs, width = outline(text, self.bold)
        self.span = width * self.size
        left = self.at - self.span * {"left": 0, "centre": 0.5, "right": 1}[self.align]
        return self.curves(left + glyphs * self.size)


class Dots(VGroup):
    """A cloud of dots, each with its own colour, that is moved as one array."""

    def __init__(self, colours: np.ndarray, radius: float, anchor: Anchor) -> None:
        super().__init__(*(VMobject(fill_opacity=1, stroke_width=0) for _ in colours))
        for dot, colour in zip(self.submobjects, colours, strict=True):
            dot.fill_rgbas[0, :3] = colour
        self.anchor, self.radius = anchor, radius

    def put(self, centres: np.ndarray, sizes: ArrayLike = 1) -> Self:
        radii = np.broadcast_to(self.radius * np.asarray(sizes), centres.shape)
        outlines = self.anchor.place(centres[:, None] + radii[:, None] * _CIRCLE)
        for dot, points in zip(self.submobjects, outlines, strict=True):
            dot.points = points
        return self


class Heatmap(ImageMobject):
    """A square of cells. Arrays are [a, b]; a runs across and b down."""

    def __init__(self, cells: int, side: float, at: complex, anchor: Anchor, smooth: bool = False) -> None:
        super().__init__(np.full((cells, cells, 4), 255, np.uint8))
        self.set_resampling_algorithm(RESAMPLING_ALGORITHMS["bilinear" if smooth else "nearest"])
        self.points = anchor.place(at + side / 2 * np.array([-1 + 1j, 1 + 1j, -1 - 1j, 1 - 1j]))
        self.smooth = smooth

    def paint(self, colours: np.ndarray) -> Self:
        """`colours` is [a, b, RGB from 0 to 1]."""
        self.pixel_array[..., :3] = colours.transpose(1, 0, 2) * 255 + 0.5
        return self

    def shade(self, values: np.ndarray, ramp: np.ndarray) -> Self:
        """`values` from 0 to 1 pick colours along `ramp`."""
        picks = (values.T.clip(0, 1) * (len(ramp) - 1) + 0.5).astype(np.intp)
        self.pixel_array[..., :3] = (ramp * 255 + 0.5).astype(np.uint8).take(picks, axis=0)
        return self
