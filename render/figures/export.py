"""Draws figures and writes their files, making only what is missing or stale."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import replace
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...analysis.arrays import Evidence
from ...assets import theme as themes
from ...core.files import replacing, write_bytes
from ...core.freshness import code_key, key_of
from ...core.products import Product, Result, withdraw
from ...story import wording
from . import numbers
from .catalogue import FIGURES, SWEEP_FIGURES, Entry
from .cohort import Cohort
from .options import FORMATS
from .subject import Subject

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from .sheet import Canvas


class FigureExporter(ABC):
    """One subject and one set of options. `key` stands for the subject, and `source` names it in metadata."""

    catalogue: Mapping[str, Entry]
    caption_macro: str

    def __init__(
        self, subject: Subject | Cohort, folder: Path, key: str, source: str, weights: str = ""
    ) -> None:
        self.options, self.obstacle = subject.options, subject.obstacle
        self.folder, self.key, self.source, self.weights = folder, key, source, weights
        self.theme = themes.load_theme(self.options.theme)

    @abstractmethod
    def _call(self, entry: Entry, ax: "Axes | None") -> "tuple[Canvas, *tuple[Any, ...]]":
        """The arguments of the figure's function."""

    def write_numbers(self, out: Path) -> list[Result]:
        """The files that come with the whole set."""
        return []

    def draw(self, name: str, ax: "Axes | None" = None) -> tuple["Figure", str]:
        """The figure and its caption."""
        from .sheet import Page

        entry = self.catalogue[name]
        function = getattr(import_module(f".{entry.module}", __package__), name.replace("-", "_"))
        canvas, *others = self._call(entry, ax)
        with canvas.open() as figure:
            caption = function(canvas, *others)
        if isinstance(figure, Page) and ax is None:
            figure.caption = wording.as_plain(caption)
        return figure, caption

    def write(self, name: str, out: Path) -> Result:
        """The figure and its caption are one product, so that neither can fall behind the other."""
        picture, plain, tex = self._files(name, out)

        def make() -> None:
            figure, caption = self.draw(name)
            with replacing(picture) as partial:
                figure.savefig(partial, dpi=self.options.dpi, metadata=self._metadata(name, caption))
            write_bytes(plain, f"{wording.as_plain(caption)}\n".encode())
            write_bytes(tex, numbers.macro(f"{self.caption_macro} {name}", caption).encode())

        # The theme counts by its content, not by its name.
        looks = replace(self.options, theme=""), self.theme, version("matplotlib")
        return self._product([picture, plain, tex], name, looks).ensure(make)

    def withdraw(self, name: str, out: Path) -> list[Path]:
        """Remove our files of a figure that can no longer be drawn, so that no paper goes on showing it.

        Returns the files of that name that are not ours to remove.
        """
        files = {*self._files(name, out), *(out / f"{name}.{kind}" for kind in FORMATS)}
        return sorted(file for file in files if file.exists() and not withdraw(self.folder, file))

    def _files(self, name: str, out: Path) -> list[Path]:
        return [
            out / f"{name}.{self.options.format}",
            *(out / "captions" / f"{name}.{kind}" for kind in ("txt", "tex")),
        ]

    def _product(self, files: list[Path], *inputs: object) -> Product:
        drawers = sorted({f"render.figures.{entry.module}" for entry in self.catalogue.values()})
        code = code_key("render.figures.export", *drawers)
        return Product(self.folder, files, key_of(self.key, code, *inputs), self.weights)

    def _metadata(self, name: str, caption: str) -> dict[str, Any]:
        """Without a date, so that every export has the same bytes."""
        source, caption = f"grokfilm {self.source}", wording.as_plain(caption)
        return {
            "Title": self.catalogue[name].summary,
            **{
                "pdf": {"Subject": caption, "Keywords": source, "CreationDate": None},
                "svg": {"Description": caption, "Source": source, "Date": None},
                "png": {"Description": caption, "Source": source},
            }[self.options.format],
        }


class RunExporter(FigureExporter):
    """`evidence` is called only if a figure that needs it is drawn."""

    catalogue, caption_macro = FIGURES, "caption"

    def __init__(self, subject: Subject, evidence: Callable[[], Evidence]) -> None:
        run = subject.run
        super().__init__(subject, run.folder, run.key, f"run {run.identity}", run.identity)
        self.subject, self.evidence = subject, evidence

    def write_numbers(self, out: Path) -> list[Result]:
        def write(path: Path, content: Callable[[Subject], str]) -> Result:
            product = self._product([path], path.name)
            return product.ensure(lambda: write_bytes(path, content(self.subject).encode()))

        return [write(out / "curves.csv", numbers.as_csv), write(out / "numbers.tex", numbers.as_macros)]

    def _call(self, entry: Entry, ax: "Axes | None") -> "tuple[Canvas]":
        from .sheet import Sheet

        evidence = self.evidence() if entry.needs_evidence else None
        return (Sheet(self.subject, self.theme, self.options.inches(entry.wide), evidence, ax),)


class SweepExporter(FigureExporter):
    catalogue, caption_macro = SWEEP_FIGURES, "caption sweep"

    def __init__(self, cohort: Cohort) -> None:
        members = cohort.members
        key = key_of([member.key for member in members], cohort.missing)
        super().__init__(cohort, cohort.folder, key, f"sweep {key_of([m.identity for m in members])}")
        self.cohort = cohort

    def _call(self, entry: Entry, ax: "Axes | None") -> "tuple[Canvas, Cohort]":
        from .sheet import Canvas

        inches = self.options.inches(entry.wide and len(self.cohort.recipes) > 1)
        return Canvas(self.options, self.theme, inches, ax), self.cohort
