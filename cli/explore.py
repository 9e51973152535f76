"""The `explore` command."""

from pathlib import Path

from ..api.explore import explore as write
from ..api.stages import DEFAULT_RUN
from .progress import Terminal
from .shared import NOTHING_FEATURED, Featured, announce


def explore(
    run: Path = DEFAULT_RUN, /, *, featured: Featured = NOTHING_FEATURED, out: Path | None = None
) -> None:
    """Write an interactive page of the run: one file that opens from disk, with no network.

    Args:
        run: The run's folder.
        out: A folder for the page, or a name that ends in .html. [default: RUN/explorer.html]
    """
    announce([write(run, choices=featured.choices(), out=out, reporter=Terminal())])
