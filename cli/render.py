"""The `render` and `script` commands."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

from .. import api
from ..api.stages import DEFAULT_RUN
from ..render.video import captions
from ..render.video.options import USUAL, VideoOptions
from ..render.video.script import words_of
from ..story.language import language_code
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
        scenes: Those that `grokfilm list` names, beats like grokking.leap, or mine.py:Class. [default: film]
        out: Where the files go. [default: RUN/videos]
    """
    announce(
        api.render(run, *scenes, options=options, choices=featured.choices(), out=out, reporter=Terminal())
    )


def script(
    run: Path = DEFAULT_RUN,
    /,
    *,
    out: Path | None = None,
    language: str | None = None,
    facts: bool = False,
    beats: bool = False,
) -> None:
    """Write out the narration for editing.

    Args:
        run: The run's folder.
        out: The file to write. [default: RUN/script.txt, or RUN/script.LANGUAGE.txt]
        language: A code such as de. The file then has all that there is to translate, the labels too.
        facts: Instead, list every placeholder with its value in this run.
        beats: Instead, list the beats of this run's film with their words.
    """
    if facts:
        print_facts(api.script_facts(run, language=language or "en", reporter=Terminal()))
    elif beats:
        print_facts(api.list_beats(run, reporter=Terminal()))
    elif language:
        code = language_code(language)
        path = api.write_script(out or run / f"script.{code}.txt", language=code)
        print(f"Wrote {path}. Translate it, then: grokfilm render {run} --language {code} --script {path}")
    else:
        path = api.write_script(out or run / "script.txt")
        print(f"Wrote {path}. Edit it, then: grokfilm render {run} --script {path}")


def print_facts(facts: Mapping[str, str | bool]) -> None:
    width = max(map(len, facts)) + 2
    for name, value in facts.items():
        print(f"{name:<{width}}{captions.shown(words_of(str(value)))}")
