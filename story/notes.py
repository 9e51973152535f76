"""Notes on curves: a few of the user's words, with an arrow at a step."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ..analysis.results import Analysis
from ..core.errors import UserError, as_choice, unknown
from ..core.steps import as_step
from .curves import Curve
from .labels import as_prose

MAX_LENGTH = 60
_TYPED = re.compile(r"(?:(?P<measure>[^@:]+)@)?(?P<step>[^@:]+):(?P<text>.+)", re.DOTALL)


@dataclass(frozen=True)
class Note:
    step: int
    text: str
    """The user's own text. It is never markup, and is not translated."""
    measure: str | None = None
    """The curve that it belongs to. With none, it is drawn on every step axis."""

    def target(self, curves: Sequence[Curve]) -> tuple[Curve, float] | None:
        """The curve that the arrow touches, and its height there. None if the note is not for these curves.

        A note that names no measure takes the test curve, or else the first.
        """
        reaching = [c for c in curves if len(c.steps) and c.steps[0] <= self.step <= c.steps[-1]]
        if self.measure:
            reaching = [curve for curve in reaching if curve.name == self.measure]
        if not reaching:
            return None
        curve = next((curve for curve in reaching if curve.name.startswith("test_")), reaching[0])
        return curve, float(np.interp(self.step, curve.steps, curve.values))


def check_notes(typed: Iterable[str]) -> None:
    """Refuse what is not written as STEP:TEXT or MEASURE@STEP:TEXT. This needs no run."""
    for each in typed:
        _parts(each)


def notes_of(run: Analysis, typed: Iterable[str] = ()) -> list[Note]:
    """The recorder's marks and the notes given as an option, in order of step."""
    notes = [Note(int(step), _shortened(text)) for step, text in run.marks]
    notes += typed_notes(typed, run.curve_names, lambda step: step_named(run, step))
    return sorted(dict.fromkeys(notes), key=lambda note: note.step)


def typed_notes(typed: Iterable[str], measures: Collection[str], step_of: Callable[[str], int]) -> list[Note]:
    notes = []
    for measure, named, text in map(_parts, typed):
        try:
            step = step_of(named)
        except UserError as error:
            raise UserError(f"The note {text!r}: {error}") from None
        curve = as_choice("measure for a note", measure, measures) if measure else None
        notes.append(Note(step, text, curve))
    return notes


def step_named(run: Analysis, step: object) -> int:
    """A number; start, grokking or end; or a phase, which stands for its end."""
    last = max(int(run.steps[-1]), run.story.phases[-1].end)
    step = as_step(step)
    if isinstance(step, int) and not isinstance(step, bool):
        if not 0 <= step <= last:
            raise UserError(f"step must be a whole number from 0 to {last:,}, not {step}.")
        return step
    named = {"start": 0, **{phase.name.replace(" ", "-"): phase.end for phase in run.story.phases}}
    named |= {"grokking": run.story.grokking_step, "end": last}
    reached = {name: int(at) for name, at in named.items() if at is not None}
    name = str(step).strip().lower().replace(" ", "-").replace("memorization", "memorisation")
    name = "circuit-formation" if name == "circuit" else name
    if name not in reached:
        raise UserError(f"{unknown('step for this run', step, reached)} A number works too.")
    return reached[name]


def _parts(typed: str) -> tuple[str | None, str, str]:
    match = _TYPED.fullmatch(str(typed).strip())
    if not match or not (text := as_prose(match["text"])):
        raise UserError(
            f'A note is a step and some words, such as "5000: rate halved" or "test_loss@5000: peak", '
            f"not {typed!r}."
        )
    if len(text) > MAX_LENGTH:
        raise UserError(f"A note has at most {MAX_LENGTH} characters, and {text[:20]!r}… has {len(text)}.")
    return match["measure"], match["step"].strip(), text


def _shortened(text: str) -> str:
    text = as_prose(text)
    return text if len(text) <= MAX_LENGTH else text[: MAX_LENGTH - 1] + "…"
