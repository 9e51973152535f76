"""One file that holds a series of checkpoints or a single model, often with its logs, config and split."""

import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from torch import Tensor

from ...core.errors import UserError
from ..log_names import standard_name
from ..origin import LOSSES
from .containers import load
from .location import MODEL_FILES, check_count
from .recipe import read_config, read_optimiser, updates_made
from .saved import Saved, first_of, numbers

SERIES = ("state_dicts", "checkpoints")
EPOCHS, STEPS = ("epochs", "checkpoint_epochs"), ("steps", "checkpoint_steps")
"""Where a series lists its steps. Epoch e is step e + 1."""
MODEL = ("model", "state_dict", "model_state_dict")
CONFIG = ("config", "cfg", "args", "hyper_parameters")
OPTIMISER = ("optimizer", "optimizer_state_dict", "optimizer_state", "optimiser")
SPLITS = {
    "train": ("train_indices", "train_data", "train_idx", "train_pairs"),
    "test": ("test_indices", "test_data", "test_idx", "test_pairs"),
}
KNOWN = {*SERIES, *EPOCHS, *STEPS, *CONFIG, *OPTIMISER, *SPLITS["train"], *SPLITS["test"]}
KNOWN |= {"scheduler", "epoch", "step", "global_step"}
LOG_GAPS = (1, 10, 100, 1000, 5, 50, 500, 25, 250, 20, 200, 2)
"""Commonest first, since a short log may suit several."""
LABELLED_STEP = re.compile(r"(?:step|epoch|iter|iteration|ckpt|checkpoint)s?[-_=]?(\d+)", re.IGNORECASE)


def read_file(path: Path, step: int | None) -> Saved:
    content, saved = load(path), Saved(path.name)
    if series := series_key(content):
        if step is not None:
            raise UserError(f"{path} states the step of each checkpoint. Leave out --step.")
        _read_series(content, series, saved)
    else:
        step = step_stated(content, path.name) if step is None else step
        if step is None:
            step = step_named(path, content)
        if step is None:
            step, saved.knows_steps = 1, False
            saved.notes.append(f"{path.name} does not state its step, so it is stored as 1. --step sets it.")
        saved.add(step, lambda: model_in(content, path.name), path.name)
        log_last_losses([(step, last_losses(content, path.name))], saved)
    read_records(content, saved, path.name)
    read_optimiser(optimiser_in(content), saved)
    return saved


def series_key(content: Mapping[str, Any]) -> str | None:
    return first_of(content, *SERIES)


def model_keys(content: Mapping[str, Any]) -> list[str]:
    """The entries that hold a state dict. One of the usual names beats any other."""
    if usual := first_of(content, *MODEL):
        return [usual]
    return [key for key, value in content.items() if key not in KNOWN and _is_state_dict(value)]


def model_in(content: Mapping[str, Any], where: str) -> object:
    keys = model_keys(content)
    if len(keys) > 1:
        raise UserError(f"{where} holds several models: {', '.join(keys)}. Save the one you mean as `model`.")
    return content[keys[0]] if keys else _without_records(content)


def optimiser_in(content: Mapping[str, Any]) -> object:
    return content.get(first_of(content, *OPTIMISER) or "")


def has_weights(content: Mapping[str, Any]) -> bool:
    return bool(model_keys(content)) or _is_state_dict(_without_records(content))


def _without_records(content: Mapping[str, Any]) -> dict[str, Any]:
    """A step or a loss may lie among the tensors."""
    is_record = {key: key in KNOWN or standard_name(key) in LOSSES for key in content}
    return {key: value for key, value in content.items() if not is_record[key]}


def _is_state_dict(value: object) -> bool:
    return isinstance(value, Mapping) and any(
        isinstance(entry, Tensor) and entry.ndim > 1 and entry.is_floating_point() for entry in value.values()
    )


def step_stated(content: Mapping[str, Any], where: str) -> int | None:
    """The updates made, by the most direct evidence."""

    def whole(value: object) -> int:
        if (found := numbers(value, f"The step in {where}", whole=True)).size != 1:
            raise UserError(f"The step in {where} must be one number.")
        return found.item()

    for value in (updates_made(optimiser_in(content)), content.get("step"), content.get("global_step")):
        if value is not None:
            return whole(value)
    logged = _count(content.get("train_losses"))
    if content.get("epoch") is None:
        return logged or None
    epoch = whole(content["epoch"])
    # The paper's final.pth gives the number of epochs that were asked for.
    return epoch if epoch == logged else epoch + 1


def step_named(path: Path, content: Mapping[str, Any]) -> int | None:
    """The paper's trainer writes init.pth, and <epoch>.pth after that epoch's update."""
    if path.stem == "init":
        return 0
    if path.stem.isdecimal():
        counts_epochs = "epoch" in content or path.with_name("init.pth").exists()
        is_papers = "model" in content and "step" not in content and counts_epochs
        return int(path.stem) + 1 if is_papers else int(path.stem)
    labelled = LABELLED_STEP.findall(path.stem)
    if not labelled and path.name in MODEL_FILES:
        labelled = re.findall(r"(?:^|step|checkpoint|epoch)[-_=]?(\d+)$", path.parent.name)
    return int(labelled[-1]) if labelled else None


def last_losses(content: Mapping[str, Any], where: str) -> dict[str, float]:
    """The single values of the losses, and `epoch`. Plain numbers, since a tensor keeps its file mapped."""
    names = {key: standard_name(key) for key in content if standard_name(key) in (*LOSSES, "epoch")}
    singles = [key for key in names if content[key] is not None and not _is_list(content[key])]
    return {names[key]: numbers(content[key], f"{where}: {key}").item() for key in singles}


def log_last_losses(files: Sequence[tuple[int, Mapping[str, float]]], saved: Saved) -> None:
    """The paper's trainer measures an epoch's losses before its update, and saves the weights after."""
    for name in LOSSES:
        found = [
            (step - 1 if losses.get("epoch") == step - 1 else step, losses[name])
            for step, losses in files
            if name in losses
        ]
        if found:
            saved.log(name, *map(np.array, zip(*found, strict=True)))


def loss_lists(content: Mapping[str, Any]) -> dict[str, str]:
    """The key that holds each loss's list."""
    return {
        standard_name(key): key for key in content if standard_name(key) in LOSSES and _count(content[key])
    }


def read_records(content: Mapping[str, Any], saved: Saved, where: str) -> None:
    """The config, the split and the lists of losses. The checkpoints must be in `saved` already."""
    if key := first_of(content, *CONFIG):
        read_config(content[key], saved, where)
    for part, keys in SPLITS.items():
        if key := first_of(content, *keys):
            setattr(saved, part, numbers(content[key], f"{where}: {key}", whole=True))
    is_demo = "checkpoint_epochs" in content
    if is_demo:
        saved.stated.setdefault("shuffle", "torch")
    _read_loss_lists(content, saved, where, is_demo)
    models = model_keys(content)
    if not models and has_weights(content):
        # Every other entry is one of the model's tensors.
        return
    if others := [
        key for key in content if key not in (*KNOWN, *models) and standard_name(key) not in LOSSES
    ]:
        shown = ", ".join(others[:8]) + ("…" if len(others) > 8 else "")
        saved.notes.append(f"Not needed from {where}: {shown}.")


def _read_loss_lists(content: Mapping[str, Any], saved: Saved, where: str, is_demo: bool) -> None:
    steps, keys = sorted(saved.checkpoints), loss_lists(content)
    total = max(steps[-1], _count(content.get(keys.get("train_loss", ""))))
    # Without a series, a list of steps is the log's own.
    listed = None if series_key(content) else content.get(first_of(content, *STEPS, *EPOCHS) or "")
    for name, key in keys.items():
        count = _count(content[key])
        if _count(listed) == count:
            at = numbers(listed, f"{where}: the steps", whole=True)
        else:
            at = _steps_of_log(count, total, steps)
        if at is None:
            saved.notes.append(f"{key} is left out: its {count:,} values suit no even spacing.")
            continue
        # TransformerLens' demo measures its test loss after each update, not before.
        if is_demo and name == "test_loss" and at[-1] == count - 1:
            at = at + 1
        saved.log(name, at, numbers(content[key], f"{where}: {key}"))


def _read_series(content: Mapping[str, Any], key: str, saved: Saved) -> None:
    states, name = content[key], saved.name
    listing = first_of(content, *EPOCHS, *STEPS) or EPOCHS[0]
    listed = content.get(listing, [])
    if isinstance(states, Mapping):
        listing, listed, states = STEPS[0], list(states), list(states.values())
    if not isinstance(states, list | tuple):
        raise UserError(f"{name}: {key} is not a list of state dicts.")
    check_count(name, len(states))
    steps = numbers(listed, f"{name}: {listing}", whole=True) + (1 if listing in EPOCHS else 0)
    if steps.shape != (len(states),):
        raise UserError(f"{name} has {len(states):,} {key} but {steps.size:,} {listing}.")
    for index, (step, state) in enumerate(zip(steps.tolist(), states, strict=True)):
        saved.add(step, lambda state=state: state, f"{name}, {key}[{index}]")
    if model_keys(content) and not saved.holds(final := model_in(content, name)):
        step = step_stated(content, name)
        if step is not None and step > max(saved.checkpoints, default=-1):
            saved.doubtful = step if saved.checkpoints else None
            saved.add(step, lambda: final, f"{name}, model")
        else:
            saved.notes.append("`model` is left out: it is not in the series, and its step is not stated.")
    if not saved.checkpoints:
        raise UserError(f"{name} holds no checkpoints.")


def _is_list(value: object) -> bool:
    return isinstance(value, list | tuple | Mapping) or getattr(value, "ndim", 0) > 0


def _count(values: Any) -> int:
    return len(values) if _is_list(values) and not isinstance(values, Mapping) else 0


def _steps_of_log(count: int, total: int, checkpoints: Sequence[int]) -> np.ndarray | None:
    """Where `count` values fall in `total` steps: evenly from step 0, or else one at each checkpoint."""
    for gap in LOG_GAPS:
        if count in (math.ceil(total / gap), total // gap + 1):
            is_at_checkpoints = gap > 1 and count == len(checkpoints)
            return np.array(checkpoints) if is_at_checkpoints else gap * np.arange(count)
    return np.array(checkpoints) if count == len(checkpoints) else None
