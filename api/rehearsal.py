"""Finds out before training whatever would stop a video after it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..core.errors import UserError
from ..core.progress import Reporter
from ..render.video import request, script, selection
from ..render.video.options import VideoOptions
from ..render.video.translation import load_language
from ..render.video.voices import Piper, Recordings
from ..scenes.catalogue import CHAPTERS, FILM
from ..story.facts import NO_RUN_YET
from ..story.language import in_language
from .checks import doctor


def check_request(names: Sequence[str], options: VideoOptions) -> None:
    """Refuse whatever is wrong with these scenes and options for any run. No names means the film."""
    catalogue = selection.catalogue_for(names, options)
    theme, language = options.loaded_theme(), load_language(options.language, options.script)
    with in_language(language):
        own_scenes = request.own_scenes(catalogue)
        known = script.sections_of(options.script, own_scenes=own_scenes)
        selection.check_names(names or [FILM], options, catalogue, known)
        beats = (
            script.read_script(options.script, NO_RUN_YET, own_scenes=own_scenes) if options.script else []
        )
        request.check_drawable(options, theme, language, beats)
        request.voice_for(options, Path())


def file_names(names: Sequence[str], options: VideoOptions) -> list[str]:
    """The main files or folders that `render` would write."""
    outputs = selection.outputs_of(names or [FILM], options)
    return [request.main_file(output, options).parts[0] for output in outputs]


def rehearse(run: Path, options: VideoOptions, reporter: Reporter, names: Sequence[str] = ()) -> None:
    """Fail before training on whatever would fail after it."""
    check_request(names, options)
    catalogue = selection.catalogue_for(names, options)
    if names and all(name in catalogue and catalogue[name].loop_seconds for name in names):
        options = replace(options, voice="none")
    with in_language(load_language(options.language, options.script)):
        voice = request.voice_for(options, run)
        if isinstance(voice, Recordings) and FILM in (names or [FILM]):
            _audition(voice, options, reporter)
    if problems := [
        f"{check.name}: {check.detail}"
        for check in doctor(voice.name if isinstance(voice, Piper) else "none")
        if not check.ok
    ]:
        raise UserError("\n".join(problems))
    voice.load()


def _audition(voice: Recordings, options: VideoOptions, reporter: Reporter) -> None:
    """Which beats are spoken depends on what the run does, so only the certain ones can be required now."""
    if options.length:
        return
    own_scenes = request.own_scenes(selection.catalogue_for([], options))
    spoken = {
        beat: always and chapter.need is None
        for beat, always in script.spoken_beats(options.script, own_scenes).items()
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
