"""Every stage in one call."""

from dataclasses import replace
from pathlib import Path
from typing import Unpack

from ..assets.theme import load_theme
from ..core.errors import UserError
from ..core.files import user_path
from ..core.products import Result, outdated
from ..core.progress import SILENT, Reporter
from ..render.figures.options import FOR_A_PAPER
from ..render.figures.subject import Subject
from ..render.video import script
from ..render.video.options import USUAL, VideoOptions
from ..render.video.renderer import VideoRenderer
from ..render.video.voices import Piper, Recordings, choose_voice
from ..runs.plan import plan
from ..scenes.catalogue import CHAPTERS, FILM, SCENES
from ..story.facts import NO_RUN_YET
from ..training.settings import TrainOptions
from .checks import doctor
from .explore import explore
from .figures import figure
from .stages import DEFAULT_RUN, Folder, analyse, locked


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
    run = user_path(run)
    intended = plan(run, Path(config) if config else None, settings, overwrite)
    if intended.has_work:
        _rehearse(run, options, reporter)
    intended.carry_out(reporter)
    gif = replace(options, format="gif", fps=None, quality="draft" if options.quality == "draft" else None)
    with locked(run, reporter):
        analysis, videos = analyse(run, reporter=reporter), run / "videos"
        results = [VideoRenderer(analysis, options, reporter).render(FILM, videos)]
        if SCENES["overview"].suits(analysis):
            results.append(VideoRenderer(analysis, gif, reporter).render("overview", videos))
        if not Subject(analysis, FOR_A_PAPER).obstacle("progress"):
            results += figure(run, "progress", reporter=reporter)
        results.append(explore(run, reporter=reporter))
        note_outdated(run, analysis.identity, reporter)
    return results


def _rehearse(run: Path, options: VideoOptions, reporter: Reporter) -> None:
    """Fail before training on whatever would fail after it."""
    load_theme(options.theme)
    beats = script.read_script(options.script, NO_RUN_YET)
    if options.burn_captions:
        script.check_drawable(beats)
    voice = choose_voice(options.voice, options.rate, run)
    if isinstance(voice, Recordings):
        _audition(voice, options.script, reporter)
    if problems := [
        f"{check.name}: {check.detail}"
        for check in doctor(options.voice if isinstance(voice, Piper) else "none")
        if not check.ok
    ]:
        raise UserError("\n".join(problems))
    voice.load()


def _audition(voice: Recordings, own_script: Path | None, reporter: Reporter) -> None:
    """Which beats are spoken depends on what the run does, so only the certain ones can be required now."""
    spoken = {
        beat: always and chapter.need is None
        for beat, always in script.spoken_beats(own_script).items()
        if (chapter := CHAPTERS.get(beat.partition(".")[0]))
    }
    missing = voice.missing(spoken)
    wanted = [beat for beat, is_certain in spoken.items() if is_certain or beat not in missing]
    voice.check(wanted)
    for beat in wanted:
        voice.listen(beat)
    if missing:
        reporter.note(
            f"Depending on what the run does, the film may need recordings for {', '.join(missing)}."
        )


def note_outdated(run: Path, weights: str, reporter: Reporter) -> None:
    """Clips and figures that were asked for by name are not remade here, and must not pass for new."""
    names = sorted(file.name for file in outdated(run, weights))
    if names:
        reporter.note(f"Made from weights that {run} no longer has, so make them again: {', '.join(names)}.")
