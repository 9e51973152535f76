"""The whole story in twenty seconds to three minutes, in a frame of any shape."""

from ...core.layout import Box
from ...story import claims, phase_claims, short_facts, values
from ...story.warp import phase_by_phase
from ..engine.cues import Span, Track, steady
from ..panels import Curves, PhaseBar, Table, Wall
from ..panels.signature import Signature
from ..short import experiment, inside, training
from ..short.board import ShortBoard


class Short(ShortBoard):
    def construct(self) -> None:
        self._hook()
        training.count_on_a_clock(self)
        training.train(self)
        inside.clocks(self)
        inside.neurons(self)
        inside.wall(self)
        experiment.hidden_progress(self)
        experiment.filter_the_weights(self)
        self._phases()
        self._end()

    def _hook(self) -> None:
        run, credits, (beat,) = self.analysis, self.theme.credits, self.beats("hook")
        with self.act(beat, run.steps[0] if run.story.replayable else run.steps[-1]):
            self._whole_network(self._signed_stage())
            self._replay(beat.part(0.03, 0.95))
        name = "title" if claims.generalised(run) else "title_unlearned"
        title = self.words("title_log" if claims.log_only(run) else name, verb=values.add(run))
        below = self.words("title_below", neurons=len(run.wall.neurons)) if run.has("neurons") else ""
        self.headline(beat, credits.title or title, below)
        self.poster_time = beat.end - 0.05

    def _phases(self) -> None:
        if not (beat := self.beat("phases")):
            return
        with self.act(beat, self.analysis.steps[0]):
            self._whole_network(self.stage.inset(bottom=100))
            bar = PhaseBar(self.analysis, self.theme, self.stage.width - 24)
            self.follow(bar, None, complex(0, self.stage.bottom + 54))
            self._replay(beat.after(0.6).part(0, 0.95))
        self.announce(beat, "phases", "wall_below")

    def _end(self) -> None:
        run, (beat,) = self.analysis, self.beats("end")
        with self.act(beat):
            room = self._signed_stage()
            if short_facts.shows_neuron(run):
                land = inside.landscape(self, room)
                turn = Track(15.0).to(60, Span(beat.start, self.whole.end), steady)
                self.drive(land, land.view, Track(1.0), turn)
            else:
                self._whole_network(room, follows=False)
        self.headline(beat, self.words(self._verdict()), self.words("method"))

    def _verdict(self) -> str:
        run = self.analysis
        if claims.grokked(run):
            return "end_hidden" if phase_claims.hidden_progress(run) else "end_grokked"
        if claims.generalised(run):
            return "end_generalised"
        if claims.only_memorised(run):
            return "end_memorised"
        if claims.mostly_right(run):
            return "end_mostly"
        return "end_unjudged" if claims.unjudged(run) else "end_unfinished"

    def _signed_stage(self) -> Box:
        """Put the user's names and logo at the foot of the stage, and return the rest of it."""
        signature = Signature(self.analysis, self.theme, self.stage.width)
        self.add(signature, 1j * self.stage.bottom)
        return self.stage.inset(bottom=signature.tallness + 20) if signature.tallness else self.stage

    def _whole_network(self, room: Box, follows: bool = True) -> None:
        """The fullest picture that the run can give."""
        run, theme = self.analysis, self.theme
        if run.has("neurons"):
            panel = self.add(
                Wall(run, theme, room.width, room.height, captions=False, gaps=False), room.centre
            )
        elif run.has("logits"):
            panel = self.add(Table(run, theme, room.side, axes=False), room.centre)
        else:
            panel = self.add(Curves.within(run, theme, room))
        if follows:
            self.drive(panel, panel.show, self.step)

    def _replay(self, during: Span) -> None:
        run = self.analysis
        if run.story.replayable:
            first, last = run.steps[0], run.steps[-1]
            self.train_to(last, during, phase_by_phase(run.story, first, last))
