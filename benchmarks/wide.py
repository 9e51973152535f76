"""Times commands on sizes and formats other than the default: python benchmarks/wide.py [RUN]

RUN is the default run, which is only read. Cost should grow no faster than the work.
"""

import shutil
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
from timing import command, seconds, table

from grokfilm import api
from grokfilm.render.figures.catalogue import FIGURES
from grokfilm.render.video.renderer import VideoRenderer
from grokfilm.render.video.segments import load_manim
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


def timed(name: str, *arguments: object) -> list[str]:
    done = command(*arguments)
    # A shorter command is over before its memory has been sampled twice.
    return [name, f"{done.seconds:.1f}", f"{done.megabytes:.0f}" if done.seconds > 1 else ""]


def commands(run: Path, scratch: Path) -> Iterator[list[str]]:
    wall = "render plaids-loop --neurons " + " ".join(map(str, range(64)))
    lines = {f"render vernier --quality {q} --theme light": "" for q in ("draft", "720p", "1080p", "4k")}
    lines |= {"render plaids-loop": "", wall: "render plaids-loop, with 64 neurons"}
    lines |= {f"render overview --duration {length}": "" for length in (15, 150)}
    lines |= dict.fromkeys(["render overview --format gif --theme light", "render --format pptx"], "")
    lines |= dict.fromkeys(
        [*(f"figure --format {kind}" for kind in ("pdf", "svg", "png")), "explore", "export"], ""
    )
    for line, name in lines.items():
        verb, *options = line.split()
        yield timed(f"`{name or line}`", verb, run, *options, "--out", scratch)
    small = [f"--{name.replace('_', '-')}={value}" for name, value in (SMALL | {"steps": 1200}).items()]
    yield timed("`sweep` of four seeds at p = 31", "sweep", scratch / "sweep", "--seed=0-3", *small)
    other = api.list_runs(scratch / "sweep")[0].folder
    yield timed("`compare`, with one of those", "compare", run, other)
    exported = api.export(run, out=scratch / "last.pth").path
    split = "--split-seed=0", "--train-fraction=0.3", "--step=0"
    yield timed("`import` of one checkpoint", "import", exported, scratch / "imported", *split)
    for line in ("analyse", "analyse --json", "script --facts", "list", "clean"):
        yield timed(f"`{line}`", *line.split(), run)
    yield timed("`doctor`", "doctor")


def scenes(run: Path) -> Iterator[list[str]]:
    """Drawing alone, in one process."""
    load_manim()
    from grokfilm.render.video.frames import Painter

    renderer = VideoRenderer(api.analyse(run), api.VideoOptions(voice="none"))
    for name in (name for name, entry in SCENES.items() if entry.suits(renderer.analysis)):
        painter = Painter(renderer.shots(renderer.timeline([name]))[0])
        tenths, memory = [], []
        for times in np.array_split(np.arange(0, painter.shot.cues.duration, 1 / 30), 10):
            tenths.append(np.mean([seconds(partial(painter.paint, t)) for t in times]) * 1e3)
            memory.append(psutil.Process().memory_info().rss / 1e6)
        figures = np.mean(tenths), tenths[0], tenths[-1], memory[-1] - memory[0]
        yield [f"`{name}`", *(f"{value:.1f}" for value in figures)]


def figures(run: Path, scratch: Path) -> Iterator[list[str]]:
    for name in FIGURES:
        yield [f"`{name}`", f"{seconds(lambda: api.figure(run, name, out=scratch / 'each')):.2f}"]  # noqa: B023


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        # With just the cache that `make` leaves, whatever else has been rendered from RUN.
        default, left_out = Path(folder, "run"), shutil.ignore_patterns("cache", "videos", "figures")
        shutil.copytree(sys.argv[1] if sys.argv[1:] else "output/run", default, ignore=left_out)
        command("make", default)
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
        headings = "Scene", "Milliseconds a frame", "First tenth", "Last tenth", "Growth between (MB)"
        table(headings, scenes(default))
        table(("Figure", "Seconds"), figures(default, Path(folder)))
