"""Finds out before training whatever would stop a video after it."""

from pathlib import Path

from ..assets.theme import load_theme
from ..core.errors import UserError
from ..core.progress import Reporter
from ..render.video import script
from ..render.video.options import VideoOptions
from ..render.video.voices import Piper, Recordings, choose_voice
from ..scenes.catalogue import CHAPTERS
from ..story.facts import NO_RUN_YET
from .checks import doctor


def rehearse(run: Path, options: VideoOptions, reporter: Reporter) -> None:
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
