"""A Manim camera that paints straight into the frame, with our marks in batches."""

import math
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import cairo
import numpy as np
from manim import RESAMPLING_ALGORITHMS, Camera, CapStyleType, ImageMobject, LineJointType, Mobject, VMobject

from .marks import Anchor, Dots, Heatmap, Lettering, Shape, flat
from .pictures import Picture

# Text and dots are drawn once and then stamped, at this many positions between two pixels.
SUBPIXELS = 4
# Outlines are rounded to this fraction of a pixel, so that equal text finds the same stamp.
PRECISION = 32
# Text larger than this many pixels, as when the camera is close, is not worth keeping as a stamp.
LARGEST_STAMP = 400_000

JOINS = {LineJointType.ROUND: cairo.LINE_JOIN_ROUND, LineJointType.BEVEL: cairo.LINE_JOIN_BEVEL}
CAPS = {CapStyleType.ROUND: cairo.LINE_CAP_ROUND, CapStyleType.SQUARE: cairo.LINE_CAP_SQUARE}


class Placed(NamedTuple):
    """A mobject to draw scaled about the origin, then shifted and faded, without being changed."""

    mobject: Mobject
    scale: float = 1
    shift: complex = 0
    opacity: float = 1

    def within(self, scale: float, shift: complex, opacity: float = 1) -> "Placed":
        """As part of a picture that is itself scaled and shifted."""
        return Placed(self.mobject, self.scale * scale, self.shift * scale + shift, self.opacity * opacity)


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
                case Lettering() as letters if not letters.stroke_width:
                    self._stamp_text(letters, placed)
                case Shape() as shape:
                    self._draw_shape(shape, placed)
                case Dots() as dots:
                    self._stamp_dots(dots, placed)
                case Picture() as picture:
                    self._paint_picture(picture, placed)
                case Heatmap() as heatmap:
                    self._paint_heatmap(heatmap, placed)
                case VMobject() as stock if len(stock.fill_rgbas) == len(stock.stroke_rgbas) == 1:
                    self._draw_stock(stock, placed)
                case ImageMobject() as image:
                    self._paint_image(image, placed)
                case _:
                    self._hand_to_manim(placed)

    def veil(self, opacity: float) -> None:
        """Fade the whole frame towards the background."""
        red, green, blue = self.background_color.to_rgb()
        self.pen.set_source_rgb(blue, green, red)
        self.pen.paint_with_alpha(opacity)

    def to_pixels(self, points: np.ndarray, scale: float, shift: complex) -> np.ndarray:
        z = (flat(points) * scale + shift).conj()
        return z * self.zoom + self.middle

    def _is_in_sight(self, z: np.ndarray, reach: float = 0) -> bool:
        x, y = np.real(z), np.imag(z)
        width, height = 2 * self.middle.real + reach, 2 * self.middle.imag + reach
        return bool(x.max() > -reach and x.min() < width and y.max() > -reach and y.min() < height)

    def _dip(self, rgba: np.ndarray, placed: Placed) -> None:
        red, green, blue, alpha = rgba.tolist()
        self.pen.set_source_rgba(blue, green, red, alpha * placed.opacity)

    def _line_width(self, stroke_width: float, placed: Placed) -> float:
        return stroke_width * self.cairo_line_width_multiple * placed.scale * self.zoom

    def _draw_shape(self, shape: Shape, placed: Placed) -> None:
        z = self.to_pixels(shape.points, placed.scale, placed.shift)
        width = self._line_width(shape.stroke_width, placed)
        if not self._is_in_sight(z, width):
            return
        self._dip(shape.rgba, placed)
        _trace(self.pen, z, shape.is_straight)
        if width:
            self.pen.set_line_width(width)
            self.pen.stroke()
        else:
            self.pen.fill()

    def _draw_stock(self, mobject: VMobject, placed: Placed) -> None:
        """One of Manim's own shapes or glyphs."""
        pen, fill = self.pen, mobject.fill_rgbas[0]
        behind = (mobject.background_stroke_width, mobject.background_stroke_rgbas[0])
        front = (mobject.stroke_width, mobject.stroke_rgbas[0])
        if not any(width and rgba[3] for width, rgba in (behind, front)):
            self._stamp_text(mobject, placed)
            return
        pen.save()
        pen.set_line_join(JOINS.get(mobject.joint_type, cairo.LINE_JOIN_MITER))
        pen.set_line_cap(CAPS.get(mobject.cap_style, cairo.LINE_CAP_BUTT))
        _trace(pen, self.to_pixels(mobject.points, placed.scale, placed.shift), straight=False, close=True)
        for width, rgba in (behind, (None, fill), front):
            self._dip(rgba, placed)
            if width:
                pen.set_line_width(self._line_width(width, placed))
                pen.stroke_preserve()
            elif width is None and rgba[3]:
                pen.fill_preserve()
        pen.new_path()
        pen.restore()

    def _hand_to_manim(self, placed: Placed) -> None:
        """Gradients and point clouds are rare, so Manim draws a copy that has been put in place."""
        mobject, scale, shift, opacity = placed
        twin = mobject.copy()
        twin.submobjects = []
        twin.points = np.asarray(twin.points) * scale + [shift.real, shift.imag, 0]
        if isinstance(twin, VMobject):
            twin.stroke_width *= scale
        before = self.pixel_array.copy() if opacity < 1 else None
        super().capture_mobjects([twin], include_submobjects=False)
        if before is not None:
            change = self.pixel_array.astype(np.float32) - before
            self.pixel_array[:] = before + change * opacity + 0.5

    def _stamp_text(self, letters: VMobject, placed: Placed) -> None:
        stamp, at = self._text(letters.points.tobytes(), placed.scale, placed.shift)
        self._dip(letters.fill_rgbas[0], placed)
        if stamp is not None:
            self.pen.mask_surface(stamp, at.real, at.imag)
            return
        z = self.to_pixels(letters.points, placed.scale, placed.shift)
        if self._is_in_sight(z):
            _trace(self.pen, z, straight=False)
            self.pen.fill()

    def _set_text(
        self, points: bytes, scale: float, shift: complex
    ) -> tuple[cairo.ImageSurface | None, complex]:
        z = self.to_pixels(np.frombuffer(points).reshape(-1, 3), scale, shift)
        if not self._is_in_sight(z) or np.ptp(np.real(z)) * np.ptp(np.imag(z)) > LARGEST_STAMP:
            return None, 0
        start = np.round(z[0] * SUBPIXELS) / SUBPIXELS
        corner = complex(math.floor(start.real), math.floor(start.imag))
        outline = np.rint((z - z[0] + start - corner).view(float) * PRECISION).astype(np.int32)
        stamp, offset = _text_stamp(outline.tobytes())
        return stamp, corner + offset

    def _stamp_dots(self, dots: Dots, placed: Placed) -> None:
        across = self.to_pixels(
            np.array([dot.points[::8] for dot in dots.submobjects]), placed.scale, placed.shift
        )
        if not self._is_in_sight(across):
            return
        centres = np.rint(across.mean(1).view(float).reshape(-1, 2) * SUBPIXELS).astype(int).tolist()
        radii = np.round(np.abs(across[:, 0] - across[:, 1]) * 4) / 8
        for dot, (x, y), radius in zip(dots.submobjects, centres, radii.tolist(), strict=True):
            red, green, blue, alpha = dot.fill_rgbas[0].tolist()
            stamp, reach = _dot_stamp(radius, x % SUBPIXELS, y % SUBPIXELS)
            self.pen.set_source_rgba(blue, green, red, alpha * placed.opacity)
            self.pen.mask_surface(stamp, x // SUBPIXELS - reach, y // SUBPIXELS - reach)

    def _paint_picture(self, picture: Picture, placed: Placed) -> None:
        corners = self.to_pixels(picture.points, placed.scale, placed.shift)
        scale = abs(corners[1] - corners[0]) / picture.room.real
        opacity = placed.opacity * picture.pixel_array[0, 0, 3] / 255
        if scale > 0:
            picture.paint_over(self.pixel_array, corners.mean(), scale, opacity)

    def _paint_heatmap(self, heatmap: Heatmap, placed: Placed) -> None:
        corners = self.to_pixels(heatmap.points, placed.scale, placed.shift)
        cells = heatmap.pixel_array
        # Cells under three pixels wide would be visibly uneven if they were kept sharp.
        sharp = not heatmap.smooth and abs(corners[1] - corners[0]) >= 3 * cells.shape[1]
        opacity = placed.opacity * cells[0, 0, 3] / 255
        self._paint_cells(cells, cairo.FORMAT_RGB24, np.round(corners), sharp, opacity)

    def _paint_image(self, image: ImageMobject, placed: Placed) -> None:
        cells = np.array(image.get_pixel_array(), np.uint8, order="C")
        cells[..., :3] = cells[..., :3].astype(np.uint16) * cells[..., 3:] // 255
        sharp = image.resampling_algorithm == RESAMPLING_ALGORITHMS["nearest"]
        corners = self.to_pixels(image.points, placed.scale, placed.shift)
        self._paint_cells(cells, cairo.FORMAT_ARGB32, corners, sharp, placed.opacity)

    def _paint_cells(
        self, cells: np.ndarray, kind: cairo.Format, corners: np.ndarray, sharp: bool, opacity: float
    ) -> None:
        (rows, columns, _), pen = cells.shape, self.pen
        corner, across, down = corners[0], corners[1] - corners[0], corners[2] - corners[0]
        if abs((across.conjugate() * down).imag) < 1 or not self._is_in_sight(corners):
            return
        across, down = across / columns, down / rows
        pen.save()
        pen.transform(cairo.Matrix(across.real, across.imag, down.real, down.imag, corner.real, corner.imag))
        pen.rectangle(0, 0, columns, rows)
        pen.clip()
        pen.set_source_surface(cairo.ImageSurface.create_for_data(cells.data, kind, columns, rows))
        pen.get_source().set_filter(cairo.FILTER_NEAREST if sharp else cairo.FILTER_GOOD)
        pen.get_source().set_extend(cairo.EXTEND_PAD)
        pen.paint_with_alpha(opacity)
        pen.restore()


def _trace(pen: cairo.Context, control_points: np.ndarray, straight: bool, close: bool = False) -> None:
    """`close` joins the ends of each line that returns to its start, which a mitred corner needs."""
    curves = control_points[: len(control_points) // 4 * 4].reshape(-1, 4)
    lifts = np.append(True, np.abs(curves[1:, 0] - curves[:-1, 3]) > 1e-6).tolist()
    rows = (curves[:, ::3].copy() if straight else curves).view(float).tolist()
    go_to, start = pen.line_to if straight else pen.curve_to, []
    for lift, row in zip(lifts, rows, strict=False):
        if lift:
            start = row[:2]
            pen.move_to(*start)
        go_to(*row[2:])
        if close and math.dist(start, row[-2:]) < 1e-6:
            pen.close_path()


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
