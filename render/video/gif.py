"""Fits a GIF into its budget, giving up what is missed least first."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

from ...core.errors import UserError
from .encoder import write_gif
from .options import GIF_RATES, GIF_WIDTH

NARROWEST = 320


@dataclass(frozen=True)
class Grade:
    width: int
    fps: Fraction
    colours: int = 256

    @property
    def cost(self) -> float:
        """Roughly proportional to the file's size."""
        return self.width**1.5 * float(self.fps) ** 0.8 * self.colours**0.3

    def given_up(self, asked: "Grade") -> str:
        changes = (
            (asked.colours, self.colours, "colours"),
            (float(asked.fps), float(self.fps), "frames a second"),
            (asked.width, self.width, "pixels wide"),
        )
        return ", ".join(f"{now:g} {unit} (not {was:g})" for was, now, unit in changes if now != was)


def ladder(grade: Grade) -> Iterator[Grade]:
    yield grade
    yield (grade := replace(grade, colours=128))
    for fps in map(Fraction, GIF_RATES):
        if fps < grade.fps:
            yield (grade := replace(grade, fps=fps))
    while grade.width > NARROWEST:
        if grade.width <= GIF_WIDTH and grade.colours > 64:
            yield (grade := replace(grade, colours=64))
        yield (grade := replace(grade, width=max(int(grade.width * 0.9) // 32 * 32, NARROWEST)))


def fit_gif(
    target: Path, asked: Grade, budget: int, draw: Callable[[Grade], Sequence[Path]], scratch: Path
) -> Grade:
    """`draw` gives the lossless frames of a grade. Returns the grade that fitted."""
    grades, affordable, size = list(ladder(asked)), float("inf"), 0
    for grade in grades:
        # Grades that the last attempt shows to be hopeless are not worth drawing.
        if grade.cost > 1.1 * affordable and grade != grades[-1]:
            continue
        write_gif(target, draw(grade), grade.colours, scratch)
        size = target.stat().st_size
        if size <= budget:
            return grade
        affordable = grade.cost * budget / size
    raise UserError(
        f"Even at {grades[-1].width} pixels wide this GIF takes {size / 1e6:.2f} MB, over the budget of "
        f"{budget / 1e6:g} MB. Raise --max-size, choose a shorter clip, or use MP4."
    )
