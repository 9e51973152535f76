"""Training steps as users give them in options."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from .errors import UserError, check_range


def first_and_last(given: object) -> tuple[int, int]:
    """The two steps of `between`."""
    first, last = as_steps("between", given, 2)
    if not (isinstance(first, int) and isinstance(last, int) and 0 <= first < last):
        raise UserError(f"between takes an earlier step and then a later one, not {(first, last)}.")
    return first, last


def as_several(given: Any) -> Sequence[object]:
    return given if isinstance(given, tuple | list | range) or np.ndim(given) else [given]


def as_steps(name: str, given: object, most: int) -> tuple[object, ...]:
    check_range(f"The count of steps in {name}", len(as_several(given)), 2, most)
    return tuple(map(as_step, as_several(given)))


def as_step(step: object) -> object:
    """5000, "5,000", 5e3 and numpy's 5000 are one step, and must give one key."""
    if isinstance(step, float) and step.is_integer():
        step = int(step)
    digits = re.fullmatch(r"-?\d{1,12}", re.sub(r"[,_]", "", str(step)))
    return int(digits[0]) if digits else step
