"""What both kinds of comparison share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ...analysis.results import Analysis
from ...core.errors import UserError
from ...story.labels import as_prose
from ..engine.typeface import BUNDLED, Fonts, undrawable


@dataclass(frozen=True, eq=False)
class Comparison:
    runs: tuple[Analysis, ...]
    """Those that are drawn from. The frames and the speech are cached in the first one's folder."""

    @cached_property
    def key(self) -> str:
        """Stands for all that is shown."""
        raise NotImplementedError

    @property
    def titles(self) -> list[str]:
        """Of the things that are compared."""
        raise NotImplementedError


def checked_name(typed: str, fonts: Fonts = BUNDLED) -> str:
    name = as_prose(typed)
    if not name:
        raise UserError("A run's name is empty. Give each a name with --labels.")
    if letter := undrawable(name, fonts):
        raise UserError(f"The typeface has no {letter!r}, for {name[:60]!r}. Give other names with --labels.")
    return name


def folder_names(runs: Sequence[Analysis]) -> list[str]:
    """With as many parents as it takes to tell them apart."""
    paths = [run.folder.resolve().parts for run in runs]
    depth = 1
    while len({path[-depth:] for path in paths}) < len(set(paths)):
        depth += 1
    return ["/".join(path[-depth:]) for path in paths]
