"""Opens torch and safetensors files without running any code that they name."""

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

CONFIG_CLASSES = (
    "transformer_lens.HookedTransformerConfig.HookedTransformerConfig",
    "transformer_lens.config.HookedTransformerConfig.HookedTransformerConfig",
    "transformer_lens.config.hooked_transformer_config.HookedTransformerConfig",
    "easy_transformer.EasyTransformerConfig.EasyTransformerConfig",
    "__main__.Config",
    "argparse.Namespace",
    "types.SimpleNamespace",
)


class Config:
    """Stands in for a pickled config object: it takes the attributes and has no behaviour."""


class _Dtype:
    """numpy's own classes could be made to build object arrays from raw bytes, so they get stand-ins too."""

    def __init__(self, code: str, *flags: object) -> None:
        self.code = code

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.code = state[1] + self.code


class _Array:
    def __init__(self, *empty: object) -> None:
        self.values = np.empty(0)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        _, shape, dtype, by_column, content = state
        self.values = np.frombuffer(content, dtype.code).reshape(shape, order="F" if by_column else "C")


def _scalar(dtype: _Dtype, content: bytes) -> object:
    return np.frombuffer(content, dtype.code).item()


STAND_INS: list[Any] = [
    *((Config, name) for name in CONFIG_CLASSES),
    (_Dtype, "numpy.dtype"),
    (_Array, "numpy.ndarray"),
    *((_Array, f"numpy.{core}.multiarray._reconstruct") for core in ("core", "_core")),
    *((_scalar, f"numpy.{core}.multiarray.scalar") for core in ("core", "_core")),
]


def load(path: Path) -> dict[str, Any]:
    """The file's top-level entries. Tensors are on the CPU, and mapped from disk where the format allows."""
    try:
        content = safetensors.torch.load_file(path) if path.suffix == ".safetensors" else _unpickle(path)
    except (UserError, PermissionError):
        raise
    except Exception as error:  # A damaged pickle fails in any way that it likes.
        raise UserError(_diagnosis(path, error)) from None
    if not isinstance(content, Mapping):
        raise UserError(f"{path} holds a {type(content).__name__}, not a state dict or a dict of results.")
    return {str(key): value.values if isinstance(value, _Array) else value for key, value in content.items()}


def _unpickle(path: Path) -> object:
    can_map = zipfile.is_zipfile(path)
    if can_map:
        with zipfile.ZipFile(path) as archive:
            check_size(path, sum(entry.file_size for entry in archive.infolist()))
            can_map = all(entry.compress_type == zipfile.ZIP_STORED for entry in archive.infolist())
    with torch.serialization.safe_globals(STAND_INS), warnings.catch_warnings(action="ignore"):
        return torch.load(path, map_location="cpu", weights_only=True, mmap=can_map)


def _diagnosis(path: Path, error: Exception) -> str:
    if named := re.search(r"GLOBAL (\S+)", str(error)):
        return (
            f"{path} holds a pickled {named[1]}, and grokfilm never runs a file's code. "
            "Save model.state_dict() and plain values only."
        )
    with path.open("rb") as file:
        if file.read(40).startswith(b"version https://git-lfs"):
            return f"{path} is a Git LFS pointer, not the weights. Fetch them with: git lfs pull"
    return f"{path} is damaged, cut short, or not a torch or safetensors file of plain values."
