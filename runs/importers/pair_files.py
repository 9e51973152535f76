"""Reads the file of training pairs that --split names, as numpy, pandas or a spreadsheet saves it."""

import io
import re
from pathlib import Path

import numpy as np

from ...core.errors import UserError
from ...core.files import read_text
from .saved import MAX_NUMBERS, numbers

# np.savetxt spends 50 bytes on a pair.
MAX_BYTES = 16_000_000
_CELL = re.compile(r"""[^\s,;"'()\[\]]+""")


def read_pairs(path: Path) -> np.ndarray:
    if path.suffix.lower() != ".npy" or not path.is_file():
        return _from_text(path)
    try:
        return numbers(np.load(path, mmap_mode="r"), str(path), whole=True)
    except (ValueError, EOFError):
        raise UserError(f"{path} must be a .npy or text file of whole numbers, a pair to a row.") from None


def _from_text(path: Path) -> np.ndarray:
    values: list[int] = []
    header: list[str] = []
    width = 0
    for number, line in enumerate(io.StringIO(read_text(path, MAX_BYTES)), 1):
        cells = _CELL.findall(line)
        # The space tells numpy's comment from a spreadsheet's #REF!.
        if not cells or line.startswith("# "):
            continue
        if not values and not any(cell[0] in "+-.0123456789" for cell in cells):
            names = [cell.lower() for cell in cells]
            header = names if {"a", "b"} <= {*names} else []
            continue
        if len(values) + len(cells) > MAX_NUMBERS:
            raise UserError(f"{path} is over the limit of {MAX_NUMBERS:,} numbers for a list of pairs.")
        width = width or max(len(cells), 2 if header else 1)
        try:
            if len(cells) != width:
                raise ValueError
            values += map(_whole, cells)
        except ValueError:
            raise UserError(
                f"{path}, line {number}: {line.strip()[:60]!r} is not a row of {width} whole "
                f"number{'s' * (width > 1)}. Write a pair to a row, as a and b or as p·a + b."
            ) from None
    if not values:
        raise UserError(f"{path} holds no pairs. Write a pair to a row, as a and b or as p·a + b.")
    rows = np.array(values, np.int64).reshape(-1, width)
    if 0 < len(header) <= width:
        # Counted from the right, since pandas and R put an unnamed column of row numbers first.
        rows = rows[:, [header.index(name) - len(header) for name in "ab"]]
    return rows.squeeze()


def _whole(cell: str) -> int:
    value = float(cell)
    if not (value.is_integer() and abs(value) < 2**53):
        raise ValueError
    return int(value)
