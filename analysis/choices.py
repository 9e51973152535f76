"""What the user may choose about an analysis. Anything left as None is chosen by rule."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from ..core.errors import UserError, check_range
from ..core.files import write_bytes
from ..runs.run import CHOICES, Run
from .frequencies import MAX_CLOCKS
from .needs import first_cause
from .parts import parts_of

MAX_NEURONS = 64
NEEDS = {"sum": "logits", "neurons": "neurons", "frequencies": "ring", "reference": "logits"}


@dataclass(frozen=True)
class Choices:
    sum: tuple[int, int] | None = None
    """The pair that the pictures follow."""
    neurons: tuple[int, ...] | None = None
    """The neurons whose plaids are shown."""
    frequencies: tuple[int, ...] | None = None
    """The clocks that are shown. The key frequencies themselves do not change."""
    reference: int | None = None
    """The step that fixes key frequencies and clock planes; the nearest checkpoint is used."""
    boundaries: tuple[int, ...] | None = None
    """The ends of memorisation, circuit formation and cleanup, or of the first one or two."""

    def __post_init__(self) -> None:
        # Lists and numpy's numbers are welcome, and must give the same key as plain tuples.
        for name, value in asdict(self).items():
            is_list = value is not None and name != "reference"
            plain = np.array(value, ndmin=int(is_list)).tolist()
            object.__setattr__(self, name, tuple(plain) if isinstance(plain, list) else plain)

    def over(self, earlier: "Choices") -> "Choices":
        return replace(earlier, **{name: value for name, value in asdict(self).items() if value is not None})

    def check(self, run: Run) -> None:
        table, last, parts = run.task.arithmetic, max(run.settings.steps, run.step), parts_of(run)
        for name, need in NEEDS.items():
            if getattr(self, name) is not None and need not in parts:
                raise UserError(f"Leave out {name}: {first_cause(need, parts)}.")
        lists = {
            "sum": (self.sum, 2, 2, 0, table.modulus - 1),
            "neurons": (self.neurons, 1, MAX_NEURONS, 0, run.architecture.neurons - 1),
            "frequencies": (self.frequencies, 1, MAX_CLOCKS, 1, table.period // 2 if table.has_ring else 0),
            "boundaries": (self.boundaries, 1, 3, 1, last),
        }
        for name, (values, fewest, most, low, high) in lists.items():
            if values is not None:
                check_range(f"The count of numbers in {name}", len(values), fewest, most)
                for value in values:
                    check_range(f"Each number in {name}", value, low, high)
        if self.sum and not table.present[self.sum]:
            raise UserError(f"{table.written(*self.sum)} is not in this run's table. Choose another sum.")
        if self.sum and not table.pairs_on_ring[self.sum]:
            subject, noun = table.words.subject, table.words.noun
            raise UserError(f"Zero is on no clock of {subject}. Choose a {noun} of two other numbers.")
        if self.boundaries and list(self.boundaries) != sorted(set(self.boundaries)):
            raise UserError(f"boundaries must rise, and {self.boundaries} do not.")
        if self.reference is not None:
            check_range("reference", self.reference, 0, last)

    def save(self, folder: Path) -> None:
        write_bytes(folder / CHOICES, json.dumps(asdict(self)).encode())

    @classmethod
    def saved(cls, folder: Path) -> "Choices":
        if not (folder / CHOICES).exists():
            return cls()
        try:
            return cls(**json.loads((folder / CHOICES).read_bytes()))
        except (ValueError, TypeError):
            raise UserError(
                f"{folder / CHOICES} is damaged. Run: grokfilm analyse {folder} --reset"
            ) from None


BY_RULE = Choices()
