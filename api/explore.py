"""The interactive page."""

from functools import partial
from typing import Any

from ..analysis.choices import BY_RULE, Choices
from ..analysis.sums_model import sums_at
from ..core.errors import UserError
from ..core.files import user_path
from ..core.products import Result
from ..core.progress import AUTOMATIC, Reporter
from ..render.page.export import write_page
from ..render.page.options import PageOptions
from .arguments import Folder, RunLike, folder_of, options_and_choices
from .requests import remember
from .stages import DEFAULT_RUN, analyse, locked

PAGE = "explorer.html"
USUAL = PageOptions()


def explore(
    run: RunLike = DEFAULT_RUN,
    *,
    options: PageOptions = USUAL,
    choices: Choices = BY_RULE,
    out: Folder | None = None,
    reporter: Reporter = AUTOMATIC,
    **keywords: Any,
) -> Result:
    """Write one self-contained page of the run. `out` is a folder for it, or a name that ends in .html."""
    options, choices = options_and_choices(run, options, choices, keywords)
    run = folder_of(run)
    path = user_path(out or run)
    if not out or path.is_dir() or path.suffix.lower() not in (".html", ".htm"):
        path /= PAGE
    if out and path.parent.is_file():
        raise UserError(f"{path.parent} is a file. Name a folder or an .html file with --out.")
    with locked(run, reporter):
        analysis = analyse(run, choices, reporter=reporter)
        page = write_page(analysis, partial(sums_at, analysis), options, path, reporter)
        return remember(run, "explore", (), [options, choices], out, [page], reporter)[0]
