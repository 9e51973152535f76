"""Every kind of source gives the weights, steps and split that went into it, or a refusal by name."""

import json
import os

import numpy as np
import pytest
import safetensors.torch
import torch
from foreign import EPOCHS, FRACTION, SEED, STEPS, P, assert_holds, history, imported, save_with_lens_config

from grokfilm import api
from grokfilm.api import UserError
from grokfilm.runs.importers import location
from grokfilm.training.models.paper import tokens_of

SERIES = [epoch + 1 for epoch in EPOCHS]
SPLIT = {"split_seed": SEED, "train_fraction": FRACTION}


@pytest.fixture
def from_file(tmp_path):
    def go(content, **options):
        torch.save(content, tmp_path / "source.pth")
        return imported(tmp_path / "source.pth", tmp_path / "run", **options)

    return go


def own_loop(folder, made):
    folder.mkdir()
    torch.save({f"module.{key}": w for key, w in made.paper(0).items()}, folder / "p13_0_v1.pt")
    torch.save({f"_orig_mod.{key}": w.double() for key, w in made.paper(9).items()}, folder / "p13_9_v1.pth")
    safetensors.torch.save_file(made.paper(100), folder / "p13_100_v1.safetensors")
    torch.save(made.paper(50), folder / "p13_best_v1.pt")
    return folder


@pytest.mark.parametrize("zipped", [True, False])
def test_the_papers_series(tmp_path, zipped):
    made = history()
    torch.save(made.full_run_data(), tmp_path / "full.pth", _use_new_zipfile_serialization=zipped)
    run, notes = imported(tmp_path / "full.pth", tmp_path / "run")
    assert_holds(run, made, SERIES)
    assert "reproduce the logged training and test losses." in notes
    assert (run.settings.lr, run.settings.train_fraction, run.origin.split_seed) == (0.02, FRACTION, SEED)
    assert {"weight_decay", "precision"} <= set(run.origin.unknown)
    assert run.loss_log().tolist() == made.train_losses[:STEPS]
    assert run.logged()["test_loss"].steps.tolist() == list(range(0, STEPS, 10))
    objective = api.analyse(run.folder).measures.objective
    np.testing.assert_allclose(objective, [made.train_losses[step] for step in SERIES], rtol=1e-3)


@pytest.mark.parametrize(("step", "expected"), [(100, SERIES), (15, SERIES[:-1])])
def test_a_final_model_joins_the_series_if_the_log_places_it(from_file, step, expected):
    content = history().full_run_data()
    content |= {
        "state_dicts": content["state_dicts"][:-1],
        "epochs": EPOCHS[:-1],
        "model": history().paper(step),
    }
    run, notes = from_file(content)
    assert_holds(run, history(), expected)
    assert ("`model` is left out" in notes) == (step == 15)


@pytest.mark.parametrize("with_ends", [True, False])
def test_the_papers_trainer(tmp_path, with_ends):
    made, folder = history(), tmp_path / "grok_1672"
    folder.mkdir()
    for epoch in (0, 20, 9):
        losses = {"train_loss": made.train_losses[epoch], "test_loss": made.test_losses[epoch]}
        torch.save({"model": made.paper(epoch + 1), "epoch": epoch, **losses}, folder / f"{epoch}.pth")
    if with_ends:
        data = {"train_data": made.task.train, "test_data": made.task.test}
        data = {key: list(map(tuple, tokens_of(pairs, P).tolist())) for key, pairs in data.items()}
        torch.save({"model": made.paper(0), **data}, folder / "init.pth")
        logs = {"train_losses": made.train_losses[:STEPS], "test_losses": made.test_losses[:STEPS]}
        torch.save({"model": made.paper(STEPS), "epoch": STEPS, **logs}, folder / "final.pth")
    run, _ = imported(folder, tmp_path / "run", **({} if with_ends else SPLIT))
    assert_holds(run, made, [0, 1, 10, 21, 100] if with_ends else [1, 10, 21])
    assert (run.origin.split_seed, len(run.loss_log())) == (SEED, STEPS if with_ends else 0)


@pytest.mark.parametrize("stored", [True, False])
def test_transformer_lens_demo(tmp_path, stored):
    made = history(split=598)
    content = {
        "model": made.lens(STEPS),
        "checkpoints": [made.lens(step) for step in SERIES],
        "checkpoint_epochs": EPOCHS,
        "train_losses": np.array(made.train_losses[:STEPS]),
        "test_losses": made.test_losses[1:],
    }
    if stored:
        content |= {
            "train_indices": torch.tensor(made.task.train),
            "test_indices": torch.tensor(made.task.test),
        }
    save_with_lens_config(content, tmp_path / "demo.pth")
    run, _ = imported(tmp_path / "demo.pth", tmp_path / "run")
    assert_holds(run, made, SERIES)
    assert (run.origin.split_seed, run.origin.shuffle, run.settings.seed) == (598, "torch", 999)
    assert "b_Q" not in run.shapes
    assert run.logged()["test_loss"].steps[[0, -1]].tolist() == [1, STEPS]


@pytest.mark.parametrize("operation", ["add", "random"])
def test_stacked_checkpoints(tmp_path, operation):
    made, steps, folder = history(operation), [0, 50, 100], tmp_path / "wd1_s3"
    folder.mkdir()
    stacks = {key: torch.stack([made.paper(step)[key] for step in steps]) for key in made.paper(0)}
    safetensors.torch.save_file(stacks, folder / "checkpoints.safetensors")
    meta = {"ckpt_steps": steps, "split_seed": SEED, "frac_train": FRACTION, "weight_decay": 1.0}
    (folder / "meta.json").write_text(json.dumps(meta | {"fn_name": operation[:4], "label_seed": 5}))
    tests = {"test_loss": made.test_losses[:STEPS:10], "test_loss_steps": np.arange(0, STEPS, 10)}
    np.savez_compressed(folder / "curves.npz", train_loss=made.train_losses[:STEPS], **tests)
    run, notes = imported(folder, tmp_path / "run")
    assert_holds(run, made, steps)
    assert "reproduce the logged training and test losses." in notes


def test_a_users_own_folder_shows_its_split_and_has_a_wrong_one_caught(tmp_path):
    folder = own_loop(tmp_path / "mine", history())
    run, notes = imported(folder, tmp_path / "found")
    assert_holds(run, history(), [0, 9, 100])
    assert "Its right answers show --operation add --split-seed 3 --train-fraction 0.4" in notes
    for wrong in ({"split_seed": 0}, {"train_fraction": 0.2}, {"train_fraction": 0.6}):
        with pytest.raises(UserError, match=r"suit it: --operation add --split-seed 3 --train-fraction 0\.4"):
            imported(folder, tmp_path / "run", **SPLIT | wrong)
    assert not (tmp_path / "run").exists()
    run, notes = imported(folder, tmp_path / "run", weight_decay=1, **SPLIT)
    assert_holds(run, history(), [0, 9, 100])
    assert "cannot be proved" in notes
    assert "no step in the name or inside: p13_best_v1.pt" in notes
    assert ("lr" in run.origin.unknown, "weight_decay" in run.origin.unknown) == (True, False)


def test_any_split_can_come_from_a_file(tmp_path):
    made = history(split=77_777)
    np.savetxt(tmp_path / "pairs.csv", tokens_of(made.task.train, P)[:, :2], "%d", ",")
    run, _ = imported(own_loop(tmp_path / "mine", made), tmp_path / "run", split=tmp_path / "pairs.csv")
    assert_holds(run, made, [0, 9, 100])
    assert run.origin.split_seed is None


@pytest.mark.parametrize("operation", ["subtract", "multiply"])
@pytest.mark.parametrize("told_by", ["config", "option", "log", "fit"])
def test_the_operation_is_honoured(tmp_path, from_file, operation, told_by):
    made = history(operation)
    content = made.full_run_data(fn_name=operation if told_by == "config" else None)
    if told_by in ("config", "log"):
        run, _ = from_file(content)
    else:
        asked = {"operation": operation} if told_by == "option" else {}
        run, _ = imported(own_loop(tmp_path / "mine", made), tmp_path / "run", **SPLIT, **asked)
    assert run.settings.operation == operation
    assert_holds(run, made, run.steps)


@pytest.mark.parametrize("config", [{"seed": 0}, {"frac_train": 0.3}, {"frac_train": 0.39}])
def test_a_config_that_misstates_the_split_is_overruled_aloud(from_file, config):
    run, notes = from_file(history().full_run_data(**config))
    assert_holds(run, history(), SERIES)
    assert "A search found that --operation add --split-seed 3 --train-fraction 0.4" in notes


def test_options_are_never_overruled(from_file):
    with pytest.raises(UserError, match=r"the log says .*\n.*reproduce its log: .*--split-seed 3"):
        from_file(history().full_run_data(), split_seed=4)


def test_a_split_that_no_search_finds_is_an_error(from_file):
    with pytest.raises(UserError, match="Set --split-seed and --train-fraction"):
        from_file(history(split=77_777).full_run_data())


def test_a_lone_state_dict_says_that_its_step_is_unknown(from_file):
    run, notes = from_file(history().paper(100), **SPLIT)
    assert "--step" in notes
    assert "steps" in run.origin.unknown


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"blocks.0.ln1.w": torch.ones(16)}, r"blocks\.0\.ln1\.w: a LayerNorm"),
        ({"blocks.1.mlp.b_in": torch.ones(32)}, r"blocks\.1\.mlp\.b_in: a second layer"),
        ({"adapter": torch.ones(1)}, "has adapter: no tensor"),
        ({"blocks.0.mlp.b_out": torch.full([16], torch.nan)}, r"state_dicts\[1\]: .*b_out holds NaN"),
        ({"blocks.0.mlp.b_out": torch.ones(16).int()}, "b_out holds torch.int32"),
        ({"pos_embed.W_pos": torch.ones(4, 16)}, r"W_pos has shape \(4, 16\), .* \(3, 16\)"),
        ({"embed.W_E": torch.ones(1).expand(16, 10**9)}, "modulus must be"),
        ({"unembed.b_U": torch.ones(P + 1)}, "b_U does not match the other checkpoints"),
        ({"blocks.0.attn.mask": torch.eye(3)}, "not the causal mask"),
        ({"unembed.W_U": None}, r"lacks unembed\.W_U"),
    ],
)
def test_a_tensor_that_does_not_fit_is_refused_by_name(tmp_path, from_file, change, message):
    content = history().full_run_data()
    content["state_dicts"][1] = {
        k: w for k, w in (content["state_dicts"][1] | change).items() if w is not None
    }
    with pytest.raises(UserError, match=message):
        from_file(content)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"config": {"act_type": "GeLU"}}, "act_type = 'GeLU'"),
        ({"config": {"normalization_type": "LNPre"}}, "no LayerNorm"),
        ({"config": {"attn_scale": 1.0, "d_head": 4}}, "attn_scale"),
        ({"config": {"fn_name": "x2xyy2"}}, "trained on 'x2xyy2'"),
        ({"config": {"fn_name": "rand"}}, "random labels and does not store them"),
        ({"config": {"p": 11}}, "says p = 11"),
        ({"config": {"seed": "none", "frac_train": 0.4}}, "split_seed of source.pth must be"),
        ({"config": {"frac_train": "most"}}, "train_fraction of source.pth must be"),
        ({"epochs": [0, 1]}, "4 state_dicts but 2 epochs"),
        ({"epochs": [0, 0, 1, 2]}, "second, different checkpoint for step 1"),
        ({"epochs": [0, 1, 2, 10**9]}, "must be a whole number from 0 to 1,000,000"),
        ({"state_dicts": [{}] * 100_001}, "at most 100,000"),
        ({"train_losses": ["low"] * STEPS}, "train_losses must hold numbers"),
        ({"train_indices": [0, 0, 500]}, "must be distinct indices"),
    ],
)
def test_a_record_that_does_not_fit_is_refused_by_name(from_file, change, message):
    with pytest.raises(UserError, match=message):
        from_file(history().full_run_data() | change)


def test_a_pickles_code_is_never_run(tmp_path, from_file):
    class MakesAFolder:
        def __reduce__(self):
            return os.makedirs, (str(tmp_path / "ran"),)

    with pytest.raises(UserError, match=r"pickled os\.makedirs"):
        from_file({"model": MakesAFolder()})
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.pth", b"", "damaged"),
        ("a.pth", b"PK\3\4 and no more", "damaged"),
        ("a.safetensors", b"hello, world", "damaged"),
        ("a.pth", b"version https://git-lfs.github.com/spec/v1", "git lfs pull"),
        ("a.pth", bytes(101), "the limit for one file"),
    ],
)
def test_a_file_that_is_not_weights_is_named(tmp_path, monkeypatch, name, content, message):
    monkeypatch.setattr(location, "MAX_FILE_BYTES", 100)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=message):
        imported(tmp_path / name, tmp_path / "run")
