"""The paper's identities, one to a room, each with the share of variance that it explains in this run."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from ...analysis import fourier
from ...core.layout import Box
from ...story.charts import named_keys
from ...story.labels import percent
from ...story.words import text
from ..engine.cues import Span, Track, steady
from ..engine.stage import Layer
from ..panels import Clocks, Formula, Landscape, Scores, Spectrum
from ..panels.panel import Panel
from ..storyboard import Storyboard

IDENTITIES = ("embedding", "neurons", "products", "readout", "logits")
PAN = 1.1
"""Seconds for the camera to reach the next room."""


class Maths(Storyboard):
    def construct(self) -> None:
        run, beats = self.analysis, self.cues.beats
        title, waves, products, ridges, logits, fit, verdict = self.beats(
            "title waves products ridges logits fit verdict"
        )
        self.start_at(run.steps[run.reference])
        self.sign = "+" if run.arithmetic.direction > 0 else "-"
        self.rooms: list[Layer] = []
        self.top, self.picture = self.safe.inset(top=84).rows(190, 670, gap=28)
        self.open_with(text("maths.title"), title, kicker=text("maths.kicker"))
        self._waves(waves)
        if "embedding" in beats:
            self._embedding(beats["embedding"])
        if "neurons" in beats:
            self._neurons(beats["neurons"])
        self._products(products, ridges)
        if "readout" in beats:
            self._readout(beats["readout"])
        self._logits(logits, fit)
        self._verdict(verdict)
        self.poster_time = ridges.end - 0.3

    def _waves(self, beat: Span) -> None:
        run, theme, period = self.analysis, self.theme, self.analysis.arithmetic.period
        with self._room("waves", beat):
            self._formula(f"w_k = (2 pi {{{{k}}}}) / {period}, quad {{{{k}}}} in K", beat)
            keys, area = named_keys(run)[:5], self.picture.inset(left=270, bottom=60, top=20)
            along = np.linspace(0, 1, 900)
            spans = beat.part(0.08, 0.95).split(len(keys))
            for k, box, span in zip(keys, area.rows(*[1] * len(keys), gap=28), spans, strict=True):
                row = self.enter(Panel(run, theme), span.first(), box.centre)
                row.label(text("panels.frequency", k=k), -box.width / 2 - 270, theme.restricted, 40, "left")
                wave = box.width * (along - 0.5) + 0.5j * min(box.height, 220) * np.cos(2 * np.pi * k * along)
                line = row.shape(theme.restricted, 3)
                self.drive(
                    row, lambda n, line=line, wave=wave: line.path(wave[: int(n)]), Track().to(900, span)
                )
            if run.arithmetic.is_logarithmic:
                words = text("maths.logarithms", base=run.arithmetic.base)
                self.say(words, beat.at(0.4), (self.safe.bottom + 22) * 1j, theme.muted)

    def _embedding(self, beat: Span) -> None:
        run = self.analysis
        with self._room("embedding", beat):
            self._formula("W_E [n] approx " + _wave_sum("n"), beat)
            clocks = Clocks(run, self.theme, self.picture.width, self.picture.height - 40, finished=True)
            self.add(clocks, self.picture.centre)
            for clock, span in zip(
                clocks.clocks, beat.part(0.15, 0.8).split(len(clocks.clocks)), strict=True
            ):
                self.hide(clock.ring, *clock.pointer)
                places = clock.places[run.reference]
                # The dots start with their cosine alone, and the sine opens them into a circle.
                self.drive(
                    clocks,
                    lambda opened, dots=clock.dots, z=places: dots.put(opened * z.real + 1j * z.imag),
                    Track().to(1, span),
                )
            self._share("embedding", beat.part(0.75))

    def _neurons(self, beat: Span) -> None:
        run, slot = self.analysis, self.moments.lead_slot
        k = run.plaid_frequency(slot) or self.moments.lead_clock
        active = run.plaids(run.reference)[slot].astype(float)
        fitted = fourier.plaid_parts(run.arithmetic, active, k)[0].sum(0)
        fitted += (active - fitted)[run.arithmetic.pairs_on_ring].mean()
        source = (
            "h(a, b) approx sum_(f, g in {1, cos, sin}) alpha_(f g) thin "
            "{{f(w_k a) : a}} thin {{g(w_k b) : b}}"
        )
        captions = (
            text("maths.measured_neuron", neuron=str(run.neurons[slot])),
            text("maths.fitted_neuron", k=k),
        )
        with self._room("neurons", beat):
            terms = self._formula(source, beat).terms
            for term, share in zip(terms.values(), (0.36, 0.48), strict=True):
                self.reveal(beat.at(share), term)
            boxes, arrivals = self.picture.columns(1, 1), (None, beat.at(0.36))
            for values, box, caption, arrival in zip(
                (active, fitted), boxes, captions, arrivals, strict=True
            ):
                self._landscape(values / (np.abs(active).max() or 1), k, box, caption, beat, arrival)
            self._share("neurons", beat.part(0.75))

    def _products(self, beat: Span, ridges: Span) -> None:
        run, k = self.analysis, self.moments.lead_clock
        turns = fourier.turns(run.arithmetic, [k])[0]
        cosines, sines = np.outer(turns.real, turns.real), np.outer(turns.imag, turns.imag)
        stars = run.stars_at_reference(k)
        stars = stars - stars[run.arithmetic.pairs_on_ring].mean()
        measured = stars.real / (np.quantile(np.abs(stars.real), 0.99) or 1)
        other = "-" if self.sign == "+" else "+"
        source = (
            f"{{{{cos(w_k a) cos(w_k b) : a}}}} {{{{thick {other} thick sin(w_k a) sin(w_k b) : b}}}}"
            f" {{{{thick = thick cos(w_k (a {self.sign} b)) : both}}}}"
        )
        with self._room("products", beat):
            formula, whole = (
                self._formula(source, beat, {"a": self.theme.embedding, "b": self.theme.excluded}),
                beat.through(ridges),
            )
            self.reveal(beat.at(0.45), formula.terms["b"])
            self.reveal(beat.at(0.7), formula.terms["both"])
            left, right = self.picture.columns(1, 1)
            land = self._landscape(cosines, k, left, text("maths.formula"), whole, None)
            taken = Track().to(run.arithmetic.direction, beat.part(0.45, 0.85))
            self.drive(land, lambda share: land.put(self._sorted(cosines - share * sines, k)), taken)
            self._landscape(measured, k, right, text("maths.measured"), whole, ridges.first())
            self._share("products", ridges.part(0.55))

    def _readout(self, beat: Span) -> None:
        with self._room("readout", beat):
            self._formula("W_L [c] approx " + _wave_sum("c"), beat)
            bars = self.add(Spectrum.within(self.analysis, self.theme, self.picture, "neuron_logit"))
            heights = bars.heights[self.analysis.reference]
            self.drive(bars, lambda grown: bars.put(heights * grown), Track().to(1, beat.part(0.1, 0.55)))
            self.fade(beat.part(0.6, 0.75), 0.35, bars.others)
            self._share("readout", beat.part(0.72))

    def _logits(self, beat: Span, fit: Span) -> None:
        run, theme, area = self.analysis, self.theme, self.picture.inset(bottom=50, top=20)
        keys = np.array(run.key_frequencies)
        turns = fourier.turns(run.arithmetic, keys)
        cosines = (turns * turns[:, [run.answer]].conj()).real
        table, pairs = run.arithmetic.table, run.arithmetic.pairs_on_ring & run.arithmetic.present
        overlaps = [
            (run.stars_at_reference(k)[pairs] * turn[table[pairs]].conj()).real.mean()
            for k, turn in zip(keys, turns, strict=True)
        ]
        # The α of each frequency is fitted over all pairs, and not to the one on show.
        waves = cosines * (np.array(overlaps) * fourier.multiplicity(run.arithmetic)[keys - 1])[:, None]
        waves /= run.arithmetic.period
        source = (
            "L(a, b)[c] approx sum_({{k}} in K) alpha_k cos(w_k ({{a}} "
            + self.sign
            + " {{b}} - {{c : both}}))"
        )
        with self._room("logits", beat):
            self._formula(source, beat)
            scores = Scores(run, theme, area.width, colour=theme.muted)
            actual, total = scores.series[run.reference], waves.sum(0)
            low, high = min(actual.min(), total.min()), max(actual.max(), total.max())
            scores.gain = area.height / (high - low)
            self.add(scores, (area.bottom - low * scores.gain) * 1j)
            scores.number((low * scores.gain - 32) * 1j)
            line, dots = scores.shape(theme.restricted, 2, 0.6), scores.shape(theme.restricted)
            order = run.arithmetic.order[: run.arithmetic.period]
            self.fade(fit.part(0, 0.3), 0, line)

            def draw(added: float, grown: float) -> None:
                so_far = np.clip(added - np.arange(len(keys)), 0, 1) @ waves
                tops = (scores.feet + 1j * scores.gain * so_far)[order]
                line.path(tops)
                dots.circles(tops, 7)
                scores.put(actual * grown)

            added = Track(1.0).to(len(keys), beat.part(0.2, 0.9), steady)
            self.drive(scores, draw, added, Track().to(1, fit.part(0, 0.4)))
            self._share("logits", fit.part(0.55))

    def _verdict(self, beat: Span) -> None:
        run, theme = self.analysis, self.theme
        shares = {name: run.explained[name] for name in IDENTITIES if name in run.explained}
        with self._room("verdict", beat):
            area = self.safe.inset(top=130, bottom=110, left=330, right=190)
            boxes, spans = area.rows(*[1] * len(shares)), beat.part(0.1, 0.7).split(len(shares))
            for (name, share), box, span in zip(shares.items(), boxes, spans, strict=True):
                row, half = self.add(Panel(run, theme), complex(box.left, box.centre.imag)), 34j
                row.label(text(f"maths.{name}"), -32, theme.ink, 52, "right").squeeze(298)
                row.shape(theme.surface).boxes(-half, box.width + half)
                bar, length = row.shape(theme.restricted), box.width * max(share, 0)
                self.drive(
                    row, lambda x, bar=bar, half=half: bar.boxes(-half, x + half), Track().to(length, span)
                )
                self.reveal(
                    span.last(0.3), row.label(percent(share), box.width + 28, theme.ink, 52, "left", True)
                )
            self.say(text("maths.source"), beat.at(0.75), (self.safe.bottom + 30) * 1j, theme.muted, 36)

    @contextmanager
    def _room(self, name: str, beat: Span) -> Iterator[None]:
        """The next frame along, to which the camera pans as the beat starts."""
        room = self.layer(len(self.rooms) * self.frame.width)
        if self.rooms:
            self.look_at(beat.first(PAN), room)
        else:
            self.reveal(beat.first(), room)
        self.rooms.append(room)
        self.heading(text(f"maths.{name}_heading"), beat.first(PAN))
        with self.inside(room):
            yield

    def _formula(self, source: str, beat: Span, colours: dict[str, str] | None = None) -> Formula:
        theme = self.theme
        usual = {"a": theme.first, "b": theme.second, "k": theme.restricted, "both": theme.accent}
        usual |= {"cos": theme.embedding, "sin": theme.excluded}
        formula = Formula(theme, source, usual | (colours or {}), 76, width=self.top.width)
        return self.enter(formula, beat.first(PAN), self.top.centre)

    def _share(self, name: str, during: Span) -> None:
        words = text("maths.explains", share=percent(self.analysis.explained[name]))
        self.say(words, during.first(), self.counter_at, self.theme.accent, 48, "right", bold=True)

    def _sorted(self, values: np.ndarray, k: int) -> np.ndarray:
        order = self.analysis.number_order(k, self.staging.natural_order)
        order = order[self.analysis.arithmetic.on_ring[order]]
        return values[order][:, order]

    def _landscape(
        self, values: np.ndarray, k: int, box: Box, caption: str, during: Span, arrival: Span | None
    ) -> Landscape:
        land = Landscape(self.analysis, self.theme, box.width, box.height - 70, values=values)
        land.put(self._sorted(values, k)).label(caption, -(box.height / 2 - 10) * 1j, size=40)
        self.add(land, box.centre + 35j)
        if arrival:
            self.reveal(arrival, land)
        # Nearly along the ridges, which a subtraction lays the other way.
        direction = self.analysis.arithmetic.direction
        turns = Track(8.0 * direction).to(34 * direction, during, steady)
        self.drive(land, lambda turn: land.view(turn=turn), turns)
        return land


def _wave_sum(number: str) -> str:
    cosine, sine = (f"{{{{{wave}(w_k {number}) : {wave}}}}}" for wave in ("cos", "sin"))
    return f"sum_({{{{k}}}} in K) {cosine} thin bold(u)_k + {sine} thin bold(v)_k"
