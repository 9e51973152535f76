"""Writes the page, unless it is fresh."""

from collections.abc import Callable, Sequence
from pathlib import Path

from ...analysis.results import Analysis
from ...analysis.sums import Sums
from ...assets import theme as themes
from ...core.files import write_bytes
from ...core.freshness import code_version, key_of
from ...core.products import Product, Result
from ...core.progress import Reporter

HERE = Path(__file__).parent
SOURCES = {
    HERE: ["*.py", "../figures/wording.py", "../../scenes/layout.py", "../../scenes/warp.py"],
    themes.FOLDER: ["*.py", "themes/*", "fonts/*", "page/**/*.*"],
}


def write_page(
    run: Analysis, sums_at: Callable[[Sequence[int]], Sums], path: Path, reporter: Reporter
) -> Result:
    """`sums_at` takes checkpoints' indices, and is called only if the page has to be made."""
    # The page is for publishing, so it gets the folder's name and nothing of the path to it.
    name = run.folder.resolve().name

    def make() -> None:
        from .page import build_page

        write_bytes(path, build_page(run, name, sums_at, reporter))

    code = [code_version(folder, pattern) for folder, patterns in SOURCES.items() for pattern in patterns]
    return Product(run.folder, [path], key_of(run.key, name, code), run.identity).ensure(make)
