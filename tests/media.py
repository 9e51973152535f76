"""Reads finished files back, with other code than that which wrote them where there is any."""

import av
import numpy as np
import srt
from scipy.signal import lfilter, resample_poly

RATE = 48_000


def sound(path):
    """[channel, sample]"""
    with av.open(path) as container:
        return np.hstack([frame.to_ndarray() for frame in container.decode(audio=0)])


def first_frame(path):
    with av.open(path) as container:
        return next(container.decode(video=0)).to_ndarray(format="rgb24").astype(int)


def subtitles(path):
    lines = srt.parse(path.read_text(encoding="utf-8"))
    return [(line.start.total_seconds(), line.end.total_seconds(), line.content) for line in lines]


def loudness(channels):
    """Integrated, in LUFS, by ITU-R BS.1770."""
    shelf = [1.53512486, -2.69169619, 1.19839281], [1, -1.69065929, 0.73248077]
    high_pass = [1, -2, 1], [1, -1.99004745, 0.99007225]
    power = (lfilter(*high_pass, lfilter(*shelf, channels)) ** 2).sum(0)
    tenths = power[: len(power) // 4800 * 4800].reshape(-1, 4800).mean(1)
    blocks = np.convolve(tenths, np.full(4, 0.25), "valid")
    blocks = blocks[blocks > 10 ** (-69.309 / 10)]
    return -0.691 + 10 * np.log10(blocks[blocks > blocks.mean() / 10].mean())


def true_peak(channels):
    return 20 * np.log10(np.abs(resample_poly(channels[0], 4, 1)).max())


def speech_edges(channel, start, end):
    """When the sound around a caption really starts and stops."""
    first = max(round((start - 0.1) * RATE), 0)
    level = np.abs(channel[first : round((end + 0.1) * RATE)])
    heard = np.flatnonzero(level > 0.01 * level.max())
    return (first + heard[0]) / RATE, (first + heard[-1]) / RATE
