"""Reads a training log: CSV or JSON, with a row for each step or for each step and measure."""

import csv
import io
import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from ...core.errors import UserError
from ...core.files import read_text
from ...training.settings import LIMITS
from ..log_names import MEASURE_WORDS, SPLIT_WORDS, is_validation, plain_name, standard_name
from ..origin import ACCURACIES, LOSSES, Logged

MAX_BYTES = 200_000_000
# In order of preference, since a log may have several.
STEP_COLUMNS = ("step", "global_step", "trainer_global_step", "steps", "iteration", "iter", "it", "update")
STEP_COLUMNS += ("epoch", "epochs")
PART_COLUMNS = ("split", "phase", "set", "mode", "stage", "dataset", "subset")
NAME_COLUMNS = ("metric", "name", "tag", "key", "variable", "measure")
RUN_COLUMNS = ("seed", "run", "run_id", "run_name", "method")
NOT_A_CURVE = re.compile(r"(^|_)(time|timestamp|runtime|elapsed|seconds|sec|index|unnamed)(_|$)|_(min|max)$")
USUAL = (*LOSSES, *ACCURACIES)
GAPS = ("", "nan", "na", "n/a", "none", "null", "-")
LAYOUT = "Name its columns like step, train_loss, test_loss, train_accuracy, test_accuracy."

Row = tuple[int, dict[str, object]]
"""A line's number, and its cells by their columns' plain names."""


def read_log(path: Path, notes: list[str]) -> dict[str, Logged]:
    text = read_text(path, MAX_BYTES)
    is_json = text.lstrip().startswith(("{", "["))
    delimiter = "," if is_json else max(",;\t", key=text[:20_000].count)
    rows = list(_json_rows(text, path) if is_json else _csv_rows(text, delimiter, path))
    columns = {name for _, cells in rows for name in cells}
    step_column = next((name for name in STEP_COLUMNS if name in columns), None)
    if step_column is None:
        raise UserError(f"{path} has no column of steps. {LAYOUT}")
    for name in RUN_COLUMNS:
        if len({str(cells[name]) for _, cells in rows if not _is_gap(cells.get(name))}) > 1:
            raise UserError(f"{path} holds several runs, since its {name} varies. Give each its own file.")

    series = _series(rows, step_column, delimiter, path, notes)
    if series.keys().isdisjoint(USUAL):
        raise UserError(f"{path} has no losses or accuracies among {', '.join(sorted(columns))}. {LAYOUT}")
    return _curves(series)


def _series(
    rows: Sequence[Row], step_column: str, delimiter: str, path: Path, notes: list[str]
) -> dict[str, dict[int, float]]:
    """Each curve's values by step."""
    measures = [dict(_measures(cells)) for _, cells in rows]
    names = _curve_names(Counter(name for row in measures for name in row if not _is_gap(row[name])), path)
    series: dict[str, dict[int, float]] = defaultdict(dict)
    repeated = 0
    for (line, cells), row in zip(rows, measures, strict=True):
        where = f"{path}, line {line}"
        values = {
            names[name]: _number(cell, names[name], delimiter, where)
            for name, cell in row.items()
            if name in names
        }
        values = {name: value for name, value in values.items() if math.isfinite(value)}
        # Such as a first line that holds the config.
        is_aside = _is_gap(cells.get(step_column)) and values.keys().isdisjoint(USUAL)
        if is_aside or not values:
            continue
        step = _step(cells.get(step_column), where)
        for name, value in values.items():
            if series[name].get(step, value) != value and name in USUAL:
                if step == min(series[name]):
                    raise UserError(
                        f"{where} gives {name} at step {step:,} again, with another value. "
                        "Give each run its own file, and each row its own step."
                    )
                repeated += 1
            series[name][step] = value
    if repeated:
        notes.append(f"{path.name} logs some steps twice, as after a restart. The later rows count.")
    return series


def _curves(series: Mapping[str, Mapping[int, float]]) -> dict[str, Logged]:
    """The usual four first. Of the others, a constant is a setting and not a curve."""
    usual = [name for name in USUAL if name in series]
    others = [name for name in series if name not in usual and len(set(series[name].values())) > 1]
    logs = {}
    for name in usual + others:
        steps = sorted(series[name])
        logs[name] = Logged(np.array(steps, np.int64), np.array([series[name][step] for step in steps]))
    return logs


def _measures(cells: Mapping[str, object]) -> Iterator[tuple[str, object]]:
    """A long log names the split, the measure or both in columns of their own."""
    labels = {name: plain_name(str(cells[name])) for name in PART_COLUMNS if name in cells}
    part = labels.get("split") or next((label for label in labels.values() if label in SPLIT_WORDS), "")
    named = next((str(cells[name]) for name in NAME_COLUMNS if name in cells), None)
    measures = {named: cells["value"]} if named and "value" in cells else cells
    for name, cell in measures.items():
        is_label = plain_name(name) in (*STEP_COLUMNS, *PART_COLUMNS, *NAME_COLUMNS, *RUN_COLUMNS)
        if plain_name(name) and not is_label and not NOT_A_CURVE.search(plain_name(name)):
            # In a row about one split, a bare loss or accuracy belongs to that split.
            is_of_part = part and plain_name(name) in MEASURE_WORDS
            yield (f"{part}_{plain_name(name)}" if is_of_part else plain_name(name)), cell


def _curve_names(names: Mapping[str, int], path: Path) -> dict[str, str]:
    """`names` counts the values of each. Beside a test loss, a validation loss keeps its own name."""
    curves = {name: standard_name(name) for name in names}
    for usual in USUAL:
        twins = [name for name in names if curves[name] == usual]
        if len(twins) > 1:
            # A value that is logged just once is a summary at the end.
            lesser = [name for name in twins if names[name] == 1]
            if len(twins) - len(lesser) != 1:
                lesser = [name for name in twins if is_validation(name) or name in MEASURE_WORDS]
            if len(twins) - len(lesser) != 1:
                raise UserError(f"{path}: {' and '.join(twins)} both mean {usual}. Rename or remove one.")
            curves |= {name: f"final_{name}" if name == usual else name for name in lesser}
    return curves


def _number(cell: object, name: str, delimiter: str, where: str) -> float:
    """NaN for a gap, and for text in a column that need not hold numbers."""
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        return float(cell)
    text = str(cell).strip().replace("−", "-")
    if printed := re.fullmatch(r"(?:tensor|np\.float\d+)\(([^,)]+).*\)", text):
        text = printed[1]
    if delimiter != ",":
        # Spreadsheets that separate cells with semicolons write 0,5 for a half.
        text = text.replace(",", ".")
    try:
        return float(text.removesuffix("%")) / 100 if text.endswith("%") else float(text)
    except ValueError:
        if _is_gap(cell) or name not in USUAL:
            return math.nan
        raise UserError(f"{where}: {name} is {str(cell)[:30]!r}. Write a number such as 0.25.") from None


def _step(cell: object, where: str) -> int:
    text, last = "" if cell is None else str(cell).strip(), LIMITS["steps"][1]
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text) and text.endswith(".000"):
        raise UserError(
            f"{where}: the step {text} could be {text[:-4]} or {text[:-4]}000. Write digits only."
        )
    if re.fullmatch(r"[1-9]\d{0,2}([,\s']\d{3})+", text):
        text = re.sub(r"\D", "", text)
    try:
        if float(text).is_integer() and 0 <= float(text) <= last:
            return int(float(text))
    except ValueError:
        pass
    raise UserError(f"{where}: the step must be a whole number from 0 to {last:,}, not {text[:30]!r}.")


def _is_gap(cell: object) -> bool:
    return str(cell).strip().lower() in GAPS


def _csv_rows(text: str, delimiter: str, path: Path) -> Iterator[Row]:
    """The header is the first line that names a column of steps. A title may come before it."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    header: list[str] = []
    try:
        for cells in reader:
            names = [plain_name(cell) for cell in cells] if not header or cells[:1] != [""] else []
            names_steps = len(names) > 1 and not set(names).isdisjoint(STEP_COLUMNS)
            # A long log may have a row such as 20,epoch,1, which is no new header.
            if names_steps and not (header and _has_number(cells, delimiter)):
                header = _checked_header(names, path)
            elif header and "".join(cells).strip() and not cells[0].startswith("# "):
                if len(cells) < len(list(filter(None, header))) or any(cells[len(header) :]):
                    raise UserError(
                        f"{path}, line {reader.line_num} has {len(cells)} cells, and the header has "
                        f"{len(header)}. Mend the line, or remove it."
                    )
                yield reader.line_num, dict(zip(header, cells, strict=False))
    except csv.Error as error:
        raise UserError(f"{path}, line {reader.line_num}: {error}.") from None


def _has_number(cells: Sequence[str], delimiter: str) -> bool:
    return any(math.isfinite(_number(cell, "", delimiter, "")) for cell in cells)


def _checked_header(names: list[str], path: Path) -> list[str]:
    for name in names:
        if names.count(name) > 1 and standard_name(name) in USUAL:
            raise UserError(f"{path} has several columns of {name}. Give each run its own file.")
    return names


def _json_rows(text: str, path: Path) -> Iterator[Row]:
    """JSON Lines, a list of rows, or a list for each column."""
    decoder, end, line = json.JSONDecoder(), 0, 1
    while start := re.compile(r"\S").search(text, end):
        line += text.count("\n", end, start.start())
        try:
            content, end = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            raise UserError(f"{path} is not valid JSON: {error}. Mend the line, or remove it.") from None
        for row in _unpacked(content, path):
            yield line, dict(_flattened(row))
        line += text.count("\n", start.start(), end)


def _unpacked(content: object, path: Path) -> Sequence[Mapping[str, object]]:
    if isinstance(content, list):
        return [row for row in content if isinstance(row, dict)]
    if not isinstance(content, dict):
        raise UserError(f"{path} must hold JSON objects, one for each row of the log.")
    lists = {name: value for name, value in content.items() if isinstance(value, list) and value}
    if any(plain_name(name) in STEP_COLUMNS and name not in lists for name in content) and not any(
        isinstance(value[0], dict) for value in lists.values()
    ):
        return [content]
    if rows := [row for value in lists.values() for row in value if isinstance(row, dict)]:
        return rows
    steps = next((value for name, value in lists.items() if plain_name(name) in STEP_COLUMNS), [])
    for name, values in lists.items():
        if steps and len(values) != len(steps) and standard_name(name) in USUAL:
            raise UserError(f"{path} has {len(steps):,} steps and {len(values):,} values of {name}.")
    columns = {name: values for name, values in lists.items() if len(values) == len(steps)}
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _flattened(row: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    """{"train": {"loss": 1}} gives train_loss."""
    for name, value in row.items():
        if isinstance(value, dict) and not prefix:
            yield from _flattened(value, f"{name}_")
        else:
            yield plain_name(prefix + name), value
