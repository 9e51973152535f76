"""macOS allows a process 256 open files, and Windows cannot delete one that is open or mapped."""

import pickle
import shutil

import numpy as np
import psutil
import pytest

from grokfilm import api
from grokfilm.analysis.series import Series, write_series
from grokfilm.api import UserError


def use_everything(run):
    k = run.key_frequencies[0]
    return run.measures.right, run.plaids(3), run.clock(k), run.pools(k), run.flow, run.wall.shades(100)


def test_a_hundred_analyses_hold_no_file(grokked):
    analyses = [pickle.loads(pickle.dumps(grokked)) for _ in range(100)]
    results = [use_everything(run) for run in analyses]
    process = psutil.Process()
    held = [*process.open_files(), *getattr(process, "memory_maps", list)()]
    assert [file.path for file in held if file.path.startswith(str(grokked.folder.resolve()))] == []
    assert np.array_equal(results[0][1], results[-1][1])


def test_an_analysis_whose_cache_has_gone_says_what_to_do(grokked, tmp_path):
    run = api.analyse(shutil.copytree(grokked.folder, tmp_path / "copy"))
    losses = run.measures.test_loss
    api.clean(run.folder)
    assert run.curve("test_loss").values.tolist() == losses.tolist()
    for read in (lambda: run.plaids(0), lambda: run.measures.neuron_shares, lambda: run.logits):
        with pytest.raises(UserError, match="Analyse it again"):
            read()


def test_a_series_may_skip_rows(tmp_path):
    rows = [{"every": n, "table": np.full((2, 3), n).T} for n in range(1200)]
    rows[7] = {"every": 7, "once": 0.5}
    write_series(tmp_path, rows)
    series = Series(tmp_path)
    assert series.curves()["every"].tolist() == list(range(1200))
    assert np.flatnonzero(np.isfinite(series.curves()["once"])).tolist() == [7]
    assert series.on_disk("table").shape == (1199, 3, 2)
    assert series.on_disk("table")[6:8, 0, 0].tolist() == [6, 8]
