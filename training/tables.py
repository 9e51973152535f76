"""Reads a user's own table of answers from a CSV file."""

import csv
import io
import re
from pathlib import Path

import numpy as np

from ..core.errors import UserError
from ..core.files import read_text
from .operations import HOLE
from .settings import LIMITS

MAX_BYTES = 16_000_000
COLUMNS = ("a", "b", "answer")
LAYOUT = "Write a first row a,b,answer, and then a row of three whole numbers for each pair."


def read_table(path: Path) -> np.ndarray:
    """[a, b]: the answers, with `HOLE` for a pair that has no row or an empty answer."""
    largest = int(LIMITS["modulus"][1]) - 1
    answers: dict[tuple[int, int], int] = {}
    for line, cells in _rows(path):
        where = f"{path}, line {line}"
        a, b = (_whole(cell, largest, where) for cell in cells[:2])
        answer = _whole(cells[2], largest, where) if cells[2] else HOLE
        if answers.setdefault((a, b), answer) != answer:
            raise UserError(f"{where}: the pair {a}, {b} already has another answer. Keep one.")
    rows = np.array([(a, b, answer) for (a, b), answer in answers.items() if answer != HOLE], np.int64)
    size = int(rows.max(initial=-1)) + 1
    if size < LIMITS["modulus"][0]:
        raise UserError(f"{path} uses {size} numbers, and a table needs {LIMITS['modulus'][0]}. {LAYOUT}")
    table = np.full((size, size), HOLE, np.int64)
    table[rows[:, 0], rows[:, 1]] = rows[:, 2]
    return table


def _rows(path: Path) -> list[tuple[int, list[str]]]:
    """Each row's line number, and its cells in the order of `COLUMNS`."""
    lines = read_text(path, MAX_BYTES).split("\n")
    # A spreadsheet may have a title above the columns' names.
    skipped = next((index for index, line in enumerate(lines) if _is_heading(line)), 0)
    # In many countries it separates cells with semicolons.
    delimiter = max(",;\t", key=lines[skipped].count)
    reader = csv.reader(io.StringIO("\n".join(lines[skipped:])), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(skipped + reader.line_num, [*map(str.strip, row)]) for row in reader if "".join(row).strip()]
    except csv.Error as error:
        raise UserError(f"{path}, line {skipped + reader.line_num}: {error}. {LAYOUT}") from None
    names = [name.casefold() for name in rows[0][1]] if rows else []
    for name in COLUMNS:
        if names.count(name) != 1:
            raise UserError(f"{path} must have exactly one column named {name}. {LAYOUT}")
    for line, cells in rows[1:]:
        if len(cells) < len(names) or any(cells[len(names) :]):
            raise UserError(f"{path}, line {line}: there are {len(cells)} cells, not {len(names)}. {LAYOUT}")
    return [(line, [cells[names.index(name)] for name in COLUMNS]) for line, cells in rows[1:]]


def _is_heading(line: str) -> bool:
    return {*COLUMNS} <= {cell.strip(' "') for cell in re.split("[,;\t]", line.casefold())}


def _whole(cell: str, largest: int, where: str) -> int:
    """pandas writes 3.0 for 3 in a column that has empty cells."""
    try:
        if float(cell).is_integer() and 0 <= float(cell) <= largest:
            return int(float(cell))
    except ValueError:
        pass
    raise UserError(f"{where}: {cell[:30]!r} is not a whole number from 0 to {largest}. {LAYOUT}")
