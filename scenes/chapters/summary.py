"""The phases on one timeline, then the recipe and the credit."""

from ...analysis.phases import Outcome
from ...story.labels import capitalised, percent
from ...story.warp import slow_start
from ..engine.cues import Span, Track
from ..panels import Clocks, Curves, Plaids, Spectrum
from ..panels.panel import Panel
from ..storyboard import Storyboard


class Summary(Storyboard):
    def construct(self) -> None:
        run = self.analysis
        title, *told, credit = self.beats("title first second third credit")
        explained = run.story.outcome == Outcome.GROKKED and run.story.phase("circuit formation")
        lesson = "Grokking only looks sudden" if explained else run.story.outcome.capitalize()
        self.open_with("The whole run", title, kicker=lesson)
        (self._timeline if run.can_replay else self._finished_model)(told, credit)
        self.poster_time = told[-1].end - 0.4
        self._credit(credit)

    def _finished_model(self, told: list[Span], until: Span) -> None:
        run, theme = self.analysis, self.theme
        top = Clocks(run, theme, 1728, 400, finished=True) if run.clocks else Spectrum(run, theme, 1620, 260)
        self.enter(top, told[0].first(), (0 if run.clocks else 40) + 185j)
        wall = self.add(Plaids(run, theme, 1728, 400, self.staging.natural_order), -250j)
        for i, span in enumerate(told[0].part(0.5).through(told[-1].part(0, 0.7)).split(len(wall.maps))):
            self.reveal(span, wall.maps[i], *wall.captions[i : i + 1])
        step = self.say(run.at_step(run.reference), told[0].first(), self.counter_at, align="right")
        self.leave(until, top, wall, step)

    def _timeline(self, told: list[Span], until: Span) -> None:
        run, theme, at = self.analysis, self.theme, self.moments
        measures = ("test_loss", "restricted_loss" if run.key_frequencies else "train_loss")
        chart = Curves(run, theme, measures, 1440, 320, (0, run.steps[at.settled]), numbers=False)
        self.follow(chart, told[0].first(), -50 + 165j)
        phases, cards = run.story.phases[:3], []
        spans = told if len(phases) == 3 else told[0].through(told[-1]).split(len(phases))
        for i, (phase, span) in enumerate(zip(phases, spans, strict=True)):
            end = run.steps[at.settled] if phase is phases[-1] else phase.end
            self.train_to(end, span.part(0, 0.9), *([] if i else [slow_start]))
            card = self.enter(Panel(run, theme), span.at(0.15), 590 * (i - (len(phases) - 1) / 2) - 285j)
            card.label(phase.name, 175j, theme.phase(phase.name), 44, bold=True)
            shown = run.steps[at.freeze] if phase.name == "circuit formation" else self.stored(phase.end)
            card.add(self.emblem(270).show(shown).shift(card.anchor.place(-125 - 8j)))
            plaid = Plaids(run, theme, 220, 220, self.staging.natural_order, False, [at.lead_slot]).show(
                shown
            )
            card.add(plaid.shift(card.anchor.place(130 - 8j)))
            card.label(f"at step {shown:,.0f}", -172j)
            spot = float(chart.x(shown))
            self.reveal(span.at(0.5), chart.shape(theme.phase(phase.name), 3).lines(spot - 160j, spot + 160j))
            cards.append(card)
        self.leave(until, chart, *cards)

    def _credit(self, beat: Span) -> None:
        run, theme, s = self.analysis, self.theme, self.analysis.settings
        emblem = self.enter(self.emblem(680), beat.first(), 520 - 30j)
        self.drive(emblem, emblem.show, Track(run.steps[0]).to(run.steps[run.reference], beat.part(0, 0.9)))
        recipe = (
            f"{capitalised(run.arithmetic.formula)}, {percent(run.trained.mean())} for training",
            f"One {s.heads}-head layer: width {s.d_model}, {s.neurons} neurons",
            capitalised(run.recipe),
        )
        self.say("This run", beat.first(), -864 + 270j, theme.muted, align="left")
        for i, line in enumerate(recipe):
            self.say(line, beat.at(0.05 + 0.08 * i), -864 + (200 - 66 * i) * 1j, size=44, align="left")
        source = (
            ("The method", theme.muted, 40, -90j),
            ("Progress measures for grokking", theme.ink, 46, -160j),
            ("via mechanistic interpretability", theme.ink, 46, -222j),
            ("Nanda, Chan, Lieberum, Smith and Steinhardt, ICLR 2023", theme.muted, 38, -290j),
        )
        for text, colour, size, y in source:
            self.say(text, beat.at(0.3), -864 + y, colour, size, "left", bold=colour == theme.ink)
