"""Times commands on sizes and formats other than the default: python benchmarks/wide.py [RUN]

RUN is the default run, after `make film`. Cost should grow no faster than the work.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from timing import command, seconds, table

from grokfilm import api
from grokfilm.render.figures.catalogue import FIGURES
from grokfilm.render.frames import Painter
from grokfilm.render.video import Studio
from grokfilm.scenes.catalogue import SCENES

SMALL = {"modulus": 31, "train_fraction": 0.55, "d_model": 64, "neurons": 128, "lr": 1e-2}
MODELS = {
    "p = 113, the default": {"steps": 150},
    "Width 256, 1,024 neurons": {"steps": 100, "d_model": 256, "neurons": 1024},
    "p = 251": {"steps": 50, "modulus": 251},
    "p = 31, width 64, 128 neurons": SMALL | {"steps": 1200},
    "The same with 8,761 checkpoints": SMALL | {"steps": 8760, "checkpoint_every": 1},
}


def models(scratch: Path) -> Iterator[list[str]]:
    """Training and analysis through the Python functions, so that start-up is left out."""
    api.train(scratch / "warm-up", modulus=7, steps=2)
    for number, (name, settings) in enumerate(MODELS.items()):
        run, settings = scratch / str(number), {"checkpoint_every": settings["steps"] // 12} | settings
        step = seconds(lambda: api.train(run, **settings)) / settings["steps"]  # noqa: B023
        analysis = seconds(lambda: api.analyse(run)) / len(api.analyse(run).steps)  # noqa: B023
        rest = command("render", run, "overview"), command("figure", run, "progress"), command("explore", run)
        yield [
            name,
            f"{step * 1e3:.1f} ms",
            f"{analysis * 1e3:.0f} ms",
            *(f"{r.seconds:.1f} s" for r in rest),
        ]


def commands(run: Path, scratch: Path) -> Iterator[list[str]]:
    api.render(run, "vernier", options=api.VideoOptions(quality="720p"), out=scratch)
    wall = "render plaids-loop --neurons " + " ".join(map(str, range(64)))
    lines = {f"render vernier --quality {q} --theme light": "" for q in ("draft", "720p", "1080p", "4k")}
    lines |= {"render plaids-loop": "", wall: "render plaids-loop, with 64 neurons"}
    lines |= dict.fromkeys(["render overview --format gif --theme light", "render --format pptx"], "")
    lines |= dict.fromkeys(
        [*(f"figure --format {kind}" for kind in ("pdf", "svg", "png")), "explore", "export"], ""
    )
    for line, name in lines.items():
        verb, *options = line.split()
        timed = command(verb, run, *options, "--out", scratch)
        yield [f"`{name or line}`", f"{timed.seconds:.1f}", f"{timed.megabytes:.0f}"]


def scenes(run: Path) -> Iterator[list[str]]:
    """Drawing alone, in one process."""
    studio = Studio(api.analyse(run), api.VideoOptions(voice="none"))
    for name in (name for name, entry in SCENES.items() if entry.suits(studio.analysis)):
        painter = Painter(studio.shots(studio.timeline([name]))[0])
        times = np.linspace(0, painter.shot.cues.duration, 200)
        tenths = np.reshape([seconds(lambda: painter.paint(t)) for t in times], (10, -1)).mean(1)  # noqa: B023
        yield [f"`{name}`", *(f"{1e3 * value:.1f}" for value in (tenths.mean(), tenths[0], tenths[-1]))]


def figures(run: Path, scratch: Path) -> Iterator[list[str]]:
    for name in FIGURES:
        yield [f"`{name}`", f"{seconds(lambda: api.figure(run, name, out=scratch / 'each')):.2f}"]  # noqa: B023


if __name__ == "__main__":
    default = Path(sys.argv[1] if sys.argv[1:] else "output/run")
    with TemporaryDirectory() as folder:
        headings = (
            "Model",
            "Training step",
            "Checkpoint analysed",
            "`overview`",
            "`figure progress`",
            "`explore`",
        )
        table(headings, models(Path(folder)))
        table(("Command", "Seconds", "Memory (MB)"), commands(default, Path(folder)))
        table(("Scene", "Milliseconds a frame", "First tenth", "Last tenth"), scenes(default))
        table(("Figure", "Seconds"), figures(default, Path(folder)))
