"""Refuses choices that a run cannot meet, before any work is done."""

from ..core.errors import UserError, check_range
from ..runs.run import Run
from ..training.operations import Arithmetic
from .choices import Choices
from .frequencies import MAX_CLOCKS
from .needs import first_cause
from .parts import parts_of

MAX_NEURONS = 64
NEEDS = {"sum": "logits", "neurons": "neurons", "frequencies": "ring", "reference": "logits"}


def check_choices(choices: Choices, run: Run) -> None:
    parts = parts_of(run)
    for name, need in NEEDS.items():
        if getattr(choices, name) is not None and need not in parts:
            raise UserError(f"Leave out {name}: {first_cause(need, parts)}.")
    check_ranges(choices, run.task.arithmetic, run.architecture.neurons, max(run.settings.steps, run.step))


def check_ranges(choices: Choices, table: Arithmetic, neurons: int, last: int) -> None:
    lists = {
        "sum": (choices.sum, 2, 2, 0, table.modulus - 1),
        "neurons": (choices.neurons, 1, MAX_NEURONS, 0, neurons - 1),
        "frequencies": (choices.frequencies, 1, MAX_CLOCKS, 1, table.period // 2 if table.has_ring else 0),
        "boundaries": (choices.boundaries, 1, 3, 1, last),
    }
    for name, (values, fewest, most, low, high) in lists.items():
        if values is not None:
            check_range(f"The count of numbers in {name}", len(values), fewest, most)
            for value in values:
                check_range(f"Each number in {name}", value, low, high)
    if choices.sum and not table.present[choices.sum]:
        raise UserError(f"{table.written(*choices.sum)} is not in this run's table. Choose another sum.")
    if choices.sum and not table.pairs_on_ring[choices.sum]:
        subject, noun = table.words.subject, table.words.noun
        raise UserError(f"Zero is on no clock of {subject}. Choose a {noun} of two other numbers.")
    if choices.boundaries and list(choices.boundaries) != sorted(set(choices.boundaries)):
        raise UserError(f"boundaries must rise, and {choices.boundaries} do not.")
    if choices.reference is not None:
        check_range("reference", choices.reference, 0, last)
