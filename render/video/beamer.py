"""A folder of stills, with a Beamer document that shows them in order."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from ...core.files import write_bytes
from .slides import Deck

DOCUMENT = "slides.tex"
PIXELS_PER_CM = 120
_ESCAPES = {
    **{ord(symbol): f"\\{symbol}" for symbol in "#$%&_{}"},
    ord("\\"): r"\textbackslash{}",
    ord("^"): r"\textasciicircum{}",
    ord("~"): r"\textasciitilde{}",
    ord("−"): "$-$",
}
_START = r"""%% A frame for each still, with its words as a note. Compile it, or copy from it.
\documentclass{beamer}
\usepackage[T1]{fontenc}
\geometry{papersize={%gcm,%gcm}}
\setbeamertemplate{navigation symbols}{}
\newcommand{\still}[2]{{%%
  \usebackgroundtemplate{\includegraphics[width=\paperwidth]{#1}}%%
  \begin{frame}[plain]\note{#2}\end{frame}}}
\begin{document}
"""


def still_files(folder: Path, slides: Sequence[str]) -> list[Path]:
    """The document comes first."""
    return [folder / DOCUMENT, *(folder / _file_name(name) for name in dict.fromkeys(slides))]


def write_stills(folder: Path, deck: Deck, stills: Sequence[Path]) -> None:
    document = _START % (deck.frame.width / PIXELS_PER_CM, deck.frame.height / PIXELS_PER_CM)
    for slide, still in zip(deck.slides, stills, strict=True):
        write_bytes(folder / _file_name(slide.name), still.read_bytes())
        document += f"\\still{{{_file_name(slide.name)}}}{{{_as_latex(slide.notes)}}}\n"
    write_bytes(folder / DOCUMENT, f"{document}\\end{{document}}\n".encode())


def _file_name(slide: str) -> str:
    """It has no number, so that a talk which includes it still finds it when beats come and go."""
    return re.sub(r"[^\w-]", "-", slide) + ".png"


def _as_latex(text: str) -> str:
    def raised(found: re.Match[str]) -> str:
        return "$^{" + unicodedata.normalize("NFKC", found[0]).replace("−", "-") + "}$"

    return re.sub("[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+", raised, text.translate(_ESCAPES))
