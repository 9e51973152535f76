"""Opens torch and safetensors files without running any code that they name."""

import pickle
import re
import warnings
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch

from ...core.errors import UserError
from .location import check_size

INERT = re.compile(r"(Config|Configuration|Cfg|Args|Arguments|Params|Settings|Namespace|Path)$")
"""Names of classes that hold settings. Whatever such a class would do, a `Config` takes its place."""
MOST_CLASSES = 20


class Config:
    """Stands in for a pickled config object: it takes the attributes and has no behaviour."""

    def __init__(self, *arguments: object) -> None:
        pass


class _Dtype:
    """numpy's own classes could be made to build object arrays from raw bytes, so they get stand-ins too."""

    def __init__(self, code: str, *flags: object) -> None:
        self.code = code

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.code = state[1] + self.code


class PickledArray:
    def __init__(self, *empty: object) -> None:
        self.values = np.empty(0)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        _, shape, dtype, by_column, content = state
        self.values = np.frombuffer(content, dtype.code).reshape(shape, order="F" if by_column else "C")


def _scalar(dtype: _Dtype, content: bytes) -> object:
    return np.frombuffer(content, dtype.code).item()


STAND_INS: list[Any] = [
    (_Dtype, "numpy.dtype"),
    (PickledArray, "numpy.ndarray"),
    *((PickledArray, f"numpy.{core}.multiarray._reconstruct") for core in ("core", "_core")),
    *((_scalar, f"numpy.{core}.multiarray.scalar") for core in ("core", "_core")),
]


def load(path: Path) -> dict[str, Any]:
    """The file's top-level entries."""
    content = load_anything(path)
    if not isinstance(content, dict):
        raise UserError(f"{path} holds a {type(content).__name__}, not a state dict or a dict of results.")
    return content


def load_anything(path: Path) -> object:
    """Tensors are on the CPU, and mapped from disk where the format allows."""
    try:
        content = safetensors.torch.load_file(path) if path.suffix == ".safetensors" else _unpickle(path)
    except (UserError, PermissionError):
        raise
    except Exception as error:  # A damaged pickle fails in any way that it likes.
        raise UserError(_diagnosis(path, error)) from None
    if isinstance(content, Mapping):
        return {str(key): unpickled(value) for key, value in content.items()}
    return unpickled(content)


def unpickled(value: Any) -> Any:
    return value.values if isinstance(value, PickledArray) else value


def _unpickle(path: Path) -> object:
    can_map = zipfile.is_zipfile(path)
    if can_map:
        with zipfile.ZipFile(path) as archive:
            check_size(path, sum(entry.file_size for entry in archive.infolist()))
            can_map = all(entry.compress_type == zipfile.ZIP_STORED for entry in archive.infolist())
    configs: list[Any] = []
    while True:
        try:
            with (
                torch.serialization.safe_globals(STAND_INS + configs),
                warnings.catch_warnings(action="ignore"),
            ):
                return torch.load(path, map_location="cpu", weights_only=True, mmap=can_map)
        except pickle.UnpicklingError as error:
            name = _refused_class(error)
            if not (name and INERT.search(name)) or len(configs) == MOST_CLASSES:
                raise
            configs.append((Config, name))


def _refused_class(error: Exception) -> str | None:
    named = re.search(r"GLOBAL (\S+)", str(error))
    return named[1] if named else None


def _diagnosis(path: Path, error: Exception) -> str:
    if name := _refused_class(error):
        return (
            f"{path} holds a pickled {name}, and grokfilm never runs a file's code. "
            "Save model.state_dict() and plain values only."
        )
    with path.open("rb") as file:
        if file.read(40).startswith(b"version https://git-lfs"):
            return f"{path} is a Git LFS pointer, not the weights. Fetch them with: git lfs pull"
    return f"{path} is damaged, cut short, or not a torch or safetensors file of plain values."
