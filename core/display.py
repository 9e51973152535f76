"""A finished file as HTML, for a notebook to show in place."""

import base64
import html
import mimetypes
from pathlib import Path
from typing import Any
from urllib.parse import quote

from .files import path_from

LARGEST_EMBEDDED = 25_000_000
"""A larger file is linked to, so that the notebook stays small enough to save."""
PDF_AS_PAGE = b"#set page(width: auto, height: auto, margin: 0pt)\n#image(sys.inputs.file)"
PDF_DPI = 192
FRAME = "width:100%;height:720px;border:0"
DECK_PAGE = "index.html"
"""A deck needs the files beside it, so it cannot be embedded."""


def as_html(path: Path) -> str:
    name = f"<code>{html.escape(str(path))}</code>"
    picture = _picture(path) if path.is_file() else ""
    return f"<div>{picture}<div>{name}</div></div>"


def _picture(path: Path) -> str:
    match path.suffix.lower():
        case ".mp4":
            return f'<video controls style="max-width:100%" src="{_source(path)}"></video>'
        case ".gif" | ".png" | ".svg":
            return f'<img style="max-width:100%" src="{_source(path)}">'
        case ".pdf":
            return f'<img style="max-width:100%" src="{_data("image/png", _pdf_as_png(path))}">'
        case ".html" if path.name == DECK_PAGE:
            return f'<iframe style="{FRAME}" src="{_link(path)}"></iframe>'
        case ".html" | ".htm":
            page = html.escape(path.read_text(encoding="utf-8", errors="replace"))
            return f'<iframe style="{FRAME}" srcdoc="{page}"></iframe>'
    return ""


def _source(path: Path) -> str:
    if path.stat().st_size > LARGEST_EMBEDDED:
        return _link(path)
    return _data(mimetypes.guess_type(path)[0] or "", path.read_bytes())


def _link(path: Path) -> str:
    return quote(path_from(Path.cwd(), path))


def _data(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def _pdf_as_png(path: Path) -> bytes:
    """Notebooks do not show a PDF in a cell. Typst, which is installed for formulas, can draw one."""
    import typst

    # The library's stubs wrongly tie the type of `root` to that of the source.
    compile_typst: Any = typst.compile
    png = compile_typst(
        PDF_AS_PAGE,
        root=str(path.resolve().parent),
        format="png",
        ppi=PDF_DPI,
        sys_inputs={"file": path.resolve().name},
        ignore_system_fonts=True,
    )
    assert isinstance(png, bytes)
    return png
