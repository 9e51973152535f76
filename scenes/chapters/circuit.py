"""The second phase: a circuit forms unseen. It ends with the experiment that lets it show."""

from ...core.layout import Box
from ...story import circuit_claims, film_facts, phase_claims
from ...story.words import text
from ..engine.cues import Span, Track, ease, steady
from ..props.race import Race
from ..props.unseen import UnseenSums
from .replay import Replay


class Circuit(Replay):
    chapter = "circuit"

    def construct(self) -> None:
        run = self.analysis
        title, plateau, restricted, excluded, clocks, spectrum = self.beats(
            "title plateau restricted excluded clocks spectrum"
        )
        first, last = self.open_phase("circuit formation", title, plate=True)
        with self.dive(title, "table", self.square):
            self.table()
            self._measure(first, max(self.moments.freeze, first + 1), plateau, restricted, excluded)

        with self.travel(clocks):
            self._watch_a_clock_form(clocks)
            self.replay(first, last, clocks)

        # The unseen sums run to the frame's edges, above a band for the verdict and the bars.
        self.field, band = self.frame.rows(2.3, 1, gap=0)
        band = band.inset(top=20, bottom=self.safe.bottom - self.frame.bottom)
        readout, corner = Box(band.centre, self.safe.width, band.height).columns(1.3, 1, gap=40)
        with self.travel(spectrum):
            self.shrunk, self.deleted, self.swapped = Track(), Track(), Track()
            race = self.add(Race(run, self.theme, self.stage, (first, last), corner), 0)
            self.drive(race, race.run, self.step, self.shrunk, self.deleted, self.swapped)
            self.replay(first, last, spectrum)
            self._call_the_race(race)
            self.poster_time = spectrum.end
            if self.beat("freeze"):
                self._filter(race, readout)
        self.close("table")

    def _measure(self, first: int, last: int, plateau: Span, restricted: Span, excluded: Span) -> None:
        run, theme, box = self.analysis, self.theme, self.beside
        start, end = run.steps[first], run.steps[last]
        near = self.chart(
            box, ("test_loss", "restricted_loss"), last, Track(1.0), Track().to(1, restricted.part(0.3, 0.72))
        )
        if phase_claims.worse_than_guessing(run):
            ends = [near.position(step, phase_claims.blind_guess(run)) for step in (near.first, near.last)]
            guess = near.shape(theme.ink, 2, 0.7).path(ends)
            name = near.label(text("circuit.guessing"), ends[1] - 16 - 30j, theme.ink, 36, "right")
            self.reveal(plateau.at(0.55), guess, name)
            self.fade(restricted.at(0.1), 0.5, guess, name)
        self.train_to(start + 0.6 * (end - start), plateau)
        self.train_to(end, restricted)

        self.fade(excluded.first(0.4), 0, near)
        drawn = Track(1.0), Track().to(1, excluded.part(0.1, 0.8))
        wide = self.chart(box, ("train_loss", "excluded_loss"), last, *drawn)
        self.reveal(excluded.after(0.2).first(), wide)

    def _watch_a_clock_form(self, beat: Span) -> None:
        run = self.analysis
        if not run.has("embedding"):
            self.look_inside(beat, [])
        elif run.control_frequency:
            self.clocks(self.stage, [film_facts.roundest_clock(run), run.control_frequency])
        else:
            self.look_inside(beat, [film_facts.roundest_clock(run)])

    def _call_the_race(self, race: Race) -> None:
        run, beat = self.analysis, self.beat("race")
        self.hide(race.cut_off, race.pulls, race.pushes)
        if circuit_claims.every_frequency(run):
            self.hide(race.crowns)
        if beat is None or run.lead_step is None:
            return
        self.train_to(run.lead_step, beat.part(0, 0.45), ease)
        self.fade(beat.at(0.45), 1, race.cut_off)
        ahead = text("circuit.ahead", step=run.lead_step)
        said = self.say(ahead, beat.at(0.55), self.stage.point((0, 0.72)), self.theme.accent, 72, bold=True)
        if freeze := self.beat("freeze"):
            self.leave(freeze, said, race.cut_off)

    def _filter(self, race: Race, readout: Box) -> None:
        run = self.analysis
        freeze, delete, reveal, hindsight = self.beats("freeze delete reveal hindsight")
        self.train_to(run.steps[self.moments.freeze], freeze.first(1.2), ease)
        self.shrunk.to(1, freeze.first(1.2))
        self.leave(freeze, race.crowns, race.title, self.phase_bar)
        self.fade(delete.at(0.12), 1, race.title)
        self.fade(delete.last(1.7).first(0.3), 0, race.title)
        sums = self.add(UnseenSums(run, self.theme, self.moments.freeze, self.field, readout), 0)
        self.reveal(freeze.after(0.7).first(0.8), sums)
        self.reveal(freeze.at(0.4), sums.mystery, sums.meaning, sums.captions[0])
        self.fade(freeze.at(0.72).first(0.2), 0, sums.mystery)
        self.reveal(freeze.at(0.75), sums.share)
        self.hide(*sums.captions[1:])

        # The bars take the stage while they are deleted.
        self.fade(delete.first(0.4), 0, sums)
        self.shrunk.to(0, delete.first(0.9)).to(1, delete.last(1.5).first(0.9))
        self.deleted.to(1, delete.part(0.25, 0.65), steady)
        self.fade(delete.last(1.0).first(0.5), 1, sums)
        self.fade(delete.at(0.3), 0, sums.share)
        self.fade(delete.at(0.3), 1, sums.mystery)
        self._recaption(sums, delete.at(0.3), 1)

        self.fade(reveal.first(0.2), 0, sums.mystery)
        self.fade(reveal.after(0.15).first(0.2), 1, sums.share)
        self.drive(sums, sums.light, Track().to(1, reveal.part(0, 0.5), steady), self.swapped)
        self.poster_time = reveal.end

        if control := self.beat("control"):
            self.swapped.to(1, control.part(0.08, 0.6), steady).to(0, hindsight.part(0, 0.6), steady)
            self._recaption(sums, control.at(0.08), 2)
            self._recaption(sums, hindsight.first(), 1)

    def _recaption(self, sums: UnseenSums, during: Span, which: int) -> None:
        self.fade(during.part(0, 0.5), 0, *sums.captions)
        self.fade(during.part(0.5), 1, sums.captions[which])
