"""What the user may choose about a video. Every choice is a plain value, so that it can be stored."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from pathlib import Path

from ...assets.theme import Theme, load_theme
from ...core.errors import UserError, as_choice, as_number, check_flag
from ...core.layout import ASPECTS
from ...core.steps import first_and_last
from ...story.language import language_code
from ...story.notes import check_notes

DEFAULT_VOICE = "en_US-ljspeech-medium"
FORMATS = ("mp4", "gif", "pptx", "html", "png")
DECKS = ("pptx", "html", "png")
WIDE = "16:9"
# The width in pixels of a 16:9 frame, and frames a second. Other shapes keep its shorter side.
QUALITIES = {"draft": (640, 15), "720p": (1280, 30), "1080p": (1920, 30), "4k": (3840, 30)}
# A GIF's delays are whole hundredths of a second.
GIF_RATES = (25, 20, 12.5, 10)
GIF_WIDTH, GIF_RATE = 960, 12.5
SHORTEST_CUT, LONGEST_CUT = 20.0, 1800.0


@dataclass(frozen=True)
class VideoOptions:
    format: str = "mp4"
    """mp4 or gif; or for slides pptx, html (reveal.js) or png (stills)."""
    slides: str | None = None
    """beat or chapter: a slide for each, in one deck for all the scenes named."""
    join: str | None = None
    """Join the scenes named, in order, as one file with this name."""
    length: float | None = None
    """Cut the film to this many seconds, from 20 up."""
    aspect: str = WIDE
    """16:9, or for short cuts and loops also 4:3, 1:1 or 9:16."""
    quality: str | None = None
    """draft, 720p, 1080p or 4k. The default is 1080p, or 960 pixels wide for a GIF."""
    fps: float | None = None
    """Frames a second. The default is 30, or 15 for a draft and 12.5 for a GIF."""
    theme: str = "dark"
    """dark, light, or a TOML file."""
    title: str | None = None
    """Your title, in place of the usual one."""
    author: tuple[str, ...] = ()
    """A name for the title and the credits. Repeat it for several."""
    affiliation: str | None = None
    """A line below the names."""
    logo: Path | None = None
    """A PNG or JPEG for the title and the credits."""
    language: str = "en"
    """The language of words and numbers, such as es. For others, give a translation with --script."""
    voice: str = "auto"
    """A Piper voice's name or .onnx file, a folder of recordings, none, or auto to suit the language."""
    rate: float = 1.0
    """Speaking rate; 1.1 is a tenth faster."""
    script: Path | None = None
    """An edited or translated script; `grokfilm script` writes one out."""
    chapter: tuple[str, ...] = ()
    """A chapter of your own to put in the film, as mine.py:Class. Repeat it for several."""
    after: tuple[str, ...] = ()
    """The chapter that each of your own follows. The default is just before the summary."""
    note: tuple[str, ...] = ()
    """Words with an arrow at a step, such as "5000: rate halved" or "test_loss@5000: peak"."""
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
        self._settle_values()
        self._refuse_clashes()

    def _settle_values(self) -> None:
        """One spelling and one type for each value, so that equal requests get one key."""
        settle = partial(object.__setattr__, self)
        settle("format", as_choice("format", self.format, FORMATS))
        settle("aspect", as_choice("aspect", re.sub("[x×/]", ":", str(self.aspect).lower()), ASPECTS))
        settle("language", language_code(self.language))
        settle("rate", as_number("rate", self.rate, 0.5, 2.0))
        for name, valid in (("quality", QUALITIES), ("slides", ("beat", "chapter"))):
            if (value := getattr(self, name)) is not None:
                settle(name, as_choice(name, value, valid))
        limits = {"fps": (5.0, 120.0), "duration": (1.0, 600.0), "length": (SHORTEST_CUT, LONGEST_CUT)}
        for name, (low, high) in limits.items():
            if (value := getattr(self, name)) is not None:
                settle(name, as_number(name, value, low, high))
        if self.between is not None:
            settle("between", first_and_last(self.between))
        if self.join is not None:
            settle("join", _file_name(self.join, self.format))
        for name in ("author", "chapter", "after", "note"):
            settle(name, _texts(name, getattr(self, name)))
        for name in ("burn_captions", "natural_order"):
            check_flag(name, getattr(self, name))
        # From Python, any file may come as text or as a Path, and no voice as None.
        for name in ("script", "logo"):
            settle(name, Path(value) if (value := getattr(self, name)) else None)
        settle("theme", str(self.theme))
        settle("voice", str(self.voice))
        check_notes(self.note)
        _bytes_in(self.max_size)

    def _refuse_clashes(self) -> None:
        if self.format == "gif" and self.fps not in (None, *GIF_RATES):
            raise UserError(f"A GIF's fps must be one of {', '.join(map(str, GIF_RATES))}, not {self.fps:g}.")
        if self.max_size != VideoOptions.max_size and self.format != "gif":
            raise UserError("max_size applies only to --format gif.")
        if self.slides and self.format not in DECKS:
            raise UserError("slides needs --format pptx, html or png.")
        if self.after and len(self.after) != len(self.chapter):
            raise UserError("Give one --after for each --chapter, or none.")

    @property
    def width(self) -> int:
        usual = GIF_WIDTH if self.format == "gif" else QUALITIES["1080p"][0]
        if_wide = QUALITIES[self.quality][0] if self.quality else usual
        return 2 * round(if_wide * ASPECTS[self.aspect].width / ASPECTS[WIDE].width / 2)

    @property
    def frame_rate(self) -> Fraction:
        usual = GIF_RATE if self.format == "gif" else QUALITIES[self.quality or "1080p"][1]
        return Fraction(self.fps or usual).limit_denominator(1001)

    @property
    def max_bytes(self) -> int:
        return _bytes_in(self.max_size)

    @property
    def is_silent(self) -> bool:
        return self.format in ("gif", "png")

    def loaded_theme(self) -> Theme:
        """The title, names and logo given here take the place of the theme file's."""
        theme = load_theme(self.theme)
        credits = theme.credits.updated(Path(), self.title, self.author, self.affiliation, self.logo)
        return replace(theme, credits=credits)


def _bytes_in(typed: str) -> int:
    size = re.fullmatch(r"(\d{0,6}\.?\d{1,6})\s*([km])b?", str(typed).strip().lower())
    if not size or not float(size[1]):
        raise UserError(f"max_size must be written like 3MB or 800kB, not {typed!r}.")
    return round(float(size[1]) * {"k": 1e3, "m": 1e6}[size[2]])


def _texts(name: str, given: object) -> tuple[str, ...]:
    values = given if isinstance(given, Sequence) and not isinstance(given, str) else [given]
    if not all(isinstance(value, str | Path | None) for value in values):
        raise UserError(f"{name} must be text or a list of texts, not {given!r}.")
    return tuple(str(value) for value in values if value)


def _file_name(typed: object, suffix: str) -> str:
    name = re.sub(rf"\.{suffix}$", "", str(typed).strip(), flags=re.IGNORECASE)
    if not re.fullmatch(r"[^./\\:\x00-\x1f][^/\\:\x00-\x1f]{0,79}", name):
        raise UserError(f"join must be a plain name such as talk, not {typed!r}. A folder goes with --out.")
    return name


USUAL = VideoOptions()
