"""Parameter types and messages that several commands share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from cyclopts import Parameter

from ..analysis.choices import Choices
from ..core.products import Result

FLAT = Parameter(name="*")
Numbers = Annotated[tuple[int, ...] | None, Parameter(consume_multiple=True)]


@FLAT
@dataclass(frozen=True)
class Featured:
    sum: tuple[int, int] | None = None
    """The pair to follow, such as --sum 85 68."""
    neurons: Numbers = None
    """The neurons whose plaids are shown."""
    frequencies: Numbers = None
    """The clocks that are shown."""

    def choices(self, reference: int | None = None, boundaries: tuple[int, ...] | None = None) -> Choices:
        return Choices(self.sum, self.neurons, self.frequencies, reference, boundaries)


NOTHING_FEATURED = Featured()


def announce(results: Sequence[Result]) -> None:
    if not any(result.made or result.stale for result in results):
        print("Nothing to do: everything is up to date.")
    for result in results:
        is_left = result.stale or result.path in result.left
        state = "made" if result.made else "left" if is_left else "kept"
        print(f"{state}  {result.path}")
