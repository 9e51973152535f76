"""A reveal.js deck in a folder that works from disk, with no network."""

from collections.abc import Sequence
from pathlib import Path

from jinja2 import Template

from ...assets.theme import FOLDER
from ...core.files import write_bytes
from ...story.language import current
from .slides import Deck

PAGE = "index.html"
LIBRARY = ("reveal.js", "reveal.css", "notes.js", "LICENSE-reveal.txt", "LICENSE-marked.txt")
"""Files of reveal.js 6.0.2, unchanged. Its speaker view has marked built in."""


def web_files(folder: Path, slides: Sequence[str]) -> list[Path]:
    """The page comes first."""
    media = [f"{name}{suffix}" for name in _numbered(slides) for suffix in (".mp4", ".png")]
    return [folder / name for name in (PAGE, *LIBRARY, *media)]


def write_web_slides(folder: Path, deck: Deck, clips: Sequence[Path]) -> None:
    names = _numbered([slide.name for slide in deck.slides])
    for name, clip in zip(names, clips, strict=True):
        for suffix in (".mp4", ".png"):
            write_bytes(folder / f"{name}{suffix}", clip.with_suffix(suffix).read_bytes())
    for name in LIBRARY:
        write_bytes(folder / name, (FOLDER / "slides" / name).read_bytes())
    template = Template((FOLDER / "slides" / PAGE).read_text(encoding="utf-8"), autoescape=True)
    slides = zip(deck.slides, names, strict=True)
    page = template.render(deck=deck, slides=slides, language=current().code.replace("_", "-"))
    write_bytes(folder / PAGE, page.encode())


def _numbered(slides: Sequence[str]) -> list[str]:
    return [f"slide-{number:02}-{name.replace('.', '-')}" for number, name in enumerate(slides, 1)]
