"""The `compare` command."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from ..api.compare import compare as compare_runs
from ..api.compare import compare_facts, write_compare_script
from ..render.video.options import USUAL, VideoOptions
from .progress import Terminal
from .render import print_facts
from .shared import FLAT, announce


def compare(
    *runs: Path,
    labels: Annotated[tuple[str, ...], Parameter(consume_multiple=True, show_default=False)] = (),
    options: Annotated[VideoOptions, FLAT] = USUAL,
    out: Path | None = None,
    write_script: Path | None = None,
    facts: bool = False,
) -> None:
    """Play runs side by side, or groups of seeds on one chart, with narration.

    Args:
        runs: Two to four runs, from left to right. More runs, logs or folders of runs are grouped by recipe.
        labels: A name for each run or group. [default: methods, the settings that differ, or folders]
        out: Where the files go. [default: videos, in the first folder]
        write_script: Instead, write the narration to this file for editing.
        facts: Instead, list every placeholder with its value.
    """
    if write_script:
        print(f"Wrote {write_compare_script(write_script)}. Edit it, then compare with --script.")
    elif facts:
        print_facts(compare_facts(*runs, labels=labels, reporter=Terminal()))
    else:
        announce([compare_runs(*runs, labels=labels, options=options, out=out, reporter=Terminal())])
