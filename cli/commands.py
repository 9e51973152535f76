"""The commands. Each hands its arguments to a function in `api` and prints the outcome."""

import json as json_format
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from .. import api
from ..analysis import report
from ..api.stages import DEFAULT_RUN
from ..core.files import in_words
from ..render.figures.catalogue import FIGURES, SWEEP_FIGURES
from ..runs.run import Run
from ..scenes.catalogue import NAMES
from ..training.settings import Settings, TrainOptions
from .progress import Terminal
from .shared import FLAT, NOTHING_FEATURED, Featured, Numbers, announce


def make(
    run: Path = DEFAULT_RUN,
    /,
    *,
    settings: Annotated[TrainOptions | None, FLAT] = None,
    config: Path | None = None,
    overwrite: bool = False,
    quality: str | None = None,
    theme: str | None = None,
    voice: str | None = None,
    rate: float | None = None,
    script: Path | None = None,
    language: str | None = None,
    title: str | None = None,
    author: tuple[str, ...] | None = None,
    affiliation: str | None = None,
    logo: Path | None = None,
) -> None:
    """Train, analyse, and write the film, the overview GIF, the progress figure and the page, as needed.

    Every other output in the run is brought up to date too. Each keeps the options that it was last made
    with, apart from those given here for the film.

    Args:
        run: The run's folder.
        config: A TOML file of settings; options override it.
        overwrite: Replace the run in that folder if its settings differ.
        quality: draft, 720p, 1080p or 4k. [default: 1080p]
        theme: dark, light, or a TOML file.
        voice: A Piper voice's name or .onnx file, a folder of recordings, or none.
        rate: Speaking rate.
        script: An edited script.
        language: The language of words and numbers, such as es.
        title: Your title, in place of the usual one.
        author: A name for the title and the credits. Repeat it for several.
        affiliation: A line below the names.
        logo: A PNG or JPEG for the title and the credits.
    """
    film = {"quality": quality, "theme": theme, "voice": voice, "rate": rate, "script": script}
    credits = {"title": title, "author": author, "affiliation": affiliation, "logo": logo}
    keywords: dict[str, Any] = {**film, **credits, "language": language, **(settings or {})}
    announce(api.make(run, config=config, overwrite=overwrite, reporter=Terminal(), **keywords))


def train(
    run: Path = DEFAULT_RUN,
    /,
    *,
    settings: Annotated[TrainOptions | None, FLAT] = None,
    config: Path | None = None,
    overwrite: bool = False,
) -> None:
    """Train a new run, or resume or extend one.

    Args:
        run: The run's folder.
        config: A TOML file of settings; options override it.
        overwrite: Replace the run in that folder if its settings differ.
    """
    announce([api.train(run, config=config, overwrite=overwrite, reporter=Terminal(), **(settings or {}))])


def analyse(
    run: Path = DEFAULT_RUN,
    /,
    *,
    json: bool = False,
    featured: Featured = NOTHING_FEATURED,
    reference: int | None = None,
    boundaries: Numbers = None,
    reset: bool = False,
) -> None:
    """Measure every checkpoint and print a summary. The run remembers choices made here.

    Args:
        run: The run's folder.
        json: Print every measure as JSON, and nothing else.
        reference: The step that fixes the key frequencies and clock planes. [default: the last]
        boundaries: The ends of memorisation, circuit formation and cleanup, by hand.
        reset: Forget earlier choices.
    """
    choices = featured.choices(reference, boundaries)
    analysis = api.analyse(run, choices, remember=True, reset=reset, reporter=Terminal())
    print(json_format.dumps(report.as_json(analysis), indent=1) if json else analysis.summary())


def list_(folder: Path = DEFAULT_RUN.parent, /) -> None:
    """List the scenes, the figures, and the runs in a folder.

    Args:
        folder: Where to look for runs.
    """
    print(f"Scenes: {', '.join(NAMES)}")
    print(f"Figures: {', '.join(FIGURES)}")
    print(f"Figures of a sweep: {', '.join(SWEEP_FIGURES)}")
    runs = api.list_runs(folder, reporter=Terminal())
    print(f"Runs in {folder}:" + ("" if runs else " none"))
    for run in runs:
        print(f"  {run.folder}: {_described(run)}")


def _described(run: Run) -> str:
    """How far it has got, and its known settings that are not the paper's."""
    usual, hidden = (
        asdict(Settings()),
        {"steps", "until_settled", *(run.origin.unknown if run.origin else ())},
    )
    settings = {name: value for name, value in asdict(run.settings).items() if name not in hidden}
    parts = [f"step {run.step:,} of {run.settings.steps:,}" if run.knows_steps else "one checkpoint"]
    parts += [f"{name} {value}" for name, value in settings.items() if value != usual[name]]
    parts += [f"from {run.origin.source}"] if run.origin else []
    return ", ".join(parts)


def clean(run: Path = DEFAULT_RUN, /) -> None:
    """Delete cached analyses, speech and frames. Checkpoints and finished files stay.

    Args:
        run: A run's folder, or a folder of runs.
    """
    print(f"Freed {in_words(api.clean(run, reporter=Terminal()))}.")


def doctor() -> None:
    """Say what is missing from the installation, and how to get it."""
    checks = api.doctor()
    for check in checks:
        print(f"{'ok' if check.ok else 'MISSING':<9}{check.name:<10}{check.detail}")
    if not all(check.ok for check in checks):
        sys.exit(1)
