"""Times training beside the textbook model, and the classroom film: python benchmarks/steps.py"""

import os
import subprocess
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from timing import Row, command, faster, in_turns, seconds, table

from grokfilm import api
from grokfilm.core.memory import claim_process
from grokfilm.core.progress import SILENT
from grokfilm.runs.launch import launch
from grokfilm.runs.plan import plan
from grokfilm.training.fast.products import has_avx512, has_bfloat16
from grokfilm.training.models.paper import PaperModel, initial_weights, textbook_updates
from grokfilm.training.settings import USUAL_GAP, Settings
from grokfilm.training.user_files import NO_FILES

TEXTBOOK_STEPS, CPU_STEPS, GPU_STEPS, SEEDS = 25, 600, 5000, 16
# Makes torch, oneDNN and MKL leave AVX-512 unused, in the textbook model as in ours.
AVX2_ALONE = {"ATEN_CPU_CAPABILITY": "avx2", "ONEDNN_MAX_CPU_ISA": "AVX2", "MKL_ENABLE_INSTRUCTIONS": "AVX2"}


def textbook_step(settings: Settings, device: str = "cpu") -> float:
    """The plain module, in float32 with a float64 loss."""
    model = PaperModel(initial_weights(settings)).to(device)
    steps = textbook_updates(model, settings, NO_FILES.task(settings))
    list(islice(steps, 3))
    return seconds(lambda: list(islice(steps, TEXTBOOK_STEPS))) / TEXTBOOK_STEPS


def our_step(precision: str, device: str = "cpu", seeds: int = 1) -> float:
    """For each run, with start-up, checkpoints, test scores and commits as in any training."""
    steps = CPU_STEPS if device == "cpu" else GPU_STEPS
    asked = {"steps": steps, "precision": precision, "device": device, "checkpoint_every": USUAL_GAP}
    with TemporaryDirectory() as name:
        plans = [plan(Path(name, str(seed)), None, asked | {"seed": seed}) for seed in range(seeds)]
        return seconds(lambda: launch(plans, SILENT)) / steps / seeds


def cpu_row(precision: str, label: str, goal: str) -> Row:
    textbook, ours = in_turns(lambda: textbook_step(Settings()), lambda: our_step(precision))
    return faster(f"A training step in {precision}, {label}", ours, "textbook", textbook, goal)


def rows() -> Iterator[Row]:
    if has_bfloat16():
        yield cpu_row("bfloat16", "with AVX-512", "20×")
    if has_avx512():
        yield cpu_row("float32", "with AVX-512", "")
        limited = [sys.executable, __file__, "--this-processor"]
        said = subprocess.check_output(limited, env=os.environ | AVX2_ALONE, encoding="utf-8")
        work, measured, result, goal = said.splitlines()
        yield work, measured, result, goal
    else:
        yield cpu_row("float32", "with no AVX-512", "11×")

    for seeds, goal in ((1, "10×"), (SEEDS, "40×")):
        work = f"A training step on a GPU, for each of {seeds} seeds" if seeds > 1 else "The same on a GPU"
        if torch.cuda.is_available():
            textbook, ours = in_turns(
                lambda: textbook_step(Settings(), "cuda"),
                lambda seeds=seeds: our_step("float32", "cuda", seeds),
            )
            yield faster(work, ours, "textbook", textbook, goal)
        else:
            yield work, "There is no GPU here", "not measured", goal

    with TemporaryDirectory() as name:
        made = command("make", Path(name, "run"), "--preset", "classroom", "--quality", "draft")
    yield "`make --preset classroom --quality draft`", made.stages(), f"{made.seconds:.0f} s", "60 s"


def main() -> None:
    # As in the command, which is what the goals are for.
    claim_process()
    with TemporaryDirectory() as name:
        api.train(name, modulus=7, steps=2)
    if "--this-processor" in sys.argv:
        print(*cpu_row("float32", "with no AVX-512", "11×"), sep="\n")
    else:
        table(("Work", "Measured", "Result", "Goal"), rows())


if __name__ == "__main__":
    main()
