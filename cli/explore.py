"""The `explore` command."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from ..api.explore import explore as write
from ..api.stages import DEFAULT_RUN
from .progress import Terminal
from .shared import NOTHING_FEATURED, Featured, announce


def explore(
    run: Path = DEFAULT_RUN,
    /,
    *,
    compact: bool = False,
    note: Annotated[tuple[str, ...], Parameter(consume_multiple=True)] = (),
    featured: Featured = NOTHING_FEATURED,
    out: Path | None = None,
) -> None:
    """Write an interactive page of the run: one file that opens from disk, with no network.

    Args:
        run: The run's folder.
        compact: One view at a time, under tabs, to fit an iframe of 720 × 600.
        note: Words to pin to a step, as "5000: rate halved" or "test_loss@5000: peak".
        out: A folder for the page, or a name that ends in .html. [default: RUN/explorer.html]
    """
    choices = featured.choices()
    announce([write(run, compact=compact, note=note, choices=choices, out=out, reporter=Terminal())])
