"""The `figure` command."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from ..api import figures
from ..api.stages import DEFAULT_RUN
from ..render.figures.options import FOR_A_PAPER, FigureOptions
from .progress import Terminal
from .shared import NOTHING_FEATURED, Featured, announce


def figure(
    run: Path = DEFAULT_RUN,
    /,
    *names: str,
    options: Annotated[FigureOptions, Parameter(name="*", consume_multiple=True)] = FOR_A_PAPER,
    featured: Featured = NOTHING_FEATURED,
    out: Path | None = None,
) -> None:
    """Export the figures named with their captions, or all of them with a CSV and LaTeX macros.

    Args:
        run: The folder of a run, or of a sweep for figures of many runs.
        names: `grokfilm list` names them. [default: all]
        out: Where the files go. [default: RUN/figures]
    """
    announce(
        figures.figure(run, *names, options=options, choices=featured.choices(), out=out, reporter=Terminal())
    )
