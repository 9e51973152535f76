"""What importing does to the folders involved, and the way out again."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pytest
import torch
from foreign import FRACTION, SEED, P, assert_holds, history, imported

from grokfilm import api
from grokfilm.api import UserError
from grokfilm.api.transfer import export, import_run
from grokfilm.cli.app import main
from grokfilm.runs.importers import importer
from grokfilm.runs.run import Run
from grokfilm.training.fast.forward import forward
from grokfilm.training.fast.pairs import Pairs

SPLIT = {"split_seed": SEED, "train_fraction": FRACTION}


@pytest.fixture
def source(tmp_path):
    torch.save(history().full_run_data(), tmp_path / "full.pth")
    return tmp_path / "full.pth"


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_same_source_is_nothing_to_do_and_another_is_refused(tmp_path, source, capsys):
    run, _ = imported(source, tmp_path / "run")
    before = files(run.folder)
    assert main(["import", str(source), str(run.folder), "--split-seed", str(SEED)]) == 0
    assert "Nothing to do" in capsys.readouterr().out
    with pytest.raises(UserError, match="imported without --operation subtract"):
        imported(source, run.folder, operation="subtract")
    torch.save(history("subtract").full_run_data(), source)
    with pytest.raises(UserError, match=r"other weights, from full\.pth"):
        imported(source, run.folder)
    assert files(run.folder) == before


def test_imported_and_trained_runs_never_replace_each_other(tmp_path, source):
    run, _ = imported(source, tmp_path / "run")
    before = files(run.folder)
    assert not api.train(run.folder, device="cpu").made
    for stage in (api.train, api.make):
        with pytest.raises(UserError, match=r"never trains over those\. Leave out steps"):
            stage(run.folder, steps=500)
    assert files(run.folder) == before
    trained = shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "trained")
    with pytest.raises(UserError, match="not imported"):
        imported(source, trained)


def test_a_run_may_lie_inside_its_source_but_not_be_it(tmp_path):
    for step in (0, 100):
        torch.save(history().paper(step), tmp_path / f"step_{step}.pt")
    before = files(tmp_path)
    with pytest.raises(UserError, match="never written to"):
        imported(tmp_path, tmp_path, **SPLIT)
    imported(tmp_path, tmp_path / "run", **SPLIT)
    assert not import_run(tmp_path, tmp_path / "run").made
    assert {path: content for path, content in files(tmp_path).items() if path.parts[0] != "run"} == before


def test_a_stop_at_any_moment_leaves_no_run_and_the_same_import_finishes(tmp_path, source, monkeypatch):
    """A copy taken just before each rename is what a kill there would leave."""
    rename, stops = Path.replace, []

    def copy_first(path, target):
        stops.append(shutil.copytree(tmp_path / "run", tmp_path / f"killed{len(stops)}"))
        return rename(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", copy_first)
        whole = files(imported(source, tmp_path / "run")[0].folder)
    assert len(stops) > 10
    for folder in stops:
        for stage in (Run.open, api.train):
            with pytest.raises(UserError, match="has not finished"):
                stage(folder)
        assert import_run(source, folder).made
        assert files(folder) == whole


def test_ctrl_c_clears_up(tmp_path, source, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(Run, "with_logged", interrupt)
    assert main(["import", str(source), str(tmp_path / "run")]) == 130
    assert not any(files(tmp_path / "run").values())


def test_the_published_run_is_analysed_where_the_paper_did(tmp_path, source, monkeypatch):
    run, _ = imported(source, tmp_path / "other")
    paper = replace(
        run,
        settings=replace(run.settings, modulus=113, train_fraction=0.3),
        origin=replace(run.origin, split_seed=0),
        checkpoints=dict.fromkeys(range(1, 50_000, 100), ""),
        step=49_901,
    )
    assert (importer.is_published(run), importer.is_published(paper)) == (False, True)
    monkeypatch.setattr(importer, "is_published", lambda run: True)
    monkeypatch.setattr(importer, "PUBLISHED_STEP", 21)
    analysis = api.analyse(imported(source, tmp_path / "run")[0].folder)
    assert analysis.steps[analysis.reference] == 21


def test_a_file_and_a_folder_on_the_hub(tmp_path, source):
    content, asked = source.read_bytes(), []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(200 if self.path.endswith("/old/full.pth") else 404)
            self.send_header("X-Repo-Commit", "0" * 40)
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()

        def do_GET(self):
            if self.path.startswith("/api/"):
                return self.describe_repository()
            asked.append(self.path)
            self.do_HEAD()
            self.wfile.write(content)

        def describe_repository(self):
            names = ["old/full.pth", "old/notes.md", "old/deeper/other.pth", "new/other.pth"]
            about = {"id": "me/runs", "sha": "0" * 40, "siblings": [{"rfilename": name} for name in names]}
            tree = [{"type": "file", "path": name, "size": len(content), "oid": "0"} for name in names]
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(tree if "/tree/" in self.path else about).encode())

    # The hub's client reads its address once, as it is imported.
    code = "import sys, grokfilm.cli.app as a; print([a.main(['import', s, s[-3:]]) for s in sys.argv[1:]])"
    addresses = [f"hf://me/runs/{name}" for name in ("absent.pth", "old/full.pth", "old/full.pth")]
    addresses.append("hf://models/me/runs@refs/pr/1/old")
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        env = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        env |= {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HOME": str(tmp_path / "hub")}
        env |= {"no_proxy": "127.0.0.1", "HF_HUB_DISABLE_TELEMETRY": "1"}
        command = [sys.executable, "-c", code, *addresses]
        done = subprocess.run(command, env=env, cwd=tmp_path, capture_output=True, text=True)
        server.shutdown()
    assert done.stdout.splitlines()[-1] == "[1, 0, 0, 0]"
    assert "Cannot fetch absent.pth from me/runs" in done.stderr
    assert sum(path.endswith("full.pth") for path in asked) == 1
    run = Run.open(tmp_path / "pth")
    assert_holds(Run.open(tmp_path / "old"), history(), run.steps)
    assert_holds(run, history(), run.steps)
    assert run.origin.source == "full.pth"


@pytest.mark.parametrize(("layout", "ending"), [("paper", "pth"), ("transformer-lens", "safetensors")])
def test_an_export_has_the_other_programs_tensors_and_imports_again(tmp_path, source, layout, ending):
    run, _ = imported(source, tmp_path / "run")
    state = torch.load(export(run.folder, layout=layout, step=21).path)
    expected = history().paper(21) if layout == "paper" else history().lens(21)
    assert state.keys() == expected.keys()
    assert all(torch.equal(state[key].float(), expected[key]) for key in expected)
    out = tmp_path / f"step100.{ending}"
    assert [export(run.folder, layout=layout, out=out).made for _ in range(2)] == [True, False]
    assert_holds(imported(out, tmp_path / "again", **SPLIT)[0], history(), [100])


def test_an_export_replaces_nothing_and_names_the_nearest_step(tmp_path, source):
    run, _ = imported(source, tmp_path / "run")
    with pytest.raises(UserError, match="already exists"):
        export(run.folder, out=source)
    with pytest.raises(UserError, match="nearest is --step 21"):
        export(run.folder, step=25)


def test_trained_biases_go_in_and_out_and_give_the_same_logits(tmp_path):
    dice = torch.Generator().manual_seed(0)
    state = history().lens(0) | {"unembed.W_U": history().lens(0)["unembed.W_U"][:, :P].clone()}
    state |= {"unembed.b_U": torch.zeros(P)}
    state |= {key: torch.randn(w.shape, generator=dice) for key, w in state.items() if ".b_" in key}
    torch.save(state, tmp_path / "step7.pt")
    run, _ = imported(tmp_path / "step7.pt", tmp_path / "run", **SPLIT)

    w = {key.split(".")[-1]: tensor for key, tensor in state.items()}
    x = w["W_E"][torch.tensor([2, 5, P])] + w["W_pos"]
    q, k, v = (x @ w[f"W_{letter}"] + w[f"b_{letter}"][:, None] for letter in "QKV")
    x = x[-1] + ((q @ k.mT / 2).softmax(-1) @ v @ w["W_O"])[:, -1].sum(0) + w["b_O"]
    x = x + (x @ w["W_in"] + w["b_in"]).relu() @ w["W_out"] + w["b_out"]
    ours = {name: torch.tensor(array) for name, array in run.weights(7).items()}
    logits = forward(ours, Pairs(run.task, np.array([2 * P + 5]), 4))[0][0]
    torch.testing.assert_close(logits, x @ w["W_U"] + w["b_U"], atol=1e-4, rtol=1e-4)

    out = torch.load(export(run.folder, layout="transformer-lens").path)
    assert all(torch.equal(out[key].float(), state[key]) for key in state)
    with pytest.raises(UserError, match=r"b_Q, b_K, b_V, b_O, b_U.*--layout transformer-lens"):
        export(run.folder)


def test_a_stored_run_in_format_2_opens_whole(tmp_path):
    """Every later version must pass this with the folder unchanged."""
    run = Run.open(shutil.copytree(Path(__file__).with_name("format_2"), tmp_path / "run"))
    assert (run.settings.operation, run.steps, run.shapes["W_U"]) == ("random", [0, 10], [8, 7])
    assert ("b_U" in run.shapes, "weight_decay" in run.origin.unknown) == (True, True)
    measures = api.analyse(run.folder).measures
    np.testing.assert_allclose(measures.objective, run.loss_log()[run.steps], rtol=1e-4)
    np.testing.assert_allclose(measures.test_loss, run.logged()["test_loss"].values, rtol=1e-4)
