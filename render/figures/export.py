"""Draws figures and writes their files, making only what is missing or stale."""

from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...analysis.results import Evidence
from ...assets import theme as themes
from ...core.files import replacing, write_bytes
from ...core.freshness import Product, Result, code_version, key_of
from . import numbers, wording
from .catalogue import FIGURES
from .subject import Subject

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

HERE = Path(__file__).parent


class Press:
    """One run and one set of options. `evidence` is called only if a figure that needs it is drawn."""

    def __init__(self, subject: Subject, evidence: Callable[[], Evidence]) -> None:
        self.subject, self.options, self.evidence = subject, subject.options, evidence
        self.theme = themes.load_theme(self.options.theme)

    def draw(self, name: str, ax: "Axes | None" = None) -> tuple["Figure", str]:
        """The figure and its caption."""
        from .sheet import Page, Sheet

        entry = FIGURES[name]
        function = getattr(import_module(f".{entry.module}", __package__), name.replace("-", "_"))
        evidence = self.evidence() if entry.needs_evidence else None
        sheet = Sheet(self.subject, self.theme, self.options.inches(entry.wide), evidence, ax)
        with sheet.open() as figure:
            caption = function(sheet)
        if isinstance(figure, Page) and ax is None:
            figure.caption = wording.as_plain(caption)
        return figure, caption

    def write(self, name: str, out: Path) -> Result:
        """The figure and its caption are one product, so that neither can fall behind the other."""
        picture = out / f"{name}.{self.options.format}"
        plain, tex = (out / "captions" / f"{name}.{kind}" for kind in ("txt", "tex"))

        def make() -> None:
            figure, caption = self.draw(name)
            with replacing(picture) as partial:
                figure.savefig(partial, dpi=self.options.dpi, metadata=self._metadata(name, caption))
            write_bytes(plain, f"{wording.as_plain(caption)}\n".encode())
            write_bytes(tex, numbers.macro(f"caption {name}", caption).encode())

        # The theme counts by its content, not by its name.
        looks = replace(self.options, theme=""), self.theme, version("matplotlib")
        return self._product([picture, plain, tex], name, looks).ensure(make)

    def write_numbers(self, out: Path) -> list[Result]:
        def write(path: Path, content: Callable[[Subject], str]) -> Result:
            product = self._product([path], path.name)
            return product.ensure(lambda: write_bytes(path, content(self.subject).encode()))

        return [write(out / "curves.csv", numbers.as_csv), write(out / "numbers.tex", numbers.as_macros)]

    def _product(self, files: list[Path], *inputs: object) -> Product:
        run, scenes = self.subject.run, HERE.parents[1] / "scenes"
        code = [code_version(HERE), code_version(themes.FOLDER), code_version(themes.FOLDER, "fonts/*.ttf")]
        code += [code_version(scenes, f"{module}.py") for module in ("layout", "moments")]
        return Product(run.folder / "cache", files, key_of(run.key, code, *inputs))

    def _metadata(self, name: str, caption: str) -> dict[str, Any]:
        """Without a date, so that every export has the same bytes."""
        source, caption = f"grokfilm run {self.subject.run.identity}", wording.as_plain(caption)
        return {
            "Title": FIGURES[name].summary,
            **{
                "pdf": {"Subject": caption, "Keywords": source, "CreationDate": None},
                "svg": {"Description": caption, "Source": source, "Date": None},
                "png": {"Description": caption, "Source": source},
            }[self.options.format],
        }
