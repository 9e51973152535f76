"""The loops over pixels that arrays cannot do quickly. Numba compiles them once, and keeps the result.

Pictures are [y, x] of premultiplied RGBA, packed as uint32. `relief.py` explains the camera.
"""

import math
from typing import Any

import numpy as np
from numba import njit

compiled = njit(cache=True, fastmath=True, error_model="numpy")
inlined = njit(fastmath=True, error_model="numpy", inline="always")

# Along a, along b and up: towards the sun, and halfway between it and a usual camera.
SUN = (-0.68, 0.2, 0.705)
GLINT = (-0.52, 0.44, 0.732)
STEEPNESS = 0.11
"""The height of a value of 1, as the light takes it."""
STRIP = 32
"""Columns that are drawn together before they are copied to the picture, which lies in memory by rows."""
# Plain floats would make every sum a slower float64.
ZERO, ONE, HALF, HAIR = np.array([0, 1, 0.5, 1e-3], np.float32)
EVEN = 0x00FF00FF


@inlined
def _mix(start: Any, end: Any, share: Any) -> Any:
    return start + (end - start) * share


@inlined
def _unit(value: Any) -> Any:
    return min(max(value, ZERO), ONE)


@inlined
def _packed(red: Any, green: Any, blue: Any, alpha: Any) -> Any:
    return np.int32(red) | np.int32(green) << 8 | np.int32(blue) << 16 | np.int32(alpha) << 24


@inlined
def _over(top: Any, under: Any, opacity: int) -> Any:
    """Of packed pixels, with an opacity out of 256. Two channels are multiplied at once."""
    through = 256 - ((top >> 24) * opacity + 127) // 255
    even = ((top & EVEN) * opacity + (under & EVEN) * through) >> 8
    odd = (top >> 8 & EVEN) * opacity + (under >> 8 & EVEN) * through
    return even & EVEN | odd & EVEN << 8


@compiled
def light_ground(
    heights: np.ndarray,
    slopes: np.ndarray,
    land: np.ndarray,
    water: np.ndarray,
    shadow: np.ndarray,
    level: float,
    strength: float,
) -> np.ndarray:
    """[a, b, height and RGB from 0 to 255], with sunlight, cast shadows and water up to `level`."""
    points = len(heights)
    ground, last = np.empty((points, points, 4), np.float32), points - 1
    # Below this height a spot is in the shadow of the ground between it and the sun.
    ceiling = np.full(points + 1, -9.0, np.float32)
    drop, drift = 0.62 * SUN[2] / -SUN[0] / STEEPNESS / points, SUN[1] / -SUN[0]
    for i in range(points):
        before, after = max(i - 1, 0), min(i + 1, last)
        for j in range(points):
            height, up, down = heights[i, j], max(j - 1, 0), min(j + 1, last)
            wet = _unit((level - height) * 40)
            along_a = (slopes[after, j] - slopes[before, j]) / (after - before) * last * STEEPNESS * (1 - wet)
            along_b = (slopes[i, down] - slopes[i, up]) / (down - up) * last * STEEPNESS * (1 - wet)
            upright = 1 / math.sqrt(1 + along_a**2 + along_b**2)
            facing = (SUN[2] - along_a * SUN[0] - along_b * SUN[1]) * upright
            glint = max((GLINT[2] - along_a * GLINT[0] - along_b * GLINT[1]) * upright, 0.0) ** 24

            smooth = max(slopes[i, j], level)
            shaded_below = _mix(ceiling[j], ceiling[j + 1], drift) - drop
            sunlit = 1 - _unit((shaded_below - smooth) * 3.5)
            ceiling[j] = max(shaded_below, smooth)

            brightness = 0.46 + 0.1 * upright + 0.56 * _unit(0.2 + 0.8 * facing) * (0.35 + 0.65 * sunlit)
            brightness = _mix(1.0, brightness, strength)
            sheen = 0.2 * glint * sunlit * strength
            shade = int(_unit(0.5 + 0.5 * height) * (len(land) - 1) + 0.5)
            # Shallow water is paler, which draws the shore.
            shallow = 1.0 + 0.4 * (1 - _unit((level - height) * 5)) ** 2
            ground[i, j, 0] = max(height, level)
            for c in range(3):
                colour = _mix(land[shade, c], _unit(water[c] * shallow), wet)
                colour = _mix(shadow[c], colour, brightness)
                ground[i, j, c + 1] = 255 * _unit(_mix(colour, 1.0, sheen))
    return ground


@inlined
def _sample(ground: np.ndarray, i: Any, j: Any, u: Any, v: Any, c: int) -> Any:
    k, m = i + np.uint32(1), j + np.uint32(1)
    return _mix(_mix(ground[i, j, c], ground[i, m, c], v), _mix(ground[k, j, c], ground[k, m, c], v), u)


@inlined
def _crossing(start: float, rate: float) -> tuple[float, float]:
    """From where to where start + rate × t lies between 0 and 1."""
    if abs(rate) < 1e-9:
        return (-1e9, 1e9) if 0 <= start <= 1 else (1e9, -1e9)
    return min(-start / rate, (1 - start) / rate), max(-start / rate, (1 - start) / rate)


@compiled
def draw_ground(
    pixels: np.ndarray,
    ground: np.ndarray,
    lens: np.ndarray,
    block: np.ndarray,
    walls: np.ndarray,
    opacity: int,
) -> None:
    """`walls` is [along b or along a, foot or top, RGB], and `opacity` is out of 256."""
    rows, columns = pixels.shape
    strip = np.zeros((STRIP, rows + 1), np.uint32)
    for first in range(0, columns, STRIP):
        width, top, foot = min(STRIP, columns - first), rows, 0
        for n in range(width):
            highest, lowest = _draw_column(strip[n], first + n + 0.5, ground, lens, block, walls)
            top, foot = min(top, highest), max(foot, lowest)
        for y in range(top, min(foot, rows)):
            row = pixels[y, first : first + width]
            for n in range(width):
                colour = strip[n, y]
                row[n] = colour if opacity == 256 and colour >> 24 == 255 else _over(colour, row[n], opacity)
        strip[:, top:foot] = 0


@compiled
def _draw_column(
    column: np.ndarray, x: float, ground: np.ndarray, lens: np.ndarray, block: np.ndarray, walls: np.ndarray
) -> tuple[int, int]:
    """Walk along the ground from near to far, painting whatever rises into view. Returns the rows used."""
    centre_x, centre_y, side, depth_shown, perspective = lens
    focus_a, focus_b, cos, sin, zoom, relief, floor = block
    last, rows = np.float32(len(ground) - 1), np.float32(len(column) - 1)
    # This column sees the line (a + depth × a_rate, b + depth × b_rate).
    across = np.float32(x - centre_x) / side
    a, a_rate = focus_a + across * cos / zoom, (across * perspective * cos + sin) / zoom
    b, b_rate = focus_b + across * sin / zoom, (across * perspective * sin - cos) / zoom
    (a_near, a_far), (b_near, b_far) = _crossing(a, a_rate), _crossing(b, b_rate)
    near, far = np.float32(max(a_near, b_near, -0.7 / (perspective + 1e-9))), min(a_far, b_far)
    if near >= far:
        return len(column), 0
    steps = int((far - near) / zoom * last) + 2
    stride, wall = np.float32((far - near) / steps), walls[int(a_near < b_near)]

    # `horizon` is how far up the column has been painted. `held` is the pixel that it lies in, so far.
    previous = centre_y - side * (near * depth_shown + floor * relief) / (ONE + perspective * near)
    horizon = foot = min(previous, rows)
    held_red = held_green = held_blue = held = ZERO
    red0, green0, blue0, was_seen = wall[0, 0], wall[0, 1], wall[0, 2], True
    for step in range(steps + 1):
        if horizon <= 0:
            break
        depth = near + np.float32(step) * stride
        u, v = _unit(a + depth * a_rate) * (last - HAIR), _unit(b + depth * b_rate) * (last - HAIR)
        i, j = np.uint32(u), np.uint32(v)
        u, v = u - np.float32(i), v - np.float32(j)
        up = depth * depth_shown + _sample(ground, i, j, u, v, 0) * relief
        y = centre_y - side * up / (ONE + perspective * depth)
        if y >= horizon:
            previous, was_seen = y, False
            continue
        red2, green2 = _sample(ground, i, j, u, v, 1), _sample(ground, i, j, u, v, 2)
        blue2 = _sample(ground, i, j, u, v, 3)
        red1, green1, blue1 = (red2, green2, blue2) if step else (wall[1, 0], wall[1, 1], wall[1, 2])
        if not was_seen:
            red0, green0, blue0 = red1, green1, blue1
        top, rate = max(y, ZERO), ONE / (previous - y)
        row = np.ceil(horizon) - ONE
        while True:
            reached = max(top, row)
            cover, share = horizon - reached, (previous - (horizon + reached) * HALF) * rate
            held_red += _mix(red0, red1, share) * cover
            held_green += _mix(green0, green1, share) * cover
            held_blue += _mix(blue0, blue1, share) * cover
            held, horizon = held + cover, reached
            column[np.uint32(row)] = _packed(held_red, held_green, held_blue, held * np.float32(255) + HALF)
            if reached == row:
                held_red = held_green = held_blue = held = ZERO
            if reached == top:
                break
            row -= ONE
        previous, was_seen, red0, green0, blue0 = y, True, red2, green2, blue2
    return max(int(horizon), 0), max(int(foot) + 1, 0)


@compiled
def draw_tiles(
    pixels: np.ndarray,
    shades: np.ndarray,
    corners: np.ndarray,
    side: float,
    ramp: np.ndarray,
    opacities: np.ndarray,
) -> None:
    """Squares of [tile, a, b] shades from 0 to 1, each from its top left corner (x, y), in a ramp of 256."""
    (rows, columns), cells = pixels.shape, shades.shape[1]
    # Each row of cells is first widened to pixels, which leaves one mix and one look-up for each pixel.
    widened = np.empty((cells, min(columns, int(side) + 2)), np.float32)
    for tile in range(len(shades)):
        left, top, opacity = corners[tile, 0], corners[tile, 1], opacities[tile]
        x0, x1 = max(math.floor(left), 0), min(math.ceil(left + side), columns)
        y0, y1 = max(math.floor(top), 0), min(math.ceil(top + side), rows)
        if x0 >= x1 or y0 >= y1 or opacity <= 0:
            continue
        width = x1 - x0
        for n in range(width):
            i, u = _cell((x0 + n + 0.5 - left) / side, cells)
            near, far = shades[tile, i], shades[tile, i + 1]
            for j in range(cells):
                widened[j, n] = _unit(_mix(near[j], far[j], u)) * np.float32(len(ramp) - 1) + HALF
        left_cover, right_cover = _unit(x0 + 1 - left), _unit(left + side - x1 + 1)
        for y in range(y0, y1):
            j, v = _cell((y + 0.5 - top) / side, cells)
            above, below, row = widened[j], widened[j + 1], pixels[y, x0:x1]
            cover, first, last = 256 * opacity * _unit(min(y + 1 - top, top + side - y)), row[0], row[-1]
            if cover >= 255:
                for n in range(width):
                    row[n] = ramp[np.uint8(_mix(above[n], below[n], v))]
            else:
                for n in range(width):
                    row[n] = _over(ramp[np.uint8(_mix(above[n], below[n], v))], row[n], int(cover))
            row[0] = _over(row[0], first, int(256 * left_cover))
            row[-1] = _over(row[-1], last, int(256 * right_cover))


@inlined
def _cell(share: float, cells: int) -> tuple[int, Any]:
    """The cell whose middle is just before this share of the way along, and how far on it is from there."""
    place = min(max(share * cells - 0.5, 0.0), cells - 1.0)
    cell = min(int(place), cells - 2)
    return cell, np.float32(place - cell)


def packed(pixels: np.ndarray) -> np.ndarray:
    """A view of [..., RGBA] bytes as uint32."""
    return pixels.view(np.uint32).reshape(pixels.shape[:-1])
