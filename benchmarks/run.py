"""Times grokfilm beside its baselines and goals: make bench [ARGS=RUN]

Without a run it first makes the default one from nothing, which takes most of the time.
"""

import platform
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import av
import torch
from timing import command, seconds, table

from grokfilm import api
from grokfilm.runs.run import Run
from grokfilm.training.models.paper import initial_weights

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent / "tests"))
from textbook import Textbook, updates  # noqa: E402

TEXTBOOK_STEPS, OUR_STEPS, CHECKPOINTS, ROUNDS = 25, 400, 120, 3
PHASES = ("memorisation", "circuit", "cleanup")

Row = tuple[str, str, str, str]


def frames_and_seconds(video: Path) -> tuple[int, float]:
    with av.open(video) as clip:
        return clip.streams.video[0].frames, (clip.duration or 0) / av.time_base


def textbook_step(run: Run, device: str = "cpu") -> float:
    steps = updates(Textbook(initial_weights(run.settings)).to(device), run.settings, run.task)
    list(islice(steps, 3))
    return seconds(lambda: list(islice(steps, TEXTBOOK_STEPS))) / TEXTBOOK_STEPS


def our_step(run: Run, scratch: Path, device: str = "cpu") -> float:
    """Extends the run, with checkpoints, test scores and commits as in any training."""
    with TemporaryDirectory(dir=scratch) as name:
        left_out = shutil.ignore_patterns("cache", "checkpoints", "videos")
        shutil.copytree(run.folder, name, ignore=left_out, dirs_exist_ok=True)
        return seconds(lambda: api.train(name, steps=run.step + OUR_STEPS, device=device)) / OUR_STEPS


def analysis_per_checkpoint(run: Run, scratch: Path) -> float:
    steps = run.steps[:: -max(len(run.steps) // CHECKPOINTS, 1)]
    with TemporaryDirectory(dir=scratch) as name:
        Run.create(Path(name), run.settings, run.task).with_weights(
            {step: run.weights(step) for step in steps}
        )
        return seconds(lambda: api.analyse(name)) / len(steps)


def our_frame(run: Run, scratch: Path) -> float:
    """The whole command, from start-up to the finished MP4s. Only the analysis and the speech are cached."""
    for segments in run.folder.glob("cache/analysis/*/*/segments"):
        shutil.rmtree(segments)
    with TemporaryDirectory(dir=scratch) as out:
        took = command("render", run.folder, *PHASES, "--out", out).seconds
        return took / sum(frames_and_seconds(video)[0] for video in Path(out).glob("*.mp4"))


def stock_frame(run: Run, scratch: Path) -> float:
    arguments = [sys.executable, HERE / "stock_overview.py", run.folder.absolute()]
    return float(subprocess.check_output(arguments, cwd=scratch, text=True).split()[-1])


def in_turns(*measures: Callable[[], float]) -> list[float]:
    """The median of each. They alternate, so that a slow minute falls on all of them."""
    rounds = [[measure() for measure in measures] for _ in range(ROUNDS)]
    return [median(times) for times in zip(*rounds, strict=True)]


def faster(work: str, ours: float, baseline: str, theirs: float, goal: str) -> Row:
    return work, f"{ours * 1e3:.1f} ms; {baseline} {theirs * 1e3:.0f} ms", f"{theirs / ours:.1f}×", goal


def rows(folder: Path, scratch: Path) -> Iterator[Row]:
    is_new, made, run = not folder.exists(), command("make", folder), Run.open(folder)
    if is_new:
        length = frames_and_seconds(folder / "videos/film.mp4")[1]
        stages = ", ".join(
            f"{name.lower()} {s} s" for name, s in re.findall(r"(.+): done in (\S+) s", made.said)
        )
        detail = f"{made.seconds:.0f} s and {made.megabytes:.0f} MB; the film lasts {length:.0f} s ({stages})"
        yield "`make` from nothing", detail, f"{made.seconds / length:.2f}×", "under 1×"

    idle, helped = in_turns(lambda: command("make", folder).seconds, lambda: command("--help").seconds)
    yield "`make`, nothing changed", "", f"{idle:.2f} s", "1 s"
    yield "`--help`", "", f"{helped:.2f} s", "0.3 s"
    # The longest chapter, so the most to draw again.
    (scratch / "script.txt").write_text(
        f"[circuit.fade]\nNow, slowly, fade all {scratch.stat().st_ino % 89 + 9} bars."
    )
    edited = command("render", folder, "--script", scratch / "script.txt", "--out", scratch)
    yield "`render`, one sentence changed", "", f"{edited.seconds:.1f} s", "20 s"

    textbook, step, analysis = in_turns(
        lambda: textbook_step(run),
        lambda: our_step(run, scratch),
        lambda: analysis_per_checkpoint(run, scratch),
    )
    yield faster(f"A training step in {run.settings.precision}", step, "textbook", textbook, "10× in float32")
    yield (
        "Analysing a checkpoint",
        f"{analysis * 1e3:.0f} ms",
        f"{analysis / textbook:.2f} textbook steps",
        "0.35",
    )
    if torch.cuda.is_available():
        textbook, step = in_turns(lambda: textbook_step(run, "cuda"), lambda: our_step(run, scratch, "cuda"))
        yield faster("A training step on the GPU", step, "textbook", textbook, "10×")
    else:
        yield "A training step on a GPU", "There is no GPU here", "not measured", "10×"
    frame, stock = in_turns(lambda: our_frame(run, scratch), lambda: stock_frame(run, scratch))
    yield faster("A frame of the three phases at 1080p", frame, "stock Manim", stock, "8×")


if __name__ == "__main__":
    print(f"{platform.machine()}, {torch.get_num_threads()} threads, torch {torch.__version__}")
    with TemporaryDirectory() as temporary:
        given = Path(sys.argv[1]) if sys.argv[1:] else Path(temporary, "run")
        table(("Work", "Measured", "Result", "Goal"), rows(given, Path(temporary)))
