"""Looks over a scene as an editor would: for clashes, clipping, small text and dead air."""

from itertools import combinations

import numpy as np

from grokfilm.render.video.frames import Painter
from grokfilm.render.video.options import VideoOptions
from grokfilm.render.video.renderer import VideoRenderer
from grokfilm.scenes.engine.marks import PIXEL, Label, flat

LEGIBLE = 0.55
"""Text fainter than this is on its way in or out, or has been dimmed to make way."""


def shot_of(analysis, scene, **options):
    options = VideoOptions(**{"voice": "none", "quality": "draft"} | options)
    renderer = VideoRenderer(analysis, options, names=[scene])
    return renderer.shots(renderer.timeline([scene]))[0]


def painter(analysis, scene, **options):
    return Painter(shot_of(analysis, scene, **options))


def texts(drawing):
    """Each legible label's text, size and box (left, bottom, right, top), in pixels from the centre."""
    for label, scale, shift, opacity in drawing:
        if isinstance(label, Label) and opacity * label.rgba[3] > LEGIBLE:
            z = (flat(label.points) * scale + shift) / PIXEL
            yield label.text, label.size * scale, (z.real.min(), z.imag.min(), z.real.max(), z.imag.max())


def layout_faults(painter, times):
    """Text that is out of sight does not count, and neither does a moment at which the camera moves."""
    faults, board = {}, painter.board
    frame, safe = board.frame, board.safe
    for time in times:
        seen = [
            (text, size, box)
            for text, size, box in texts(painter.pose(time))
            if max(box[0], -box[2]) < frame.right and max(box[1], -box[3]) < frame.top
        ]
        if board.view(time) != board.view(time + 0.01):
            continue
        for text, size, (left, bottom, right, top) in seen:
            if max(-left, right) > safe.right + 2 or max(-bottom, top) > safe.top + 2:
                faults.setdefault(f"{text!r} is in the margin", time)
            if size < 27.99:
                faults.setdefault(f"{text!r} is small", time)
        for (one, _, a), (other, _, b) in combinations(seen, 2):
            if a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]:
                faults.setdefault(f"{one!r} overlaps {other!r}", time)
    return faults


def beat_times(cues):
    """Three moments in each beat, or a dozen in a loop."""
    spans = cues.beats.values()
    return [span.part(x).start for span in spans for x in (0.3, 0.6, 0.9)] or np.linspace(
        0, cues.duration, 12
    )


def longest_stillness(painter, every=0.5):
    """In seconds, with the time at which it ends."""
    longest, since, last = (0, 0), 0, None
    for time in np.arange(0, painter.shot.cues.duration, every):
        frame = painter.frame(time)
        if last is None or not np.array_equal(frame, last):
            since, last = time, frame.copy()
        longest = max(longest, (time - since, time))
    return longest


def coverage(frame):
    """The share of the pixels that differ from the commonest colour, which is the background."""
    pixels = frame[::2, ::2, :3].astype(int).reshape(-1, 3)
    colours, counts = np.unique(pixels @ [65536, 256, 1], return_counts=True)
    background = colours[counts.argmax()] // np.array([65536, 256, 1]) % 256
    return float((np.abs(pixels - background).max(1) > 6).mean())
