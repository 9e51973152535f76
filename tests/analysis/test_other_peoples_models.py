"""Agreement with the right answers for public models, where those lie beside the checkout."""

import json
import re
from pathlib import Path

import pytest

from grokfilm import api
from grokfilm.analysis.report import as_json

MODELS = Path(__file__).parents[3] / "shared" / "models"
pytestmark = pytest.mark.skipif(not MODELS.is_dir(), reason="the public models are not present")

# What to import from each folder, and how.
SOURCES = {
    "aliases": ("weights.pt", {"split": "train.csv"}),
    "minibatch": ("weights", {}),
    "clock": ("weights.pt", {"model": "model.py:Model"}),
    "pizza": ("weights.pt", {"model": "model.py:Model"}),
    "layernorm-gelu": (".", {"model": "model.py:Model", "split": "train.csv", "log": "log.csv"}),
    "one-hot-mlp": ("weights", {"model": "model.py:Model", "split": "train.csv"}),
}


@pytest.mark.parametrize("name", SOURCES)
def test_every_figure_agrees(name, tmp_path):
    folder, (source, files) = MODELS / name, SOURCES[name]
    expected = json.loads((folder / "answers.json").read_text())
    options = {option: str(folder / file) for option, file in files.items()}
    if "model" in options:
        options["modulus"] = expected["modulus"]
    api.import_run(folder / source, tmp_path, **options)
    analysis = api.analyse(tmp_path)
    found = as_json(analysis)
    assert found["key_frequencies"] == expected.get("key_frequencies", found["key_frequencies"])

    pairs = {"train_accuracy": analysis.trained.sum(), "test_accuracy": (~analysis.trained).sum()}
    for wanted in expected["checkpoints"]:
        step = re.search(r"(\d+)\.pth?$", wanted.pop("file"))
        # Some loops number a file by the step before its last update.
        row = found["checkpoints"][analysis.nearest(int(step[1])) if step else -1]
        for key, value in wanted.items():
            tolerance = 2.01 / pairs[key] if key in pairs else value * (1e-2 if value < 1e-4 else 1e-3)
            assert row[key] == pytest.approx(value, abs=tolerance), (row["step"], key)
