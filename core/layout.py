"""Arithmetic for putting things where they fit. Figures use it too, so it needs no Manim."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

GROUP_GAP = 0.3
"""Between blocks of tiles, as a share of a tile."""


@dataclass(frozen=True)
class Box:
    """A rectangle. Places are complex numbers x + iy, with y up."""

    centre: complex
    width: float
    height: float

    @staticmethod
    def around(places: ArrayLike) -> "Box":
        x, y = np.real(places), np.imag(places)
        centre = complex(np.min(x) + np.max(x), np.min(y) + np.max(y)) / 2
        return Box(centre, float(np.ptp(x)), float(np.ptp(y)))

    @property
    def left(self) -> float:
        return self.centre.real - self.width / 2

    @property
    def right(self) -> float:
        return self.centre.real + self.width / 2

    @property
    def top(self) -> float:
        return self.centre.imag + self.height / 2

    @property
    def bottom(self) -> float:
        return self.centre.imag - self.height / 2

    @property
    def corners(self) -> tuple[complex, complex]:
        """The bottom left and the top right."""
        return complex(self.left, self.bottom), complex(self.right, self.top)

    @property
    def side(self) -> float:
        """Of the largest square that fits."""
        return min(self.width, self.height)

    @property
    def is_wide(self) -> bool:
        return self.width > 1.2 * self.height

    def point(self, direction: Any) -> complex:
        """An edge's middle or a corner, by Manim's directions (`UP`, `DL`) or any (x, y) from -1 to 1."""
        return self.centre + complex(direction[0] * self.width, direction[1] * self.height) / 2

    def inset(
        self, by: float = 0, left: float = 0, right: float = 0, top: float = 0, bottom: float = 0
    ) -> "Box":
        centre = self.centre + complex(left - right, bottom - top) / 2
        return Box(centre, self.width - 2 * by - left - right, self.height - 2 * by - top - bottom)

    def columns(self, *shares: float, gap: float = 48) -> list["Box"]:
        """From left to right, with widths in these proportions."""
        return [
            Box(complex(self.left + middle, self.centre.imag), size, self.height)
            for middle, size in _portions(self.width, shares, gap)
        ]

    def rows(self, *shares: float, gap: float = 48) -> list["Box"]:
        """From top to bottom, with heights in these proportions."""
        return [
            Box(complex(self.centre.real, self.top - middle), self.width, size)
            for middle, size in _portions(self.height, shares, gap)
        ]

    def split(self, *shares: float, gap: float = 48) -> list["Box"]:
        """Columns if it is wide, and otherwise rows."""
        return self.columns(*shares, gap=gap) if self.is_wide else self.rows(*shares, gap=gap)

    def holds(self, places: np.ndarray) -> np.ndarray:
        apart = places - self.centre
        return (np.abs(apart.real) <= self.width / 2) & (np.abs(apart.imag) <= self.height / 2)

    def overlaps(self, other: "Box") -> bool:
        return (
            self.left < other.right
            and other.left < self.right
            and self.bottom < other.top
            and other.bottom < self.top
        )

    def scale_to_fit(self, room: "Box") -> float:
        return min(room.width / max(self.width, 1e-9), room.height / max(self.height, 1e-9))


ASPECTS = {
    "16:9": Box(0, 1920, 1080),
    "4:3": Box(0, 1440, 1080),
    "1:1": Box(0, 1080, 1080),
    "9:16": Box(0, 1080, 1920),
}
"""A film's frames. The short side is always 1080, so that one size of text suits them all."""


def _portions(length: float, shares: tuple[float, ...], gap: float) -> list[tuple[float, float]]:
    """The middle and the size of each."""
    sizes = np.array(shares) / sum(shares) * (length - gap * (len(shares) - 1))
    middles = np.cumsum(sizes + gap) - gap - sizes / 2
    return list(zip(middles.tolist(), sizes.tolist(), strict=True))


def dial(position: Any) -> Any:
    """From the plane of the measures to the face of a clock: zero at the top, turning clockwise."""
    return 1j * np.conj(position)


def grid(
    count: int, width: float, height: float, caption: float = 0, gap: float = 24
) -> tuple[float, np.ndarray]:
    """The side of the largest `count` squares that fit, each with a caption below, and their centres."""

    def side_with(columns: int) -> float:
        return min((width + gap) / columns - gap, (height + gap) / math.ceil(count / columns) - gap - caption)

    rows = math.ceil(count / max(range(1, count + 1), key=side_with))
    columns = math.ceil(count / rows)
    side = side_with(columns)
    row, column = np.divmod(np.arange(count), columns)
    in_row = np.minimum(columns, count - row * columns)
    pitch = min((width + gap) / columns, 1.4 * side + gap)
    x = (column - (in_row - 1) / 2) * pitch
    y = ((rows - 1) / 2 - row) * (side + caption + gap) + caption / 2
    return side, x + 1j * y


def blocks(
    counts: Sequence[int], width: float, height: float, caption: float = 0
) -> tuple[float, np.ndarray]:
    """Square places for groups of tiles, a block to each group, with room above for a caption.

    The blocks follow each other along the longer side. Returns the distance between neighbours, and
    every tile's centre.
    """
    is_wide = width >= height
    gaps = GROUP_GAP * (len(counts) - 1)
    # Across a wide frame the captions share one line. Down a tall one, each has its own.
    along, across = (width, height - caption) if is_wide else (height - caption * len(counts), width)

    def pitch_with(lanes: int) -> float:
        return min(across / lanes, along / (sum(math.ceil(count / lanes) for count in counts) + gaps))

    lanes = max(range(1, max(counts) + 1), key=pitch_with)
    pitch, start, places = pitch_with(lanes), 0.0, []
    for count in counts:
        line, lane = np.divmod(np.arange(count), lanes)
        places.append(start + pitch * (line + 1j * lane))
        start += pitch * (line[-1] + 1 + GROUP_GAP) + (0 if is_wide else caption)
    z = np.concatenate(places)
    z = z.conj() if is_wide else -1j * z
    return pitch, z - Box.around(z).centre - 0.5j * caption


def spread(wanted: ArrayLike, sizes: ArrayLike, low: float, high: float) -> np.ndarray:
    """The centres nearest to `wanted` at which things of these sizes neither touch nor leave the range."""
    from scipy.optimize import isotonic_regression

    wanted, sizes = np.broadcast_arrays(np.asarray(wanted, float), np.asarray(sizes, float))
    order = np.argsort(wanted, kind="stable")
    packed = np.cumsum(sizes[order]) - sizes[order] / 2
    slack = isotonic_regression(wanted[order] - packed).x.clip(low, high - sizes.sum())
    return (slack + packed)[np.argsort(order)]


def round_ticks(low: float, high: float, most: int) -> np.ndarray:
    """At most `most` round values from `low` to `high`."""
    from matplotlib.ticker import MaxNLocator

    locator = MaxNLocator(max(most - 1, 1), steps=[1, 2, 5, 10], min_n_ticks=1)
    ticks, slack = np.asarray(locator.tick_values(low, high)), 1e-9 * (high - low)
    return ticks[(ticks >= low - slack) & (ticks <= high + slack)]
