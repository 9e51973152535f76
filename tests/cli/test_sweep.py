import csv
import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest
from filelock import FileLock

from grokfilm import api
from grokfilm.api.sweep import sweep
from grokfilm.cli.app import main
from grokfilm.core import cluster
from grokfilm.core.progress import Reporter
from grokfilm.runs.run import Run

TINY = {"modulus": 11, "d_model": 8, "heads": 1, "neurons": 8, "checkpoint_every": 20}
STEM = "p11_d8_heads1_neurons8_every20"


def rows(folder):
    return list(csv.DictReader((folder / "outcomes.csv").read_text().splitlines()))


def in_this_process(work, jobs, threads):
    yield from ([(job, work(job, Reporter()))] for job in jobs)


def test_a_run_that_diverges_is_reported_and_the_rest_finish(tmp_path, capsys):
    config, folder = tmp_path / "grid.toml", tmp_path / "sweep"
    config.write_text("".join(f"{k} = {v}\n" for k, v in TINY.items()) + "weight-decay = [100, 1]\nlr = 0.1")
    assert main(f"sweep {folder} --config {config} --seed 0-1 --lr 1 --steps 40".split()) == 1
    out, err = capsys.readouterr()
    table = rows(folder)
    assert [(r["weight_decay"], r["seed"], r["status"]) for r in table] == [
        ("100.0", "0", "failed"),
        ("100.0", "1", "failed"),
        ("1.0", "0", "done"),
        ("1.0", "1", "done"),
    ]
    assert "diverged" in table[0]["error"] and f"{table[0]['run']} failed. The loss diverged" in out
    assert "2 of 4 runs failed" in err and "Traceback" not in err
    analysis = api.analyse(folder / table[3]["run"])
    assert float(table[3]["test_loss"]) == analysis.measures.test_loss[-1]
    assert table[3]["outcome"] == analysis.story.outcome.value and table[3]["outcome"] in out


def test_a_later_sweep_does_only_what_is_new(tmp_path, monkeypatch):
    def swept(**asked):
        given = []
        monkeypatch.setattr(
            sys.modules[sweep.__module__],
            "work_locally",
            lambda work, jobs, threads: given.extend(jobs) or in_this_process(work, jobs, threads),
        )
        done = sweep(tmp_path, device="cpu", **asked)
        assert {trial.status for trial in done.trials} == {"done"}
        return [(job.settings.seed, job.existing and job.existing.step) for job in given]

    assert swept(**TINY, steps=20) == [(0, None)]
    assert swept() == []
    assert swept(seed="0-1") == [(1, None)]
    assert swept(seed=1, steps=40) == [(1, 20)]
    assert swept(seed=[0, 1], steps=20) == []
    assert [row["last_step"] for row in rows(tmp_path)] == ["20", "40"]
    shutil.rmtree(tmp_path / f"{STEM}_seed0" / "cache")
    assert swept() == [(0, 20)]
    edited = (tmp_path / "outcomes.csv").read_text().replace("done", "checked by me")
    (tmp_path / "outcomes.csv").write_text(edited)
    with pytest.warns(UserWarning, match="has been edited"):
        assert ",done," in sweep(tmp_path).table.read_text()
    assert (tmp_path / "outcomes.csv").read_text() == edited
    with FileLock(tmp_path / ".sweep.lock"), pytest.raises(api.UserError, match="Another sweep"):
        sweep(tmp_path)


@pytest.mark.parametrize(
    "words, status, message",
    [
        ("", 1, "There is no sweep in"),
        ("--seed 0-3 --heads 4 3", 1, "With heads 3: d_model (128) must be a multiple"),
        ("--seed 0-199 --steps 1000000 --checkpoint-every 100 --d-model 1024", 1, "GB and the disk has"),
        ("--seed 0 --workers 0", 1, "workers"),
        ("--seed 0 --workers 1 --scheduler tcp://127.0.0.1:1", 1, "Give one of them"),
        ("--seed 0 --device tpu", 1, "not available"),
        ("--seed 0-1 --steps 1 --dry-run", 0, "2 runs: 0 finished, 0 to carry on, 2 new"),
    ],
)
def test_refusals_and_dry_runs_write_nothing(tmp_path, capsys, words, status, message):
    assert main(["sweep", str(tmp_path / "sweep"), *words.split()]) == status
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "find_spec", lambda name: None)
    with pytest.raises(api.UserError, match=r"pip install 'grokfilm\[cluster\]'"):
        sweep(tmp_path, **TINY, steps=1, scheduler="tcp://127.0.0.1:1")


def until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("It never happened.")


def test_a_cluster_finishes_the_run_of_a_worker_that_is_killed(tmp_path, monkeypatch):
    from distributed import Client

    folder, found, steps = tmp_path / "sweep", tmp_path / "scheduler.json", 800
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:

        def start(program, *words):
            command = [Path(sys.executable).with_name(program), *map(str, words)]
            process = subprocess.Popen(command, cwd=tmp_path, env=os.environ | {"OMP_NUM_THREADS": "1"})
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        start("dask", "scheduler", *local, "--port", 0, "--scheduler-file", found)
        worker = ["worker", *local, "--scheduler-file", found, "--nthreads", 1, "--no-nanny"]
        victim, _ = start("dask", *worker), start("dask", *worker)
        with Client(scheduler_file=str(found), set_as_default=False, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        address = json.loads(found.read_text())["address"]

        with monkeypatch.context() as patch, pytest.raises(api.UserError, match="A worker does not see"):
            # What this machine writes never reaches the workers' folder.
            patch.setattr(cluster, "write_bytes", lambda path, content: None)
            sweep(folder, **TINY, steps=1, scheduler=address)
        assert not (folder / "sweep.json").exists()

        options = [f"--{name.replace('_', '-')}={value}" for name, value in TINY.items()]
        grid = ["--seed", "0-1", "--steps", steps, "--device", "cpu", "--scheduler", address]
        command = start("grokfilm", "sweep", folder, *options, *grid)
        names = [folder / f"{STEM}_seed{seed}" for seed in range(2)]

        def under_way(run):
            return (run / "run.json").exists() and Run.open(run).step > 0

        # The workers may not start together, so the victim is killed in whichever run it holds.
        held = []
        until(lambda: held.extend(locked_by(victim)) or (held and under_way(held[0])))
        victim.kill()
        victim.wait()
        stopped = Run.open(held[0])
        assert 0 < stopped.step < steps
        assert command.wait(timeout=300) == 0

    assert [(row["status"], row["last_step"]) for row in rows(folder)] == [("done", str(steps))] * 2
    assert held[0] in names and stopped.checkpoints.items() < Run.open(held[0]).checkpoints.items()
    assert len(Run.open(held[0]).loss_log()) == steps + 1

    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    for gone in (address, address.replace("tcp", "tpc")):
        with pytest.raises(api.UserError, match=f"Cannot reach a Dask scheduler at {gone}"):
            sweep(folder, seed=2, scheduler=gone)


def locked_by(process):
    files = [Path(file.path) for file in psutil.Process(process.pid).open_files()]
    return [file.parent for file in files if file.name == ".training.lock"]
