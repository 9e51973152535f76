"""The runs of one figure, and how the options divide them into recipes, series and a baseline."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ...core.errors import UserError, as_choice, check_range, unknown
from ...core.steps import as_step
from ...story import recipes, settings, wording
from ...story.measures import MEASURES
from ...story.notes import Note, typed_notes
from ...story.recipes import Group, Member, grouped, values_in
from .catalogue import SWEEP_FIGURES, SWEEP_MEASURE_FIGURES, Entry, measure_figure
from .options import FigureOptions

MAX_PANELS, MAX_SERIES = 24, 9
MOST_IN_ONE_PANEL = 6
"""More recipes than this, over several settings, get a panel for each series."""
LACKING = {"keys": "no run has key frequencies", "judged": "no run shows whether it generalised"}


@dataclass(frozen=True)
class Cohort:
    folder: Path
    members: Sequence[Member]
    missing: int
    """Runs that belong here and have nothing to show."""
    options: FigureOptions
    chosen_by: Sequence[str] = ()
    """The settings by which these runs were picked from more."""

    def __post_init__(self) -> None:
        _ = self.baseline, self.notes

    def values(self, setting: str) -> list[Any]:
        return values_in(self.members, setting)

    @cached_property
    def _asked(self) -> list[str]:
        differing = [name for name in self.members[0].stated if len(self.values(name)) > 1]
        valid = list(dict.fromkeys([*differing, "seed"]))
        if "method" in (self.options.against or ()) and "method" not in valid:
            raise UserError(
                "These runs do not differ in method. Name one with method= when you record or train."
            )
        return list(
            dict.fromkeys(as_choice("swept setting", name, valid) for name in self.options.against or ())
        )

    @cached_property
    def varied(self) -> list[str]:
        """The settings that tell the recipes apart."""
        return recipes.varied_in(self.members, first=self._asked)

    @cached_property
    def axes(self) -> list[str]:
        """The settings to compare by, in order: those asked for, the method, then those with most values."""
        others = sorted(self.varied, key=lambda name: (name != "method", -len(self.values(name))))
        return list(dict.fromkeys([*self._asked, *others])) or ["seed"]

    @property
    def against(self) -> str:
        return self.axes[0]

    @cached_property
    def baseline(self) -> Any:
        """The value of `against` that the others are measured from."""
        values, asked = self.values(self.against), self.options.baseline
        if asked is None:
            return values[0]
        names = {settings.value_alone(self.against, value): value for value in values}
        for name, value in names.items():
            if asked.strip().casefold() == name.casefold() or _is_number(asked, value):
                return value
        raise UserError(unknown(f"baseline {settings.axis_name(self.against)}", asked, names))

    @cached_property
    def compared(self) -> list[Any]:
        """The values of `against`. Numbers keep their order; among names, the baseline comes first."""
        values = self.values(self.against)
        return values if self.is_numeric else sorted(values, key=lambda value: value != self.baseline)

    @property
    def is_numeric(self) -> bool:
        return all(isinstance(value, int | float) for value in self.values(self.against))

    @cached_property
    def recipes(self) -> list[Group]:
        groups = grouped(self.members, self.varied)
        return groups if self.is_numeric else sorted(groups, key=lambda g: self.value_of(g) != self.baseline)

    @cached_property
    def series(self) -> list[Group]:
        """Runs that differ only in `against` and the seed."""
        return grouped(self.members, [name for name in self.varied if name != self.against])

    def value_of(self, recipe: Group) -> Any:
        return recipe.members[0].stated[self.against]

    def recipes_in(self, series: Group) -> list[Group]:
        return [recipe for recipe in self.recipes if recipe.members[0] in series.members]

    def baseline_of(self, recipe: Group) -> Group | None:
        """The recipe that differs from this one only in having the baseline's value. It may be itself."""
        if self.against not in self.varied:
            return None
        series = next(series for series in self.series if recipe.members[0] in series.members)
        return next(
            (other for other in self.recipes_in(series) if self.value_of(other) == self.baseline), None
        )

    @property
    def in_one_panel(self) -> bool:
        few = len(self.recipes) <= MOST_IN_ONE_PANEL or self.against not in self.varied
        return few or len(self.series) == 1 or len(self.series) > MAX_PANELS

    @cached_property
    def own_measures(self) -> list[str]:
        names = (name for member in self.members for name in member.curves)
        return [name for name in dict.fromkeys(names) if name not in MEASURES]

    @cached_property
    def figures(self) -> dict[str, Entry]:
        """The whole set: grokfilm's figures, and one for each of the user's own measures."""
        entries = dict(SWEEP_FIGURES)
        for measure in self.own_measures:
            entries[wording.free_name(measure, entries)] = measure_figure(measure)
        return entries

    @cached_property
    def entries(self) -> dict[str, Entry]:
        """The whole set, and each of grokfilm's measures alone, such as test-loss."""
        return SWEEP_MEASURE_FIGURES | self.figures

    @cached_property
    def notes(self) -> list[Note]:
        """Those given as an option. Runs reach their phases at different steps, so only numbers will do."""

        def step_of(step: str) -> int:
            number: Any = as_step(step)
            check_range("The step of a note on many runs", number, 0, max(m.last for m in self.members))
            return number

        return typed_notes(self.options.note, [*MEASURES, *self.own_measures], step_of)

    @property
    def own_words(self) -> list[str]:
        marks = [note.text for member in self.members for note in member.notes]
        names = [str(value) for setting in ("method", "run") for value in self.values(setting) if value]
        return [
            *names,
            *marks,
            *(note.text for note in self.notes),
            *self.own_measures,
        ]

    def needs_panels(self, entry: Entry) -> bool:
        if entry.layout == "cells":
            return len(self.axes) > 2
        return entry.layout == "colours" and not self.in_one_panel

    def obstacle(self, name: str) -> str | None:
        """Why these runs cannot give that figure, if they cannot."""
        entry = self.entries[name]
        needs = (entry.measure,) if entry.measure else entry.needs
        for need in needs:
            if not any(member.has(need) for member in self.members):
                return LACKING.get(need, f"no run has {need}")
        if "curve" in entry.shows:
            measure = "restricted_loss" if needs == ("keys",) else needs[0]
            steps = [member.curves[measure].steps for member in self.members if member.has(measure)]
            if all(len(self.options.window(each)) < 2 for each in steps):
                return "no run has two checkpoints in this range of steps"
        return self._lack_of_variety(entry) or self._lack_of_room(entry)

    def _lack_of_variety(self, entry: Entry) -> str | None:
        if entry.layout == "cells" and (len(self.axes) < 2 or "run" in self.axes[:2]):
            return "the runs do not differ in two settings"
        if entry is SWEEP_FIGURES["methods"] and not {"method", *self._asked} & {*self.varied}:
            return "the runs do not differ in method; to compare them by a setting, name it with --against"
        return None

    def _lack_of_room(self, entry: Entry) -> str | None:
        count, most = 1, MAX_PANELS
        if entry.wide:
            count = len(self.recipes)
        elif entry.layout == "cells":
            count = len(grouped(self.members, self.axes[2:]))
        elif entry.layout == "series" and len(self.series) > 1:
            count, most = len(self.series), MAX_SERIES
        return (
            f"there is room for {most} recipes, not {count}; choose some with --where"
            if count > most
            else None
        )


def _is_number(text: str, value: Any) -> bool:
    try:
        return isinstance(value, int | float) and float(text) == value
    except ValueError:
        return False
