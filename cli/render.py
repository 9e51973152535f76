"""The `render` and `script` commands."""

from pathlib import Path
from typing import Annotated

from .. import api
from ..api.stages import DEFAULT_RUN
from ..render.video import captions
from ..render.video.options import USUAL, VideoOptions
from ..render.video.script import words_of
from .progress import Terminal
from .shared import FLAT, NOTHING_FEATURED, Featured, announce


def render(
    run: Path = DEFAULT_RUN,
    /,
    *scenes: str,
    options: Annotated[VideoOptions, FLAT] = USUAL,
    featured: Featured = NOTHING_FEATURED,
    out: Path | None = None,
) -> None:
    """Render the film, or the scenes named.

    Args:
        run: The run's folder.
        scenes: `grokfilm list` names them. [default: film]
        out: Where the files go. [default: RUN/videos]
    """
    announce(
        api.render(run, *scenes, options=options, choices=featured.choices(), out=out, reporter=Terminal())
    )


def script(run: Path = DEFAULT_RUN, /, *, out: Path | None = None, facts: bool = False) -> None:
    """Write out the narration for editing.

    Args:
        run: The run's folder.
        out: The file to write. [default: RUN/script.txt]
        facts: Instead, list every placeholder with its value in this run.
    """
    if facts:
        for name, value in api.script_facts(run, reporter=Terminal()).items():
            print(f"{name:<24}{captions.shown(words_of(str(value)))}")
    else:
        path = api.write_script(out or run / "script.txt")
        print(f"Wrote {path}. Edit it, then: grokfilm render {run} --script {path}")
