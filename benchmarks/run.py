"""Times training, analysis and drawing beside their baselines: make bench, once make film has run."""

import platform
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from grokfilm import api
from grokfilm.training.model import initial_weights
from grokfilm.training.run import Run

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent / "tests"))
from textbook import Textbook, updates  # noqa: E402

TEXTBOOK_STEPS, OUR_STEPS, CHECKPOINTS, OVERVIEW_FRAMES = 40, 500, 150, 450


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def textbook_step(run: Run) -> float:
    steps = updates(Textbook(initial_weights(run.settings)), run.settings, run.task)
    list(islice(steps, 5))
    return seconds(lambda: list(islice(steps, TEXTBOOK_STEPS))) / TEXTBOOK_STEPS


def our_step(run: Run, scratch: Path) -> float:
    """Extends the run, with checkpoints, test scores and commits as in any training."""
    folder = scratch / "training"
    shutil.copytree(run.folder, folder, ignore=shutil.ignore_patterns("cache", "checkpoints", "videos"))
    return seconds(lambda: api.train(folder, steps=run.step + OUR_STEPS, device="cpu")) / OUR_STEPS


def analysis_per_checkpoint(run: Run, scratch: Path) -> float:
    steps = run.steps[:: -max(len(run.steps) // CHECKPOINTS, 1)]
    sample = Run.create(scratch / "analysis", run.settings, run.task)
    for step in steps:
        sample = sample.with_weights({step: run.weights(step)})
    return seconds(lambda: api.analyse(sample.folder)) / len(steps)


def our_frame(run: Run, scratch: Path) -> float:
    """The whole command, from start-up to the finished MP4."""
    folder = shutil.copytree(
        run.folder, scratch / "drawing", ignore=shutil.ignore_patterns("checkpoints", "stretches", "videos")
    )
    command = [Path(sys.executable).with_name("grokfilm"), "render", folder, "overview"]
    return seconds(lambda: subprocess.run(command, check=True, capture_output=True)) / OVERVIEW_FRAMES


def stock_frame(run: Run, scratch: Path) -> float:
    command = [sys.executable, HERE / "stock_overview.py", run.folder.absolute()]
    return float(subprocess.check_output(command, cwd=scratch, text=True).split()[-1])


def main(folder: str = "output/run") -> None:
    run = Run.open(Path(folder))
    api.analyse(folder)
    with TemporaryDirectory() as name:
        scratch = Path(name)
        textbook = textbook_step(run)
        rows = [
            (f"Training step, {run.settings.precision}", our_step(run, scratch), "textbook model", textbook),
            ("Analysis of a checkpoint", analysis_per_checkpoint(run, scratch), "a textbook step", textbook),
            (
                "Frame of `overview` at 1080p",
                our_frame(run, scratch),
                "stock Manim",
                stock_frame(run, scratch),
            ),
        ]
    print(f"{platform.machine()}, {torch.get_num_threads()} threads, torch {torch.__version__}\n")
    print("| Work | grokfilm | Baseline | Ratio |\n|---|---|---|---|")
    for work, ours, baseline, theirs in rows:
        print(f"| {work} | {ours * 1e3:.1f} ms | {baseline}: {theirs * 1e3:.0f} ms | {theirs / ours:.1f}× |")


if __name__ == "__main__":
    main(*sys.argv[1:])
