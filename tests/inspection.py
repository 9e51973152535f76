"""Looks over a scene as an editor would: for clashes, clipping, small text and dead air."""

from itertools import combinations

import numpy as np

from grokfilm.render.video.frames import Painter
from grokfilm.render.video.options import VideoOptions
from grokfilm.render.video.renderer import VideoRenderer
from grokfilm.scenes.engine.marks import PIXEL, Label, flat

LEGIBLE = 0.55
"""Text fainter than this is on its way in or out, or has been dimmed to make way."""


def painter(analysis, scene, **options):
    renderer = VideoRenderer(analysis, VideoOptions(**{"voice": "none", "quality": "draft"} | options))
    return Painter(renderer.shots(renderer.timeline([scene]))[0])


def texts(drawing):
    """Each legible label's text, size and box (left, bottom, right, top), in pixels from the centre."""
    for label, scale, shift, opacity in drawing:
        if isinstance(label, Label) and opacity * label.rgba[3] > LEGIBLE:
            z = (flat(label.points) * scale + shift) / PIXEL
            yield label.text, label.size * scale, (z.real.min(), z.imag.min(), z.real.max(), z.imag.max())


def layout_faults(painter, times):
    faults = {}
    for time in times:
        seen = list(texts(painter.pose(time)))
        for text, size, (left, bottom, right, top) in seen:
            if max(-left, right) > 866 or max(-bottom, top) > 488:
                faults.setdefault(f"{text!r} is in the margin", time)
            if size < 28:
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
