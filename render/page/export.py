"""Writes the page, unless it is fresh."""

from collections.abc import Callable, Sequence
from pathlib import Path

from ...analysis.results import Analysis
from ...analysis.sums import Sums
from ...core.files import write_bytes
from ...core.freshness import code_key, key_of
from ...core.products import Product, Result
from ...core.progress import Reporter
from .options import PageOptions


def write_page(
    run: Analysis,
    sums_at: Callable[[Sequence[int]], Sums],
    options: PageOptions,
    path: Path,
    reporter: Reporter,
) -> Result:
    """`sums_at` takes checkpoints' indices, and is called only if the page has to be made."""
    # The page is for publishing, so it gets the folder's name and nothing of the path to it.
    name = run.folder.resolve().name

    def make() -> None:
        from .page import build_page

        write_bytes(path, build_page(run, name, sums_at, options, reporter))

    code = code_key("render.page.export")
    return Product(run.folder, [path], key_of(run.key, name, options, code), run.identity).ensure(make)
