"""Reads the file of training pairs that --split names, as numpy, pandas or a spreadsheet saves it."""

import csv
import io
import re
from pathlib import Path

import numpy as np

from ...core.errors import UserError
from ...core.files import read_text
from ..log_names import SPLIT_WORDS
from .saved import MAX_NUMBERS, numbers

# np.savetxt spends 50 bytes on a pair.
MAX_BYTES = 16_000_000
LAYOUT = "Write a pair to a row, as a and b or as p·a + b. With other columns, name two of them a and b."
TRAIN_FLAGS = ("train", "is_train", "in_train", "trained")
_CELL = re.compile(r"""[^\s,;"'()\[\]]+""")


def read_pairs(path: Path) -> np.ndarray:
    if path.suffix.lower() != ".npy" or not path.is_file():
        return _from_text(path)
    try:
        return numbers(np.load(path, mmap_mode="r"), str(path), whole=True)
    except (ValueError, EOFError):
        raise UserError(f"{path} must be a .npy or text file of whole numbers, a pair to a row.") from None


def _from_text(path: Path) -> np.ndarray:
    rows: list[list[int]] = []
    header: list[str] = []
    header_line, width = "", 0
    for number, line in enumerate(io.StringIO(read_text(path, MAX_BYTES)), 1):
        cells = _CELL.findall(line)
        # The space tells numpy's comment from a spreadsheet's #REF!.
        if not cells or line.startswith("# "):
            continue
        if not rows and (not any(map(_is_number, cells)) or {"a", "b"} <= {cell.lower() for cell in cells}):
            header = [cell.strip().lower() for cell in _table_cells(line, line)]
            header_line = line
            continue
        try:
            if {"a", "b"} <= {*header}:
                row = _named_pair(_table_cells(line, header_line), header)
            else:
                row = [_whole(cell) for cell in cells]
            width = width or len(row)
            if row and len(row) != width:
                raise ValueError
        except (ValueError, csv.Error):
            raise UserError(f"{path}, line {number}: {line.strip()[:60]!r} is not a pair. {LAYOUT}") from None
        if row:
            rows.append(row)
        if len(rows) * width > MAX_NUMBERS:
            raise UserError(f"{path} is over the limit of {MAX_NUMBERS:,} numbers for a list of pairs.")
    if not rows:
        raise UserError(f"{path} holds no pairs. {LAYOUT}")
    return np.array(rows, np.int64).squeeze()


def _table_cells(line: str, header_line: str) -> list[str]:
    delimiter = max(" \t;,", key=lambda mark: (mark != " " and header_line.count(mark), mark == " "))
    return (
        line.split()
        if delimiter == " "
        else next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    )


def _named_pair(cells: list[str], header: list[str]) -> list[int]:
    """a and b, whatever the other columns hold. Empty if a column says that this is a test pair."""
    # R writes row names with no heading above them.
    if len(cells) == len(header) + 1 and cells[-1].strip():
        cells = cells[1:]
    named = dict(zip(header, cells, strict=False))
    if not {"a", "b"} <= named.keys():
        raise ValueError
    for name, cell in named.items():
        word = cell.strip().lower()
        if SPLIT_WORDS.get(word) == "test" or (name in TRAIN_FLAGS and word in ("0", "false", "no")):
            return []
    return [_whole(named["a"]), _whole(named["b"])]


def _is_number(cell: str) -> bool:
    return cell[0] in "+-.0123456789"


def _whole(cell: str) -> int:
    value = float(cell)
    if not (value.is_integer() and abs(value) < 2**53):
        raise ValueError
    return int(value)
