"""One file that holds a series of checkpoints or a single model, often with its logs, config and split."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ...core.errors import UserError
from ..layouts import from_state_dict
from .containers import load
from .location import check_count
from .recipe import read_config, read_optimiser, updates_made
from .saved import Saved, first_of, numbers

SERIES = {"state_dicts": "epochs", "checkpoints": "checkpoint_epochs"}
MODEL = ("model", "state_dict", "model_state_dict")
CONFIG = ("config", "cfg")
OPTIMISER = ("optimizer", "optimizer_state_dict")
SPLITS = {part: (f"{part}_indices", f"{part}_data") for part in ("train", "test")}
LOGS = {"train_loss": "train_losses", "test_loss": "test_losses"}
KNOWN = {*SERIES, *SERIES.values(), *MODEL, *CONFIG, *OPTIMISER, *LOGS, *LOGS.values()}
KNOWN |= {*SPLITS["train"], *SPLITS["test"], "scheduler", "epoch", "step"}
LOG_GAPS = (1, 10, 100, 1000, 5, 50, 500, 25, 250, 20, 200, 2)
"""Commonest first, since a short log may suit several."""
LABELLED_STEP = re.compile(r"(?:step|epoch|iter|iteration|ckpt|checkpoint)s?[-_=]?(\d+)", re.IGNORECASE)


def read_file(path: Path, step: int | None) -> Saved:
    content, saved = load(path), Saved(path.name)
    if series := first_of(content, *SERIES):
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
        saved.add(step, partial(from_state_dict, model_in(content), path.name), path.name)
        read_last_losses([(step, content)], saved)
    read_records(content, saved, path.name)
    return saved


def model_in(content: Mapping[str, Any]) -> object:
    return content[key] if (key := first_of(content, *MODEL)) else content


def step_stated(content: Mapping[str, Any], where: str) -> int | None:
    """The updates made, by the most direct witness. The paper's final.pth gives the `epoch` asked for."""
    optimiser = content.get(first_of(content, *OPTIMISER) or "")
    for value, more in ((updates_made(optimiser), 0), (content.get("step"), 0), (content.get("epoch"), 1)):
        if value is not None:
            if (found := numbers(value, f"The step in {where}", whole=True)).size != 1:
                raise UserError(f"The step in {where} must be one number.")
            is_final = more and _count(content, "train_losses") == found.item()
            return found.item() + (0 if is_final else more)
    return _count(content, "train_losses") or None


def step_named(path: Path, content: Mapping[str, Any]) -> int | None:
    """The paper's trainer writes init.pth, and <epoch>.pth after that epoch's update."""
    if path.stem == "init":
        return 0
    if path.stem.isdecimal():
        counts_epochs = "epoch" in content or path.with_name("init.pth").exists()
        return int(path.stem) + ("model" in content and "step" not in content and counts_epochs)
    return int(labelled[-1]) if (labelled := LABELLED_STEP.findall(path.stem)) else None


def read_last_losses(files: Sequence[tuple[int, Mapping[str, Any]]], saved: Saved) -> None:
    """A lone `train_loss` beside an `epoch` was measured before that epoch's update."""
    for name in LOGS:
        found = [
            (step - ("epoch" in c and step > 0), c[name]) for step, c in files if c.get(name) is not None
        ]
        if found:
            steps, values = zip(*found, strict=True)
            saved.log(name, np.array(steps), numbers(values, f"{saved.name}: {name}"))


def read_records(content: Mapping[str, Any], saved: Saved, where: str) -> None:
    """Everything but the weights, whose steps must be in `saved` already."""
    if not first_of(content, *MODEL, *SERIES):
        return
    if key := first_of(content, *CONFIG):
        read_config(content[key], saved, where)
    if key := first_of(content, *OPTIMISER):
        read_optimiser(content[key], saved)
    for part, keys in SPLITS.items():
        if key := first_of(content, *keys):
            setattr(saved, part, numbers(content[key], f"{where}: {key}", whole=True))
    is_demo = "checkpoint_epochs" in content
    if is_demo:
        saved.stated.setdefault("shuffle", "torch")
    steps = sorted(saved.checkpoints)
    for name, key in LOGS.items():
        if count := _count(content, key):
            at = _steps_of_log(count, max(steps[-1], _count(content, "train_losses")), steps)
            if at is None:
                saved.notes.append(f"{key} is left out: its {count:,} values suit no even spacing.")
            else:
                # TransformerLens' demo measures its test loss after each update, not before.
                is_late = is_demo and name == "test_loss" and at[-1] == count - 1
                saved.log(name, at + is_late, numbers(content[key], f"{where}: {key}"))
    if others := [key for key in content if key not in KNOWN]:
        saved.notes.append(f"Not needed from {where}: {', '.join(others[:8])}{'…' * (len(others) > 8)}.")


def _read_series(content: Mapping[str, Any], key: str, saved: Saved) -> None:
    states, name = content[key], saved.name
    if not isinstance(states, list | tuple):
        raise UserError(f"{name}: {key} is not a list of state dicts.")
    check_count(name, len(states))
    epochs = numbers(content.get(SERIES[key], []), f"{name}: {SERIES[key]}", whole=True)
    if epochs.shape != (len(states),):
        raise UserError(f"{name} has {len(states):,} {key} but {epochs.size:,} {SERIES[key]}.")
    for index, (epoch, state) in enumerate(zip(epochs.tolist(), states, strict=True)):
        where = f"{name}, {key}[{index}]"
        saved.add(epoch + 1, partial(from_state_dict, state, where), where)
    if first_of(content, *MODEL):
        final = partial(from_state_dict, model_in(content), f"{name}, model")
        if not saved.holds(final()):
            step = step_stated(content, name)
            if step is not None and step > max(saved.checkpoints, default=-1):
                saved.doubtful = step if saved.checkpoints else None
                saved.add(step, final, f"{name}, model")
            else:
                saved.notes.append(
                    "`model` is left out: it is not in the series, and its step is not stated."
                )
    if not saved.checkpoints:
        raise UserError(f"{name} holds no checkpoints.")


def _count(content: Mapping[str, Any], key: str) -> int:
    values = content.get(key)
    return len(content[key]) if isinstance(values, list | tuple) or getattr(values, "ndim", 0) else 0


def _steps_of_log(count: int, total: int, checkpoints: Sequence[int]) -> np.ndarray | None:
    """Where `count` values fall in `total` steps: evenly from step 0, or else one at each checkpoint."""
    for gap in LOG_GAPS:
        if count in (math.ceil(total / gap), total // gap + 1):
            is_at_checkpoints = gap > 1 and count == len(checkpoints)
            return np.array(checkpoints) if is_at_checkpoints else gap * np.arange(count)
    return np.array(checkpoints) if count == len(checkpoints) else None
