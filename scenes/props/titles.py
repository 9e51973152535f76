"""The film's title and its closing credit, with the user's own names where they gave any."""

from manim import ImageMobject

from ...analysis.results import Analysis
from ...assets.theme import Theme
from ...core.layout import Box
from ...story.labels import capitalised, listed, percent
from ...story.words import term, text
from ..engine.marks import LEADING, PIXEL, Label
from ..panels.panel import Panel

LOGO_HEIGHT = 110


def network_name(run: Analysis) -> str:
    family = run.architecture.family
    return text(f"opening.{family if family in ('transformer', 'mlp') else 'network'}")


class Lines(Panel):
    """Left-aligned text, from the top of `box` down."""

    def __init__(self, analysis: Analysis, theme: Theme, box: Box) -> None:
        super().__init__(analysis, theme)
        self.box, self.level = box, box.top

    def line(self, words: str, size: float, colour: str, bold: bool = False, gap: float = 0) -> Label:
        label = self.label(words, 0, colour, size, "left", bold, self.box.width)
        height = label.line_count * size * LEADING
        self.level -= gap + height
        return label.write(words, complex(self.box.left, self.level + height / 2))

    def add_names(self, size: float) -> None:
        credits = self.theme.credits
        if credits.authors:
            self.line(listed(credits.authors), size, self.theme.ink, gap=16)
        if credits.affiliation:
            self.line(credits.affiliation, 0.85 * size, self.theme.muted)

    def add_logo(self, corner: complex) -> None:
        """With its bottom right corner there."""
        if logo := self.theme.credits.logo:
            picture = ImageMobject(logo.pixels())
            picture.scale(min(LOGO_HEIGHT * PIXEL / picture.height, 3 * LOGO_HEIGHT * PIXEL / picture.width))
            self.add(picture.move_to(self.anchor.place(corner), aligned_edge=(1, -1, 0)))


class TitleCard(Lines):
    """A band along the foot of the frame."""

    def __init__(self, analysis: Analysis, theme: Theme, frame: Box, safe: Box, name: str) -> None:
        super().__init__(analysis, theme, safe.inset(right=3.3 * LOGO_HEIGHT if theme.credits.logo else 0))
        band = self.shape(theme.background, opacity=0.88)
        title = theme.credits.title or name
        self.line(title, 170 if len(title) < 18 else 104 if len(title) < 34 else 68, theme.ink, bold=True)
        if analysis.stated("operation"):
            task = term(analysis.arithmetic.formula)
            self.line(text("opening.subject", network=network_name(analysis), task=task), 52, theme.ink)
        self.add_names(42)
        drop = self.level - safe.bottom
        for label in self.submobjects:
            if isinstance(label, Label):
                label.write(label.text, label.at - 1j * drop)
        band.boxes(frame.point((-1, -1)), complex(frame.right, safe.top - drop + 20))
        self.add_logo(safe.point((1, -1)))


class Credit(Lines):
    """The run's recipe, and whose method this is."""

    def __init__(self, analysis: Analysis, theme: Theme, box: Box) -> None:
        super().__init__(analysis, theme, box)
        size = 36 if theme.credits.authors or theme.credits.affiliation else 42
        self.line(text("summary.this_run"), size, theme.accent, bold=True)
        for line in _recipe(analysis):
            self.line(capitalised(line), size, theme.ink)
        self.add_names(size - 4)
        self.line(text("summary.method"), size, theme.accent, bold=True, gap=size)
        self.line(text("summary.paper"), size, theme.ink)
        self.line(text("summary.authors"), size - 6, theme.muted, gap=6)
        self.height = box.top - self.level


def _recipe(run: Analysis) -> list[str]:
    lines, shape = [], run.architecture
    if run.stated("operation"):
        lines.append(term(run.arithmetic.formula))
    if run.has("logits", "split"):
        lines.append(text("summary.split", share=percent(run.trained.sum() / run.arithmetic.present.sum())))
    if shape.layers:
        lines.append(text("summary.layers", network=network_name(run), count=shape.layers))
    if run.has("weights"):
        lines.append(text("network.weights", count=run.parameters))
    return [*lines, run.recipe]
