"""Times what a speaker waits for: python benchmarks/talks.py RUN

The run is copied without its drawn frames, so that each row starts from the analysis.
"""

import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import PROGRAM, USUAL, seconds

from grokfilm import api
from grokfilm.api.stages import DEFAULT_RUN

DECK = ("opening", "grokking", "circuit", "wall-loop", "--slides", "beat", "--voice", "none")
WORK = {
    "A minute, upright, with speech": ("--length", "60", "--aspect", "9:16"),
    "Three chapters and a loop as PowerPoint, by beat": (*DECK, "--format", "pptx"),
    "The same for the browser, from those frames": (*DECK, "--format", "html"),
}


def render(run: Path, *arguments: str) -> float:
    command = [PROGRAM, "render", run, *arguments]
    return seconds(partial(subprocess.run, command, env=USUAL, check=True, capture_output=True))


def main(source: Path = DEFAULT_RUN) -> None:
    with TemporaryDirectory() as folder:
        run = Path(folder, "run")
        shutil.copytree(source, run, ignore=shutil.ignore_patterns("segments", "speech", "videos"))
        last_beats = {name.partition(".")[0]: name for name in api.list_beats(run)}.values()
        slowest, beat = max((render(run, beat, "--format", "png"), beat) for beat in last_beats)
        print(f"| The slowest still of a chapter's last beat ({beat}) | {slowest:.1f} s | under 3 s |")
        for name, arguments in WORK.items():
            print(f"| {name} | {render(run, *arguments):.1f} s | |")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
