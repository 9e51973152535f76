"""Puts a run's arrays, the scripts, the styles and the typeface into one HTML file."""

import base64
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from ...analysis.results import Analysis
from ...analysis.sums import Sums
from ...assets import theme as themes
from ...core.progress import Reporter
from ...story import prose, wording
from . import checkpoints, colours
from .charts import charts_of
from .frames import Frames

FOLDER = themes.FOLDER / "page"
MAX_BYTES = 14_500_000


def build_page(
    run: Analysis, name: str, sums_at: Callable[[Sequence[int]], Sums], reporter: Reporter
) -> bytes:
    indices = checkpoints.shortlist(run)
    with reporter.task("Page", len(indices)) as advance:
        frames = Frames(run, indices, sums_at(indices))
        render = _template(run, name, frames)

        @cache
        def block(index: int) -> Markup:
            advance(block.cache_info().currsize, "")
            return _as_script(f"step-{run.steps[index]}", frames.frame(index))

        # With every checkpoint listed, the rest of the page is as large as it can be.
        budget = MAX_BYTES - len(render(indices, [])) - 100
        held = checkpoints.within(budget, run, indices, lambda index: len(block(index)))
        page = render(held, [block(index) for index in held])
        advance(len(indices), f"{len(page) / 1e6:.1f} MB, {len(held):,} of {len(run.steps):,} checkpoints.")
    return page


def _template(run: Analysis, name: str, frames: Frames) -> Callable[[list[int], list[Markup]], bytes]:
    """A function from the checkpoints held, and their packed frames, to the page."""
    files = Environment(
        loader=FileSystemLoader(FOLDER), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    files.filters |= {"either": lambda pair: f"light-dark({', '.join(pair)})", "commas": "{:,}".format}
    phases = [{**vars(phase), "colour": colours.of_phase(phase.name)} for phase in run.story.phases]
    data = {
        **frames.legend(),
        "modulus": run.modulus,
        "words": run.arithmetic.words._asdict(),
        "opening": int(run.steps[run.reference]),
        "keys": run.key_frequencies,
        "phases": phases,
        "charts": charts_of(run, frames.indices),
        "palettes": colours.palettes(run.modulus),
    }
    modules = {path.stem: _as_url(path, "text/javascript") for path in sorted(FOLDER.glob("scripts/*.js"))}
    context = {
        "run": run,
        "name": name,
        "data": data,
        "mirrors_unseen": not (run.trained.T & ~run.trained)[*frames.sums.pairs.T].any(),
        "prose": prose,
        "wording": wording,
        "variables": colours.variables(),
        "gradients": colours.gradients(),
        "fonts": {400: _as_url(themes.REGULAR_FONT, "font/ttf"), 600: _as_url(themes.BOLD_FONT, "font/ttf")},
        "modules": {"imports": modules},
        "source": lambda path: Markup((FOLDER / path).read_text(encoding="utf-8")),
        "licences": {
            "uPlot 1.6.32": (FOLDER / "uplot" / "LICENSE").read_text(encoding="utf-8"),
            "Source Sans 3": themes.REGULAR_FONT.with_name("LICENSE.md").read_text(encoding="utf-8"),
        },
    }

    def render(held: list[int], blocks: list[Markup]) -> bytes:
        steps = run.steps[held].tolist()
        blocks = [_as_script("run", data | {"steps": steps}), *blocks]
        page = files.get_template("page.html").render(context, steps=steps, blocks=blocks)
        # A folder's name need not be valid Unicode.
        return page.encode(errors="replace")

    return render


def _as_script(name: str, value: dict[str, Any]) -> Markup:
    text = htmlsafe_json_dumps(value, separators=(",", ":"), allow_nan=False)
    return Markup('<script type="application/json" id="{}">{}</script>\n').format(name, text)


def _as_url(path: Path, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"
