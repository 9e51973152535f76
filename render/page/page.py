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
from ...story import circuit_claims, claims, prose, values, wording
from ...story.labels import percent
from ...story.moments import Moments
from ...story.notes import notes_of
from . import checkpoints, colours, views
from .charts import plotted_charts
from .frames import Frames
from .options import PageOptions

FOLDER = themes.FOLDER / "page"
MAX_BYTES = 14_500_000
ACCURACIES = {"train_accuracy": "training", "test_accuracy": "test", "all_pairs_accuracy": "all"}


def build_page(
    run: Analysis,
    name: str,
    sums_at: Callable[[Sequence[int]], Sums],
    options: PageOptions,
    reporter: Reporter,
) -> bytes:
    indices, moments = checkpoints.shortlist(run), Moments(run)
    with reporter.task("Page", len(indices)) as advance:
        frames = Frames(run, indices, sums_at(indices)) if run.has("logits") else None
        render = _template(run, name, _data(run, indices, frames, options), options)

        @cache
        def block(index: int) -> Markup:
            advance(block.cache_info().currsize, "")
            step = int(run.steps[index])
            shares = [moments.measured(curve, step) for curve in _accuracies(run)]
            frame = frames.frame(index) if frames else {}
            frame["accuracy"] = ["–" if share is None else percent(share) for share in shares]
            return _as_script(f"step-{step}", frame)

        # With every checkpoint listed, the rest of the page is as large as it can be.
        budget = MAX_BYTES - len(render(indices, [])) - 100
        held = checkpoints.within(budget, run, indices, lambda index: len(block(index)))
        page = render(held, [block(index) for index in held])
        share = f", {len(held):,} of {len(run.steps):,} checkpoints" if frames else ""
        advance(len(indices), f"{len(page) / 1e6:.1f} MB{share}.")
    return page


def _accuracies(run: Analysis) -> dict[str, str]:
    """Those that the timeline reads out: training and test, or else that on all pairs."""
    known = [(curve, label) for curve, label in ACCURACIES.items() if run.has(curve)]
    return dict(known[:2])


def _data(run: Analysis, indices: list[int], frames: Frames | None, options: PageOptions) -> dict[str, Any]:
    """What the scripts know of the run."""
    notes = notes_of(run, options.note)
    phases = run.story.phases if run.story.dated else ()
    return {
        **(frames.legend() if frames else {"sums": [], "featured": 0}),
        "opening": int(run.steps[run.reference]),
        "phases": [{**vars(phase), "colour": colours.of_phase(phase.name)} for phase in phases],
        "notes": [vars(note) for note in notes],
        "charts": plotted_charts(run, run.steps[indices], notes),
        "palettes": colours.palettes(run.modulus),
    }


def _template(
    run: Analysis, name: str, data: dict[str, Any], options: PageOptions
) -> Callable[[list[int], list[Markup]], bytes]:
    """A function from the checkpoints held, and their packed frames, to the page."""
    files = Environment(
        loader=FileSystemLoader(FOLDER), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    files.filters |= {"either": lambda pair: f"light-dark({', '.join(pair)})", "commas": "{:,}".format}
    modules = {path.stem: _as_url(path, "text/javascript") for path in sorted(FOLDER.glob("scripts/*.js"))}
    unseen = [(each["a"], each["b"]) for each in data["sums"] if not each["trained"]]
    context = {
        "run": run,
        "name": name,
        "data": data,
        "compact": options.compact,
        "views": views.views_of(run),
        "left_out": views.left_out(run),
        "spectra": views.spectra_of(run),
        "accuracies": _accuracies(run),
        "mirrors_unseen": not any(run.trained[b, a] for a, b in unseen),
        "at_reference": run.at_step(run.reference),
        "clock": values.clock(run),
        "claims": claims,
        "circuit_claims": circuit_claims,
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
