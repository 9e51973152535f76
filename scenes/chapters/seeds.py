"""Groups of seeds race on one chart. Below it, a lane for each group marks when its runs generalised."""

import numpy as np

from ...assets.theme import Theme
from ...core.layout import Box
from ...story.curves import Chart, Curve
from ...story.estimates import Estimate, speed_up
from ...story.labels import localised, whole
from ...story.measures import MEASURES, film_label, film_title
from ...story.recipes import recipe_colour
from ...story.words import text
from ..catalogue import Staging
from ..comparing.groups import Groups
from ..engine.cues import Cues, Span, Track, glide, steady
from ..panels import Curves, StepCounter
from ..panels.panel import Panel
from ..storyboard import Storyboard

LANE = 76


class Seeds(Storyboard):
    def __init__(self, comparison: Groups, theme: Theme, cues: Cues, staging: Staging) -> None:
        self.comparison = comparison
        self.colours = [recipe_colour(theme, place) for place in range(len(comparison.groups))]
        super().__init__(comparison.runs[0], theme, cues, staging)

    def stored(self, step: float) -> float:
        steps = self.comparison.steps
        return float(steps[np.abs(steps - step).argmin()])

    def construct(self) -> None:
        comparison, beats = self.comparison, self.cues.beats
        question, lines, race = self.beats("question lines race")
        kicker = text("compare.runs_on_one_chart", count=len(comparison.members))
        self.open_with(self._title(), question, kicker=kicker)
        lanes_height = LANE * len(comparison.groups) if comparison.is_judged else 0
        above, below = self.safe.inset(top=76).rows(876 - lanes_height, lanes_height, gap=20)
        chart = self._chart(above, lines)
        counter = StepCounter(self.analysis, self.theme, longest=comparison.steps[-1])
        self.enter(counter, lines.first(), self.counter_at)
        self.drive(counter, lambda step: counter.number.write(whole(self.stored(step))), self.step)
        self.start_at(comparison.steps[0])
        self.train_to(comparison.steps[-1], lines.part(0.45).through(race.part(0, 0.92)))
        if not comparison.is_judged:
            return
        lanes = below.rows(*[1] * len(comparison.groups), gap=0)
        for place, box in enumerate(lanes):
            result = beats[f"result-{place + 1}"]
            self._lane(place, box, chart, lines.at(0.1 * place), result)
            self.spotlight(result, chart, str(place))
        if gain := beats.get("gain"):
            self.spotlight(gain, chart, "0", str(comparison.rival))
            self._gain(gain, chart)
            self.spotlight(gain.part(0.75), chart, *chart.traces)

    def _title(self) -> str:
        names = self.comparison.names
        if len(names) == 2 and sum(map(len, names)) < 36:
            return text("compare.against", one=names[1], other=names[0])
        return text("compare.seed_by_seed" if len(names) == 1 else "compare.side_by_side")

    def _chart(self, box: Box, beat: Span) -> Curves:
        comparison, name = self.comparison, self.comparison.measure
        medians, seeds = [], []
        for place, (group, colour) in enumerate(zip(comparison.groups, self.colours, strict=True)):
            steps, _, median, _ = group.spread(name)
            medians.append(Curve(str(place), comparison.names[place], "", steps, median, colour))
            if len(group.members) > 1:
                seeds += [Curve(str(place), "", "", *member.curves[name], colour) for member in group.members]
        chart = Curves.within(
            self.analysis,
            self.theme,
            box,
            Chart("", "", MEASURES[name].scale, medians),
            steps=(comparison.steps[0], comparison.steps[-1]),
            title=text("compare.measure", title=film_title(name), label=film_label(name)),
            numbers=False,
            phases=False,
            faint=seeds,
        )
        chart.annotate(note for member in comparison.members for note in member.notes)
        return self.follow(chart, beat.first())

    def _lane(self, place: int, box: Box, chart: Curves, arrival: Span, result: Span) -> None:
        """On the chart's own step axis: a dot where a run generalised, a ring where one ended without."""
        group, estimate = self.comparison.groups[place], self.comparison.estimates[place]
        colour, half, level = self.colours[place], chart.size.real / 2, -20j
        lane = self.enter(Panel(self.analysis, self.theme), arrival, self._origin(chart, box))
        lane.shape(self.theme.grid, 2).lines(level - half, level + half)
        lit = lane.shape(colour, 3, 0.6)
        self.reveal(result.first(0.1), lit)
        self.drive(lane, lambda x: lit.lines(level - half, level + x), Track(-half).to(half, result, steady))
        lane.label(self.comparison.names[place], 14j - half, colour, align="left", bold=True)
        dots, rings = lane.shape(colour, opacity=0.85), lane.shape(colour, 3)
        leaps = np.array([member.story.grokking_step for member in group.reached])
        ends = np.array([member.last for member in group.members if member not in group.reached])

        def mark(step: float) -> None:
            dots.circles(chart.x(leaps[leaps <= step]) + level, 11)
            rings.circles(
                chart.x(ends[np.minimum(ends, chart.last) <= step].clip(max=chart.last)) + level, 10
            )

        self.drive(lane, mark, self.step)
        right = self.safe.right - self.box(chart.title).left - half
        self.reveal(
            result.at(0.15), lane.label(_verdict(estimate), right + 14j, self.theme.ink, align="right")
        )
        if estimate.median.exact is not None and estimate.runs > 1:
            x = float(chart.x(estimate.median.exact))
            self.reveal(
                result.at(0.4), lane.shape(self.theme.accent, 5).lines(x + level - 17j, x + level + 17j)
            )

    def _gain(self, beat: Span, chart: Curves) -> None:
        """Over the chart, an arrow from the baseline's median to that of the quickest other group."""
        baseline, best = (self.comparison.estimates[place] for place in (0, self.comparison.rival))
        ratio = speed_up(baseline, best)[0].exact
        if not ratio or max(ratio, 1 / ratio) < self.comparison.NOTABLE:
            return
        start, end = (float(chart.x(estimate.median.least)) for estimate in (baseline, best))
        words = text(
            "compare.sooner" if ratio > 1 else "compare.later",
            times=localised(f"{max(ratio, 1 / ratio):.1f}"),
        )
        top, accent = chart.size.imag / 2, self.theme.accent
        drops, arrow = chart.shape(accent, 2, 0.6), chart.shape(accent, 5)
        drops.lines(np.array([start, end]) - top * 1j, np.array([start, end]) + (top + 18) * 1j)
        label = chart.label(words, 0, accent, 40, bold=True)
        clear = self.box(chart.title).width - chart.size.real / 2 + label.span / 2 + 32
        label.write(words, complex(max((start + end) / 2, clear), top + 52))
        self.reveal(beat.at(0.05), drops, arrow)
        self.reveal(beat.at(0.35), label)
        ends = Track(start).to(end, beat.part(0.05, 0.5), glide)
        self.drive(chart, lambda x: arrow.arrow(np.array([start, x]) + (top + 18) * 1j), ends)

    def _origin(self, chart: Curves, box: Box) -> complex:
        return complex(self.box(chart.title).left + chart.size.real / 2, box.centre.imag)


def _verdict(estimate: Estimate) -> str:
    counts = {"reached": estimate.reached, "count": estimate.runs}
    if estimate.median.exact is None:
        return text("compare.some_reached" if estimate.reached else "compare.none_reached", **counts)
    return text("compare.median", step=round(estimate.median.exact), **counts)
