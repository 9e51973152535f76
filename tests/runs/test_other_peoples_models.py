"""Agreement with the right answers for public networks, where those files lie beside the checkout."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch
from foreign import imported

from grokfilm import api
from grokfilm.analysis.report import as_json
from grokfilm.runs.importers.pair_files import read_pairs

MODELS = Path(__file__).parents[3] / "shared" / "models"
pytestmark = pytest.mark.skipif(not MODELS.is_dir(), reason="the public models are not present")
SOURCES = {
    "aliases": ("weights.pt", {"split": "train.csv"}),
    "minibatch": ("weights", {}),
    "layernorm-gelu": (".", {"model": "model.py:Model", "split": "train.csv", "log": "log.csv"}),
    "one-hot-mlp": ("weights", {"model": "model.py:Model"}),
    "pizza": ("weights.pt", {"model": "model.py:Model"}),
    "clock": ("weights.pt", {"model": "model.py:Model"}),
}


def step_holding(run, file):
    content = torch.load(file, map_location="cpu")
    state = content.get("model") or content.get("model_state_dict") or content
    sums = {step: [np.abs(w).sum(dtype=float) for w in run.weights(step).values()] for step in run.steps}
    wanted = max(state.values(), key=torch.numel).abs().double().sum().item()
    return next(step for step in run.steps if np.isclose(sums[step], wanted, rtol=1e-9).any())


@pytest.mark.parametrize("name", SOURCES)
def test_each_gives_its_answers(tmp_path, name):
    folder, (source, files) = MODELS / name, SOURCES[name]
    answers = json.loads((folder / "answers.json").read_text())
    options = {option: str(folder / file) for option, file in files.items()}
    if "model" in options:
        options["modulus"] = answers["modulus"]
    run, _ = imported(folder / source, tmp_path / "run", **options)
    split = folder / "train.csv"
    train = read_pairs(split) @ [answers["modulus"], 1] if split.exists() else []
    assert sorted(run.task.train) == sorted(train)

    report = as_json(api.analyse(run.folder))
    assert report["key_frequencies"] == answers.get("key_frequencies", report["key_frequencies"])
    for expected in answers["checkpoints"]:
        found = report["checkpoints"][run.steps.index(step_holding(run, folder / expected.pop("file")))]
        for measure, value in expected.items():
            if measure.endswith("accuracy"):
                tolerance = 2.01 / len(run.task.train if measure == "train_accuracy" else run.task.test)
            else:
                tolerance = value * (1e-2 if value < 1e-4 else 1e-3)
            assert found[measure] == pytest.approx(value, abs=tolerance), (found["step"], measure)


def test_a_log_with_a_row_for_each_step_and_split(tmp_path):
    log = MODELS / "log-only" / "metrics.jsonl"
    rows = [json.loads(line) for line in log.read_text().splitlines()]
    logged = imported(log, tmp_path / "run")[0].logged()
    for part in ("train", "test"):
        assert logged[f"{part}_loss"].values.tolist() == [row["loss"] for row in rows if row["split"] == part]
