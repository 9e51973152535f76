"""A table of values as a lit landscape. Films and figures both draw it, so it needs no Manim.

The ground is a square of side 1, with a across and b down when it is seen from above. The camera has a
shift lens, which keeps upright lines upright, so each column of pixels sees one straight line of ground.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

LOWEST_ELEVATION = 36
"""In degrees above the ground, at a tilt of 1."""
PERSPECTIVE = 0.42
FLOOR = -1.12
"""The value at the foot of the block."""
TALLEST = 20
PIXELS_PER_POINT = 3.2
"""How finely the ground is worked out, between these fewest and most points along a side."""
FEWEST_POINTS, MOST_POINTS = 32, 704


@dataclass(frozen=True)
class Viewpoint:
    tilt: float = 1
    """From 0, which is a flat picture seen from above, to 1."""
    turn: float = 32
    """In degrees, anticlockwise."""
    zoom: float = 1
    focus: tuple[float, float] = (0.5, 0.5)
    """The shares of the way along a and b of the spot in the middle."""
    relief: float = 0.1
    """The height of a value of 1."""

    @property
    def slant(self) -> tuple[float, float]:
        """How much of a depth, and of a height, shows on the screen."""
        elevation = math.radians(90 - (90 - LOWEST_ELEVATION) * self.tilt)
        return math.sin(elevation), math.cos(elevation)

    def side_in(self, width: float, height: float) -> float:
        """The side of the ground that fits a picture. Once tilted, it fits however it is turned."""
        across, bottom, top = self._extent
        return min(width / across, height / (top - bottom))

    def project(self, a: ArrayLike, b: ArrayLike, value: ArrayLike) -> np.ndarray:
        """Where shares of the way along a and b are seen, as x + iy in sides of the ground, y up."""
        depth, rise = self.slant
        ground = np.subtract(a, self.focus[0]) - 1j * np.subtract(b, self.focus[1])
        ground = ground * self.zoom * np.exp(1j * math.radians(self.turn))
        up = np.imag(ground) * depth + np.multiply(value, self.relief * self.zoom * rise)
        return (np.real(ground) + 1j * up) / (1 + PERSPECTIVE * rise * np.imag(ground)) + 1j * self.lift

    @property
    def lift(self) -> float:
        """The near corner looms larger than the far one, so the ground is raised to look centred."""
        _, bottom, top = self._extent
        return -(top + bottom) / 2

    @property
    def _extent(self) -> tuple[float, float, float]:
        """The width, the bottom and the top of the block as it is seen, before any zoom."""
        turn, (depth, rise) = math.radians(self.turn), self.slant
        reach = (abs(math.cos(turn)) + abs(math.sin(turn))) / 2
        reach += (math.sqrt(0.5) - reach) * min(self.tilt, 1)
        looming = PERSPECTIVE * rise * reach
        bottom = (FLOOR * self.relief * rise - reach * depth) / (1 - looming)
        top = (self.relief * rise + reach * depth) / (1 + looming)
        return 2 * reach / math.sqrt(1 - looming**2), bottom, top


@dataclass(frozen=True, eq=False)
class Palette:
    """RGB from 0 to 1."""

    land: np.ndarray
    """[shade, RGB], for values from −1 to 1."""
    water: np.ndarray
    shadow: np.ndarray
    """What unlit ground tends to."""
    walls: np.ndarray
    """[along b or along a, foot or top, RGB from 0 to 255]"""


def palette_of(negative: np.ndarray, positive: np.ndarray) -> Palette:
    """From two ramps, [shade, RGB], that run from zero down and from zero up."""
    count = len(positive)
    on_dark = positive[0].mean() < 0.5
    # A ramp starts at the background's colour and ends at the opposite. Light and shade need room past both.
    along = np.linspace(0, 1, count)
    picks = np.rint((count - 1) * (0.17 + 0.72 * along if on_dark else 0.04 + 0.72 * along)).astype(int)
    below, above = negative[picks], positive[picks]
    shore = (below[0] + above[0]) * (0.62 if on_dark else 0.465)
    towards_shore = np.clip(1 - along / 0.16, 0, 1)[:, None]
    below, above = (side + (shore - side[0]) * towards_shore for side in (below, above))
    water = negative[int(count * (0.27 if on_dark else 0.25))]
    shadow = negative[count // 20] if on_dark else (negative[-1] + positive[-1]) / 2
    land = np.concatenate([below[::-1], above[1:]]).clip(0, 1)
    light = np.array([[0.4, 0.95], [0.12, 0.5]] if on_dark else [[0.8, 0.9], [0.62, 0.74]])[..., None]
    walls = 255 * (shadow + (shore - shadow) * light)
    return Palette(*(colours.astype(np.float32) for colours in (land, water, shadow, walls)))


class Terrain:
    """`values` is [a, b], mostly from −1 to 1. Water stands at `level`, if that is above the floor."""

    def __init__(self, values: np.ndarray, palette: Palette, level: float = FLOOR) -> None:
        self.values = np.nan_to_num(np.asarray(values, np.float32)).clip(-TALLEST, TALLEST)
        self.palette, self.level = palette, level
        self._lit: tuple[tuple[int, float], np.ndarray] | None = None

    def height_at(self, a: ArrayLike, b: ArrayLike) -> np.ndarray:
        """Of the ground or the water, at the cells nearest to these shares of the way along a and b."""
        across, down = (
            np.clip(np.multiply(share, count).astype(int), 0, count - 1)
            for share, count in zip((a, b), self.values.shape, strict=True)
        )
        return np.maximum(self.values[across, down], self.level)

    def paint(
        self, pixels: np.ndarray, view: Viewpoint, centre: complex, side: float, opacity: float = 1
    ) -> None:
        """Draw over `pixels`, [y, x, premultiplied RGBA], with the ground's `centre` and `side` in pixels."""
        from . import raster

        if not side * view.zoom >= 1:
            return
        # Too few points for the cells would beat against a fine plaid, and show waves that are not there.
        length = side * view.zoom
        points = 32 * math.ceil(max(length / PIXELS_PER_POINT, min(1.5 * len(self.values), length)) / 32)
        (depth, rise), turn = view.slant, math.radians(view.turn)
        ground = self._ground(min(max(points, FEWEST_POINTS), MOST_POINTS), min(view.tilt * 1.5, 1))
        lens = (centre.real, centre.imag - view.lift * side, side, depth, PERSPECTIVE * rise)
        block = (
            *view.focus,
            math.cos(turn),
            math.sin(turn),
            view.zoom,
            view.relief * view.zoom * rise,
            FLOOR,
        )
        lens, block = np.array(lens, np.float32), np.array(block, np.float32)
        raster.draw_ground(
            raster.packed(pixels), ground, lens, block, self.palette.walls, round(256 * opacity)
        )

    def picture(self, width: int, height: int, view: Viewpoint) -> np.ndarray:
        """[y, x, RGBA] on a clear background."""
        pixels = np.zeros((height, width, 4), np.uint8)
        self.paint(pixels, view, complex(width, height) / 2, view.side_in(width, height))
        return unpremultiplied(pixels)

    def _ground(self, points: int, light: float) -> np.ndarray:
        """[a, b, height and RGB]. The sun stays with the ground, so an orbit works this out only once."""
        from . import raster

        if self._lit is None or self._lit[0] != (points, light):
            # Light shows every small bump, so it falls on a smoother ground than the one that is drawn.
            heights, slopes = (_enlarged(self.values, points, blur) for blur in (0.0, 1.6))
            heights, colours = np.maximum(heights, np.float32(FLOOR)), self.palette
            ground = raster.light_ground(
                heights, slopes, colours.land, colours.water, colours.shadow, float(self.level), float(light)
            )
            self._lit = (points, light), ground
        return self._lit[1]


def unpremultiplied(pixels: np.ndarray) -> np.ndarray:
    edge = (pixels[..., 3] > 0) & (pixels[..., 3] < 255)
    pixels[edge, :3] = np.minimum(pixels[edge, :3] * (255 / pixels[edge, 3:]), 255)
    return pixels


def _enlarged(values: np.ndarray, points: int, blur: float) -> np.ndarray:
    across, down = (_spline(cells, points, blur) for cells in values.shape)
    return across @ values @ down.T


@lru_cache(maxsize=32)
def _spline(cells: int, points: int, blur: float) -> np.ndarray:
    """[point, cell]: a smooth curve through the cells' middles, blurred by this many hundredths of a side."""
    from scipy.ndimage import gaussian_filter1d, map_coordinates

    weights = np.eye(cells)
    if blur:
        weights = gaussian_filter1d(weights, blur * cells / 200, axis=0, mode="nearest")
    along = np.linspace(-0.5, cells - 0.5, points)
    columns = [map_coordinates(column, [along], order=3, mode="nearest") for column in weights.T]
    weights = np.array(columns, np.float32).T
    # The far tails are too small to see, and tiny floats are slow to multiply.
    return np.where(np.abs(weights) > 1e-5, weights, np.float32(0))
