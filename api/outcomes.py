"""A sweep's table of outcomes, as a CSV file that never replaces one which the user has edited."""

import csv
import io
from collections.abc import Sequence
from dataclasses import asdict
from itertools import count
from pathlib import Path

from ..core import ownership
from ..core.files import replacing
from ..core.progress import Reporter
from ..runs.grid import PAPER
from .trials import Findings, Trial

COLUMNS = ["run", "status", *PAPER, *Findings.__dataclass_fields__, "error"]


def free_table(usual: Path, reporter: Reporter) -> Path:
    """Where the table goes: under its usual name, or else under the first numbered one that is ours."""
    if not _is_users(usual):
        return usual
    numbered = (usual.with_stem(f"{usual.stem}-{number}") for number in count(2))
    table = next(path for path in numbered if not _is_users(path))
    reporter.warn(f"{usual} has been edited, so it is kept as it is. The new table is {table.name}.")
    return table


def write_table(table: Path, trials: Sequence[Trial]) -> None:
    """The user may edit it while the sweep runs. Then it is left, and the next sweep says so."""
    if _is_users(table):
        return
    with replacing(table) as finished:
        finished.write_bytes(_as_csv(trials).encode())
        ownership.claim(table, finished)


def _is_users(table: Path) -> bool:
    if not ownership.belongs_to_user(table.parent, table):
        return False
    # A table with no record may be an older sweep's. It is taken for ours if all its columns are.
    heading = table.read_bytes().partition(b"\n")[0].decode(errors="replace")
    return ownership.last_made(table) is not None or not {*heading.split(",")} <= {*COLUMNS}


def _as_csv(trials: Sequence[Trial]) -> str:
    writer = csv.DictWriter(text := io.StringIO(), COLUMNS, lineterminator="\n")
    writer.writeheader()
    for trial in trials:
        row = {"run": trial.folder.name, "status": trial.status, "error": trial.error}
        row |= {name: getattr(trial.settings, name) for name in PAPER if name not in trial.settings.unused}
        if found := trial.findings:
            row |= asdict(found) | {"key_frequencies": " ".join(map(str, found.key_frequencies))}
        writer.writerow({name: _as_text(value) for name, value in row.items()})
    return text.getvalue()


def _as_text(cell: object) -> object:
    """A spreadsheet would take text that starts with one of these for a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@")) else cell
