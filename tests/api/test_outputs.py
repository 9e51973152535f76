"""The user's files are never replaced, and every output keeps the options that it was made with."""

import shutil
from pathlib import Path
from unittest.mock import MagicMock

import av
import pytest
from conftest import MEMORISES
from faults import contents, copy_of
from pypdf import PdfReader

from grokfilm import api
from grokfilm.cli.app import main
from grokfilm.core import files, products
from grokfilm.core.products import Product

TINY = MEMORISES | {"steps": 30}
QUICK = {"quality": "draft", "voice": "none", "fps": 5}


def inches(pdf):
    return float(PdfReader(pdf).pages[0].mediabox.width) / 72


def warnings_of(call, *arguments, **keywords):
    reporter = MagicMock()
    results = call(*arguments, reporter=reporter, **keywords)
    return results, " ".join(each.args[0] for each in reporter.warn.call_args_list)


def test_a_papers_own_files_are_kept(memorised, tmp_path, capsys):
    run, paper = copy_of(memorised.folder, tmp_path / "run"), tmp_path / "paper"
    paper.mkdir()
    (paper / "losses.pdf").write_text("mine")
    assert main(["figure", str(run), "losses", "table", "--out", str(paper)]) == 0
    said = capsys.readouterr()
    assert (paper / "losses.pdf").read_text() == "mine"
    assert not (paper / "captions/losses.txt").exists()
    assert f"Kept {paper / 'losses.pdf'}" in said.err
    assert [line.split()[0] for line in said.out.splitlines()] == ["left", "made"]
    with pytest.warns(UserWarning, match="Delete or rename"):
        api.figure(run, "losses", out=paper)


def test_an_edited_caption_is_kept_while_its_figure_follows(memorised, tmp_path):
    run = copy_of(memorised.folder, tmp_path / "run")
    api.figure(run, "losses")
    caption = run / "figures/captions/losses.txt"
    caption.write_text("My words.")
    (result,), said = warnings_of(api.figure, run, "losses")
    assert (result.made, result.left) == (False, (caption,))
    (result,), said = warnings_of(api.figure, run, "losses", venue="acl")
    assert result.made and str(caption) in said
    assert (caption.read_text(), inches(result.path)) == ("My words.", pytest.approx(3.03))
    assert not warnings_of(api.figure, run, "losses", venue="acl")[0][0].made
    caption.unlink()
    assert api.figure(run, "losses", venue="acl")[0].made and caption.exists()


def test_another_run_replaces_a_figure_that_nobody_changed(memorised, grokked, tmp_path):
    first = api.figure(copy_of(memorised.folder, tmp_path / "one"), "losses", out=tmp_path)[0]
    before = first.path.read_bytes()
    assert api.figure(copy_of(grokked.folder, tmp_path / "two"), "losses", out=tmp_path)[0].made
    assert first.path.read_bytes() != before


def test_a_kill_before_the_receipt_does_not_make_the_file_the_users(tmp_path, monkeypatch):
    file = tmp_path / "out/a.txt"

    def write(key):
        return Product(tmp_path, [file], key).ensure(lambda: files.write_bytes(file, key.encode()))

    write("one")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(products.Receipt, "save", MagicMock(side_effect=KeyboardInterrupt))
        write("two")
    assert write("three").made and file.read_text() == "three"


def test_a_file_that_is_edited_during_the_work_is_kept(tmp_path):
    film, subtitles = tmp_path / "film.mp4", tmp_path / "film.srt"

    def make():
        subtitles.write_text("mine")
        for file in (film, subtitles):
            files.write_bytes(file, b"ours")

    assert Product(tmp_path, [film, subtitles], "key").ensure(make).left == (subtitles,)
    assert (film.read_text(), subtitles.read_text()) == ("ours", "mine")


def test_a_folder_is_replaced_only_while_all_of_it_is_ours(tmp_path):
    deck = tmp_path / "deck"

    def write(key):
        def make():
            with files.replacing(deck) as partial:
                files.write_bytes(partial / "clips" / key, b"clip")

        return Product(tmp_path, [deck], key).ensure(make)

    assert write("one").made and write("two").made
    (deck / ".nojekyll").write_text("mine")
    assert not write("three").made
    assert sorted(path.name for path in deck.rglob("*")) == [".nojekyll", "clips", "two"]


def test_make_updates_every_output_with_its_own_options(tmp_path, monkeypatch):
    run, paper = tmp_path / "run", tmp_path / "paper"
    api.train(run, **TINY)
    api.train(tmp_path / "other", **TINY)
    monkeypatch.chdir(tmp_path)
    Path("mine.toml").write_text('base = "light"\nbackground = "#ffeeee"')
    api.render(run, theme="mine.toml", **QUICK)
    api.render(run, "overview", format="gif", quality="draft", duration=1)
    (loop,) = api.render(run, "table-loop", duration=1, out=run / "loops", **QUICK)
    _, deleted = api.figure(run, "progress", "weights", venue="acl")
    deleted.path.unlink()
    (outside,) = api.figure(run, "losses", out=paper)
    comparison = api.compare(tmp_path / "other", run, **QUICK)
    before = contents(tmp_path)

    monkeypatch.chdir(paper)
    results, said = warnings_of(api.make, run, seed=1, overwrite=True)
    made = {result.path.relative_to(run).as_posix() for result in results if result.made}
    assert made == {
        *("videos/film.mp4", "videos/overview.gif", "figures/progress.pdf", "explorer.html"),
        "loops/table-loop.mp4",
    }
    assert not api.render(run, theme=tmp_path / "mine.toml", **QUICK)[0].made
    with av.open(loop.path) as clip:
        assert (clip.streams.video[0].width, clip.streams.video[0].frames) == (640, 5)
    assert inches(run / "figures/progress.pdf") == pytest.approx(3.03)
    assert not deleted.path.exists()
    assert said.endswith(f": {comparison.path}, {outside.path}.")
    assert outside.path.read_bytes() == before["paper/losses.pdf"]

    api.figure(run, "losses", out=paper)
    comparison.path.unlink()
    results, said = warnings_of(api.make, shutil.move(run, tmp_path / "moved" / "run"))
    assert not any(result.made for result in results) and not said


def test_make_keeps_a_cut_and_runs_no_chapter_from_the_run(tmp_path):
    run, witness = tmp_path / "run", tmp_path / "ran"
    api.train(run, **TINY)
    (run / "mine.py").write_text(
        f"from grokfilm.scenes.storyboard import Storyboard\nopen({str(witness)!r}, 'w').close()\n"
        "class Mine(Storyboard):\n    def construct(self):\n        pass\n"
    )
    (own,) = api.render(run, f"{run}/mine.py:Mine", duration=1, **QUICK)
    (cut,) = api.render(run, "task.clock", join="film", **QUICK)
    api.render(run, "overview", format="gif", quality="draft", duration=1)
    witness.unlink()
    results, said = warnings_of(api.make, run, seed=1, overwrite=True)
    assert not witness.exists() and f"{own.path} is stale" in said
    with av.open(cut.path) as clip:
        assert results[0].made and clip.duration / av.time_base < 10


def test_a_moved_run_is_drawn_from_its_new_folder(memorised, tmp_path):
    run = copy_of(memorised.folder, tmp_path / "run", "segments")
    api.render(run, "plaids-loop", format="gif", quality="draft", duration=1)
    moved = copy_of(run, tmp_path / "moved", "segments")
    shutil.rmtree(run)
    assert api.render(moved, "plaids-loop", format="gif", quality="draft", duration=1)[0].made


def test_keywords_and_an_analysis_stand_for_options_and_a_folder(memorised, tmp_path):
    run = copy_of(memorised.folder, tmp_path / "run")
    analysis = api.analyse(run, sum=(3, 4))
    assert analysis.pair == (3, 4)
    assert api.explore(analysis).made
    assert not api.explore(run, choices=api.Choices(sum=(3, 4))).made
    assert api.figure(analysis, "losses", venue="icml")[0].made
    assert not api.figure(run, "losses", options=api.FigureOptions(venue="icml"), sum=(3, 4))[0].made
    with pytest.raises(api.UserError, match="Did you mean 'theme'"):
        api.render(analysis, them="light")


def test_results_show_themselves_in_a_notebook(memorised, tmp_path):
    run = copy_of(memorised.folder, tmp_path / "<b>")
    shown = api.figure(run, "losses")._repr_html_()
    assert 'src="data:image/png;base64,iVBOR' in shown and "<b>" not in shown
    assert "<video" in api.render(run, "table-loop", duration=1, **QUICK)._repr_html_()
    assert api.explore(run)._repr_html_().count("<iframe") == 1
