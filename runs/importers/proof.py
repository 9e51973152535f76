"""Settles the operation and the split of a source, and proves them against its own logged losses.

A wrong split would ruin every measure without a sign, so nothing here is assumed in silence.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from ...core.errors import UserError, check_range
from ...training.operations import modulus_fault
from ...training.settings import LIMITS
from ...training.task import Task
from .options import as_flags
from .saved import Saved
from .splits import Split, stored_split, usual_fractions, usual_shuffles
from .witness import Witness, claims_at, difference, doubt, misses, probes

CLOSE = 2e-3
ROUGH = 0.1
"""Enough for a split that is stated outright, since a log made in bfloat16 or TF32 is no closer."""
CLEAR_LEAD = 5
NO_FLUKE = 1e-9
SAY_SPLIT = "--split-seed and --train-fraction (with --shuffle torch for torch.randperm), or --split FILE"


@dataclass(frozen=True)
class Reading:
    """One account of what the source was trained on."""

    operation: str
    split: Split

    def options(self) -> dict[str, Any]:
        made = ("split_seed", "train_fraction", "shuffle")
        return {"operation": self.operation} | {name: getattr(self.split, name) for name in made}

    def flags(self) -> str:
        options = {"operation": self.operation} if self.split.split_seed is None else self.options()
        return as_flags({name: value for name, value in options.items() if value != "python"})

    def contradicts(self, options: Mapping[str, Any]) -> bool:
        return any(options.get(name, value) != value for name, value in self.options().items())


class Proof:
    def __init__(
        self, saved: Saved, modulus: int, asked: Mapping[str, Any], labels: np.ndarray | None
    ) -> None:
        self.saved, self.modulus, self.asked = saved, modulus, asked
        self.hints = {**saved.stated, **asked}
        steps = sorted(set(saved.checkpoints) - {saved.doubtful})
        logged = [step for step in steps if saved.knows_steps and claims_at(step, saved.logs)]
        chosen = {step: saved.checkpoints[step] for step in probes(logged or steps)}
        self.claims = [claim for step in probes(logged) for claim in claims_at(step, saved.logs)]
        self.witness = cache(lambda operation: Witness.of(chosen, self._table(operation)))
        self.labels = labels
        self.stored = None
        if saved.train is not None:
            self.stored = stored_split(saved.train, saved.test, modulus, self.hints, saved.name)

    def settle(self) -> Reading:
        stated = self._stated()
        if stated and stated.contradicts(self.asked):
            raise UserError(f"{self.saved.name} stores another split. Leave out the options for the split.")
        return self._by_log(stated) if self.claims else self._by_fit(stated)

    def reproduces_log(self, reading: Reading, step: int) -> bool:
        """For a checkpoint other than those that settled the reading."""
        claims, split = claims_at(step, self.saved.logs), reading.split
        witness = Witness.of({step: self.saved.checkpoints[step]}, self._table(reading.operation))
        found = witness.recomputed(claims, split.order, np.array([split.cut]))
        return bool(claims) and misses(claims, found, ROUGH).max() <= 1

    def _table(self, operation: str) -> Task:
        return Task(self.modulus, np.empty(0), operation, self.labels if operation == "random" else None)

    def _stated(self) -> Reading | None:
        """What the options and the source say, if together they say enough."""
        operation, hints = self.hints.get("operation", "add"), self.hints
        for name, limit in {"split_seed": "seed", "train_fraction": "train_fraction"}.items():
            if name in hints:
                check_range(f"The {name} of {self.saved.name}", hints[name], *LIMITS[limit])
        if self.stored:
            return Reading(operation, self.stored)
        if not {"split_seed", "train_fraction"} <= hints.keys():
            return None
        made = hints["train_fraction"], hints["split_seed"], hints.get("shuffle", "python")
        return Reading(operation, Split.shuffled(self.modulus, *made))

    def _rivals(self) -> Iterator[list[Reading]]:
        """The usual readings, in families that differ only in where the shuffled pairs are cut."""
        p, fractions = self.modulus, usual_fractions(self.modulus, self.hints).values()
        usual = ("add", "subtract", "multiply", "random")
        operations = [name for name in usual if not modulus_fault(name, p)]
        for operation in operations:
            if operation == "random" and self.labels is None:
                continue
            if self.stored:
                yield [Reading(operation, self.stored)]
                continue
            for made in usual_shuffles(self.hints):
                yield [Reading(operation, Split.shuffled(p, fraction, *made)) for fraction in fractions]

    def _recomputed(self, family: list[Reading]) -> np.ndarray:
        cuts = np.array([reading.split.cut for reading in family])
        return self.witness(family[0].operation).recomputed(self.claims, family[0].split.order, cuts)

    def _fitting(self, family: list[Reading], tolerance: float = CLOSE) -> list[tuple[float, Reading]]:
        """Those that agree with the log, each with its doubt."""
        missed = misses(self.claims, self._recomputed(family), tolerance)
        doubts = doubt(self.claims, missed)
        return [(doubts[i], family[i]) for i in np.flatnonzero(missed.max(0) <= 1)]

    def _by_log(self, stated: Reading | None) -> Reading:
        name, notes = self.saved.name, self.saved.notes
        kinds = {claim.name for claim in self.claims}
        logs = "logged " + ("training and test losses" if len(kinds) > 1 else min(kinds).replace("_", " "))
        own = min((doubt for doubt, _ in self._fitting([stated])), default=np.inf) if stated else np.inf
        rivals = (
            [fit for family in self._rivals() for fit in self._fitting(family)] if own > CLEAR_LEAD else []
        )
        leader = _leader(rivals)
        if stated and own < np.inf and not (leader and _leads(min(doubt for doubt, _ in rivals), own)):
            notes.append(f"The weights reproduce the {logs}.")
            return stated
        problem = (
            f"{name} does not match {stated.flags()}." if stated else f"{name} does not state its split."
        )
        allowed = [fit for fit in rivals if not fit[1].contradicts(self.asked)]
        if (not leader or not leader.contradicts(self.asked)) and (found := _leader(allowed)):
            notes.append(f"{problem} A search found that {found.flags()} reproduces its {logs}.")
            return found
        problem += f" {self._difference(stated)}" if stated else ""
        if leader:
            raise UserError(f"{problem}\nThese options reproduce its log: {leader.flags()}")
        if stated and self._fitting([stated], ROUGH):
            notes.append(f"The weights reproduce the {logs} only roughly. {self._difference(stated)}")
            return stated
        if rivals:
            raise UserError(f"{problem}\nSeveral splits reproduce its {logs}. Set {SAY_SPLIT}.")
        cure = "--operation" if self.stored else f"--operation, {SAY_SPLIT}"
        raise UserError(f"{problem}\nNothing usual reproduces its {logs}. Set {cure}.")

    def _difference(self, reading: Reading) -> str:
        return difference(self.claims, self._recomputed([reading]))

    def _by_fit(self, stated: Reading | None) -> Reading:
        """With no log, the pairs that a checkpoint gets right can still show up a wrong reading."""
        name = self.saved.name
        if not stated:
            raise UserError(
                f"{name} has no stored split and no logged losses to find it by. Set {SAY_SPLIT}."
            )
        better = self._plainly_better(stated) or self._plainly_larger(stated)
        if better and better.contradicts(self.asked):
            raise UserError(
                f"{name} does not match {stated.flags()}, going by the pairs that it gets right.\n"
                f"These options suit it: {better.flags()}"
            )
        found = f" Its right answers show {better.flags()}." if better else ""
        self.saved.notes.append(f"{name} has no logged losses, so the split cannot be proved.{found}")
        return better or stated

    def _plainly_better(self, stated: Reading) -> Reading | None:
        """One whose training pairs some checkpoint has all right, beyond chance, while `stated` has not."""
        p, train = self.modulus, stated.split.train
        failing = [
            s for s, right in self.witness(stated.operation).right.items() if right[train].mean() < 0.95
        ]
        best, least = None, np.log(NO_FLUKE)
        for family in self._rivals() if failing else ():
            for step in failing:
                right = self.witness(family[0].operation).right[step]
                run = _leading(right[family[0].split.order])
                luck = max(right.mean(), right[train].mean(), 1 / p)
                for reading in family:
                    # A model that has learned another operation whole says nothing against the split.
                    is_same_split = Reading(stated.operation, reading.split).options() == stated.options()
                    is_other_rule = is_same_split and reading.operation != stated.operation
                    chance = reading.split.cut * np.log(1 / p if is_other_rule else luck)
                    if reading.split.cut <= run and chance < least:
                        best, least = reading, chance
        return best

    def _plainly_larger(self, stated: Reading) -> Reading | None:
        """The same shuffle cut later, if a checkpoint has the first test pairs all right, beyond chance."""
        split = stated.split
        fractions = usual_fractions(self.modulus, self.hints)
        for right in () if self.stored else self.witness(stated.operation).right.values():
            run = _leading(right[split.order])
            cut = max((cut for cut in fractions if split.cut < cut <= run), default=split.cut)
            if right[split.order[split.cut :]].mean() ** (cut - split.cut) < NO_FLUKE:
                return Reading(stated.operation, replace(split, cut=cut, train_fraction=fractions[cut]))
        return None


def _leading(right: np.ndarray) -> int:
    """How many come before the first that is wrong."""
    return int(np.append(right, False).argmin())


def _leads(doubt: float, rival: float) -> bool:
    """The worse both match, the more of the gap between them is noise."""
    return rival > CLEAR_LEAD * doubt**2


def _leader(fits: list[tuple[float, Reading]]) -> Reading | None:
    """The reading of least doubt, if no other comes near it."""
    ranked = sorted(fits, key=lambda fit: fit[0])
    is_clear = len(ranked) == 1 or (ranked and _leads(ranked[0][0], ranked[1][0]))
    return ranked[0][1] if is_clear else None
