"""Mathematics, typeset by Typst, with each term in its own colour."""

import io
import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
import svgelements
from manim import Group

from ...assets.theme import Theme, load_theme
from ...core.errors import UserError
from ...core.layout import Box
from ..engine.marks import Align, Anchor, Lettering

_TERM = re.compile(r"\{\{(?P<body>.+?)(?:\s:\s(?P<name>\w+)\s*)?\}\}", re.DOTALL)
# SVG has 96 pixels to 72 points, so this text is 100 pixels in size.
_PAGE = "#set page(width: auto, height: auto, margin: 0pt, fill: none)\n#set text(size: 75pt)\n"


class Formula(Group):
    """`source` is Typst's mathematics, such as "cos(w_k {{a}}) + {{sin(w_k b) : wave}}".

    Double braces make a term, named by its text or by what follows " : ". `terms` has each as a part that
    can fade alone, `rest` is all else, and `colours` is by the same names. It shrinks to fit `width`.
    """

    def __init__(
        self,
        theme: Theme | None,
        source: str,
        colours: Mapping[str, str] | None = None,
        size: float = 56,
        align: Align = "centre",
        width: float | None = None,
    ) -> None:
        self.anchor = Anchor()
        super().__init__(self.anchor)
        ink, outlines = (theme or load_theme()).ink, _outlines(source)
        whole = Box.around(np.concatenate(list(outlines.values())))
        self.source, self.size = source, min(size, (width or np.inf) / whole.width)
        self.span = whole.width * self.size
        origin = whole.point(({"left": -1, "centre": 0, "right": 1}[align], 0))
        parts = {
            name: Lettering((colours or {}).get(name, ink), anchor=self.anchor).curves(
                (z - origin) * self.size
            )
            for name, z in outlines.items()
        }
        self.add(*parts.values())
        self.rest = parts.pop("", Lettering(ink, anchor=self.anchor))
        self.terms = parts


@cache
def _outlines(source: str) -> dict[str, np.ndarray]:
    """Each term's control points at size 1, y up. What is in no term is under the empty name."""
    import typst

    names = [""]

    def inked(term: re.Match[str]) -> str:
        # A term is set in a shade of blue that is its number, by which its glyphs are then known.
        names.append(term["name"] or term["body"].strip())
        return f"#text(fill: rgb(0, 0, {len(names) - 1}), ${term['body'].strip()}$) "

    try:
        document = f"{_PAGE}$ {_TERM.sub(inked, source)} $".encode()
        svg: Any = typst.compile(document, format="svg", ignore_system_fonts=True)
    except typst.TypstError as error:
        raise UserError(f"Typst cannot set the formula {source!r}: {error}.") from None
    curves = defaultdict(list)
    for element in svgelements.SVG.parse(io.BytesIO(svg)).elements():
        if isinstance(element, svgelements.Shape) and (points := _control_points(element)):
            ink: Any = element.stroke if _is_rule(element) else element.fill
            curves[names[ink.blue if ink.blue < len(names) else 0]] += points
    if not curves:
        raise UserError(f"The formula {source!r} has nothing to draw.")
    return {name: np.conj(points) / 100 for name, points in curves.items()}


def _is_rule(element: Any) -> bool:
    return element.stroke is not None and element.stroke.value is not None


def _control_points(element: Any) -> list[complex]:
    path: Any = abs(svgelements.Path(element))
    if _is_rule(element):
        # Such as a fraction's bar, which is drawn here as a thin box.
        left, top, right, _ = path.bbox()
        path = svgelements.Path(
            svgelements.Rect(left, top - path.stroke_width / 2, right - left, path.stroke_width)
        )
    points: list[complex] = []
    for piece in path:
        if isinstance(piece, svgelements.Move):
            continue
        start, end = complex(piece.start), complex(piece.end)
        if isinstance(piece, svgelements.CubicBezier):
            points += [start, complex(piece.control1), complex(piece.control2), end]
        else:
            pull = (
                complex(piece.control)
                if isinstance(piece, svgelements.QuadraticBezier)
                else (start + end) / 2
            )
            points += [start, (start + 2 * pull) / 3, (end + 2 * pull) / 3, end]
    return points
