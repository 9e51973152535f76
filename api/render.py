"""Videos, slides and stills of one run, and the script that narrates them."""

from pathlib import Path
from typing import Any

from ..analysis.choices import BY_RULE, Choices
from ..core.files import user_path
from ..core.products import Results
from ..core.progress import AUTOMATIC, Reporter
from ..render.video import captions, script, translation
from ..render.video.options import USUAL, VideoOptions
from ..render.video.renderer import VideoRenderer
from ..render.video.selection import outputs_of
from ..scenes.catalogue import FILM
from ..story.facts import facts_of
from ..story.language import in_language, language_code
from .arguments import Folder, RunLike, folder_of, options_and_choices
from .rehearsal import check_request
from .requests import remember
from .stages import DEFAULT_RUN, analyse, locked


def render(
    run: RunLike = DEFAULT_RUN,
    *scenes: str,
    options: VideoOptions = USUAL,
    choices: Choices = BY_RULE,
    out: Folder | None = None,
    reporter: Reporter = AUTOMATIC,
    **keywords: Any,
) -> Results:
    """Render the named scenes and beats, or the film, into `out` or the run's `videos` folder.

    Any of the options and choices may be given as a keyword, such as `theme="light"`.
    """
    options, choices = options_and_choices(run, options, choices, keywords)
    run, names = folder_of(run), scenes or (FILM,)
    check_request(names, options)
    with locked(run, reporter):
        renderer = VideoRenderer(analyse(run, choices, reporter=reporter), options, reporter, names)
        renderer.check(names)
        folder = user_path(out or run / "videos")
        results = [renderer.render(output, folder) for output in outputs_of(names, options)]
        return remember(run, "render", names, [options, choices], out, results, reporter)


def write_script(path: Folder, *, language: str | None = None) -> Path:
    """Write out the narration for editing. An existing file is never replaced.

    With a `language`, the file has all that there is to translate, the labels too.
    """
    if language is None:
        return script.write_out(Path(path))
    return translation.write_for_translation(Path(path), language_code(language))


def script_facts(
    run: RunLike = DEFAULT_RUN, *, language: str = "en", reporter: Reporter = AUTOMATIC
) -> dict[str, str | bool]:
    """Every placeholder that a script may use, with its value in this run."""
    analysis = analyse(run, reporter=reporter)
    with in_language(translation.load_language(language_code(language), None)):
        return {**facts_of(analysis), **script.CUT_FACTS}


def list_beats(run: RunLike = DEFAULT_RUN, *, reporter: Reporter = AUTOMATIC) -> dict[str, str]:
    """The beats of this run's film in order, each with its words."""
    renderer = VideoRenderer(analyse(run, reporter=reporter), USUAL)
    return {beat.name: captions.shown(beat.words) for beat in renderer.beats([FILM])}
