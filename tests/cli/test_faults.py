import errno
import os
import random
import runpy
import signal
import time
from collections import namedtuple
from itertools import cycle, islice

import pytest
import torch
from faults import contents, copy_of, family, finish, interrupt, start, wait_for

from grokfilm import api
from grokfilm.cli.app import main
from grokfilm.core import files
from grokfilm.runs.run import Run

SMALL = ["--modulus", 23, "--d-model", 32, "--neurons", 64, "--lr", 0.01, "--steps", 400]
CLIP = ["table-loop", "--quality", "draft", "--duration", 12]
DECK = ["summary", "--slides", "beat", "--voice", "none", "--quality", "draft", "--fps", 5]
OWN_MODEL = """
from torch import nn

def Model():
    return nn.Sequential(nn.Embedding(24, 8), nn.Flatten(), nn.Linear(24, 16), nn.GELU(), nn.Linear(16, 23))
"""
PROJECT = """
[runs.main]
modulus = 23
d_model = 32
neurons = 64
steps = 400

[[figures]]
names = ["losses"]

[[pages]]
"""

Stage = namedtuple("Stage", "arguments sign seconds earlier", defaults=[None])
"""A command on RUN, a file that shows it has begun, about how long it then takes, and a command before it."""
STAGES = {
    "train": Stage(["train", "RUN", *SMALL], "run.json", 1.2),
    "render": Stage(["render", "RUN", *CLIP], "cache/**/segments/.*", 1, ["--theme", "light"]),
    "analyse": Stage(["analyse", "RUN", "--json"], "cache/analysis/*/*/.*", 0.4),
    "import": Stage(
        ["import", "SOURCE", "RUN", "--split-seed", 0, "--train-fraction", 0.3], ".*imported", 0.1
    ),
    "figure": Stage(["figure", "RUN", "losses", "table", "plaids"], "figures/.*", 0.6, ["--theme", "dark"]),
    "speak": Stage(["render", "RUN", "summary", "--quality", "draft"], "cache/speech/*", 1.5),
    "explore": Stage(["explore", "RUN"], "cache/analysis/*/*/*sums*", 0.3),
    "export": Stage(["export", "RUN"], "exports", 0.002),
    "html": Stage(["render", "RUN", *DECK, "--format", "html"], "videos/**/.partial-*", 0.05),
    "pptx": Stage(["render", "RUN", *DECK, "--format", "pptx"], "cache/**/segments/.*", 1),
    "mlp": Stage(["train", "RUN", "--model", "mlp", "--modulus", 23, "--steps", 400], "run.json", 1.2),
    "import-model": Stage(
        ["import", "WEIGHTS", "RUN", "--model", "MODEL", "--modulus", 23, "--split", "none"],
        ".*imported",
        0.1,
    ),
    "build": Stage(["build", "PROJECT"], "runs/main/run.json", 2),
}
KILLS = list(islice(cycle(STAGES), int(os.environ.get("FAULTS", 3))))


def save_own_network(folder):
    (folder / "model.py").write_text(OWN_MODEL)
    (folder / "weights").mkdir()
    model = runpy.run_path(str(folder / "model.py"))["Model"]
    for step in range(40):
        torch.save(model().state_dict(), folder / f"weights/step_{step}.pt")


@pytest.fixture(scope="module")
def prepare(memorised, tmp_path_factory):
    source = tmp_path_factory.mktemp("source")
    for step in memorised.steps.tolist() if "import" in KILLS else ():
        api.export(memorised.folder, step=step, out=source)
    own = tmp_path_factory.mktemp("own")
    if "import-model" in KILLS:
        save_own_network(own)

    def prepare(stage, run):
        if stage == "build":
            run.mkdir()
            (run / "grokfilm.toml").write_text(PROJECT)
        elif STAGES[stage].arguments[0] not in ("train", "import"):
            copy_of(memorised.folder, run, "segments", *["cache"] * (stage == "analyse"), "sums-*")
        places = {"RUN": run, "SOURCE": source, "PROJECT": run / "grokfilm.toml"}
        places |= {"WEIGHTS": own / "weights", "MODEL": f"{own / 'model.py'}:Model"}
        return [places.get(word, word) for word in STAGES[stage].arguments]

    return prepare


@pytest.fixture(scope="module")
def unbroken(prepare, tmp_path_factory):
    outcomes = {}

    def outcome(stage):
        if stage not in outcomes:
            run = tmp_path_factory.mktemp(stage) / "run"
            outcomes[stage] = finish(start(*prepare(stage, run))), contents(run)
        return outcomes[stage]

    return outcome


@pytest.mark.parametrize(("seed", "stage"), list(enumerate(KILLS)))
def test_a_killed_command_is_finished_by_the_next(prepare, unbroken, tmp_path, seed, stage, record_property):
    run, dice, (_, sign, seconds, earlier) = tmp_path / "run", random.Random(seed), STAGES[stage]
    arguments, (printed, expected) = prepare(stage, run), unbroken(stage)
    if earlier:
        finish(start(*arguments, *earlier))
    before, process = contents(run), start(*arguments)
    wait_for(process, lambda: any(run.glob(sign)))
    time.sleep(dice.uniform(0, seconds) ** 2 / seconds)
    record_property("was running", process.poll() is None)
    if process.poll() is None:
        interrupt(process, (signal.SIGKILL, signal.SIGINT)[sum(divmod(seed, len(STAGES))) % 2])

    # Piper never says a thing the same way twice, and a run's manifest and log grow as it trains.
    same = [name for name in expected if stage != "speak" or "summary" not in name]
    left = contents(run)
    for name in (name for name in same if not name.endswith(("run.json", "train_loss.csv"))):
        assert left.get(name) in (before.get(name), expected[name]), name
    said = finish(start(*arguments))
    after = contents(run)
    assert after.keys() == expected.keys()
    assert [name for name in same if after[name] != expected[name]] == []
    assert said.partition("{")[2] == printed.partition("{")[2]
    assert list(run.rglob(".partial-*")) == []


def test_a_dead_worker_is_explained(memorised, tmp_path):
    run = copy_of(memorised.folder, tmp_path / "run", "segments")
    process = start("render", run, *CLIP[:-1], 120)
    partial = wait_for(process, lambda: next(run.glob("cache/**/segments/.partial-*"), None))
    worker = int(partial.name.split("-")[1])
    if worker == process.pid:
        interrupt(process, signal.SIGKILL)
        pytest.skip("with one core there are no workers")
    os.kill(worker, signal.SIGKILL)
    assert "A worker process died" in finish(process, 1)
    assert not list(run.glob("videos/*"))
    assert not [other for other in family(process) if "popen_loky" in " ".join(other.cmdline())]


def test_two_commands_take_turns_on_a_run_that_is_still_training(tmp_path):
    run = tmp_path / "run"
    training = start("train", run, *SMALL[:-1], 1_000_000)
    try:
        assert wait_for(training, lambda: (run / "run.json").exists() and Run.open(run).step > 1)
        with pytest.raises(api.UserError, match="Another process is writing"):
            api.train(run)
        other = start("figure", run, "losses")
        while other.poll() is None:
            assert api.analyse(run).steps[-1] <= Run.open(run).step
            time.sleep(0.5)
        finish(other)
        assert (run / "figures/losses.pdf").stat().st_size > 1000
    finally:
        interrupt(training, signal.SIGINT)


def test_a_disk_that_fills_is_explained_and_loses_nothing(tmp_path, monkeypatch, capsys):
    whole, run = tmp_path / "whole", tmp_path / "run"
    assert main(["train", *map(str, [whole, *SMALL[:-1], 60])]) == 0
    writes = iter(range(40))

    def fsync(descriptor):
        if next(writes, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(files.os, "fsync", fsync)
        assert main(["train", *map(str, [run, *SMALL[:-1], 60])]) == 1
    assert "Make room" in capsys.readouterr().err
    assert main(["train", str(run)]) == 0
    assert contents(run) == contents(whole)
