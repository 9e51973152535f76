"""The colours and the font files that the options ask for. Finding the usual ones loads no matplotlib."""

from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path

from ...assets.identity import find_font
from ...assets.theme import BOLD_FONT, REGULAR_FONT, Theme, load_theme
from ...core.freshness import file_digest, key_of
from .options import FigureOptions


def _from_matplotlib(*names: str) -> tuple[Path, ...]:
    package = find_spec("matplotlib")
    assert package and package.origin
    return tuple(Path(package.origin).parent / "mpl-data" / "fonts" / "ttf" / name for name in names)


SANS = REGULAR_FONT, BOLD_FONT
# STIX is a Times, and DejaVu has most of the letters that other fonts lack.
TIMES = _from_matplotlib("STIXGeneral.ttf", "STIXGeneralBol.ttf")
DEJAVU = _from_matplotlib("DejaVuSans.ttf", "DejaVuSans-Bold.ttf")


@dataclass(frozen=True)
class Look:
    theme: Theme
    fonts: tuple[Path, ...]
    """Regular, then bold."""

    @classmethod
    def of(cls, options: FigureOptions) -> "Look":
        theme, name = load_theme(options.theme), (options.font or "").strip().lower()
        # Every venue that is a paper sets its text in Times.
        usual = {
            "sans": SANS,
            "times": TIMES,
            "serif": TIMES,
            "venue": SANS if options.venue == "slide" else TIMES,
        }
        if name in usual:
            return cls(theme, usual[name])
        font = find_font(options.font, None, Path())
        return cls(theme, (font.regular, font.bold) if font else theme.fonts)

    @property
    def key(self) -> str:
        return key_of(replace(self.theme, font=None), [file_digest(file) for file in self.fonts])
