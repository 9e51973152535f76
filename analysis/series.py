"""Arrays with one row per checkpoint, streamed to .npy files so that memory stays flat."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from ..core.errors import UserError

Row = Mapping[str, object]
"""One checkpoint's arrays and numbers, by name."""


def write_series(folder: Path, count: int, rows: Iterable[Row]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        files = {}
        for row in rows:
            for name, value in row.items():
                array = np.asarray(value)
                if name not in files:
                    files[name] = stack.enter_context((folder / f"{name}.npy").open("wb"))
                    header = {
                        "descr": array.dtype.str,
                        "fortran_order": False,
                        "shape": (count, *array.shape),
                    }
                    np.lib.format.write_array_header_1_0(files[name], header)
                files[name].write(array.tobytes())


def read_series(folder: Path) -> dict[str, np.ndarray]:
    """Memory-mapped and read-only."""
    if not folder.is_dir():
        raise UserError("The run or its cache has changed since this analysis was made. Analyse it again.")
    return {path.stem: np.asarray(np.load(path, mmap_mode="r")) for path in folder.glob("*.npy")}
