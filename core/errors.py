"""Errors that the user can put right."""

from collections.abc import Collection
from difflib import get_close_matches


class UserError(Exception):
    """A mistake in the input or the set-up. The message names the cause and the cure."""


def unknown(kind: str, name: object, valid: Collection[str]) -> str:
    """The message for a name that is not among `valid`, with the nearest one that is."""
    nearest = get_close_matches(str(name), list(valid), n=1)
    hint = f"Did you mean {nearest[0]!r}?" if nearest else f"Choose from: {', '.join(valid)}."
    return f"Unknown {kind} {name!r}. {hint}"


def check_choice(kind: str, name: object, valid: Collection[str]) -> None:
    if not isinstance(name, str) or name not in valid:
        raise UserError(unknown(kind, name, valid))


def check_range(name: str, value: object, low: float, high: float) -> None:
    """Require a number from `low` to `high`: a whole one, if both bounds are."""
    whole = isinstance(low, int) and isinstance(high, int)
    in_range = isinstance(value, int | float) and not isinstance(value, bool) and low <= value <= high
    if not in_range or (whole and not isinstance(value, int)):
        kind, form = ("a whole number", ",") if whole else ("a number", "g")
        raise UserError(f"{name} must be {kind} from {low:{form}} to {high:{form}}, not {value!r}.")
