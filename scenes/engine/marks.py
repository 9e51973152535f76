"""The mobjects that panels are made of. Any Manim camera draws them; `BatchCamera` draws them fast.

A position is a complex number x + iy, in pixels of a 1080p frame, from the centre of the panel, y up.
"""

from typing import Any, Literal, Self

import numpy as np
from manim import (
    RESAMPLING_ALGORITHMS,
    CapStyleType,
    ImageMobject,
    LineJointType,
    ManimColor,
    Mobject,
    VGroup,
    VMobject,
)
from numpy.typing import ArrayLike

from .typeface import BUNDLED, Fonts, outline, wrapped

PIXEL = 8 / 1080
"""In Manim's units."""
TEXT = 32
"""The usual size of text."""
SMALLEST = 28
LEADING = 1.25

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

    # Manim finds a group's edges with these three, and an unseen line is no edge.

    def get_merged_array(self, array_attr: str) -> np.ndarray:
        return getattr(self, array_attr)[:0]

    def get_anchors(self) -> Any:
        return []

    def reduce_across_dimension(self, reduce_func: Any, dim: int) -> None:
        return None


def origin_of(mobject: Mobject) -> complex:
    """A panel's or a mark's origin, and the centre of any other mobject."""
    anchor = getattr(mobject, "anchor", None)
    return complex(flat(anchor.points[0] if isinstance(anchor, Anchor) else mobject.get_center())) / PIXEL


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
        if anchor is None:
            self.add(self.anchor)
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


class Lettering(Shape):
    """Outlines that seldom change, which `BatchCamera` draws once and then stamps."""


class Label(Lettering):
    """Text. Several lines, from newlines or from wrapping at `width`, have their middle at `at`."""

    def __init__(
        self,
        text: str,
        colour: str,
        at: complex = 0,
        size: float = TEXT,
        align: Align = "centre",
        bold: bool = False,
        anchor: Anchor | None = None,
        fonts: Fonts = BUNDLED,
        width: float | None = None,
    ) -> None:
        super().__init__(colour, anchor=anchor)
        self.size, self.align, self.bold, self.at = size, align, bold, at
        self.fonts, self.wrap_width = fonts, width
        self.write(text)

    def write(self, text: str, at: complex | None = None) -> Self:
        self.text, self.at = text, self.at if at is None else at
        lines = text.split("\n")
        if self.wrap_width:
            room = self.wrap_width / self.size
            lines = [part for line in lines for part in wrapped(line, room, self.bold, self.fonts)]
        share = {"left": 0, "centre": 0.5, "right": 1}[self.align]
        rows, widths = [], []
        for row, line in enumerate(lines):
            glyphs, width = outline(line, self.bold, self.fonts)
            rows.append(glyphs + complex(-width * share, LEADING * ((len(lines) - 1) / 2 - row)))
            widths.append(width)
        self.span, self.line_count = max(widths) * self.size, len(lines)
        return self.curves(self.at + np.concatenate(rows) * self.size)

    def squeeze(self, width: float) -> Self:
        """Fit `width` with smaller text, and with more lines once the text is as small as it may be."""
        if self.span > width:
            self.size = max(self.size * width / self.span, SMALLEST)
            self.wrap_width = width + 0.5
        return self.write(self.text)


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

    def paint(self, colours: np.ndarray) -> Self:
        """`colours` is [dot, RGB or RGBA from 0 to 1]."""
        for dot, colour in zip(self.submobjects, colours, strict=True):
            dot.fill_rgbas[0, : len(colour)] = colour
        return self


class Heatmap(ImageMobject):
    """A grid of cells. Arrays are [a, b]; a runs across and b down.

    `cells` is a count or (across, down), and `side` is a length or width + height × i.
    """

    def __init__(
        self, cells: int | tuple[int, int], side: complex, at: complex, anchor: Anchor, smooth: bool = False
    ) -> None:
        across, down = np.broadcast_to(cells, 2)
        super().__init__(np.full((down, across, 4), 255, np.uint8))
        self.set_resampling_algorithm(RESAMPLING_ALGORITHMS["bilinear" if smooth else "nearest"])
        half = complex(side.real, side.imag or side.real) / 2
        self.points = anchor.place(at + np.array([-half.conjugate(), half, -half, half.conjugate()]))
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
