"""Writes slides in the format that was asked for."""

from collections.abc import Sequence
from pathlib import Path

from ...core.files import replacing, write_bytes
from ...core.progress import Reporter
from . import beamer, segments, web_slides
from .encoder import Tags
from .slides import Deck, write_clips


def files_in_folder(main: Path, slides: Sequence[str]) -> list[Path]:
    """For a deck that is a folder, given its main file and the names of its slides."""
    files = web_slides.web_files if main.name == web_slides.PAGE else beamer.still_files
    return files(main.parent, slides)


def slides_beside(main: Path) -> list[Path]:
    """The slides that are in a deck's folder now. The folder may hold other outputs too."""
    return list(main.parent.glob("slide-*" if main.name == web_slides.PAGE else "*.png"))


def write_deck(main: Path, deck: Deck, tags: Tags, scratch: Path, reporter: Reporter) -> None:
    if main.suffix == ".pptx":
        from .powerpoint import write_powerpoint

        clips = write_clips(deck, tags, scratch, reporter)
        with replacing(main) as partial:
            write_powerpoint(partial, deck, clips)
    elif main.name == web_slides.PAGE:
        web_slides.write_web_slides(main.parent, deck, write_clips(deck, tags, scratch, reporter))
    else:
        stills = [segments.still_of(slide.clip, slide.shot) for slide in deck.slides]
        drawn = segments.draw(stills, "Drawing stills", reporter)
        if main.name == beamer.DOCUMENT:
            beamer.write_stills(main.parent, deck, drawn)
        else:
            write_bytes(main, drawn[0].read_bytes())
