"""Errors that the user can put right."""

import unicodedata
from collections.abc import Collection
from difflib import get_close_matches
from numbers import Real
from typing import Any


class UserError(Exception):
    """A mistake in the input or the set-up. The message names the cause and the cure."""


def _folded(name: object) -> str:
    return unicodedata.normalize("NFKC", str(name)).strip().casefold().replace("-", "_")


def nearest(name: object, valid: Collection[str]) -> str | None:
    spellings = {_folded(each): each for each in valid}
    return next((spellings[match] for match in get_close_matches(_folded(name), list(spellings), n=1)), None)


def unknown(kind: str, name: object, valid: Collection[str]) -> str:
    """The message for a name that is not among `valid`, with the nearest one that is."""
    near = nearest(name, valid)
    hint = f"Did you mean {near!r}?" if near else f"Choose from: {', '.join(valid)}."
    return f"Unknown {kind} {name!r}. {hint}"


def as_choice(kind: str, name: object, valid: Collection[str], where: object = None) -> str:
    """The valid name that the user means, whatever the capitals, and with - or _ between its words."""
    for each in valid:
        if isinstance(name, str) and _folded(name) == _folded(each):
            return each
    message = unknown(kind, name, valid)
    raise UserError(message if where is None else f"{where}: {message}")


def check_choice(kind: str, name: object, valid: Collection[str]) -> None:
    if not isinstance(name, str) or name not in valid:
        raise UserError(unknown(kind, name, valid))


def check_range(name: str, value: object, low: float, high: float) -> None:
    """Require a number from `low` to `high`: a whole one, if both bounds are."""
    whole = isinstance(low, int) and isinstance(high, int)
    in_range = isinstance(value, int | float) and not isinstance(value, bool) and low <= value <= high
    if not in_range or (whole and not isinstance(value, int)):
        kind, form = ("a whole number", ",") if whole else ("a number", "g")
        wanted = f"{kind} from {low:{form}} to {high:{form}}" if low != high else low
        raise UserError(f"{name} must be {wanted}, not {value!r}.")


def as_number(name: str, value: object, low: float, high: float) -> Any:
    """In the type of its bounds, so that 20000, 2e4 and numpy's 20000 are one value and give one key."""
    if isinstance(value, Real) and not isinstance(value, int):
        value = int(float(value)) if float(value).is_integer() else float(value)
    check_range(name, value, low, high)
    return type(low)(value)  # type: ignore[arg-type]


def as_float(value: Any, name: str) -> float:
    """From a number of any kind, or an array or tensor that holds one."""
    try:
        # torch warns of float() on a tensor that has a gradient, and item() does not.
        return float(value.item() if hasattr(value, "item") else value)
    except (TypeError, ValueError, RuntimeError):
        found = f"an array of shape {tuple(value.shape)}" if hasattr(value, "shape") else repr(value)[:40]
        raise UserError(f"{name} must be one number, not {found}.") from None


def check_flag(name: str, value: object) -> None:
    """Any text is true to Python, even "no"."""
    if value not in (True, False):
        raise UserError(f"{name} must be True or False, not {value!r}.")
