"""One change to a finished MP4 that ffmpeg has no option for. The layout is that of ISO/IEC 14496-12."""

import mmap
from collections.abc import Iterator
from pathlib import Path

ENABLED = 1
SUBTITLES = b"sbtl"


def switch_subtitles_off(path: Path) -> None:
    """ffmpeg always enables the first track of each kind, and players then show the subtitles unasked."""
    with path.open("r+b") as file, mmap.mmap(file.fileno(), 0) as data:
        (movie,) = _boxes(data, range(len(data)), b"moov")
        for track in _boxes(data, movie, b"trak"):
            (header,), (media,) = _boxes(data, track, b"tkhd"), _boxes(data, track, b"mdia")
            (handler,) = _boxes(data, media, b"hdlr")
            # Each of these starts with a byte of version and three of flags.
            if data[handler.start + 8 : handler.start + 12] == SUBTITLES:
                data[header.start + 3] &= ~ENABLED


def _boxes(data: mmap.mmap, within: range, kind: bytes) -> Iterator[range]:
    """Where the contents of each box of this kind lie. A box starts with its size and its kind."""
    start = within.start
    while start < within.stop:
        size = int.from_bytes(data[start : start + 4])
        if size < 8:  # Only the last box, of frames, is ever too large to give its size here.
            return
        if data[start + 4 : start + 8] == kind:
            yield range(start + 8, start + size)
        start += size
