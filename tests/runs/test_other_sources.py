"""Sources as people really save them: other networks, other keys, minibatch logs, lost splits."""

import numpy as np
import pytest
import torch
from foreign import FRACTION, SEED, STEPS, P, assert_holds, history, imported

from grokfilm import api
from grokfilm.api import UserError
from grokfilm.runs.importers.hub import Address
from grokfilm.runs.importers.pair_files import read_pairs
from grokfilm.runs.layouts import as_transformer_lens_4
from grokfilm.training.models.paper import PaperModel, textbook_loss, tokens_of
from grokfilm.training.task import Task
from grokfilm.training.user_model import UserModel

SPLIT = {"split_seed": SEED, "train_fraction": FRACTION}
MODEL = f"""
import torch
from torch import nn

def Model():
    return nn.Sequential(nn.Embedding({P}, 8), nn.Flatten(), nn.Linear(16, 12), nn.GELU(), nn.Linear(12, {P}))

def logits(model, a, b):
    return model(torch.stack([a, b], 1))
"""
LOOKUP = """
import torch

def Model():
    return torch.nn.Embedding(19 * 19, 19)

def logits(model, a, b):
    return model(19 * a + b)
"""


@pytest.fixture
def from_files(tmp_path):
    def go(files, run="run", **options):
        for name, content in files.items():
            (tmp_path / "source" / name).parent.mkdir(parents=True, exist_ok=True)
            torch.save(content, tmp_path / "source" / name)
        return imported(tmp_path / "source", tmp_path / run, **options)

    return go


def test_a_users_model_with_its_log_and_split(tmp_path, from_files):
    (tmp_path / "model.py").write_text(MODEL)
    users, pairs = UserModel.load(f"{tmp_path}/model.py:Model"), torch.arange(P * P)
    module, a, b = users.build(), pairs // P, pairs % P
    losses = torch.nn.functional.cross_entropy(users.logits(module, a, b), (a + b) % P, reduction="none")
    (tmp_path / "log.csv").write_text(f"step,loss,val_loss\n7,{losses[:60].mean()},{losses[60:].mean()}")
    np.save(tmp_path / "train.npy", np.arange(60))
    # As Lightning saves it.
    files = {
        "last.ckpt": {"state_dict": {f"net.{k}": w for k, w in module.state_dict().items()}, "global_step": 7}
    }
    options = {
        "model": f"{tmp_path}/model.py:Model",
        "log": tmp_path / "log.csv",
        "split": tmp_path / "train.npy",
    }

    with pytest.raises(UserError, match=r"has net\.0\.weight: .*--model"):
        from_files(files)
    with pytest.raises(UserError, match="Set --modulus"):
        from_files(files, **options)
    run, notes = from_files(files, modulus=P, **options)
    assert "reproduce the logged training and test losses" in notes
    assert str(tmp_path) not in (run.folder / "run.json").read_text()
    assert from_files({}, modulus=P, **options)[1] == ""
    (tmp_path / "model.py").write_text(MODEL.replace("12", "10"))
    with pytest.raises(UserError, match="other content in --model"):
        from_files({}, modulus=P, **options)
    with pytest.raises(UserError, match=r"2\.weight has shape \(12, 16\), and the model's has \(10, 16\)"):
        from_files({}, "other", modulus=P, **options)
    (tmp_path / "model.py").unlink()
    assert api.analyse(run.folder).measures.test_loss[0] == pytest.approx(losses[60:].mean().item(), rel=1e-5)


def test_weights_under_any_key_beside_files_of_the_split(from_files):
    made = history(split=77_777)
    rows = [(index // P, index % P) for index in made.task.train.tolist()]
    files = {f"ckpt_{step}.pt": {"model_state": made.lens(step), "note": "hi"} for step in (0, 50)}
    losses = {"train_losses": [np.array(loss) for loss in made.train_losses[:STEPS]]}
    run, notes = from_files(files | {"train_data.pth": rows, "losses.pt": losses, "cache.pt": torch.ones(3)})
    assert_holds(run, made, [0, 50])
    assert "reproduce the logged training loss" in notes
    assert "having no weights that can be read: cache.pt" in notes


def test_a_folder_for_each_checkpoint(from_files):
    files = {
        f"checkpoint-{step}/pytorch_model.bin": history().paper(step) | {"step": step} for step in (9, 100)
    }
    assert_holds(from_files(files, **SPLIT)[0], history(), [9, 100])


def test_an_exact_copy_of_a_tensor_is_not_a_new_one(from_files):
    state = history().lens(100)
    assert_holds(from_files({"9.pt": state | {"x": state["embed.W_E"]}}, step=100)[0], history(), [100])
    with pytest.raises(UserError, match=r"has ln\.b: a LayerNorm.*--model"):
        from_files({"9.pt": state | {"ln.b": state["blocks.0.attn.b_O"]}}, "other")


def test_a_minibatchs_training_loss_does_not_hide_the_split(from_files):
    made = history(split=999)

    def saved(step):
        losses = {"train_loss": 1.3 * made.train_losses[step], "test_loss": made.test_losses[step]}
        config = {"data_seed": 598, "frac_train": FRACTION}
        return {"model_state_dict": made.lens(step), "epoch": step, "config": config, **losses}

    run, notes = from_files({f"epoch_{step}.pt": saved(step) for step in (0, 40, 100)})
    assert_holds(run, made, [0, 40, 100])
    assert "as with minibatches" in notes


def test_several_matching_splits_are_listed_and_no_given_option_is_advised(from_files):
    start = {"model": history().paper(0), "step": 0, "train_loss": round(history().train_losses[0], 1)}
    with pytest.raises(UserError, match=r"agrees with the log:\n(  --operation add --split-seed .*\n){5}"):
        from_files({"a.pt": start})
    lost = history(split=77_777)
    end = {"model": lost.paper(100), "step": 100, "test_loss": 1e6}
    with pytest.raises(UserError) as refusal:
        from_files({"a.pt": end}, operation="add", **SPLIT)
    advice = str(refusal.value).splitlines()[-1]
    assert "--split FILE" in advice
    assert not any(option in advice for option in ("--operation", "--split-seed", "--train-fraction"))


def test_a_source_with_no_split_gets_the_measures_over_all_pairs(from_files):
    lost = history(split=77_777)
    run, notes = from_files({"a.pt": lost.paper(100)})
    assert (run.has_split, run.knows_steps) == (False, False)
    assert "training and test cannot be told apart" in notes
    assert not api.analyse(run.folder).has("split")
    with_log = {"a.pt": {"model": lost.paper(100), "step": 100, "test_loss": 99.0}}
    assert not from_files(with_log, "other", split="none")[0].has_split


def test_a_split_that_was_rounded_up_is_found_to_the_pair(from_files):
    made = history()
    train = Task.shuffled(P, (len(made.task.train) + 1.5) / P**2, SEED).train
    model, losses = PaperModel(made.weights[20]).requires_grad_(False), {}
    for name, pairs in {"train_loss": train, "test_loss": np.setdiff1d(np.arange(P * P), train)}.items():
        losses[name] = textbook_loss(
            model, tokens_of(pairs, P), torch.tensor(made.task.answers[pairs])
        ).item()
    run, _ = from_files({"a.pt": {"model": made.paper(20), "step": 20, **losses}}, **SPLIT)
    assert sorted(run.task.train) == sorted(train)


def test_too_small_a_modulus_is_refused(tmp_path, from_files):
    (tmp_path / "model.py").write_text(LOOKUP)
    a, b = np.indices((19, 19))
    files = {"a.pt": {"weight": torch.eye(19)[((a + b) % 19).ravel()]}}
    with pytest.raises(UserError, match="its modulus is not 17"):
        from_files(files, model=f"{tmp_path}/model.py:Model", modulus=17)


def test_an_unknown_task_is_never_taken_for_addition(tmp_path, from_files):
    made = history("random")
    state = made.paper(100) | {"unembed.W_U": 3 * made.paper(100)["unembed.W_U"]}
    with pytest.raises(UserError, match=r"suit no operation.*--table"):
        from_files({"step_100.pt": state})
    rows = [f"{index // P},{index % P},{answer}" for index, answer in enumerate(made.task.answers)]
    (tmp_path / "answers.csv").write_text("\n".join(["a,b,answer", *rows]))
    run, _ = from_files({"step_100.pt": made.paper(100)}, table=tmp_path / "answers.csv")
    assert_holds(run, made, [100])


@pytest.mark.parametrize("is_native", [False, True])
def test_transformer_lens_4_in_and_out(from_files, is_native):
    weights = {name: w.numpy() for name, w in history().weights[100].items()}
    bridge = as_transformer_lens_4(weights)
    assert (bridge["blocks.0.attn.q.weight"].shape, bridge["unembed.weight"].shape) == ((16, 16), (P + 1, 16))
    names = {"pos_embed": "pos", "unembed": "head", "embed": "tok_embed", "blocks": "layers"}
    names |= {"in": "fc_in", "out": "fc_out"}
    native = {".".join(names.get(part, part) for part in key.split(".")): w for key, w in bridge.items()}
    with pytest.raises(UserError, match="Set --heads"):
        from_files({"step_100.pt": native if is_native else bridge})
    assert_holds(from_files({}, "asked", heads=4)[0], history(), [100])
    run, _ = from_files({"step_100.pt": {"model": bridge, "cfg": {"n_heads": 4}}})
    assert_holds(run, history(), [100])
    exported = torch.load(api.export(run.folder, layout="transformer-lens-4").path)
    assert all(torch.equal(exported[key], bridge[key]) for key in bridge)


@pytest.mark.parametrize(
    "text",
    [
        'a,b,sum\n1,2,"1 + 2, easy"\n10,5,ten and five\n',
        "split;a;b\ntrain;1;2\ntest;3;3\ntrain;10;5\n",
        "a,b,is_train\n1,2,True\n3,3,False\n10,5,True\n",
    ],
)
def test_a_split_with_other_columns(tmp_path, text):
    (tmp_path / "split.csv").write_text(text)
    assert read_pairs(tmp_path / "split.csv").tolist() == [[1, 2], [10, 5]]


@pytest.mark.parametrize(
    ("address", "parts"),
    [
        ("hf://models/me/runs/a/b.pth", ("model", "me/runs", None, "a/b.pth")),
        ("hf://datasets/me/runs@refs/pr/1/seed0/", ("dataset", "me/runs", "refs/pr/1", "seed0")),
        ("hf:/me/runs@refs%2Fpr%2F1/a.pt", (None, "me/runs", "refs/pr/1", "a.pt")),
        ("hf://me/runs@v2", (None, "me/runs", "v2", "")),
    ],
)
def test_addresses_on_the_hub(address, parts):
    assert Address.parse(address) == parts


def test_small_outputs_do_not_hide_an_unknown_task(tmp_path, from_files):
    (tmp_path / "model.py").write_text(LOOKUP)
    a, b = np.indices((19, 19))
    options = {"model": f"{tmp_path}/model.py:Model", "modulus": 19}
    one_hot = torch.eye(19)[((a**5 + 3 * a * b + 7 * b + 2) % 19).ravel()]
    with pytest.raises(UserError, match="suit no operation"):
        from_files({"a.pt": {"weight": 0.8 * one_hot}}, **options)
    assert "addition is assumed" in from_files({"a.pt": {"weight": 0.01 * one_hot}}, **options)[1]


def test_records_among_bare_tensors_are_read(from_files):
    made = history(split=77_777)
    records = {"train_indices": torch.tensor(made.task.train), "train_losses": made.train_losses[:STEPS]}
    run, notes = from_files({"a.pt": made.paper(STEPS) | records})
    assert_holds(run, made, [STEPS])
    assert (run.loss_log().tolist(), "Not needed" in notes) == (made.train_losses[:STEPS], False)


def test_a_stated_split_is_taken_unproved_beside_a_minibatchs_loss_alone(tmp_path, from_files):
    made = history("subtract", split=77_777)
    rows = [f"{step},{1.5 * loss}" for step, loss in enumerate(made.train_losses)]
    (tmp_path / "log.csv").write_text("\n".join(["step,loss", *rows]))
    np.save(tmp_path / "right.npy", made.task.train)
    np.save(tmp_path / "wrong.npy", history().task.train)
    files = {f"step_{step}.pt": made.paper(step) for step in (20, 60, 100)}
    with pytest.raises(UserError, match=r"Check that .*wrong\.npy"):
        from_files(files, log=tmp_path / "log.csv", split=tmp_path / "wrong.npy")
    run, notes = from_files(files, log=tmp_path / "log.csv", split=tmp_path / "right.npy")
    assert_holds(run, made, [20, 60, 100])
    assert "not proved" in notes


def test_an_import_removes_only_its_own_graph_and_sees_the_models_neighbours(tmp_path):
    (tmp_path / "model.py").write_text("from lookup import Model, logits")
    (tmp_path / "lookup.py").write_text(LOOKUP)
    torch.save({"weight": torch.zeros(19 * 19, 19)}, tmp_path / "own.pt")
    torch.save(history().paper(100), tmp_path / "paper.pt")
    folder, own = tmp_path / "run", {"model": f"{tmp_path}/model.py:Model", "modulus": 19}
    api.import_run(tmp_path / "own.pt", folder, **own)
    (tmp_path / "lookup.py").write_text(LOOKUP.replace("19 * a + b", "19 * b + a"))
    with pytest.raises(UserError, match="other content in --model"):
        api.import_run(tmp_path / "own.pt", folder, **own)
    api.import_run(tmp_path / "paper.pt", folder, overwrite=True)
    assert not (folder / "network.onnx").exists()
    (folder / "network.onnx").write_text("mine")
    with pytest.raises(UserError, match="not part of the run"):
        api.import_run(tmp_path / "own.pt", folder, overwrite=True, **own)
