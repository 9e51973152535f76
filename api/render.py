"""Videos, slides and stills of one run, and the script that narrates them."""

from pathlib import Path
from typing import Any

from ..analysis.choices import BY_RULE, Choices
from ..core.errors import UserError, check_choice
from ..core.files import user_path
from ..core.products import Results
from ..core.progress import AUTOMATIC, Reporter
from ..render.video import script
from ..render.video.options import USUAL, VideoOptions
from ..render.video.renderer import VideoRenderer
from ..scenes.catalogue import FILM, NAMES, SCENES, scenes_in
from ..story.facts import facts_of
from .arguments import Folder, RunLike, folder_of, options_and_choices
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
    """Render the named scenes, or the film, into `out` or the run's `videos` folder.

    Any of the options and choices may be given as a keyword, such as `theme="light"`.
    """
    options, choices = options_and_choices(run, options, choices, keywords)
    run, names = folder_of(run), scenes or (FILM,)
    if "compare" in names:
        raise UserError("compare takes several runs. Run: grokfilm compare RUN RUN")
    for name in names:
        check_choice("scene", name, NAMES)
    loops = [name for name, entry in SCENES.items() if entry.loop_seconds]
    if (options.between or options.duration) and not set(names) & set(loops):
        raise UserError(f"between and duration apply only to the silent loops: {', '.join(loops)}.")
    with locked(run, reporter):
        analysis = analyse(run, choices, reporter=reporter)
        for name in names:
            scenes_in(name, analysis)
        renderer = VideoRenderer(analysis, options, reporter)
        results = [renderer.render(name, user_path(out or run / "videos")) for name in names]
        return remember(run, "render", names, [options, choices], out, results, reporter)


def write_script(path: Folder) -> Path:
    """Write out the narration for editing. An existing file is never replaced."""
    return script.write_out(Path(path))


def script_facts(run: RunLike = DEFAULT_RUN, *, reporter: Reporter = AUTOMATIC) -> dict[str, str | bool]:
    """Every placeholder that a script may use, with its value in this run."""
    return dict(facts_of(analyse(run, reporter=reporter)))
