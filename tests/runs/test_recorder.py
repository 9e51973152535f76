import shutil

import pytest
import torch
from foreign import P, assert_holds, history

from grokfilm import api
from grokfilm.api import UserError
from grokfilm.runs.recorder import Recorder
from grokfilm.runs.run import Run
from grokfilm.training.models.paper import PaperModel, tokens_of

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def record(recorder, made, steps):
    for step in steps:
        loss = torch.tensor(made.train_losses[step], dtype=torch.float64, requires_grad=True)
        recorder.log(step, loss, None if step % 10 else made.test_losses[step])
        if step % 20 == 0:
            recorder.save(step, made.lens(step))


@pytest.mark.parametrize("operation", ["subtract", "random"])
def test_a_loop_writes_a_run_that_can_be_read_as_it_grows(tmp_path, operation):
    made = history(operation)
    pairs = tokens_of(made.task.train, P)
    with Recorder(tmp_path, pairs, operation=operation, labels=made.task.labels, lr=0.02) as recorder:
        record(recorder, made, range(30))
        early = Run.open(tmp_path)
        assert api.analyse(tmp_path).steps.tolist() == [0, 20]
        assert not api.train(tmp_path).made
        record(recorder, made, range(30, 101))
    assert early.loss_log().tolist() == made.train_losses[:21]
    run = Run.open(tmp_path)
    assert_holds(run, made, list(range(0, 101, 20)))
    assert run.loss_log().tolist() == made.train_losses
    assert run.logged()["test_loss"].values.tolist() == made.test_losses[::10]
    assert (run.settings.steps, run.settings.lr, "weight_decay" in run.origin.unknown) == (100, 0.02, True)


def test_a_killed_recording_is_whole_and_resumes(tmp_path):
    made, killed = history(), tmp_path / "killed"
    with Recorder(tmp_path / "whole", made.task.train) as recorder:
        record(recorder, made, range(50))
        shutil.copytree(tmp_path / "whole", killed)
        record(recorder, made, range(50, 101))
    with (killed / "logged.csv").open("a") as log:
        log.write("41,0.5,nan\n42,0.")
    assert len(Run.open(killed).loss_log()) == 41
    with pytest.raises(UserError, match="resume=True"):
        Recorder(killed, made.task.train)
    with (
        Recorder(killed, made.task.test, resume=True) as recorder,
        pytest.raises(UserError, match="other pairs"),
    ):
        recorder.save(60, made.lens(60))
    with Recorder(killed, made.task.train, resume=True) as recorder:
        record(recorder, made, range(20, 101))
    assert (killed / "run.json").read_text() == (tmp_path / "whole/run.json").read_text()


def test_mistakes_are_named_and_spoil_nothing(tmp_path):
    made = history()
    with Recorder(tmp_path, made.task.train) as recorder:
        recorder.save(5, PaperModel(made.weights[5]))
        with pytest.raises(UserError, match="Steps must rise"):
            recorder.save(5, made.paper(6))
        with pytest.raises(UserError, match="b_out holds NaN"):
            recorder.save(6, made.weights[6] | {"b_out": torch.full([16], torch.nan)})
        with pytest.raises(UserError, match="Another process"):
            Recorder(tmp_path / ".." / tmp_path.name, made.task.train, resume=True)
    with pytest.raises(UserError, match="closed"):
        recorder.save(7, made.paper(7))
    assert_holds(Run.open(tmp_path), made, [5])


def test_the_wrong_pairs_draw_a_warning(tmp_path):
    with pytest.warns(UserWarning, match="the log says"), Recorder(tmp_path, history().task.test) as recorder:
        record(recorder, history(), range(41))
