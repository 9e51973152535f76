"""What a source may have been trained on: what it and the user say, and the usual alternatives."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ...core.errors import UserError, check_range
from ...training.operations import needs_labels
from ...training.settings import LIMITS, Settings
from ...training.task import Task
from .options import as_flags
from .saved import Saved
from .scores import PairScores
from .splits import (
    NO_FLUKE,
    Guess,
    Split,
    as_indices,
    pairs_shown_by,
    stored_split,
    table_of,
    usual_splits,
    usual_tables,
)

SHUFFLE_OPTIONS = ("split_seed", "train_fraction")


class Guesses:
    def __init__(
        self, saved: Saved, modulus: int, asked: Mapping[str, Any], labels: np.ndarray | None
    ) -> None:
        self.name, self.modulus, self.asked, self._labels = saved.name, modulus, asked, labels
        self.hints = {**saved.stated, **asked}
        """The user's options overrule the source's config."""
        for name, limit in {"split_seed": "seed", "train_fraction": "train_fraction"}.items():
            if name in self.hints:
                check_range(f"The {name} of {saved.name}", self.hints[name], *LIMITS[limit])
        self._train, self._test = (
            None if pairs is None else as_indices(pairs, modulus, f"The {part} pairs of {saved.name}")
            for part, pairs in (("training", saved.train), ("test", saved.test))
        )
        used = [pairs for pairs in (self._train, self._test) if pairs is not None]
        shown = pairs_shown_by(np.concatenate(used), modulus) if used else "all"
        self.pairs: str = asked.get("pairs", shown)
        self.table = self._table(self.hints.get("operation", Settings.operation))
        self.stated = self._stated()
        """None if the options and the source do not say enough together."""
        if self.stated and self.stated.contradicts(asked):
            raise UserError(f"{saved.name} stores another split. Leave out the options for the split.")

    @property
    def has_stored_split(self) -> bool:
        return self._train is not None

    def on(self, table: Task) -> Guess:
        """The stated split, or else none, with another table's answers."""
        return self._stated(table) or Guess(table, Split(table.pairs, 0), self._loss)

    def usual(self, scores: PairScores, loss: str | None = None) -> Iterator[list[Guess]]:
        """In families that differ only in where the shuffled pairs are cut."""
        for table in self.learnt_tables(scores) or [self.table]:
            if self.has_stored_split:
                yield [Guess(table, self.on(table).split, loss or self._loss)]
                continue
            for splits in usual_splits(table, self.hints):
                yield [Guess(table, split, loss or self._loss) for split in splits]

    def learnt_tables(self, scores: PairScores) -> list[Task]:
        """Those of which some checkpoint gets more right than chance allows, the best known first."""
        from scipy.stats import binom

        counts = {}
        tables = {table.operation: table for table in self._usual_tables()}
        for operation, table in tables.items():
            most = max(int(right.sum()) for right in scores.right(table).values())
            # Always giving the commonest answer is no sign of learning.
            luck = np.bincount(table.answers[table.pairs]).max() / len(table.pairs)
            if binom.sf(most - 1, len(table.pairs), luck) < NO_FLUKE:
                counts[operation] = most
        return [tables[operation] for operation in sorted(counts, key=lambda operation: -counts[operation])]

    def advice(self) -> str:
        """What the user can still say of the split. It never names an option that was given."""
        if "split" in self.asked:
            return f"Check that {self.asked['split']} holds the training pairs"
        if self.has_stored_split:
            return "Give the training pairs with --split FILE"
        missing = [as_flags({name: ""}).strip() for name in SHUFFLE_OPTIONS if name not in self.asked]
        if not missing:
            return "Give the training pairs with --split FILE instead"
        shuffle = "" if "shuffle" in self.asked else " (with --shuffle torch for torch.randperm)"
        return f"Set {' and '.join(missing)}{shuffle}, or --split FILE"

    @property
    def _loss(self) -> str:
        return self.hints.get("loss", Settings.loss)

    def _table(self, operation: str) -> Task:
        return table_of(
            self.modulus, operation, self.pairs, self._labels if needs_labels(operation) else None
        )

    def _usual_tables(self) -> Iterator[Task]:
        yield self.table
        stored = [pairs for pairs in (self._train, self._test) if pairs is not None]
        for table in usual_tables(self.modulus, self.pairs):
            if all(np.isin(pairs, table.pairs).all() for pairs in stored):
                yield table

    def _stated(self, table: Task | None = None) -> Guess | None:
        table, hints = table or self.table, self.hints
        if self._train is not None:
            return Guess(table, stored_split(self._train, self._test, table, hints, self.name), self._loss)
        if not all(name in hints for name in SHUFFLE_OPTIONS):
            return None
        shuffle = hints.get("shuffle", "python")
        return Guess(
            table, Split.shuffled(table, hints["train_fraction"], hints["split_seed"], shuffle), self._loss
        )
