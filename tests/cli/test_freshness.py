"""Nothing stale is served, nothing fresh is made twice, and only our own files are deleted."""

import random
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import MagicMock

import pytest
from conftest import MEMORISES
from faults import contents, copy_of

from grokfilm import api
from grokfilm.analysis.report import as_json
from grokfilm.api.stages import locked
from grokfilm.api.update import note_stale
from grokfilm.core.products import withdraw
from grokfilm.runs.run import Run

TINY = MEMORISES | {"steps": 30}
CLIP = api.VideoOptions(quality="draft", duration=1.0)


def everything(run):
    clip = api.render(run, "table-loop", options=CLIP)
    return [*clip, *api.figure(run, "losses", "attention"), api.explore(run)]


def test_a_damaged_cache_is_rebuilt(memorised, tmp_path):
    run, dice = copy_of(memorised.folder, tmp_path / "run", "cache"), random.Random(0)
    results, expected = everything(run), as_json(api.analyse(run))
    made = [result.path.read_bytes() for result in results]
    for file in sorted(path for path in (run / "cache/analysis").rglob("*") if path.is_file()):
        content = file.read_bytes()
        flipped = content[:-1] + bytes([content[-1] ^ 64])
        file.write_bytes(dice.choice([b"", content[: len(content) // 2], flipped]))
    for result in results:
        result.path.write_bytes(b"")
    next((run / "cache/receipts").iterdir()).write_bytes(b"\0{")
    assert as_json(api.analyse(run)) == expected
    assert [result.path.read_bytes() for result in everything(run)] == made

    moved = shutil.move(shutil.copytree(run, tmp_path / "copy"), tmp_path / "elsewhere" / "run")
    assert not any(result.made for result in everything(moved))

    (run / "cache/notes.txt").write_text("mine")
    kept = contents(run)
    assert api.clean(tmp_path) > 1e6
    assert (contents(run), (run / "cache/notes.txt").read_text()) == (kept, "mine")
    assert not (run / "cache/analysis").exists()
    assert not any(result.made for result in everything(run))


def test_overwriting_replaces_the_run_and_nothing_of_the_users(tmp_path):
    run, other = tmp_path / "run", tmp_path / "other"
    api.train(run, **TINY | {"steps": 60})
    api.analyse(run, api.Choices(sum=(1, 2)), remember=True)
    (old,) = api.figure(run, "losses")
    mine = {"checkpoints/notes.txt": b"1", "resume/mine.safetensors": b"2", "script.txt": b"3"}
    for name, content in mine.items():
        (run / name).write_bytes(content)
    with pytest.raises(api.UserError, match=r"seed is 0, not 1.*--overwrite"):
        api.train(run, seed=1)

    assert api.train(run, seed=1, steps=30, overwrite=True).made
    assert not api.train(run, seed=1, steps=30, overwrite=True).made
    reporter = MagicMock()
    note_stale(run, Run.open(run).identity, reporter)
    assert reporter.warn.call_args.args[0].endswith(f"made them: {old.path}.")
    api.train(other, seed=1, **TINY)
    assert [result.made for folder in (run, other) for result in api.figure(folder, "losses")] == [True, True]
    assert contents(run) == contents(other) | mine


@pytest.mark.parametrize("by_import", [False, True])
def test_overwriting_waits_for_a_command_that_is_reading_the_run(tmp_path, memorised, by_import):
    source, run = api.export(memorised.folder, out=tmp_path / "model.pth").path, tmp_path / "run"
    api.train(run, **TINY)
    before, waiting, reporter = contents(run), threading.Event(), MagicMock()
    reporter.note = lambda message: message.startswith("Waiting") and waiting.set()
    with ThreadPoolExecutor() as pool, locked(run, reporter):
        if by_import:
            options = api.ImportOptions(split_seed=0, train_fraction=0.3)
            job = pool.submit(api.import_run, source, run, options, overwrite=True, reporter=reporter)
        else:
            job = pool.submit(api.train, run, seed=1, overwrite=True, reporter=reporter)
        assert waiting.wait(60)
        assert contents(run) == before
    assert job.result().made
    assert contents(run) != before


def test_an_import_replaces_a_run_only_when_asked(tmp_path, memorised):
    source, run = api.export(memorised.folder, out=tmp_path / "model.pth").path, tmp_path / "run"
    options = api.ImportOptions(split_seed=0, train_fraction=0.3)
    api.train(run, **TINY)
    with pytest.raises(api.UserError, match="--overwrite"):
        api.import_run(source, run, options)
    assert api.import_run(source, run, options, overwrite=True).made
    assert [path.name for path in run.glob("*/*.safetensors")] == ["0000001.safetensors"]
    with pytest.raises(api.UserError, match="never trains over"):
        api.train(run, seed=1, overwrite=True)


def test_only_an_untouched_file_of_ours_is_withdrawn(grokked, tmp_path):
    run = copy_of(grokked.folder, tmp_path / "run")
    ours, edited = (result.path for result in api.figure(run, "clocks", "lag"))
    edited.write_bytes(b"touched up")
    assert (withdraw(run, ours), withdraw(run, edited), withdraw(run, run / "run.json")) == (
        True,
        False,
        False,
    )
    assert (ours.exists(), edited.exists()) == (False, True)


def test_subtitles_of_the_users_own_are_not_deleted(memorised, tmp_path):
    (tmp_path / "table-loop.srt").write_text("mine")
    api.render(memorised.folder, "table-loop", options=CLIP, out=tmp_path)
    assert (tmp_path / "table-loop.srt").read_text() == "mine"


def test_a_wrong_folder_gains_no_cache_and_a_damaged_run_hides_no_other(tmp_path):
    for command in (api.analyse, api.render, api.figure, api.explore, api.clean):
        with pytest.raises(api.UserError, match="no run"):
            command(tmp_path)
    assert list(tmp_path.iterdir()) == []
    api.train(tmp_path / "good", **TINY | {"steps": 1})
    (tmp_path / "bad").mkdir()
    (tmp_path / "bad/run.json").write_text("{")
    assert [run.folder.name for run in api.list_runs(tmp_path)] == ["good"]


def test_an_old_analysis_is_never_mixed_with_new_weights(tmp_path):
    api.train(tmp_path, **TINY)
    analysis = api.analyse(tmp_path)
    api.train(tmp_path, steps=40)
    assert "step 30" in api.plot(analysis, "attention").caption
    api.train(tmp_path, seed=1, overwrite=True)
    with pytest.raises(api.UserError, match="trained anew"):
        api.plot(analysis, "attention", options=api.FigureOptions(step=10))


def test_a_folder_named_like_an_import_is_left_alone(tmp_path, memorised):
    source = api.export(memorised.folder, out=tmp_path / "model.pth").path
    (tmp_path / "run/old.imported").mkdir(parents=True)
    api.import_run(source, tmp_path / "run", api.ImportOptions(split_seed=0, train_fraction=0.3))
    assert (tmp_path / "run/old.imported").is_dir()
