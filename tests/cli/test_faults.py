import errno
import os
import random
import signal
import time
from collections import namedtuple
from itertools import cycle, islice

import pytest
from faults import contents, copy_of, family, finish, interrupt, start, wait_for

from grokfilm import api
from grokfilm.cli.app import main
from grokfilm.core import files
from grokfilm.runs.run import Run

SMALL = ["--modulus", 23, "--d-model", 32, "--neurons", 64, "--lr", 0.01, "--steps", 400]
CLIP = ["table-loop", "--quality", "draft", "--duration", 12]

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
}
KILLS = list(islice(cycle(STAGES), int(os.environ.get("FAULTS", 3))))


@pytest.fixture(scope="module")
def prepare(memorised, tmp_path_factory):
    source = tmp_path_factory.mktemp("source")
    for step in memorised.steps.tolist() if "import" in KILLS else ():
        api.export(memorised.folder, step=step, out=source)

    def prepare(stage, run):
        if stage not in ("train", "import"):
            copy_of(memorised.folder, run, "segments", *["cache"] * (stage == "analyse"), "sums-*")
        return [{"RUN": run, "SOURCE": source}.get(word, word) for word in STAGES[stage].arguments]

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
        interrupt(process, (signal.SIGKILL, signal.SIGINT)[(seed + seed // len(STAGES)) % 2])

    # Piper never says a thing the same way twice, and a run's manifest and log grow as it trains.
    same = [name for name in expected if stage != "speak" or "summary" not in name]
    left = contents(run)
    for name in set(same) - {"run.json", "train_loss.csv"}:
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
