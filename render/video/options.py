"""What the user may choose about a video."""

import re
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from pathlib import Path

from ...core.errors import UserError, as_choice, as_number, check_flag
from ...core.steps import first_and_last
from ...scenes.catalogue import Staging

DEFAULT_VOICE = "en_US-ljspeech-medium"
FORMATS = ("mp4", "gif", "pptx")
# Width in pixels and frames a second.
QUALITIES = {"draft": (640, 15), "720p": (1280, 30), "1080p": (1920, 30), "4k": (3840, 30)}
# A GIF's delays are whole hundredths of a second.
GIF_RATES = (25, 20, 12.5, 10)
GIF_WIDTH, GIF_RATE = 960, 12.5


@dataclass(frozen=True)
class VideoOptions:
    format: str = "mp4"
    """mp4, gif, or pptx for one slide a chapter."""
    quality: str | None = None
    """draft, 720p, 1080p or 4k. The default is 1080p, or 960 pixels wide for a GIF."""
    fps: float | None = None
    """Frames a second. The default is 30, or 15 for a draft and 12.5 for a GIF."""
    theme: str = "dark"
    """dark, light, or a TOML file."""
    voice: str = DEFAULT_VOICE
    """A Piper voice's name or .onnx file, a folder of recordings, or none."""
    rate: float = 1.0
    """Speaking rate; 1.1 is a tenth faster."""
    script: Path | None = None
    """An edited script; `grokfilm script` writes one out."""
    burn_captions: bool = False
    """Draw the captions into the picture."""
    max_size: str = "5MB"
    """The most that a GIF may weigh, such as 3MB or 800kB."""
    between: tuple[int, int] | None = None
    """The first and last step of a loop."""
    duration: float | None = None
    """The length of a loop in seconds."""
    natural_order: bool = False
    """Keep plaids in the order 0, 1, 2…, not sorted by clock position."""

    def __post_init__(self) -> None:
        settle = partial(object.__setattr__, self)
        settle("format", as_choice("format", self.format, FORMATS))
        if self.quality is not None:
            settle("quality", as_choice("quality", self.quality, QUALITIES))
        settle("rate", as_number("rate", self.rate, 0.5, 2.0))
        if self.fps is not None:
            settle("fps", as_number("fps", self.fps, 5.0, 120.0))
            if self.format == "gif" and self.fps not in GIF_RATES:
                raise UserError(
                    f"A GIF's fps must be one of {', '.join(map(str, GIF_RATES))}, not {self.fps:g}."
                )
        if self.duration is not None:
            settle("duration", as_number("duration", self.duration, 1.0, 600.0))
        if self.between is not None:
            settle("between", first_and_last(self.between))
        for name in ("burn_captions", "natural_order"):
            check_flag(name, getattr(self, name))
        # From Python, any file may come as text or as a Path, and no voice as None.
        settle("script", Path(self.script) if self.script else None)
        settle("theme", str(self.theme))
        settle("voice", str(self.voice))
        _ = self.max_bytes
        if self.max_size != VideoOptions.max_size and self.format != "gif":
            raise UserError("max_size applies only to --format gif.")

    @property
    def width(self) -> int:
        usual = GIF_WIDTH if self.format == "gif" else QUALITIES["1080p"][0]
        return QUALITIES[self.quality][0] if self.quality else usual

    @property
    def frame_rate(self) -> Fraction:
        usual = GIF_RATE if self.format == "gif" else QUALITIES[self.quality or "1080p"][1]
        return Fraction(self.fps or usual).limit_denominator(1001)

    @property
    def staging(self) -> Staging:
        return Staging(self.between, self.natural_order)

    @property
    def max_bytes(self) -> int:
        size = re.fullmatch(r"(\d{0,6}\.?\d{1,6})\s*([km])b?", str(self.max_size).strip().lower())
        if not size or not float(size[1]):
            raise UserError(f"max_size must be written like 3MB or 800kB, not {self.max_size!r}.")
        return round(float(size[1]) * {"k": 1e3, "m": 1e6}[size[2]])


USUAL = VideoOptions()
