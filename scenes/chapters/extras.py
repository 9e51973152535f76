"""Short narrated scenes that are not part of the film."""

from ...story.words import text
from ..engine.cues import Track
from ..panels import Curves, Spectrum
from ..panels.spectrum import spectra_of
from ..storyboard import Storyboard


class Spectra(Storyboard):
    def construct(self) -> None:
        run, matrices = self.analysis, spectra_of(self.analysis)
        title, start, running, keys = self.beats("title start run keys")
        self.open_with(text("loops.spectrum"), title, kicker=text("loops.spectrum_kicker"))
        self.keep_time(start.first())
        for row, box in enumerate(self.body.rows(*[1] * len(matrices), gap=24)):
            bars = Spectrum.within(run, self.theme, box, matrices[row])
            self.follow(bars, start.at(0.3 * row))
            self.fade(keys.part(0, 0.6), 0.4 if run.key_frequencies else 1, bars.others)
        self.train_through(0, run.steps[-1], start.part(0.7).through(running).through(keys.part(0, 0.7)))


class Progress(Storyboard):
    def construct(self) -> None:
        run = self.analysis
        title, usual, restricted, excluded = self.beats("title usual restricted excluded")
        self.open_with(text("loops.progress"), title, kicker=text("loops.progress_kicker"))
        self.keep_time(usual.first())
        hidden = {"restricted_loss": restricted, "excluded_loss": excluded}
        chart = Curves.within(run, self.theme, self.body, ["train_loss", "test_loss", *hidden])
        drawn = [Track().to(1, beat.part(0.05, 0.95)) for beat in hidden.values()]
        self.follow(chart, usual.first(), None, Track(1.0), Track(1.0), *drawn)
        self.train_through(0, run.steps[-1], usual)
        for name, beat in hidden.items():
            if name in chart.traces:
                self.spotlight(beat, chart, name)
        self.spotlight(self.whole.last(0.9).first(0.3), chart, *chart.traces)
