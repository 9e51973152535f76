"""The film's title and its closing credit, with the user's own names where they gave any."""

from manim import DL, DOWN

from ...analysis.results import Analysis
from ...assets.theme import Theme
from ...core.layout import Box
from ...story.labels import capitalised, percent
from ...story.settings import SETTINGS
from ...story.words import term, text
from ..engine.marks import LEADING
from ..panels.panel import Panel
from ..panels.signature import Signature


class Lines(Panel):
    """Left-aligned text that is stacked from the foot of `box` up, above the user's names and logo."""

    def __init__(self, analysis: Analysis, theme: Theme, box: Box) -> None:
        super().__init__(analysis, theme)
        signature = Signature(analysis, theme, box.width)
        self.add(signature.shift(self.anchor.place(box.point(DOWN))))
        self.box, self.level = box, box.bottom + 1.25 * signature.tallness

    def line(self, words: str, size: float, colour: str, bold: bool = False) -> None:
        label = self.label(words, 0, colour, size, "left", bold, self.box.width)
        height = label.line_count * size * LEADING
        label.write(words, complex(self.box.left, self.level + height / 2))
        self.level += height


class TitleCard(Lines):
    """A band along the foot of the frame."""

    def __init__(self, analysis: Analysis, theme: Theme, frame: Box, safe: Box, name: str) -> None:
        super().__init__(analysis, theme, safe)
        if analysis.stated("operation"):
            task = term(analysis.arithmetic.formula)
            self.line(text("opening.subject", network=_network_name(analysis), task=task), 52, theme.ink)
        title = theme.credits.title or name
        self.line(title, 170 if len(title) < 18 else 104 if len(title) < 34 else 68, theme.ink, bold=True)
        band = self.shape(theme.background, opacity=0.9)
        self.add_to_back(band.boxes(frame.point(DL), complex(frame.right, self.level + 20)))


class Credit(Lines):
    """The run's recipe, and whose method this is."""

    def __init__(self, analysis: Analysis, theme: Theme, box: Box) -> None:
        super().__init__(analysis, theme, box)
        size = 38 if self.level == box.bottom else 34
        self.line(text("summary.authors"), max(size - 8, 28), theme.muted)
        self.line(text("summary.paper"), size, theme.ink)
        self.line(text("summary.method"), size, theme.accent, bold=True)
        self.level += size
        for line in reversed(_recipe(analysis)):
            self.line(capitalised(line), size, theme.ink)
        self.line(text("summary.this_run"), size, theme.accent, bold=True)


def _network_name(run: Analysis) -> str:
    family = run.architecture.family
    return text(f"opening.{family if family in ('transformer', 'mlp') else 'network'}")


def _recipe(run: Analysis) -> list[str]:
    lines, shape = [], run.architecture
    if run.stated("operation"):
        lines.append(term(run.arithmetic.formula))
    if run.has("logits", "split"):
        lines.append(text("summary.split", share=percent(run.trained.sum() / run.arithmetic.present.sum())))
    if shape.layers:
        lines.append(text("summary.layers", network=_network_name(run), count=shape.layers))
    if run.has("weights"):
        lines.append(text("network.weights", count=run.parameters))
    return [*lines, _training(run)]


def _training(run: Analysis) -> str:
    """As far as it is known."""
    imported = text("summary.imported_weights" if run.has("logits") else "summary.imported_log")
    values = {name: run.stated(name) for name in ("lr", "weight_decay", "seed")}
    known = [SETTINGS[name].named(value) for name, value in values.items() if value is not None]
    return ", ".join([run.method or (imported if run.origin else "AdamW"), *known])
