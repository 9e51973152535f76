"""Claims and facts: named functions of a run, which say what they need from it.

    @claim("test_loss")
    def test_loss_is_low(run: Analysis) -> object:
        return run.curve("test_loss").values[-1] < 0.1

Code calls it as `test_loss_is_low(run)`, and a script uses it as `{% if test_loss_is_low %}`. The needs are
those of `Analysis.has`. For a run that lacks one, a claim is false and a fact is "unknown".
"""

from collections.abc import Callable
from dataclasses import dataclass

from ..analysis.results import Analysis
from .words import text


@dataclass(frozen=True)
class Claim:
    test: Callable[[Analysis], object]
    needs: tuple[str, ...]

    def __call__(self, run: Analysis) -> bool:
        return run.has(*self.needs) and bool(self.test(run))


@dataclass(frozen=True)
class Fact:
    words: Callable[[Analysis], str | None]
    """None if the run has no such thing."""
    needs: tuple[str, ...]

    def __call__(self, run: Analysis) -> str:
        words = self.words(run) if run.has(*self.needs) else None
        return text("speech.unknown") if words is None else words


def claim(*needs: str) -> Callable[[Callable[[Analysis], object]], Claim]:
    return lambda test: Claim(test, needs)


def fact(*needs: str) -> Callable[[Callable[[Analysis], str | None]], Fact]:
    return lambda words: Fact(words, needs)
