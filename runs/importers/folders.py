"""A folder with a file for each checkpoint: the paper's trainer's, or that of the user's own loop."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from ...core.errors import UserError
from ...core.progress import Reporter
from ..layouts import from_state_dict
from ..origin import Arrays
from .bundles import (
    CONFIG,
    LOGS,
    OPTIMISER,
    SERIES,
    SPLITS,
    model_in,
    read_last_losses,
    read_records,
    step_named,
    step_stated,
)
from .containers import load
from .location import Source
from .saved import Saved, first_of, numbers

RECORDS = (*CONFIG, *OPTIMISER, *SPLITS["train"], *LOGS.values())


def read_folder(source: Source, reporter: Reporter) -> Saved:
    saved, by_position = Saved(source.name), _steps_by_position(source.files)
    last_losses: list[tuple[int, dict[str, Any]]] = []
    latest: dict[str, tuple[int, Path]] = {}
    stepless = []
    with reporter.task("Reading", len(source.files)) as advance:
        for done, file in enumerate(source.files, 1):
            content = load(file)
            if first_of(content, *SERIES):
                raise UserError(f"{file} holds a whole series. Import that file, not its folder.")
            steps = step_named(file, content), by_position.get(file), step_stated(content, file.name)
            step = next((step for step in steps if step is not None), None)
            if step is None:
                stepless.append(file.name)
                continue
            saved.add(step, partial(_weights, file), file.name)
            # Plain numbers, since a tensor would keep its whole file mapped.
            kept = [key for key in (*LOGS, "epoch") if content.get(key) is not None]
            last_losses.append(
                (step, {key: numbers(content[key], f"{file}: {key}").tolist() for key in kept})
            )
            for key in filter(content.__contains__, RECORDS):
                latest[key] = max(latest.get(key, (step, file)), (step, file))
            advance(done, "")
    if not saved.checkpoints:
        raise UserError(f"No file in {source.path} has a step in its name. Name them like step_100.pt.")
    if stepless:
        saved.notes.append(f"Left out, having no step in the name or inside: {', '.join(stepless)}.")
    read_last_losses(last_losses, saved)
    for _, file in sorted(set(latest.values())):
        read_records(load(file), saved, file.name)
    return saved


def _weights(file: Path) -> Arrays:
    return from_state_dict(model_in(load(file)), file.name)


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
