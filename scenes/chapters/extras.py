"""Short narrated scenes that are not part of the film."""

from ..engine.cues import Track
from ..panels import Curves, Spectrum
from ..storyboard import Storyboard


class Spectra(Storyboard):
    def construct(self) -> None:
        run, theme = self.analysis, self.theme
        title, start, running, keys = self.beats("title start run keys")
        self.open_with("The spectrum", title, kicker="Which waves the weights hold")
        self.keep_time(start.first())
        for matrix, at, share in (("embedding", 40 + 215j, 0), ("neuron_logit", 40 - 195j, 0.3)):
            bars = Spectrum(run, theme, 1620, 255, matrix)
            self.follow(bars, start.at(share), at)
            self.fade(keys.part(0, 0.6), 0.4 if run.key_frequencies else 1, bars.others)
        self.train_through(0, run.steps[-1], start.part(0.7).through(running).through(keys.part(0, 0.7)))


class Progress(Storyboard):
    def construct(self) -> None:
        run = self.analysis
        title, usual, restricted, excluded = self.beats("title usual restricted excluded")
        self.open_with("Progress measures", title, kicker="Seeing what the test loss hides")
        self.keep_time(usual.first())
        chart = Curves(run, self.theme, width=1340, height=620)
        hidden = {"restricted_loss": restricted, "excluded_loss": excluded}
        drawn = [Track().to(1, beat.part(0.05, 0.95)) for beat in hidden.values()]
        self.follow(chart, usual.first(), -95 + 5j, Track(1.0), Track(1.0), *drawn)
        self.train_through(0, run.steps[-1], usual)
        for name, beat in hidden.items():
            if name in chart.traces:
                self.spotlight(beat, chart, name)
        self.spotlight(self.whole.last(0.9).first(0.3), chart, *chart.traces)
