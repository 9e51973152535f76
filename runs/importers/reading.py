"""Reads a source of any kind, checks it, and writes it as a run."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ...core.errors import UserError, check_range
from ...core.progress import Reporter
from ...training.operations import OPERATIONS, needs_labels
from ...training.settings import LIMITS, Settings
from ...training.tables import read_table
from ..origin import LOSSES, describe
from .bundles import read_file
from .by_answers import settle_by_answers
from .by_log import settle_by_log
from .folders import read_folder
from .guesses import Guesses
from .location import Source
from .logs import read_log
from .loss_check import ROUGH, LossCheck
from .models import ImportedModel, model_of
from .options import NO_SPLIT, OTHER_LOSS, ImportOptions
from .pair_files import read_pairs
from .prepared import Prepared
from .saved import Saved
from .scores import PairScores, sample_steps
from .splits import Guess
from .stacked import read_stacked


def prepare_weights(source: Source, options: ImportOptions, reporter: Reporter) -> Prepared:
    saved = _read(source, options.step, reporter)
    _add_users_files(saved, options)
    model = model_of(saved, options)
    modulus, asked = model.network.modulus, options.given()
    if options.loss == OTHER_LOSS:
        del asked["loss"]
    if options.table:
        asked["operation"] = "table"
    operation = asked.get("operation", saved.stated.get("operation", Settings.operation))
    if operation not in OPERATIONS:
        raise UserError(
            f"{saved.name} was trained on {operation!r}. Set --operation to one of {', '.join(OPERATIONS)}, "
            "or give the answers with --table FILE."
        )
    Settings(modulus=modulus, operation=operation)
    labels = _labels(saved, options, operation, modulus) if needs_labels(operation) else None
    guesses = Guesses(saved, modulus, asked, labels)
    guess, checkpoints = _settle(saved, model, guesses, wants_split=options.split != NO_SPLIT)

    # A learning rate that a schedule has run down to zero, say, is as good as unstated.
    recipe = {name: guesses.hints.get(name) for name in ("seed", "lr", "weight_decay")}
    known = {name: value for name, value in recipe.items() if _is_within(name, value)}
    known |= {**model.settings, "operation": guess.table.operation, "pairs": guesses.pairs}
    known |= {"method": options.method, "table": options.table and options.table.name}
    if options.loss != OTHER_LOSS and ("loss" in asked or not saved.logs.keys().isdisjoint(LOSSES)):
        known["loss"] = guess.loss
    if saved.knows_steps:
        known["steps"] = max(checkpoints)
    if guess.split.cut:
        known["train_fraction"] = guess.split.train_fraction
    settings, origin = describe(saved.name, known, model.shapes)
    origin = replace(origin, split_seed=guess.split.split_seed, shuffle=guess.split.shuffle)
    return Prepared(
        settings, guess.task, origin, saved.logs, saved.notes, checkpoints, model.stored, model.graph
    )


def _read(source: Source, step: int | None, reporter: Reporter) -> Saved:
    if source.path.is_file() or (len(source.files) == 1 and not source.is_stacked):
        return read_file(source.files[0], step)
    if step is not None:
        raise UserError(f"--step is for a lone checkpoint, and {source.path} holds a series.")
    return read_stacked(source) if source.is_stacked else read_folder(source, reporter)


def _add_users_files(saved: Saved, options: ImportOptions) -> None:
    if options.log and not saved.knows_steps:
        raise UserError(
            f"{saved.name} does not state its step, so --log cannot be laid beside it. Set --step."
        )
    if options.log:
        saved.logs |= read_log(options.log, saved.notes)
    if options.loss == OTHER_LOSS:
        # They are still curves, but must not be mistaken for the losses that grokfilm measures.
        saved.logs = {f"own_{name}" if name in LOSSES else name: log for name, log in saved.logs.items()}
    if options.split == NO_SPLIT:
        saved.train = saved.test = None
        for name in ("split_seed", "train_fraction"):
            saved.stated.pop(name, None)
    elif options.split:
        saved.train, saved.test = read_pairs(Path(options.split)), None


def _settle(
    saved: Saved, model: ImportedModel, guesses: Guesses, wants_split: bool
) -> tuple[Guess, dict[int, Any]]:
    """How the source was trained, and the checkpoints that belong in the run."""
    sure = {step: read for step, read in model.checkpoints.items() if step != saved.doubtful}
    check = LossCheck(model.network, sure, saved.logs if saved.knows_steps and wants_split else {})
    if check.logged:
        guess, note = settle_by_log(guesses, check)
    else:
        scores = PairScores(model.network, {step: sure[step] for step in sample_steps(list(sure))})
        guess, note = settle_by_answers(guesses, scores, wants_split)
    saved.notes.append(note)
    if saved.doubtful is None:
        return guess, sure
    last = LossCheck(model.network, {saved.doubtful: model.checkpoints[saved.doubtful]}, saved.logs)
    if last.logged and guess.split.cut and last.agrees(guess, ROUGH):
        return guess, model.checkpoints
    saved.notes.append("`model` is left out: it is not in the series, nor where the log ends.")
    return guess, sure


def _labels(saved: Saved, options: ImportOptions, operation: str, modulus: int) -> np.ndarray:
    if options.table:
        answers = read_table(options.table)
        if len(answers) != modulus:
            raise UserError(f"{options.table} has {len(answers)} numbers, and the model has {modulus}.")
        return answers.ravel()
    if saved.label_seed is None:
        subject = OPERATIONS[operation].words.subject
        raise UserError(f"{saved.name} was trained on {subject} and does not store them. Give --table FILE.")
    check_range("label_seed", saved.label_seed, *LIMITS["seed"])
    return np.random.default_rng(saved.label_seed).integers(modulus, size=modulus**2)


def _is_within(name: str, value: object) -> bool:
    low, high = LIMITS[name]
    return type(value) in (int, type(low)) and isinstance(value, int | float) and low <= value <= high
