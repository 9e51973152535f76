"""A Manim camera that paints our marks in batches, straight into the frame."""

import math
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import cairo
import numpy as np
from manim import Camera, Mobject

from .marks import Anchor, Dots, Heatmap, Label, Shape, flat

# Text and dots are drawn once and then stamped, at this many positions between two pixels.
SUBPIXELS = 4
# Outlines are rounded to this fraction of a pixel, so that equal text finds the same stamp.
PRECISION = 32


class Placed(NamedTuple):
    """A mobject to draw scaled about the origin, then shifted and faded, without being changed."""

    mobject: Mobject
    scale: float = 1
    shift: complex = 0
    opacity: float = 1


def leaves(placed: Placed, opacities: Mapping[Mobject, float]) -> Iterator[Placed]:
    """What there is to draw, back to front. `opacities` fades any member of the family."""
    mobject, scale, shift, opacity = placed
    opacity *= opacities.get(mobject, 1)
    if opacity < 1 / 255 or isinstance(mobject, Anchor):
        return
    if len(mobject.points) or isinstance(mobject, Dots):
        yield Placed(mobject, scale, shift, opacity)
    if not isinstance(mobject, Dots):
        for part in mobject.submobjects:
            yield from leaves(Placed(part, scale, shift, opacity), opacities)


class BatchCamera(Camera):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        # Manim keeps RGBA bytes in a surface that Cairo takes for BGRA, so red and blue swap below.
        height, width, _ = self.pixel_array.shape
        size = width, height
        self.zoom, self.middle = width / (self.frame_width or 1), complex(width, height) / 2
        self.pen = cairo.Context(
            cairo.ImageSurface.create_for_data(self.pixel_array.data, cairo.FORMAT_ARGB32, *size)
        )
        # Most text stays where it was in the last frame.
        self._text = lru_cache(maxsize=256)(self._set_text)
        self.pen.set_line_cap(cairo.LINE_CAP_ROUND)
        self.pen.set_line_join(cairo.LINE_JOIN_ROUND)

    def capture_mobjects(self, mobjects: Iterable[Mobject], **kwargs: Any) -> None:
        self.draw(leaf for mobject in mobjects for leaf in leaves(Placed(mobject), {}))

    def draw(self, drawing: Iterable[Placed]) -> None:
        for placed in drawing:
            match placed.mobject:
                case Label() as label:
                    self._stamp_text(label, placed)
                case Shape() as shape:
                    self._draw_shape(shape, placed)
                case Dots() as dots:
                    self._stamp_dots(dots, placed)
                case Heatmap() as heatmap:
                    self._paint_heatmap(heatmap, placed)
                case other:
                    super().capture_mobjects([other], include_submobjects=False)

    def veil(self, opacity: float) -> None:
        """Fade the whole frame towards the background."""
        red, green, blue = self.background_color.to_rgb()
        self.pen.set_source_rgb(blue, green, red)
        self.pen.paint_with_alpha(opacity)

    def to_pixels(self, points: np.ndarray, scale: float, shift: complex) -> np.ndarray:
        z = (flat(points) * scale + shift).conj()
        return z * self.zoom + self.middle

    def _dip(self, shape: Shape, placed: Placed) -> None:
        red, green, blue, alpha = shape.rgba
        self.pen.set_source_rgba(blue, green, red, alpha * placed.opacity)

    def _draw_shape(self, shape: Shape, placed: Placed) -> None:
        self._dip(shape, placed)
        _trace(self.pen, self.to_pixels(shape.points, placed.scale, placed.shift), shape.is_straight)
        if shape.stroke_width:
            width = shape.stroke_width * self.cairo_line_width_multiple * placed.scale
            self.pen.set_line_width(width * self.zoom)
            self.pen.stroke()
        else:
            self.pen.fill()

    def _stamp_text(self, label: Label, placed: Placed) -> None:
        stamp, at = self._text(label.points.tobytes(), placed.scale, placed.shift)
        self._dip(label, placed)
        self.pen.mask_surface(stamp, at.real, at.imag)

    def _set_text(self, points: bytes, scale: float, shift: complex) -> tuple[cairo.ImageSurface, complex]:
        z = self.to_pixels(np.frombuffer(points).reshape(-1, 3), scale, shift)
        start = np.round(z[0] * SUBPIXELS) / SUBPIXELS
        corner = complex(math.floor(start.real), math.floor(start.imag))
        outline = np.rint((z - z[0] + start - corner).view(float) * PRECISION).astype(np.int32)
        stamp, offset = _text_stamp(outline.tobytes())
        return stamp, corner + offset

    def _stamp_dots(self, dots: Dots, placed: Placed) -> None:
        across = self.to_pixels(
            np.array([dot.points[::8] for dot in dots.submobjects]), placed.scale, placed.shift
        )
        centres = np.rint(across.mean(1).view(float).reshape(-1, 2) * SUBPIXELS).astype(int).tolist()
        radii = np.round(np.abs(across[:, 0] - across[:, 1]) * 4) / 8
        for dot, (x, y), radius in zip(dots.submobjects, centres, radii.tolist(), strict=True):
            red, green, blue, alpha = dot.fill_rgbas[0].tolist()
            stamp, reach = _dot_stamp(radius, x % SUBPIXELS, y % SUBPIXELS)
            self.pen.set_source_rgba(blue, green, red, alpha * placed.opacity)
            self.pen.mask_surface(stamp, x // SUBPIXELS - reach, y // SUBPIXELS - reach)

    def _paint_heatmap(self, heatmap: Heatmap, placed: Placed) -> None:
        corner, *_, opposite = np.round(self.to_pixels(heatmap.points, placed.scale, placed.shift))
        size, cells, pen = opposite - corner, heatmap.pixel_array, self.pen
        if min(size.real, size.imag) < 1:
            return
        image = cairo.ImageSurface.create_for_data(cells.data, cairo.FORMAT_RGB24, len(cells), len(cells))
        pen.save()
        pen.rectangle(corner.real, corner.imag, size.real, size.imag)
        pen.clip()
        pen.translate(corner.real, corner.imag)
        pen.scale(size.real / len(cells), size.imag / len(cells))
        pen.set_source_surface(image)
        # Cells under three pixels wide would be visibly uneven if they were kept sharp.
        sharp = not heatmap.smooth and size.real >= 3 * len(cells)
        pen.get_source().set_filter(cairo.FILTER_NEAREST if sharp else cairo.FILTER_GOOD)
        pen.get_source().set_extend(cairo.EXTEND_PAD)
        pen.paint_with_alpha(placed.opacity * cells[0, 0, 3] / 255)
        pen.restore()


def _trace(pen: cairo.Context, control_points: np.ndarray, straight: bool) -> None:
    curves = control_points.reshape(-1, 4)
    lifts = np.append(True, np.abs(curves[1:, 0] - curves[:-1, 3]) > 1e-6).tolist()
    rows = (curves[:, ::3].copy() if straight else curves).view(float).tolist()
    go_to = pen.line_to if straight else pen.curve_to
    for lift, row in zip(lifts, rows, strict=True):
        if lift:
            pen.move_to(row[0], row[1])
        go_to(*row[2:])


@lru_cache(maxsize=256)
def _text_stamp(outline: bytes) -> tuple[cairo.ImageSurface, complex]:
    xy = np.frombuffer(outline, np.int32).reshape(-1, 2) / PRECISION
    low = np.floor(xy.min(0))
    stamp = cairo.ImageSurface(cairo.FORMAT_A8, *(np.ceil(xy.max(0)) - low).astype(int).tolist())
    pen = cairo.Context(stamp)
    _trace(pen, flat(xy - low), straight=False)
    pen.fill()
    return stamp, complex(*low)


@lru_cache(maxsize=4096)
def _dot_stamp(radius: float, x: int, y: int) -> tuple[cairo.ImageSurface, int]:
    reach = math.ceil(radius)
    stamp = cairo.ImageSurface(cairo.FORMAT_A8, 2 * reach + 1, 2 * reach + 1)
    pen = cairo.Context(stamp)
    pen.arc(reach + x / SUBPIXELS, reach + y / SUBPIXELS, radius, 0, math.tau)
    pen.fill()
    return stamp, reach
