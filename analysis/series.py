"""Arrays with one row per checkpoint. They are streamed to disk, and reading them leaves no file open."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from ..core.errors import UserError

Row = Mapping[str, object]
"""One checkpoint's arrays and numbers, by name."""

CURVES_FILE = "curves.npz"


def write_series(folder: Path, rows: Iterable[Row]) -> None:
    """A plain number becomes a curve, with NaN for the rows that lack it. An array just skips those rows."""
    folder.mkdir(parents=True, exist_ok=True)
    numbers: list[dict[str, np.ndarray]] = []
    writers: dict[str, _ArrayWriter] = {}
    with ExitStack() as files:
        for row in rows:
            arrays = {name: np.asarray(value) for name, value in row.items()}
            numbers.append({name: array.copy() for name, array in arrays.items() if array.ndim == 0})
            for name in arrays.keys() - numbers[-1].keys():
                if name not in writers:
                    file = files.enter_context((folder / f"{name}.npy").open("wb"))
                    writers[name] = _ArrayWriter(file, arrays[name])
                writers[name].append(arrays[name])
        for writer in writers.values():
            writer.write_header()
    names = dict.fromkeys(name for row in numbers for name in row)
    curves: dict[str, Any] = {name: np.array([row.get(name, np.nan) for row in numbers]) for name in names}
    np.savez(folder / CURVES_FILE, **curves)


class _ArrayWriter:
    def __init__(self, file: BinaryIO, example: np.ndarray) -> None:
        self.file, self.dtype, self.shape, self.count = file, example.dtype, example.shape, 0
        self.write_header()

    def append(self, array: np.ndarray) -> None:
        self.file.write(np.ascontiguousarray(array, self.dtype).data)
        self.count += 1

    def write_header(self) -> None:
        """numpy leaves room in a header for the count of rows to grow, so this can be written again."""
        self.file.seek(0)
        header = {"descr": self.dtype.str, "fortran_order": False, "shape": (self.count, *self.shape)}
        np.lib.format.write_array_header_1_0(self.file, header)


@dataclass(frozen=True)
class Series:
    """A folder that `write_series` filled."""

    folder: Path

    def __contains__(self, name: str) -> bool:
        with _still_cached():
            self.folder.stat()
        return (self.folder / f"{name}.npy").is_file()

    def curves(self) -> dict[str, np.ndarray]:
        with _still_cached(), np.load(self.folder / CURVES_FILE) as curves:
            return {name: _read_only(values) for name, values in curves.items()}

    def load(self, name: str) -> np.ndarray:
        with _still_cached():
            return _read_only(np.load(self.folder / f"{name}.npy"))

    def on_disk(self, name: str) -> "DiskArray":
        return DiskArray(self.folder / f"{name}.npy")


@dataclass(frozen=True)
class DiskArray:
    """An array too large to keep in memory. Indexing it reads just that part, as a plain array.

    The file is mapped only during a read. A lasting map would hold one of the few open files that macOS
    allows, and would stop Windows from deleting the cache.
    """

    path: Path

    def __getitem__(self, key: Any) -> np.ndarray:
        return np.array(self._mapped()[key])

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[np.ndarray]:
        return (self[index] for index in range(len(self)))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self._mapped(), dtype)

    @cached_property
    def shape(self) -> tuple[int, ...]:
        return self._mapped().shape

    @cached_property
    def dtype(self) -> np.dtype:
        return self._mapped().dtype

    def _mapped(self) -> np.ndarray:
        with _still_cached():
            return np.load(self.path, mmap_mode="r")


@contextmanager
def _still_cached() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise UserError(
            "The run or its cache has changed since this analysis was made. Analyse it again."
        ) from None


def _read_only(array: np.ndarray) -> np.ndarray:
    array.flags.writeable = False
    return array
