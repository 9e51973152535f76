"""The page as a file: what it holds, how large it is, and when it is made."""

import json
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
from hand_built import analysed, random_weights

from grokfilm import api
from grokfilm.analysis.sums import sample_sums
from grokfilm.api.explore import explore
from grokfilm.cli.app import main
from grokfilm.render.page import charts, checkpoints, page
from grokfilm.story import prose
from grokfilm.training.settings import Settings


def described(path):
    return json.loads(re.search(r'id="run">(.*?)</script>', path.read_text(encoding="utf-8"))[1])


@pytest.fixture
def copy(memorised, tmp_path):
    return shutil.copytree(memorised.folder, tmp_path / "copy")


def test_a_fresh_page_is_kept_without_loading_torch(copy):
    assert explore(copy).made
    code = (
        "import sys; from grokfilm.cli.app import main; main(sys.argv[1:]); assert 'torch' not in sys.modules"
    )
    done = subprocess.run([sys.executable, "-c", code, "explore", copy], capture_output=True, text=True)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, f"kept  {copy / 'explorer.html'}")


def test_it_is_remade_for_another_name_or_sum_and_tells_no_path(copy):
    first = explore(copy).path.read_text(encoding="utf-8")
    assert str(copy.parent) not in first
    assert "Leon Sorokin" in first and "SIL OPEN FONT LICENSE" in first
    renamed = copy.rename(copy.with_name("renamed"))
    assert explore(renamed).made
    run = described(explore(renamed, choices=api.Choices(sum=(0, 5))).path)
    assert run["sums"][run["featured"]]["text"] == "0 + 5"


def test_out_is_a_folder_or_a_page(memorised, tmp_path, capsys):
    assert explore(memorised.folder, out=tmp_path / "site").path == tmp_path / "site" / "explorer.html"
    assert explore(memorised.folder, out=tmp_path / "index.html").path.is_file()
    (tmp_path / "notes").write_text("mine")
    assert main(["explore", str(memorised.folder), "--out", str(tmp_path / "notes")]) == 1
    assert "is a file" in capsys.readouterr().err


def test_a_page_too_large_holds_fewer_checkpoints_and_says_so(grokked, tmp_path, monkeypatch):
    monkeypatch.setattr(page, "MAX_BYTES", 2_100_000)
    monkeypatch.setattr(checkpoints, "MOST", 80)
    path = explore(grokked.folder, out=tmp_path).path
    steps, story = described(path)["steps"], grokked.story
    assert 1_900_000 < path.stat().st_size <= 2_100_000
    assert {0, story.fitted_step, story.grokking_step, 1200} < set(steps) < set(grokked.steps)
    assert f"holds {len(steps)} of the run’s {len(grokked.steps)} checkpoints" in path.read_text("utf-8")


def test_a_thinned_curve_keeps_its_peak_and_the_checkpoints_on_show(grokked, monkeypatch):
    monkeypatch.setattr(charts, "MOST_POINTS", 10)
    losses = next(c for c in charts.plotted_charts(grokked, grokked.steps[[77]]) if c["name"] == "losses")
    assert len(losses["steps"]) < 24
    assert set(grokked.steps[[0, 77, grokked.measures.test_loss.argmax(), -1]]) <= set(losses["steps"])


def test_the_sample_is_mostly_sums_that_even_a_mirror_does_not_give_away(grokked):
    a, b = sample_sums(grokked).T
    seen = grokked.trained[a, b]
    assert (len(set(zip(a, b, strict=True))), seen.sum()) == (64, 16)
    assert not grokked.trained[b, a][~seen].any()
    assert grokked.pair in zip(a, b, strict=True)


def test_the_smallest_table_offers_every_pair_and_claims_no_learning(tmp_path):
    settings = Settings(modulus=7, d_model=8, neurons=8, steps=1, operation="random")
    run = analysed(tmp_path, settings, {0: random_weights(settings)})
    sums = described(explore(tmp_path).path)["sums"]
    assert sorted((s["a"], s["b"], s["answer"]) for s in sums) == [
        (*ab, c) for ab, c in np.ndenumerate(run.answers)
    ]
    assert prose.headline(run) == "A transformer trains on"
    assert "99%" not in prose.standfirst(run)
