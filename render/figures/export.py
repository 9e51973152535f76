"""Draws figures and writes their files, making only what is missing or stale."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...analysis.arrays import Evidence
from ...core.errors import UserError, as_choice
from ...core.files import replacing, write_bytes
from ...core.freshness import code_key, key_of
from ...core.products import Product, Result, withdraw
from ...story import wording
from ...story.labels import listed
from . import latex, numbers, results
from .catalogue import FIGURES, SWEEP_FIGURES, Entry
from .cohort import Cohort
from .looks import Look
from .options import FORMATS
from .subject import Subject

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from .sheet import Canvas, Setup

DRAWERS = sorted({entry.drawer.partition(".")[0] for entry in (*FIGURES.values(), *SWEEP_FIGURES.values())})


class TooTall(UserError):
    """Only drawing a figure shows that it cannot be made low enough."""


class FigureExporter(ABC):
    """One subject and one set of options. `key` stands for the subject, and `source` names it in metadata."""

    caption_macro: str

    def __init__(
        self, subject: Subject | Cohort, folder: Path, key: str, source: str, weights: str = ""
    ) -> None:
        self.options, self.own_words, self.obstacle = subject.options, subject.own_words, subject.obstacle
        self.whole_set = list(subject.figures)
        self.entries = subject.entries
        self.folder, self.key, self.source, self.weights = folder, key, source, weights
        self.look = Look.of(self.options)

    @abstractmethod
    def _arguments(self, entry: Entry, setup: "Setup") -> "tuple[Canvas, *tuple[Any, ...]]":
        """Those of the figure's function."""

    @abstractmethod
    def _number_files(self) -> dict[str, Callable[[], str]]:
        """What gives the text of each, by its name."""

    def _is_wide(self, entry: Entry) -> bool:
        return entry.wide

    def resolved(self, name: str) -> str:
        """grad_norm is the figure grad-norm."""
        return as_choice("figure", name, self.entries)

    def draw(self, name: str, ax: "Axes | None" = None, in_pyplot: bool = False) -> tuple["Figure", str]:
        """The figure and its caption."""
        from .exact_figure import ExactFigure
        from .fitting import fitted
        from .sheet import Setup
        from .typeface import Typeface

        entry, captions = self.entries[name], []
        module, _, function = entry.drawer.partition(".")
        drawer = getattr(import_module(f".{module}", __package__), function)
        figure = ax.get_figure(root=True) if ax else ExactFigure.blank(in_pyplot)
        assert figure is not None

        def draw_once(setup: Setup) -> "Canvas":
            canvas, *others = self._arguments(entry, setup)
            with canvas.drawing_on(figure):
                captions.append(drawer(canvas, *others))
            return canvas

        inches, typeface = self.options.inches(self._is_wide(entry)), Typeface(*self.look.fonts)
        canvas = fitted(Setup(self.options, self.look.theme, typeface, inches, ax, self.own_words), draw_once)
        caption = canvas.spelt(wording.caption(captions[-1], _notes_sentence(canvas)))
        if ax is None and isinstance(figure, ExactFigure):
            figure.caption = wording.as_plain(caption)
            if canvas.height > (most := self.options.most_height(inches)) + 0.005:
                figure.close()
                raise TooTall(
                    f"Cannot draw {name}: it needs {canvas.height:.2f} inches of height, and has {most:g}. "
                    "Give it more with --height, or a greater --width."
                )
        canvas.settle()
        return figure, caption

    def write(self, name: str, out: Path) -> Result:
        """The figure and its caption are one product, so that neither can fall behind the other."""
        picture, plain, tex = self._files(name, out)

        def make() -> None:
            figure, caption = self.draw(name)
            with replacing(picture) as partial:
                figure.savefig(partial, dpi=self.options.dpi, metadata=self._metadata(name, caption))
            write_bytes(plain, f"{wording.as_plain(caption)}\n".encode())
            write_bytes(tex, latex.macro(f"{self.caption_macro} {name}", caption).encode())

        # The theme and the font count by their content, not by their names.
        looks = replace(self.options, theme="", font=None), self.look.key, version("matplotlib")
        return self._product([picture, plain, tex], name, looks).ensure(make)

    def write_numbers(self, out: Path) -> list[Result]:
        """The tables and macros that come with the whole set."""
        options = self.options.spelling, self.options.against, self.options.baseline

        def write(name: str, content: Callable[[], str]) -> Result:
            product = self._product([out / name], name, options)
            return product.ensure(lambda: write_bytes(out / name, content().encode()))

        return [write(name, content) for name, content in self._number_files().items()]

    def withdraw(self, name: str, out: Path) -> list[Path]:
        """Remove our files of a figure that can no longer be drawn, so that no paper goes on showing it.

        Returns the files of that name that are not ours to remove.
        """
        files = {*self._files(name, out), *(out / f"{name}.{kind}" for kind in FORMATS)}
        return sorted(file for file in files if file.exists() and not withdraw(self.folder, file))

    def _files(self, name: str, out: Path) -> list[Path]:
        captions = [out / "captions" / f"{name}.{kind}" for kind in ("txt", "tex")]
        return [out / f"{name}.{self.options.format}", *captions]

    def _product(self, files: list[Path], *inputs: object) -> Product:
        code = code_key("render.figures.export", *(f"render.figures.{module}" for module in DRAWERS))
        return Product(self.folder, files, key_of(self.key, code, *inputs), self.weights)

    def _metadata(self, name: str, caption: str) -> dict[str, Any]:
        """Without a date, so that every export has the same bytes."""
        source = f"grokfilm {self.source}"
        caption = wording.as_plain(caption)
        credits = self.look.theme.credits
        metadata = {
            "pdf": {"Subject": caption, "Keywords": source, "CreationDate": None},
            "svg": {"Description": caption, "Source": source, "Date": None},
            "png": {"Description": caption, "Source": source},
        }[self.options.format]
        metadata["Title"] = ": ".join(filter(None, [credits.title, self.entries[name].summary]))
        if credits.authors:
            metadata["Creator" if self.options.format == "svg" else "Author"] = ", ".join(credits.authors)
        return metadata


class RunExporter(FigureExporter):
    """`evidence` is called only if a figure that needs it is drawn."""

    caption_macro = "caption"

    def __init__(self, subject: Subject, evidence: Callable[[], Evidence]) -> None:
        run = subject.run
        super().__init__(subject, run.folder, run.key, f"run {run.identity}", run.identity)
        self.subject, self.evidence = subject, evidence

    def _number_files(self) -> dict[str, Callable[[], str]]:
        subject = self.subject
        return {
            "curves.csv": lambda: numbers.as_csv(subject),
            "numbers.tex": lambda: numbers.as_macros(subject),
        }

    def _arguments(self, entry: Entry, setup: "Setup") -> "tuple[Canvas, *tuple[Any, ...]]":
        from .sheet import Sheet

        sheet = Sheet(setup, self.subject, self.evidence() if entry.needs_evidence else None)
        return (sheet, entry.chart) if entry.chart else (sheet,)


class SweepExporter(FigureExporter):
    caption_macro = "caption sweep"

    def __init__(self, cohort: Cohort) -> None:
        members = cohort.members
        key = key_of([(member.key, member.stated) for member in members], cohort.missing)
        super().__init__(cohort, cohort.folder, key, f"sweep {key_of([m.identity for m in members])}")
        self.cohort = cohort

    def _is_wide(self, entry: Entry) -> bool:
        return len(self.cohort.recipes) > 1 if entry.wide else self.cohort.needs_panels(entry)

    def _number_files(self) -> dict[str, Callable[[], str]]:
        table = results.ResultsTable(self.cohort)
        return {
            "results.csv": table.to_csv,
            "results.tex": table.to_latex,
            "results-numbers.tex": table.to_macros,
        }

    def _arguments(self, entry: Entry, setup: "Setup") -> "tuple[Canvas, *tuple[Any, ...]]":
        from .sheet import Canvas

        return (Canvas(setup), self.cohort, entry.measure) if entry.measure else (Canvas(setup), self.cohort)


def _notes_sentence(canvas: "Canvas") -> str:
    """For a reader who cannot see the figure, and for notes that it had no room to write."""
    notes = [f"“{note.text}” at step {note.step:,}" for note in canvas.notes_drawn]
    if len(notes) > wording.MAX_LISTED:
        return f"Dashed upright lines mark {len(notes)} events, from {notes[0]} to {notes[-1]}."
    return f"Marked: {listed(notes)}." if notes else ""
