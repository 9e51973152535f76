"""The Recorder in loops that do not train the paper's model."""

import random
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
import torch
from foreign import Notes, history
from other_networks import Deep, P
from torch.nn.functional import cross_entropy, mse_loss, one_hot

from grokfilm import api
from grokfilm.api import Recorder, UserError
from grokfilm.runs.run import Run

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
PAIRS = torch.randperm(P * P, generator=torch.Generator().manual_seed(0))
TRAIN, TEST = PAIRS[:100], PAIRS[100:]
TABLE = np.add.outer(np.arange(P), np.arange(P)) % P


def loss_on(model, pairs):
    return cross_entropy(Deep.logits(model, pairs // P, pairs % P).float(), (pairs // P + pairs % P) % P)


def train(recorder, steps=20, lr=0.01):
    """With minibatches, dropout, a BatchNorm, mixed precision and torch.compile."""
    torch.manual_seed(1), random.seed(1), np.random.seed(1)
    model = torch.compile(Deep(), backend="eager")
    optimiser = torch.optim.AdamW(model.parameters(), lr=lr)
    for step in range(steps + 1):
        with torch.autocast("cpu", torch.bfloat16), torch.compiler.set_stance("force_eager"):
            loss = loss_on(model, TRAIN[torch.randperm(100)[:32]])
            loss.backward()
            if recorder:
                recorder.log(step, loss, **{"grad/Norm": model.net[0].weight.grad.norm()})
                if step % 10 == 0:
                    recorder.save(step, model)
        if step < steps:
            optimiser.step()
            optimiser.zero_grad()
    return model._orig_mod, (torch.rand(1).item(), random.random(), np.random.random())


def recording(folder, **options):
    return Recorder(folder, TRAIN, **{"modulus": P, "logits": Deep.logits, "reporter": Notes()} | options)


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    notes = Notes()
    with recording(tmp_path_factory.mktemp("recorded"), method="Mine", reporter=notes) as recorder:
        recorder.mark(15, "weight decay\noff")
        model, draws = train(recorder)
    return Run.open(recorder.folder), model, draws, notes.text


def test_recording_does_not_change_the_training_by_a_bit(recorded):
    _, model, draws, _ = recorded
    alone, draws_alone = train(None)
    assert (draws, model.training) == (draws_alone, True)
    assert all(torch.equal(w, alone.state_dict()[name]) for name, w in model.state_dict().items())
    assert torch.equal(model.net[0].weight.grad, alone.net[0].weight.grad)


def test_the_run_gives_the_modules_losses_without_its_code(recorded):
    run, model, _, notes = recorded
    analysis = api.analyse(run.folder)
    assert analysis.measures.test_loss[-1] == pytest.approx(loss_on(model.eval(), TEST).item(), rel=1e-4)
    model.train()
    squares = sum(w.square().sum().item() for w in model.parameters())
    assert analysis.measures.sum_squared_weights[-1] == pytest.approx(squares, rel=1e-5)
    assert (run.method, run.marks) == ("Mine", ((15, "weight decay off"),))
    assert len(run.logged()["grad_norm"].steps) == 21
    assert "The embedding is net.0.weight." in notes
    exported = torch.load(api.export(run.folder).path)
    assert all(torch.equal(w, model.state_dict()[name]) for name, w in exported.items())


def test_resuming_goes_on_with_the_same_loop_and_refuses_another(recorded, tmp_path):
    folder = shutil.copytree(recorded[0].folder, tmp_path / "run")
    before = (folder / "run.json").read_bytes()
    with pytest.raises(UserError, match=r"At step 10 the weights differ.*overwrite=True"):
        train(recording(folder, method="Mine", resume=True), 30, lr=0.02)
    with pytest.raises(UserError, match="other pairs or settings"):
        train(recording(folder, method="Other", resume=True), 30)
    with pytest.raises(UserError, match="do not follow from those at step 20"):
        recording(folder, method="Mine", resume=True).save(30, _scrambled())
    assert (folder / "run.json").read_bytes() == before
    with recording(folder, method="Mine", resume=True) as recorder:
        model, _ = train(recorder, 30)
    run = Run.open(folder)
    assert run.steps == [0, 10, 20, 30]
    assert (run.weights(30)["net.1.running_mean"] == model.net[1].running_mean.numpy()).all()


def _scrambled():
    model = Deep()
    for weight in model.parameters():
        torch.nn.init.normal_(weight)
    return model


def test_a_module_that_starts_to_compute_something_else_is_refused(recorded, tmp_path):
    folder = shutil.copytree(recorded[0].folder, tmp_path / "run")
    model = Deep()
    model.net[5] = torch.nn.GELU()
    with recording(folder, resume=True) as recorder, pytest.raises(UserError, match="no longer computes"):
        recorder.save(30, model)


def test_overwrite_replaces_a_recording_only_once_the_new_one_has_a_checkpoint(recorded, tmp_path):
    folder = shutil.copytree(recorded[0].folder, tmp_path / "run")
    with pytest.raises(UserError, match="overwrite=True"):
        recording(folder)
    # As when a notebook's cell fails and is run again: the first recorder is never closed.
    first = recording(folder, overwrite=True)
    first.log(0, 1.0)
    with pytest.raises(UserError, match="must be"):
        first.save(0, logits=np.zeros((P, P, 3)))
    with Recorder(folder, history().task.train, overwrite=True) as recorder:
        assert Run.open(folder).steps == [0, 10, 20]
        recorder.save(5, history().paper(5))
    run = Run.open(folder)
    assert (run.steps, run.stored, run.marks, run.logged()) == ([5], None, (), {})
    assert [path.name for path in [*folder.glob("checkpoints/*"), *folder.glob("*.onnx")]] == [
        "0000005.safetensors"
    ]


def test_arrays_stand_in_for_a_module(tmp_path):
    dice = np.random.default_rng(0)
    inputs, weights = dice.normal(size=(P, P, 6)), {"layers": [{"kernel": np.ones((2, 3))}]}
    arrays = {"embedding": dice.normal(size=(P + 1, 4)), "neurons": inputs.clip(0), "neuron_inputs": inputs}
    with Recorder(tmp_path, TRAIN.numpy()) as recorder:
        recorder.save(0, logits=np.zeros((P * P, P)), weights=weights, **arrays)
        recorder.save(10, {"logits": 9 * np.eye(P)[TABLE], "weights": weights, **arrays})
        with pytest.raises(UserError, match="does not match the other checkpoints"):
            recorder.save(20, logits=np.eye(P)[TABLE], weights=weights)
    analysis = api.analyse(tmp_path)
    assert analysis.measures.test_loss[0] == pytest.approx(np.log(P))
    assert (analysis.measures.test_accuracy[1], analysis.measures.sum_squared_weights[1]) == (1, 6)
    assert (analysis.architecture.activation, analysis.has("neurons"), analysis.has("rerun")) == (
        "ReLU",
        True,
        False,
    )


def test_the_operation_the_loss_and_the_holes_are_taken_from_what_the_loop_did(tmp_path):
    a, b = np.indices((P, P))
    answers = torch.tensor((a - b) % P).flatten()
    logits = 0.7 * one_hot(answers).double()
    with Recorder(tmp_path, (a <= b) & ((a * b) % 3 != 1), reporter=Notes()) as recorder:
        loss = mse_loss(logits, one_hot(answers).double())
        recorder.log(0, loss, val_loss=loss, val_acc=100)
        recorder.save(0, logits=logits)
    run = Run.open(tmp_path)
    assert (run.settings.operation, run.settings.loss) == ("subtract", "squared-error")
    assert (run.task.answers == np.where(a <= b, (a - b) % P, -1).ravel()).all()
    assert run.logged()["test_accuracy"].values.tolist() == [1]


def test_a_loop_that_only_logs_and_never_closes_leaves_its_curves(tmp_path):
    code = (
        "from grokfilm.runs.recorder import Recorder\n"
        "recorder = Recorder('run', method='Mine')\n"
        "for step in range(3): recorder.log(step, train_loss=1 / (step + 1))"
    )
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    run = Run.open(tmp_path / "run")
    assert (run.is_log_only, run.step, run.logged()["train_loss"].values[-1]) == (True, 2, 1 / 3)


def test_the_loop_in_the_docs_runs(tmp_path, monkeypatch, capsys):
    page = (Path(__file__).parents[2] / "docs" / "recording.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(page.split("```python")[1].split("```")[0].replace("range(2001)", "range(51)"), names)
    names["recorder"].close()
    assert Run.open(tmp_path / "output/mine").steps == [0, 25, 50]
    assert capsys.readouterr().err in page


@pytest.mark.parametrize("fails", [False, True])
def test_a_log_alone_never_replaces_checkpoints(recorded, tmp_path, fails):
    folder = shutil.copytree(recorded[0].folder, tmp_path / "run")
    with suppress(KeyboardInterrupt), recording(folder, overwrite=True) as recorder:
        recorder.log(0, 1.0)
        if fails:
            raise KeyboardInterrupt
    run = Run.open(folder)
    assert (run.identity, len(run.logged()["train_loss"].steps)) == (recorded[0].identity, 21)
    assert run.network.at(20).logits().shape == (P * P, P)


@pytest.mark.parametrize("modulus", [None, P])
def test_a_loop_that_stopped_before_its_first_save_resumes(tmp_path, modulus):
    with suppress(KeyboardInterrupt), Recorder(tmp_path, TRAIN, modulus=modulus, resume=True) as recorder:
        recorder.log(0, norm=1.0)
        recorder.mark(0, "start")
        raise KeyboardInterrupt
    with pytest.raises(UserError, match="other pairs or settings"):
        Recorder(tmp_path, TRAIN, method="Other", resume=True).save(0, logits=np.zeros((P, P, P)))
    with Recorder(tmp_path, TRAIN, modulus=modulus, resume=True) as recorder:
        for step in (0, 1):
            recorder.log(step, norm=1.0 + step)
            recorder.save(step, logits=np.zeros((P, P, P)))
    run = Run.open(tmp_path)
    assert (run.steps, run.marks, run.logged()["norm"].values.tolist()) == ([0, 1], ((0, "start"),), [1, 2])


def test_the_operation_is_found_while_the_loop_runs_and_after_a_failure(tmp_path):
    a, b = np.indices((P, P))
    with suppress(KeyboardInterrupt), Recorder(tmp_path, TRAIN, reporter=Notes()) as recorder:
        recorder.save(0, logits=np.zeros((P, P, P)))
        recorder.save(1, logits=np.eye(P)[(a - b) % P])
        assert Run.open(tmp_path).settings.operation == "subtract"
        recorder.save(2, logits=np.eye(P)[a * b % P])
        raise KeyboardInterrupt
    assert Run.open(tmp_path).settings.operation == "multiply"


@pytest.mark.parametrize("height", [0.8, 20])
def test_a_network_that_has_learnt_an_unknown_rule_is_never_measured_as_addition(tmp_path, height):
    a, b = np.indices((P, P))
    with pytest.warns(UserWarning, match="suit no operation"), Recorder(tmp_path, TRAIN) as recorder:
        recorder.save(9, logits=height * np.eye(P)[(a**5 + 3 * a * b + 7 * b + 2) % P])
    with pytest.raises(api.UserError, match="suit no operation"):
        api.analyse(tmp_path)


def test_saving_does_not_read_the_log_again(tmp_path, monkeypatch):
    with Recorder(tmp_path, TRAIN) as recorder:
        for step in range(4):
            recorder.log(step, **{f"curve{step // 2}": step})
            recorder.save(step, logits=np.zeros((P, P, P)))
            monkeypatch.setattr(Run, "_log_content", None)
        monkeypatch.undo()
    logs = Run.open(tmp_path).logged()
    assert {name: log.values.tolist() for name, log in logs.items()} == {"curve0": [0, 1], "curve1": [2, 3]}
