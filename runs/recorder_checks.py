"""What a Recorder is told of the task, and the checks that keep a recording true to its loop."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import numpy as np

from ..core.errors import UserError
from ..training.arrays import Arrays
from ..training.operations import HOLE, needs_labels
from ..training.settings import CHOICES, Settings
from ..training.task import Task
from .importers.loss_check import ROUGH, LossCheck
from .importers.saved import numbers
from .importers.scores import PairScores, sample_steps
from .importers.splits import Guess, Split, as_indices, pairs_shown_by, stored_split, table_of, usual_tables
from .networks.modules import undisturbed
from .origin import Origin, describe
from .run import Run

SOURCE = "a training loop"
SAME_WEIGHTS = 1e-4
"""A replayed step's weights may differ by this share, since a GPU does not repeat its rounding."""
RELATED_WEIGHTS = 0.5
"""Weights whose cosine with the last checkpoint's falls this far short of the usual are another's."""
LEARNT = 0.5
"""No two operations agree on this share of the pairs."""


class Recipe:
    def __init__(self, stated: Mapping[str, Any], train: Any, labels: Any) -> None:
        stated = {name: value for name, value in stated.items() if value is not None}
        if labels is not None:
            stated.setdefault("operation", "table")
        tidy = Settings(**stated)
        self.known = {name: getattr(tidy, name) for name in stated}
        if needs_labels(tidy.operation) != (labels is not None):
            raise UserError("labels go with operation='random' or 'table', which need them.")
        self._train = None if train is None else numbers(train, "train", whole=True)
        self._labels = None if labels is None else numbers(labels, "labels", whole=True).ravel()

    def describe(
        self, of_network: Mapping[str, Any], shapes: Mapping[str, Sequence[int]]
    ) -> tuple[Settings, Task, Origin]:
        known = {"method": None, "steps": 1} | self.known | dict(of_network)
        if "modulus" not in known:
            settings, origin = describe(SOURCE, known, shapes)
            return settings, Task(settings.modulus, np.empty(0, np.int64)), origin
        known.setdefault("operation", Settings.operation)
        p, labels = Settings(**known).modulus, self._labels
        if labels is not None and (len(labels) != p * p or labels.min() < HOLE or labels.max() >= p):
            raise UserError(f"labels must hold an answer below {p} for each of the {p * p:,} pairs.")
        train = None if self._train is None else as_indices(self._train, p, "The training pairs")
        known.setdefault("pairs", "all" if train is None or labels is not None else pairs_shown_by(train, p))
        table = table_of(p, known["operation"], known["pairs"], labels)
        split = Split(table.pairs, 0)
        if train is not None:
            split = stored_split(train, None, table, known, "this loop")
            known["train_fraction"] = split.train_fraction
        settings, origin = describe(SOURCE, known, shapes)
        origin = replace(origin, split_seed=split.split_seed, shuffle=split.shuffle)
        return settings, Guess(table, split).task, origin

    def suits(self, run: Run, settings: Settings, task: Task) -> bool:
        """Whether `run` was recorded with this recipe."""
        assert run.origin
        old, new = asdict(run.settings), asdict(settings)
        free = {"steps"} if "loss" in self.known else {"steps", "loss"}
        if run.is_log_only:
            # Its first checkpoint shows the sizes, and may show the modulus.
            free |= set(run.origin.unknown) - self.known.keys()
        is_same = all(old[name] == new[name] for name in old.keys() - free)
        if "modulus" in run.origin.unknown:
            return is_same
        return (
            is_same
            and np.array_equal(run.task.test, task.test)
            and np.array_equal(run.task.answers, task.answers)
        )


def check_continues(run: Run, step: int, arrays: Arrays) -> None:
    """That a loop which is resumed is the one that made `run`, and not another experiment."""
    if step in run.checkpoints:
        old, new = _vectors(run.weights(step), arrays)
        if np.linalg.norm(new - old) > SAME_WEIGHTS * np.linalg.norm(old):
            raise UserError(f"At step {step:,} the weights differ from those recorded in {run.folder}.")
    elif step > run.step:
        old, new = _vectors(run.weights(run.step), arrays)
        # An early checkpoint has little in common with any later one, so the recording sets its own bar.
        earlier = [each for each in run.steps if each <= 2 * run.step - step]
        if not earlier:
            return
        before, _ = _vectors(run.weights(earlier[-1]), arrays)
        if len(before) == len(old) and _cosine(old, new) < RELATED_WEIGHTS * _cosine(before, old):
            raise UserError(
                f"The weights at step {step:,} do not follow from those at step {run.step:,} in {run.folder}."
            )


def with_shown_operation(run: Run) -> Run:
    """For a loop that did not name its operation: the run with the one that its network has learnt."""
    p, task, taught = run.settings.modulus, run.task, _taught(run)
    with undisturbed():
        guesses = run.network.at(run.step).logits(taught).argmax(1).numpy()
    tables = [table for table in usual_tables(p, run.settings.pairs) if (table.answers[taught] != HOLE).all()]
    best = max(tables, key=lambda table: (guesses == table.answers[taught]).mean())
    if (guesses == best.answers[taught]).mean() < LEARNT or (guesses == task.answers[taught]).mean() > LEARNT:
        return run
    return run.with_task(replace(best, train=task.train))


def has_learnt_another_task(run: Run) -> bool:
    scores = PairScores(run.network, {step: partial(run.weights, step) for step in sample_steps(run.steps)})
    return scores.show_another_task(run.task, _taught(run))


def _taught(run: Run) -> np.ndarray:
    return run.task.train if run.has_split else run.task.pairs


def with_checked_loss(run: Run) -> tuple[Run, str | None]:
    """The run with the kind of loss that its log shows, and how the log differs if it matches none."""
    assert run.origin
    check = LossCheck(run.network, {step: partial(run.weights, step) for step in run.steps}, run.logged())
    if not check.logged or not run.has_split:
        return run, None
    task = run.task
    split = Split(np.concatenate([task.train, task.test]), len(task.train))
    is_stated = "loss" not in run.origin.unknown
    guesses = [Guess(task, split, loss) for loss in ([run.settings.loss] if is_stated else CHOICES["loss"])]
    for minibatches in (False, True):
        # A minibatch's loss has only to be high enough, which says little of its kind.
        for guess in guesses if not minibatches or check.has_test_loss else guesses[:1]:
            if check.agrees(guess, ROUGH, minibatches):
                origin = replace(run.origin, unknown=[name for name in run.origin.unknown if name != "loss"])
                return replace(
                    run, settings=replace(run.settings, loss=guess.loss), origin=origin
                ).commit(), None
    return run, check.worst_difference(guesses[0])


def _vectors(one: Arrays, other: Arrays) -> list[np.ndarray]:
    names = sorted(one.keys() & other.keys())
    return [np.concatenate([arrays[name].ravel() for name in names]) for arrays in (one, other)]


def _cosine(one: np.ndarray, other: np.ndarray) -> float:
    return float(one @ other / max(np.linalg.norm(one) * np.linalg.norm(other), 1e-30))
