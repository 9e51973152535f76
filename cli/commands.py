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
    """
    film = {"quality": quality, "theme": theme, "voice": voice, "rate": rate, "script": script}
    keywords: dict[str, Any] = {**film, **(settings or {})}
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
    usual = asdict(Settings())
    for run in runs:
        own = [f"{k} {v}" for k, v in asdict(run.settings).items() if v != usual[k] and k != "steps"]
        own += [f"from {run.origin.source}"] if run.origin else []
        print(f"  {run.folder}: {', '.join([f'step {run.step:,} of {run.settings.steps:,}', *own])}")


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
