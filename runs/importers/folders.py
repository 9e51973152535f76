"""A folder with a file for each checkpoint: the paper's trainer's, or that of the user's own loop."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from ...core.errors import UserError
from ...core.progress import Reporter
from ..log_names import SPLIT_WORDS, plain_name
from .bundles import (
    CONFIG,
    SPLITS,
    has_weights,
    last_losses,
    log_last_losses,
    loss_lists,
    model_in,
    optimiser_in,
    read_records,
    series_key,
    step_named,
    step_stated,
)
from .containers import load, load_anything
from .location import MODEL_FILES, Source
from .recipe import read_optimiser
from .saved import Saved, numbers

RECORDS = (*CONFIG, *SPLITS["train"])
# What else a file of the training or test pairs may have in its name.
PAIR_WORDS = {"data", "dataset", "set", "split", "pairs", "indices", "idx", "index", "inputs", "x", "mask"}


def read_folder(source: Source, reporter: Reporter) -> Saved:
    saved, by_position = Saved(source.name), _steps_by_position(source.files)
    losses: list[tuple[int, dict[str, float]]] = []
    latest: dict[str, tuple[int, Path]] = {}
    """For each kind of record, the last checkpoint that has it."""
    record_files, with_optimiser, stepless, unused = [], [], [], []
    with reporter.task("Reading", len(source.files)) as advance:
        for done, file in enumerate(source.files, 1):
            advance(done, "")
            content = _load_if_needed(file)
            if not isinstance(content, dict):
                if content is None or not _read_pairs(file, content, saved):
                    unused.append(file.name)
            elif series_key(content):
                raise UserError(f"{file} holds a whole series. Import that file, not its folder.")
            elif not has_weights(content):
                record_files.append(file)
            elif (step := _step_of(file, content, by_position)) is None:
                stepless.append(file.name)
            else:
                saved.add(step, partial(_state_dict, file), str(file.relative_to(source.path)))
                losses.append((step, last_losses(content, file.name)))
                if optimiser_in(content) is not None:
                    with_optimiser.append((step, file))
                for key in [*filter(content.__contains__, RECORDS), *loss_lists(content)]:
                    latest[key] = max(latest.get(key, (step, file)), (step, file))
    if not saved.checkpoints:
        raise UserError(f"No file in {source.path} has a step in its name. Name them like step_100.pt.")
    if stepless:
        saved.notes.append(f"Left out, having no step in the name or inside: {', '.join(stepless)}.")
    if unused:
        saved.notes.append(f"Left out, having no weights that can be read: {', '.join(unused)}.")
    log_last_losses(losses, saved)
    for file in [*(file for _, file in sorted(set(latest.values()))), *record_files]:
        read_records(load(file), saved, file.name)
    if with_optimiser:
        # The first, since a schedule may have lowered the learning rate since.
        read_optimiser(optimiser_in(load(min(with_optimiser)[1])), saved)
    return saved


def _load_if_needed(file: Path) -> object:
    """None for a file that cannot be read and whose name gives no step, such as a pickled tokenizer."""
    try:
        return load_anything(file)
    except UserError:
        if re.search(r"\d|init|final", file.stem) or file.name in MODEL_FILES:
            raise
        return None


def _state_dict(file: Path) -> object:
    return model_in(load(file), file.name)


def _step_of(file: Path, content: dict[str, Any], by_position: dict[Path, int]) -> int | None:
    for step in (step_named(file, content), by_position.get(file)):
        if step is not None:
            return step
    return step_stated(content, file.name)


def _read_pairs(file: Path, content: Any, saved: Saved) -> bool:
    """If the file is one such as train_data.pth."""
    words = set(plain_name(file.stem).split("_")) - PAIR_WORDS
    if len(words) != 1 or (part := SPLIT_WORDS.get(words.pop())) is None:
        return False
    is_inputs_and_labels = isinstance(content, tuple | list) and len(content) == 2
    setattr(saved, part, numbers(content[0] if is_inputs_and_labels else content, str(file), whole=True))
    return True


def _steps_by_position(files: Sequence[Path]) -> dict[Path, int]:
    """In names such as p113_seed0_2500.pt, the step is the last number that differs between the files.

    Only the commonest form of name counts, since p113_seed0_best.pt has numbers too.
    """
    forms: dict[str, dict[Path, list[str]]] = {}
    for file in files:
        if digits := re.findall(r"\d+", file.stem):
            forms.setdefault(re.sub(r"\d+", "0", file.stem), {})[file] = digits
    found = max(forms.values(), key=len, default={})
    columns = list(zip(*found.values(), strict=True))
    steps = next((column for column in reversed(columns) if len(set(column)) > 1), None)
    return dict(zip(found, map(int, steps), strict=True)) if steps else {}
