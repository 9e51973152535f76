"""A PowerPoint deck whose clips start by themselves."""

from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn
from pptx.util import Emu

from ...assets.theme import FOLDER
from .slides import Deck, Slide

TIMING = FOLDER / "slides" / "timing.xml"
EMU_PER_PIXEL = 6350
"""It makes 1920 by 1080 PowerPoint's usual 13⅓ by 7½ inches."""
TITLE_ONLY = 5
LONGEST_PROPERTY = 255


def write_powerpoint(target: Path, deck: Deck, clips: Sequence[Path]) -> None:
    file: Any = Presentation()
    _resize(file, Emu(int(deck.frame.width * EMU_PER_PIXEL)), Emu(int(deck.frame.height * EMU_PER_PIXEL)))
    properties = file.core_properties
    properties.title, properties.author = deck.title[:LONGEST_PROPERTY], deck.authors
    properties.last_modified_by = properties.comments = ""
    for slide, clip in zip(deck.slides, clips, strict=True):
        _add_slide(file, slide, clip, deck.background)
    _list_notes_master(file)
    _save_undated(file, target)


def _save_undated(file: Any, target: Path) -> None:
    """python-pptx dates each part of the archive, so the same deck would never give the same bytes."""
    file.save(dated := BytesIO())
    with ZipFile(dated) as parts, ZipFile(target, "w") as archive:
        for name in parts.namelist():
            archive.writestr(ZipInfo(name), parts.read(name), ZIP_DEFLATED)


def _resize(file: Any, width: Emu, height: Emu) -> None:
    """python-pptx's template is 4:3. Its layouts are stretched too, for slides that the user adds."""
    across, down = width / file.slide_width, height / file.slide_height
    for page in (file.slide_master, *file.slide_layouts):
        for box in page.element.xpath(".//p:sp//a:xfrm"):
            box.x, box.cx = round(box.x * across), round(box.cx * across)
            box.y, box.cy = round(box.y * down), round(box.cy * down)
    file.slide_width, file.slide_height = width, height
    # Keynote refuses a deck whose size is not the one that this names.
    del file.element.sldSz.attrib["type"]


def _add_slide(file: Any, content: Slide, clip: Path, background: str) -> None:
    slide = file.slides.add_slide(file.slide_layouts[TITLE_ONLY])
    slide.background.fill.solid()
    slide.background.fill.fore_color.rgb = RGBColor.from_string(background[1:])
    # The clip covers the title, which is there for the outline view and for screen readers.
    slide.shapes.title.text = content.title
    size, poster = (file.slide_width, file.slide_height), str(clip.with_suffix(".png"))
    movie = slide.shapes.add_movie(str(clip), 0, 0, *size, poster, "video/mp4")
    movie.name = content.name
    slide.notes_slide.notes_text_frame.text = content.notes

    repeat = ' repeatCount="indefinite"' if content.loops else ""
    timing = parse_xml(TIMING.read_text(encoding="utf-8").format(shape=movie.shape_id, repeat=repeat))
    for comment in timing.xpath("//comment()"):
        comment.getparent().remove(comment)
    slide.element.replace(slide.element.find(qn("p:timing")), timing)


def _list_notes_master(file: Any) -> None:
    """python-pptx adds a master for the notes but does not list it, and Keynote then refuses the deck."""
    link = file.part.relate_to(file.part.notes_master_part, RELATIONSHIP_TYPE.NOTES_MASTER)
    entry = f'<p:notesMasterIdLst {nsdecls("p", "r")}><p:notesMasterId r:id="{link}"/></p:notesMasterIdLst>'
    file.element.find(qn("p:sldMasterIdLst")).addnext(parse_xml(entry))
