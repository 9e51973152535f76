"""Tells the files that grokfilm made, and nobody has changed, from the user's own.

Each folder of outputs has a hidden list of their digests. It lies beside them and not in the run, so that a
paper's figures are still known to be grokfilm's when another run, or a run trained anew, replaces them.
"""

import json
from pathlib import Path

from .files import remove_partials, write_bytes
from .receipts import Receipt, content_of

LIST = ".grokfilm.json"


def belongs_to_user(run: Path, file: Path) -> bool:
    """Whether replacing the file would lose someone's work."""
    if not file.exists() or _is_empty(file):
        return False
    if (receipt := Receipt.find(run, file)) and receipt.holds(run):
        return False
    return content_of(file) not in _read_list(file.parent).get(file.name, ())


def claim(file: Path, finished: Path) -> None:
    """Note that `finished` is about to be renamed to `file`.

    The file that it replaces stays on the list too, since a kill may come before the renaming.
    """
    made = _read_list(file.parent)
    replaced = [content_of(file)] if file.exists() else []
    made[file.name] = [*replaced, content_of(finished, file.name)]
    remove_partials(file.parent, LIST)
    write_bytes(file.parent / LIST, json.dumps(made, indent=1, sort_keys=True).encode())


def last_made(file: Path) -> str | None:
    """The digest of what grokfilm last wrote under this name, from whichever run."""
    digests = _read_list(file.parent).get(file.name)
    return digests[-1] if digests else None


def _is_empty(path: Path) -> bool:
    return not any(path.iterdir()) if path.is_dir() else path.stat().st_size == 0


def _read_list(folder: Path) -> dict[str, list[str]]:
    """A list that is missing or damaged claims nothing, which is the safe side."""
    try:
        return {name: list(digests) for name, digests in json.loads((folder / LIST).read_bytes()).items()}
    except (OSError, ValueError, TypeError, AttributeError):
        return {}
