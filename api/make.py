"""Every stage in one call."""

from dataclasses import replace
from pathlib import Path
from typing import Unpack

from ..assets.theme import load_theme
from ..core.errors import UserError
from ..core.freshness import Result
from ..core.progress import SILENT, Reporter
from ..render import script
from ..render.options import USUAL, VideoOptions
from ..render.voices import Piper, choose_voice
from ..training.plan import plan
from ..training.settings import TrainOptions
from .checks import doctor
from .figures import figure
from .stages import DEFAULT_RUN, Folder, render


def make(
    run: Folder = DEFAULT_RUN,
    *,
    config: Folder | None = None,
    options: VideoOptions = USUAL,
    reporter: Reporter = SILENT,
    **settings: Unpack[TrainOptions],
) -> list[Result]:
    """Train, analyse, and write the film, the overview GIF and the progress figure, as far as is needed."""
    intended = plan(Path(run), Path(config) if config else None, settings)
    if intended.has_work:
        _rehearse(Path(run), options)
    intended.carry_out(reporter)
    gif = replace(options, format="gif", fps=None, quality="draft" if options.quality == "draft" else None)
    return [
        *render(run, "film", options=options, reporter=reporter),
        *render(run, "overview", options=gif, reporter=reporter),
        *figure(run, "progress", reporter=reporter),
    ]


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
