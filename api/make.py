"""Every stage in one call."""

from dataclasses import replace
from pathlib import Path
from typing import Unpack

from ..assets.theme import load_theme
from ..core.errors import UserError
from ..core.products import Result, outdated
from ..core.progress import SILENT, Reporter
from ..render import script
from ..render.figures.options import FOR_A_PAPER
from ..render.figures.subject import Subject
from ..render.options import USUAL, VideoOptions
from ..render.video import Studio
from ..render.voices import Piper, choose_voice
from ..scenes.catalogue import FILM, SCENES
from ..training.plan import plan
from ..training.settings import TrainOptions
from .checks import doctor
from .explore import explore
from .figures import figure
from .stages import DEFAULT_RUN, Folder, analyse, turn


def make(
    run: Folder = DEFAULT_RUN,
    *,
    config: Folder | None = None,
    overwrite: bool = False,
    options: VideoOptions = USUAL,
    reporter: Reporter = SILENT,
    **settings: Unpack[TrainOptions],
) -> list[Result]:
    """Train, analyse, and write the film, the overview GIF, the progress figure and the page, as needed."""
    intended = plan(Path(run), Path(config) if config else None, settings, overwrite)
    if intended.has_work:
        _rehearse(Path(run), options)
    intended.carry_out(reporter)
    gif = replace(options, format="gif", fps=None, quality="draft" if options.quality == "draft" else None)
    with turn(run, reporter):
        analysis, videos = analyse(run, reporter=reporter), Path(run) / "videos"
        results = [Studio(analysis, options, reporter).render(FILM, videos)]
        if SCENES["overview"].suits(analysis):
            results.append(Studio(analysis, gif, reporter).render("overview", videos))
        if not Subject(analysis, FOR_A_PAPER).obstacle("progress"):
            results += figure(run, "progress", reporter=reporter)
        results.append(explore(run, reporter=reporter))
        _note_outdated(Path(run), analysis.identity, reporter)
    return results


def _rehearse(run: Path, options: VideoOptions) -> None:
    """Fail before training on whatever would fail after it."""
    load_theme(options.theme)
    if options.script:
        script.check_beats(options.script)
    voice = choose_voice(options.voice, options.rate, run)
    if problems := [
        f"{check.name}: {check.detail}"
        for check in doctor(options.voice if isinstance(voice, Piper) else "none")
        if not check.ok
    ]:
        raise UserError("\n".join(problems))
    voice.load()


def _note_outdated(run: Path, weights: str, reporter: Reporter) -> None:
    """Clips and figures that were asked for by name are not remade here, and must not pass for new."""
    names = sorted({file.stem for file in outdated(run, weights)})
    if names:
        reporter.note(f"Made from weights that {run} no longer has, so make them again: {', '.join(names)}.")
