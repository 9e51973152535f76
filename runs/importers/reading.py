"""Reads a source of any kind, checks every checkpoint, and writes them as a run."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...core.errors import UserError, check_range
from ...core.progress import Reporter
from ...training.operations import OPERATIONS
from ...training.settings import LIMITS, Settings
from ...training.task import Task
from ..layouts import EXTRA_BIASES, check_same_model, shapes_of, sizes_of
from ..origin import Origin
from ..run import Run
from .bundles import read_file
from .folders import read_folder
from .location import Source
from .options import ImportOptions
from .pair_files import read_pairs
from .proof import Proof
from .saved import Saved
from .splits import Split
from .stacked import read_stacked


@dataclass(frozen=True)
class Proved:
    """A source that is known to make a sound run."""

    saved: Saved
    settings: Settings
    task: Task
    origin: Origin

    def write(self, folder: Path, reporter: Reporter) -> Run:
        run = Run.create(folder, self.settings, self.task, self.origin)
        digests = {}
        with reporter.task("Importing", len(self.saved.checkpoints)) as advance:
            for step, read in sorted(self.saved.checkpoints.items()):
                weights = read()
                digests[step] = run.write_weights(step, {name: weights[name] for name in self.origin.shapes})
                advance(len(digests), "")
        run = run.with_logged(self.saved.logs) if self.saved.logs else run
        return replace(run, step=max(digests), checkpoints=digests).commit()


def prove(source: Source, options: ImportOptions, reporter: Reporter) -> Proved:
    saved, asked = _read(source, options.step, reporter), options.given()
    shapes, sizes = _one_model(saved)
    modulus, operation = sizes["modulus"], asked.get("operation", saved.stated.get("operation", "add"))
    if saved.stated.get("modulus", modulus) != modulus:
        raise UserError(
            f"{saved.name} says p = {saved.stated['modulus']}, but its embedding is for p = {modulus}."
        )
    if operation not in OPERATIONS:
        raise UserError(
            f"{saved.name} was trained on {operation!r}. grokfilm knows: {', '.join(OPERATIONS)}."
        )
    Settings(**sizes, operation=operation)
    if options.split:
        saved.train, saved.test = read_pairs(Path(options.split)), None
    labels = _random_labels(saved, modulus) if operation == "random" else None
    proof = Proof(saved, modulus, asked, labels)
    reading = proof.settle()
    if saved.doubtful is not None and not proof.reproduces_log(reading, saved.doubtful):
        del saved.checkpoints[saved.doubtful]
        saved.notes.append("`model` is left out: it is not in the series, nor where the log ends.")

    # A learning rate that a schedule has run down to zero, say, is as good as unstated.
    recipe = {name: proof.hints.get(name) for name in ("seed", "lr", "weight_decay")}
    known = sizes | {name: value for name, value in recipe.items() if _is_within(name, value)}
    known |= {"operation": reading.operation} | (
        {"steps": max(saved.checkpoints)} if saved.knows_steps else {}
    )
    settings, origin = describe(saved.name, known, shapes, reading.split)
    task = Task(
        modulus, reading.split.train, reading.operation, labels if reading.operation == "random" else None
    )
    return Proved(saved, settings, task, replace(origin, source_digest=source.digest))


def describe(
    name: str, known: Mapping[str, Any], shapes: Mapping[str, list[int]], split: Split
) -> tuple[Settings, Origin]:
    known = {**known, "train_fraction": split.train_fraction}
    # Settings ask for at least one step, though a source may hold the initial weights alone.
    settings = Settings(**known | {"steps": max(known.get("steps", 1), 1)})
    unknown = [setting for setting in asdict(settings) if setting not in known]
    return settings, Origin(name, shapes, unknown, split.split_seed, shuffle=split.shuffle)


def _read(source: Source, step: int | None, reporter: Reporter) -> Saved:
    if source.path.is_file() or (len(source.files) == 1 and not source.is_stacked):
        return read_file(source.files[0], step)
    if step is not None:
        raise UserError(f"--step is for a lone checkpoint, and {source.path} holds a series.")
    return read_stacked(source) if source.is_stacked else read_folder(source, reporter)


def _one_model(saved: Saved) -> tuple[dict[str, list[int]], dict[str, Any]]:
    """Read every checkpoint, so that a bad one is refused before anything is written."""
    last = saved.checkpoints[max(saved.checkpoints)]()
    shapes, idle = shapes_of(last), set(EXTRA_BIASES)
    for step, read in sorted(saved.checkpoints.items()):
        weights = read()
        check_same_model(weights, shapes, f"{saved.name}, step {step:,}")
        idle -= {name for name in idle & weights.keys() if weights[name].any()}
    return {name: shape for name, shape in shapes.items() if name not in idle}, sizes_of(last)


def _random_labels(saved: Saved, modulus: int) -> np.ndarray:
    if saved.label_seed is None:
        raise UserError(
            f"{saved.name} was trained on random labels and does not store them. "
            "Write the run with grokfilm's Recorder, which takes the labels."
        )
    check_range("label_seed", saved.label_seed, *LIMITS["seed"])
    return np.random.default_rng(saved.label_seed).integers(modulus, size=modulus**2)


def _is_within(name: str, value: object) -> bool:
    low, high = LIMITS[name]
    return type(value) in (int, type(low)) and isinstance(value, int | float) and low <= value <= high
