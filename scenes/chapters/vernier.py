"""Into the scores: one clock cannot tell neighbours apart. The votes of several leave one answer."""

from string import Template

from ...core.layout import Box
from ...story.words import text
from ..engine.cues import Span, Track, steady
from ..panels import Formula
from ..props.votes import Ballot, VoteStack
from .journey import Journey

FORMULA = Template("sum_k {{A_k cos : wave}} (omega_k ({{$a : a}} $sign {{$b : b}} - {{$c : c}}))")


class Vernier(Journey):
    chapter = "vernier"

    def construct(self) -> None:
        title, vote, rivals, others = self.beats("title vote rivals others")
        add, winner, formula = self.beats("add winner formula")
        ballot = Ballot(self.analysis, self.theme, self.safe)
        stack = VoteStack(self.analysis, self.theme, self.safe, ballot.chart)

        self.open_on_map()
        with self.dive(title, "scores"):
            self._vote(ballot, vote, rivals)
            self.leave(others, ballot)
            self._add_up(stack, others, add, winner)
            self._write_it_down(stack, formula)
        self.close("scores")

    def _vote(self, ballot: Ballot, vote: Span, rivals: Span) -> None:
        self.add(ballot, 0)
        self.drive(
            ballot, ballot.cast, Track().to(1, vote.part(0.05, 0.3)), Track().to(1, vote.part(0.2), steady)
        )
        self.reveal(vote.at(0.2), ballot.caption)
        for callout, share in zip(ballot.callouts, (0.05, 0.45, 0.55), strict=True):
            self.reveal(rivals.at(share), *callout)

    def _add_up(self, stack: VoteStack, others: Span, add: Span, winner: Span) -> None:
        self.reveal(others.first(0.15), self.add(stack, 0))
        self.reveal(others.at(0.35), stack.rows[0].name)
        settled = Track().to(1, others.part(0.06, 0.42))
        squeezed = Track().to(1, add.first(0.7))
        added = Track().to(len(stack.rows), add.after(0.7), steady)
        self.drive(
            stack,
            stack.draw,
            settled,
            squeezed,
            added,
            Track().to(1, winner.part(0, 0.35)),
            Track().to(1, winner.part(0.35, 0.65)),
        )
        self.leave(winner, *stack.ticks)
        for row, span in zip(stack.rows[1:], others.part(0.35, 0.8).split(len(stack.rows)), strict=False):
            self.reveal(span.first(), *row)
        self.reveal(add.after(0.5).first(), *stack.total, *stack.ticks)
        self.reveal(winner.at(0.55), stack.verdict)
        self.fade(winner.at(0.1), 0.4, stack.total.bars, *(row.bars for row in stack.rows))
        self.poster_time = winner.end

    def _write_it_down(self, stack: VoteStack, beat: Span) -> None:
        ring, theme = self.analysis.arithmetic, self.theme
        a, b, c = (f"log {name}" if ring.is_logarithmic else name for name in "abc")
        source = FORMULA.substitute(a=a, b=b, c=c, sign="+" if ring.direction > 0 else "-")
        colours = {"wave": theme.restricted, "a": theme.first, "b": theme.second, "c": theme.accent}
        below = Box(1j * (stack.lower.centre.imag - 20), self.safe.width, stack.lower.height + 40)
        middle, note = below.rows(4, 1, gap=0)
        self.leave(beat, stack.beam, stack.verdict, *stack.total)
        self.enter(Formula(theme, source, colours, 96, width=middle.width), beat.at(0.08), middle.centre)
        self.say(text("vernier.terms"), beat.at(0.4), note.centre, theme.ink, 36).squeeze(note.width)
