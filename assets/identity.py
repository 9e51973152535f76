"""What makes a film or a figure the user's own: their title, names, logo and typeface."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..core.errors import UserError, nearest
from ..core.files import user_path
from ..core.freshness import file_digest

CREDIT_KEYS = ("title", "author", "affiliation", "logo")
MOST_CHARACTERS = {"title": 100, "author": 160, "affiliation": 120}
"""What fits a title card at a readable size. The limit for `author` is on all the names together."""
FONT_SUFFIXES = (".ttf", ".otf", ".ttc")
LOGO_SIDE = 1024
MAX_LOGO_PIXELS = 50_000_000


@dataclass(frozen=True)
class Logo:
    path: Path
    digest: str
    """So that a changed picture changes the key of whatever shows it."""

    @classmethod
    def open(cls, path: Path) -> "Logo":
        if not path.is_file():
            raise UserError(f"There is no file {path} for the logo.")
        logo = cls(path.resolve(), file_digest(path))
        logo.pixels()
        return logo

    def pixels(self) -> np.ndarray:
        """[y, x, RGBA] in bytes, upright, and no larger than a film can show."""
        from PIL import Image, ImageOps

        try:
            with Image.open(self.path, formats=("PNG", "JPEG", "WEBP", "GIF", "TIFF", "BMP")) as image:
                if image.width * image.height > MAX_LOGO_PIXELS:
                    raise UserError(f"The logo {self.path} is over the limit of {MAX_LOGO_PIXELS:,} pixels.")
                upright = ImageOps.exif_transpose(image).convert("RGBA")
        except (OSError, ValueError, Image.DecompressionBombError):
            raise UserError(f"Cannot read the logo {self.path}. Save it as a PNG or JPEG.") from None
        upright.thumbnail((LOGO_SIDE, LOGO_SIDE))
        return np.array(upright)


@dataclass(frozen=True)
class Credits:
    """Each part may be empty. The text is plain, and never read as markup."""

    title: str = ""
    authors: tuple[str, ...] = ()
    affiliation: str = ""
    logo: Logo | None = None

    def updated(
        self,
        folder: Path,
        title: object = None,
        author: object = None,
        affiliation: object = None,
        logo: object = None,
    ) -> "Credits":
        """With whichever parts are given. The logo's path starts from `folder`."""
        credits = self
        if title is not None:
            credits = replace(credits, title=_one_line("title", title))
        if author:
            names = author if isinstance(author, Sequence) and not isinstance(author, str) else [author]
            credits = replace(credits, authors=tuple(filter(None, (_one_line("author", n) for n in names))))
            _one_line("author", ", ".join(credits.authors))
        if affiliation is not None:
            credits = replace(credits, affiliation=_one_line("affiliation", affiliation))
        if logo:
            credits = replace(credits, logo=Logo.open(folder / user_path(str(logo))))
        return credits


NO_CREDITS = Credits()


def _one_line(name: str, text: object) -> str:
    if not isinstance(text, str):
        raise UserError(f"{name} must be text in quotes, not {text!r}.")
    line = " ".join(unicodedata.normalize("NFC", text).split())
    line = "".join(letter for letter in line if letter.isprintable())
    if len(line) > MOST_CHARACTERS[name]:
        raise UserError(f"{name} is over the limit of {MOST_CHARACTERS[name]} characters. Shorten it.")
    return line


@dataclass(frozen=True)
class Font:
    regular: Path
    bold: Path
    digest: str


def find_font(regular: object, bold: object, folder: Path) -> Font | None:
    """Each weight is a file, from `folder`, or the name of an installed family."""
    if regular is None:
        if bold is not None:
            raise UserError("bold_font needs a font beside it.")
        return None
    files = _font_file(regular, "normal", folder), _font_file(bold or regular, "bold", folder)
    return Font(*files, "".join(map(file_digest, files)))


def _font_file(name: object, weight: str, folder: Path) -> Path:
    import uharfbuzz

    if not isinstance(name, str):
        raise UserError(f'font must be written like "Lato" or "fonts/Lato.ttf", not {name!r}.')
    if Path(name).suffix.lower() not in FONT_SUFFIXES:
        return _installed_font(name, weight)
    path = folder / user_path(name)
    if not path.is_file():
        raise UserError(f"There is no font file {path}.")
    if not uharfbuzz.Face(path.read_bytes()).glyph_count:  # type: ignore[attr-defined]
        raise UserError(f"{path} is not a TrueType or OpenType font.")
    return path.resolve()


def _installed_font(family: str, weight: str) -> Path:
    from matplotlib.font_manager import FontProperties, fontManager

    try:
        wanted = FontProperties(family=[family], weight=weight)
        return Path(fontManager.findfont(wanted, fallback_to_default=False))
    except ValueError:
        near = nearest(family, fontManager.get_font_names())
        hint = f"Did you mean {near!r}?" if near else "Give the path of its .ttf or .otf file."
        raise UserError(f"Found no installed font named {family!r}. {hint}") from None
