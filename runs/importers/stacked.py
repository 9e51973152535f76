"""BurnyCoder's runs: every checkpoint stacked on a first axis, with meta.json and curves.npz beside them."""

import json
import zipfile
import zlib
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import numpy as np
from torch import Tensor

from ...core.errors import UserError
from ...core.files import read_text
from ..origin import LOSSES
from .containers import load
from .location import CURVES, META, STACKED, Source, check_count
from .recipe import read_config
from .saved import MAX_NUMBERS, Saved, numbers


def read_stacked(source: Source) -> Saved:
    saved, path = Saved(source.name), source.path / META
    try:
        meta = json.loads(read_text(path))
        steps = numbers(meta["ckpt_steps"], f"{path}: ckpt_steps", whole=True).ravel()
    except (ValueError, KeyError, TypeError):
        raise UserError(f"{path} is not JSON with a list of ckpt_steps.") from None
    shape = meta.get("model_shape")
    read_config((shape if isinstance(shape, dict) else {}) | meta, saved, META)
    saved.label_seed = meta.get("label_seed")
    check_count(path, len(steps))
    if not len(steps):
        raise UserError(f"{path} lists no ckpt_steps.")
    stacks = load(source.path / STACKED)
    for key, stack in stacks.items():
        if stack.shape[:1] != (len(steps),):
            raise UserError(f"{STACKED}: {key} does not stack the {len(steps):,} checkpoints in {META}.")
    for index, step in enumerate(steps.tolist()):
        where = f"{STACKED}, step {step:,}"
        saved.add(step, partial(_slice, stacks, index), where)
    if source.path / CURVES in source.files:
        _read_curves(source.path / CURVES, saved)
    return saved


def _slice(stacks: Mapping[str, Tensor], index: int) -> dict[str, Tensor]:
    return {key: stack[index] for key, stack in stacks.items()}


def _read_curves(path: Path, saved: Saved) -> None:
    wanted = [f"{name}{ending}" for name in LOSSES for ending in ("", "_steps")]
    curves = {}
    try:
        with zipfile.ZipFile(path) as archive:
            for entry in archive.infolist():
                if (key := entry.filename.removesuffix(".npy")) in wanted:
                    if entry.file_size > 8 * MAX_NUMBERS:
                        raise UserError(f"{path}: {key} is over the limit of {MAX_NUMBERS:,} numbers.")
                    curves[key] = numbers(np.lib.format.read_array(archive.open(entry)), f"{path}: {key}")
    except (zipfile.BadZipFile, zlib.error, ValueError, EOFError, MemoryError):
        raise UserError(f"{path} is damaged, or not a numpy archive of plain numbers.") from None
    longest = max((curves[name].size for name in LOSSES if name in curves), default=0)
    for name in filter(curves.__contains__, LOSSES):
        count = curves[name].size
        evenly = np.arange(count) * round(longest / max(count, 1))
        saved.log(name, curves.get(f"{name}_steps", evenly), curves[name])
