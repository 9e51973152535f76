"""The `build` command."""

from pathlib import Path

from ..api.project import builder
from ..core.errors import UserError
from .progress import Terminal
from .shared import announce


def build(file: Path = Path(builder.PROJECT), /, *, check: bool = False) -> None:
    """Make the runs, figures, clips and decks that a grokfilm.toml lists, as far as they are stale.

    Args:
        file: The TOML file, or its folder.
        check: Make nothing, list what is stale, and fail if anything is.
    """
    results = builder.build(file, check=check, reporter=Terminal())
    stale = [result.path for result in results if result.stale]
    if check and stale:
        print("\n".join(f"stale  {path}" for path in stale), flush=True)
        raise UserError(f"{len(stale):,} of {len(results):,} are stale. Run: grokfilm build {file}")
    announce(results)
