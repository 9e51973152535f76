"""The matplotlib figure that grokfilm draws on and hands to the user."""

import html
import logging
from io import BytesIO
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure

from .options import FOR_A_PAPER

SAVING = {"pdf.fonttype": 42, "ps.fonttype": 42, "svg.fonttype": "path", "svg.hashsalt": "grokfilm"}
NOTEBOOK_DPI = 300
# Whatever the user's global settings say.
PLAIN: dict[str, Any] = {"layout": "none", "dpi": 100, "frameon": True, "linewidth": 0}


class ExactFigure(Figure):
    """Keeps its exact size and its fonts, whatever the global settings when it is saved."""

    caption = ""

    @staticmethod
    def blank(in_pyplot: bool) -> "ExactFigure":
        """One that pyplot knows of is shown by `plt.show()`, and lives until it is closed there."""
        if not in_pyplot:
            return ExactFigure(**PLAIN)
        from matplotlib import pyplot

        figure = pyplot.figure(FigureClass=ExactFigure, **PLAIN)
        assert isinstance(figure, ExactFigure)
        return figure

    def close(self) -> None:
        if self.canvas.manager is not None:
            from matplotlib import pyplot

            pyplot.close(self)

    def savefig(self, fname: Any, **options: Any) -> None:  # type: ignore[override]
        # Importing Manim turns on every library's notes, and embedding a font has a hundred lines of them.
        logging.getLogger("fontTools").setLevel(logging.WARNING)
        with matplotlib.style.context(["default", SAVING]):
            super().savefig(fname, **{"dpi": FOR_A_PAPER.dpi, **options})

    def _repr_png_(self) -> bytes:
        self.savefig(picture := BytesIO(), format="png", dpi=NOTEBOOK_DPI)
        return picture.getvalue()

    def _ipython_display_(self) -> None:
        """A notebook shows the picture with its caption, and only once."""
        from IPython.display import HTML, Image, display

        display(Image(self._repr_png_(), retina=True, alt=self.caption))
        display(HTML(f'<p style="max-width:48em">{html.escape(self.caption)}</p>'))
        # Otherwise pyplot would show it again at the end of the cell.
        if "inline" in matplotlib.get_backend():
            self.close()
