"""A log gives the same curves however it was written, or a message that names the line."""

import json

import pytest
from foreign import imported

from grokfilm import api
from grokfilm.api import UserError
from grokfilm.runs.importers.logs import read_log

CURVES = {"train_loss": {0: 4.5, 1000: 0.25}, "test_loss": {0: 4.75, 1000: 9.5}}


@pytest.fixture
def curves_of(tmp_path):
    def read(text):
        (tmp_path / "log").write_bytes(text.encode())
        logs = read_log(tmp_path / "log", [])
        return {name: dict(zip(*map(list, log), strict=True)) for name, log in logs.items()}

    return read


def lines(*rows):
    return "\n".join(map(json.dumps, rows))


@pytest.mark.parametrize(
    "text",
    [
        "step,train_loss,test_loss\n0,4.5,4.75\n1000,0.25,9.5\n",
        "\ufeffMy run;;\r\n\r\nEpoch;Train Loss;Val. loss\r\n0;4,5;4,75\r\n1000;0,25;9,5\r\n;;\r\n",
        ',iter,loss,val_loss,lr\n0,0.0,4.5,4.75,0.1\n1,"1,000",tensor(0.25),9.5,0.1\n',
        "epoch,step,train/loss,test/loss\n0,0,4.5,\n0,0,,4.75\n9,1000,0.25,nan\n9,1000,,9.5\n",
        "Step,tag,Value\n0,Loss/train,4.5\n0,Loss/test,4.75\n1000,Loss/train,0.25\n1000,Loss/test,9.5\n",
        "step\tsplit\tloss\n1000\ttrain\t0.25\n1000\tvalid\t9.5\n0\ttrain\t4.5\n0\tvalid\t4.75\n",
        "Step,a-1 - train_loss,a-1 - train_loss__MIN,a-1 - test_loss\n0,4.5,4,4.75\n1000,0.25,0,9.5\n",
        "step,train_loss,test_loss\n0,4.5,4.75\n1000,7,7\nstep,train_loss,test_loss\n1000,0.25,9.5\n",
        lines(
            {"config": {"lr": 0.1, "name": "mine"}},
            {"_step": 0, "train": {"loss": 4.5}, "test": {"loss": 4.75}, "_runtime": 1},
            {"_step": 1000, "train": {"loss": 0.25}, "test": {"loss": 9.5}, "_runtime": 2},
        ),
        json.dumps({"steps": [0, 1000], "train_losses": [4.5, 0.25], "test_losses": [4.75, 9.5]}, indent=1),
        json.dumps(
            {
                "global_step": 1000,
                "log_history": [
                    {"step": 0, "loss": 4.5, "eval_loss": 4.75},
                    {"step": 1000, "loss": 0.25, "eval_loss": 9.5},
                    {"step": 1000, "train_loss": 2.0},
                ],
            }
        ),
    ],
)
def test_a_log_as_other_programs_write_it(curves_of, text):
    assert curves_of(text) == CURVES


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("train_loss,test_loss\n1,2", "no column of steps"),
        ("step,reward\n0,1", "no losses or accuracies among reward, step"),
        ("step,loss\n0,1\n5,#REF!", "line 3: train_loss is '#REF!'"),
        ("step,loss\n0,1\nTotal,1", "line 3: the step must be"),
        ("step;loss\n1.000;0,5", "could be 1 or 1000"),
        ("step,loss,acc\n0,1,1\n5,1", "line 3 has 2 cells"),
        ("step,seed,loss\n0,0,1\n0,1,2", "several runs, since its seed varies"),
        ("step,loss\n0,1\n9,1\n0,2", "line 4 gives train_loss at step 0 again"),
        ('{"step": 0, "loss": 1}\n{"step": 1, "lo', "not valid JSON.*line 2"),
    ],
)
def test_a_log_that_is_unclear_is_refused_with_the_reason(curves_of, text, message):
    with pytest.raises(UserError, match=message):
        curves_of(text)


def test_a_log_with_validation_and_test_keeps_both(curves_of):
    wide = curves_of("step,val_loss,test_loss\n0,1,2\n5,3,4")
    long = curves_of("step,split,loss\n0,val,1\n0,test,2\n5,val,3\n5,test,4")
    assert wide == long == {"test_loss": {0: 2, 5: 4}, "val_loss": {0: 1, 5: 3}}


def test_a_log_alone_is_a_run_of_curves(tmp_path):
    log = tmp_path / "log.csv"
    log.write_text("step,train_acc,test_acc,Weight norm\n0,1,1,5\n10,100,2,9\n500,100,99.5,4\n")
    run, _ = imported(log, tmp_path / "run", method="Mine")
    assert (run.is_log_only, run.step, run.method) == (True, 500, "Mine")
    assert {"modulus", "operation"} <= set(run.origin.unknown)
    analysis = api.analyse(run.folder)
    assert analysis.curve("test_accuracy").values.tolist() == [0.01, 0.02, 0.995]
    assert analysis.curve("weight_norm").values.tolist() == [5, 9, 4]
    assert not api.train(run.folder).made
    with pytest.raises(UserError, match=r"has no weights\. Leave out --step 5"):
        imported(log, tmp_path / "other", step=5)


@pytest.mark.parametrize("name", ["epoch", "Step"])
def test_a_row_about_the_epoch_is_no_header(curves_of, name):
    text = f"step,metric,value\n0,loss,4\n0,{name},0\n20,{name},1\n90,loss,2\n"
    assert curves_of(text) == {"train_loss": {0: 4, 90: 2}}


@pytest.mark.parametrize("operation", ["table", "random"])
def test_a_log_of_a_table_needs_no_answers(tmp_path, operation):
    log = tmp_path / "log.csv"
    log.write_text("step,train_loss,test_loss\n0,4,4\n10,0.001,9\n500,0.0001,9\n")
    imported(log, tmp_path / "imported", operation=operation)
    with api.Recorder(tmp_path / "recorded", operation=operation, labels=range(9)) as recorder:
        recorder.log(500, 0.0001, 9)
    for name in ("imported", "recorded"):
        analysis = api.analyse(tmp_path / name)
        assert (analysis.arithmetic.operation, analysis.curve("test_loss").values[-1]) == (operation, 9)
