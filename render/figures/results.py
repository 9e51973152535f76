"""The results table of many runs: steps to fit and to generalise, and the speed-up over the baseline."""

import html
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from ...story import settings, wording
from ...story.estimates import Bounds, Estimate, speed_up
from ...story.labels import capitalised
from ...story.recipes import Group
from . import cohort_wording as words
from . import latex
from .cohort import Cohort
from .numbers import csv_text
from .spelling import spelt

if TYPE_CHECKING:
    from pandas import DataFrame

UNKNOWN = "–"


class Row(NamedTuple):
    recipe: Group
    fit: Estimate
    generalise: Estimate
    baseline: Group | None
    speed_up: tuple[Bounds, Bounds] | None
    """The ratio of medians and its interval. None for a baseline, or with none."""


@dataclass(frozen=True, repr=False)
class ResultsTable:
    """A row for each recipe. It prints as a table, and a notebook shows it as one."""

    cohort: Cohort

    @property
    def rows(self) -> list[Row]:
        rows = []
        for recipe in self.cohort.recipes:
            steps, baseline = recipe.steps_to("grokking_step"), self.cohort.baseline_of(recipe)
            is_compared = baseline is not None and baseline is not recipe
            ratios = speed_up(baseline.steps_to("grokking_step"), steps) if baseline and is_compared else None
            rows.append(Row(recipe, recipe.steps_to("fitted_step"), steps, baseline, ratios))
        return rows

    @property
    def caption(self) -> str:
        rows = self.rows
        estimates = [estimate for row in rows for estimate in (row.fit, row.generalise)]
        brackets = "Brackets hold the least and the most."
        if any(estimate.runs > 8 for estimate in estimates):
            brackets = "Brackets hold the median’s 95% confidence interval, or the range of up to eight runs."
        return self._spelt(
            wording.caption(
                f"Steps to fit and to generalise, for {words.models(self.cohort)}.",
                "Each is the median over runs of the first step known to have 99% training or test accuracy.",
                brackets if any(estimate.runs > 1 for estimate in estimates) else "",
                "A run that never got there counts as later than its last step, so a value may be a bound."
                if any(estimate.reached < estimate.runs for estimate in estimates)
                else "",
                "The speed-up is the baseline’s median over the row’s, with the widest ratio that their "
                "brackets allow."
                if any(row.speed_up for row in rows)
                else "",
                words.outcomes(self.cohort),
            )
        )

    def to_dataframe(self) -> "DataFrame":
        """The numbers of the CSV. A median that is not settled is NaN, and its bounds say what is known."""
        import pandas as pd

        return pd.DataFrame(self._records())

    def to_csv(self) -> str:
        records = self._records()
        return csv_text([list(records[0]), *([_cell(value) for value in row.values()] for row in records)])

    def to_latex(self) -> str:
        """A tabular that needs booktabs. Intervals have a line of their own, so that it fits a column."""
        names = len(self._setting_names)
        head, *body = self._cells()
        lines = [r"\toprule", _latex_line([cell for cell, _ in head]), r"\midrule"]
        for row in body:
            lines.append(_latex_line([cell for cell, _ in row]))
            if any(interval for _, interval in row):
                lines[-1] += "[-0.3ex]"
                lines.append(_latex_line([interval for _, interval in row], r"\scriptsize "))
        columns = "l" * names + "r" * (len(head) - names)
        opening = rf"{{\setlength{{\tabcolsep}}{{4pt}}\begin{{tabular}}{{@{{}}{columns}@{{}}}}"
        return "\n".join([opening, *lines, r"\bottomrule", r"\end{tabular}}", ""])

    def to_macros(self) -> str:
        texts: dict[str, str | None] = {"caption sweep results": self.caption}
        for row in self.rows:
            ratio = words.ratio_in_words(row.speed_up[0]) if row.speed_up else ""
            texts[f"steps to fit {row.recipe.name}"] = _steps(row.fit.median, "over ") or None
            texts[f"steps to generalise {row.recipe.name}"] = _steps(row.generalise.median, "over ") or None
            texts[f"speed up {row.recipe.name}"] = ratio or None
        return latex.macros(texts)

    def __repr__(self) -> str:
        lines = [[" ".join(cell).strip() for cell in row] for row in self._cells()]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)

    def _repr_html_(self) -> str:
        def line(row: list[tuple[str, str]], tag: str) -> str:
            cells = (f"<{tag}>{html.escape(a)} <small>{html.escape(b)}</small></{tag}>" for a, b in row)
            return f"<tr>{''.join(cells)}</tr>"

        head, *body = self._cells()
        table = f"<table>{line(head, 'th')}{''.join(line(row, 'td') for row in body)}</table>"
        return f'{table}<p style="max-width:48em">{html.escape(self.caption)}</p>'

    @property
    def _setting_names(self) -> list[str]:
        return self.cohort.varied

    def _spelt(self, text: str) -> str:
        return spelt(text, self.cohort.options.spelling, self.cohort.own_words)

    def _cells(self) -> list[list[tuple[str, str]]]:
        """The headings, then each row. A cell is a value and its interval."""
        rows = self.rows
        is_compared = any(row.speed_up for row in rows)
        head = [capitalised(settings.axis_name(name)) for name in self._setting_names]
        head += ["Reached", "Fit", self._spelt("Generalise"), *(["Speed-up"] if is_compared else [])]
        cells = [[(name, "") for name in head]]
        for row in rows:
            line = [(_setting(row.recipe, name), "") for name in self._setting_names]
            line.append((f"{row.generalise.reached}/{row.generalise.runs}", ""))
            line += [_steps_cell(row.fit), _steps_cell(row.generalise)]
            cells.append([*line, _ratio_cell(row)] if is_compared else line)
        return cells

    def _records(self) -> list[dict[str, Any]]:
        return [dict(self._fields(row)) for row in self.rows]

    def _fields(self, row: Row) -> Iterator[tuple[str, Any]]:
        yield from ((name, row.recipe.shared[name]) for name in self._setting_names)
        yield from (
            ("runs", row.fit.runs),
            ("fitted", row.fit.reached),
            ("generalised", row.generalise.reached),
        )
        yield from _numbers("steps_to_fit", row.fit.median, row.fit.interval)
        yield from _numbers("steps_to_generalise", row.generalise.median, row.generalise.interval)
        yield "confidence", round(row.generalise.confidence, 4)
        yield "baseline", row.baseline.name if row.baseline else None
        unknown = Bounds(math.nan, math.nan)
        yield from _numbers("speed_up", *(row.speed_up or (unknown, unknown)))


def _numbers(name: str, median: Bounds, interval: Bounds) -> Iterator[tuple[str, float]]:
    yield name, math.nan if median.exact is None else median.exact
    yield from zip((f"{name}_at_least", f"{name}_at_most"), median, strict=True)
    yield from zip((f"{name}_low", f"{name}_high"), interval, strict=True)


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.10g}"
    return "" if value is None else value


def _setting(recipe: Group, name: str) -> str:
    value = recipe.shared[name]
    return "" if name == "run" and value is None else settings.value_alone(name, value)


def _steps(steps: Bounds, above: str) -> str:
    if steps.most == math.inf:
        return f"{above}{math.floor(steps.least):,}" if steps.least else ""
    return words.steps(steps)


def _steps_cell(estimate: Estimate) -> tuple[str, str]:
    low, high = estimate.interval
    interval = f"[{low:,.0f}, {'∞' if high == math.inf else f'{high:,.0f}'}]"
    return _steps(estimate.median, ">") or UNKNOWN, interval if estimate.runs > 1 and estimate.reached else ""


def _ratio_cell(row: Row) -> tuple[str, str]:
    if row.speed_up is None or row.baseline is None:
        return ("baseline" if row.baseline else UNKNOWN), ""
    ratio, interval = row.speed_up
    written = words.ratio_in_words(ratio, ">", "<")
    has_seeds = len(row.recipe.members) + len(row.baseline.members) > 2
    return written or UNKNOWN, f"[{words.ratio_range(interval, ', ')}]" if written and has_seeds else ""


def _latex_line(cells: list[str], size: str = "") -> str:
    # The braces keep a bracket or a star that starts a line from being read as part of the \\ before it.
    return " & ".join(f"{{{size}{latex.as_tex(cell)}}}" if cell else "" for cell in cells) + r" \\"
