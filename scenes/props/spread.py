"""Where the star lands for every unseen sum, so that ours can be seen to be typical."""

import numpy as np

from ...core.layout import Box, dial, round_ticks
from ...story import values
from ...story.film_facts import judged_pairs, median_miss
from ...story.words import text
from ..panels import Clock
from ..panels.panel import Panel

MOST_STARS = 900
BINS = 41


class Spread(Panel):
    """Stars on a clock, and a histogram of their misses in `box`, which is measured from its centre."""

    def __init__(self, clock: Clock, box: Box) -> None:
        super().__init__(clock.analysis, clock.theme)
        run, theme, k = self.analysis, self.theme, clock.k
        judged = judged_pairs(run)
        errors, stars = run.star_errors(k)[judged], run.stars_at_reference(k)[judged]
        some = np.linspace(0, len(stars) - 1, min(len(stars), MOST_STARS)).astype(int)
        self.stars = stars[some] * clock.radius / np.abs(stars).mean()
        self.stars /= np.maximum(np.abs(self.stars) / (1.25 * clock.radius), 1)
        self.turns = np.angle(run.ring(k) * np.exp(1j * np.radians(errors[some])) / self.stars)
        self.dust = self.shape(theme.accent, opacity=0.55)

        title, plot, rule = box.rows(0.6, 4, 1.1, gap=24)
        plot = plot.inset(left=30, right=30, top=50, bottom=46)
        reach = max(np.quantile(np.abs(errors), 0.995), 10)
        counts, _ = np.histogram(errors.clip(-reach, reach), BINS, (-reach, reach))
        self.feet = np.array([plot.point((x, -1)) for x in np.linspace(-1, 1, BINS + 1)])
        self.heights, self.bars = (
            1j * plot.height * counts / counts.max(),
            self.shape(theme.accent, opacity=0.6),
        )
        for degrees in round_ticks(-reach, reach, 6):
            self.label(f"{degrees:g}°".replace("-", "−"), plot.point((degrees / reach, -1)) - 30j)
        self.label(
            text("clocks.misses", count=len(errors), sums=values.sums(run)), title.centre, theme.ink, 44
        ).squeeze(box.width)
        ours = float(np.clip(run.star_errors(k)[run.pair] / reach, -1, 1))
        typical = text("clocks.typical", median=median_miss(run))
        self.ours = [
            self.shape(theme.ink, 4).lines(plot.point((ours, -1)), plot.point((ours, 1))),
            self.label(
                run.arithmetic.written(*run.pair), plot.point((0.8 * ours, 1)) + 30j, theme.ink, 40, bold=True
            ),
            self.label(typical, rule.centre, size=34, width=box.width),
        ]

    def gather(self, share: float) -> None:
        """Each star is turned until its own target lies on ours."""
        self.dust.circles(dial(self.stars * np.exp(1j * self.turns * share)), 4)
        self.bars.boxes(self.feet[:-1] + 1, self.feet[1:] - 1 + self.heights * share)
