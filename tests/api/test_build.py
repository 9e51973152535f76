import re
import shutil
from pathlib import Path

import pytest
from conftest import GROKS
from faults import contents
from pptx import Presentation

from grokfilm import api
from grokfilm.cli.app import main
from grokfilm.runs.plan import Plan
from grokfilm.runs.run import Run

EXAMPLE = Path(__file__).parents[2] / "examples/talk-and-paper/grokfilm.toml"
SIZES = "modulus = 23\nd_model = 32\nneurons = 64\nsteps = 20\n"
PROJECT = f"""
[runs.main]
{SIZES}seed = 3

[[figures]]
run = "main"
names = ["losses"]
venue = "icml"

[[videos]]
run = "main"
scenes = ["table-loop"]
quality = "draft"
duration = 1
theme = "talk.toml"
out = "talk"
"""


@pytest.fixture
def project(tmp_path):
    (tmp_path / "talk.toml").write_text('base = "light"')
    (tmp_path / "grokfilm.toml").write_text(PROJECT)
    return tmp_path / "grokfilm.toml"


def edit(file, old, new):
    text = file.read_text(encoding="utf-8")
    assert old in text
    file.write_text(text.replace(old, new, 1), encoding="utf-8")


def made(file):
    return [result.path.name for result in api.build(file) if result.made]


def stale(file):
    return [result.path.name for result in api.build(file, check=True) if result.stale]


def test_only_what_is_stale_is_made(project, tmp_path, capsys):
    everything = ["main", "losses.pdf", "table-loop.mp4"]
    assert main(["build", str(project), "--check"]) == 1
    assert sorted(path.name for path in tmp_path.iterdir()) == ["grokfilm.toml", "talk.toml"]
    assert made(project) == everything
    assert main(["build", str(tmp_path), "--check"]) == main(["build", str(project)]) == 0
    assert "Nothing to do" in capsys.readouterr().out

    (tmp_path / "talk.toml").write_text('base = "dark"')
    before = contents(tmp_path)
    assert stale(project) == ["table-loop.mp4"]
    assert contents(tmp_path) == before
    assert made(project) == ["table-loop.mp4"]

    edit(project, "seed = 3", "")
    assert stale(project) == made(project) == everything
    assert Run.open(tmp_path / "runs/main").settings.seed == 0
    moved = shutil.copytree(tmp_path, tmp_path.with_name(f"{tmp_path.name}-moved")) / project.name
    edit(moved, "steps = 20", "steps = 20\nseed = 1")
    assert made(moved) == everything


def test_a_run_that_the_project_did_not_build_is_never_replaced(project, tmp_path):
    run = tmp_path / "runs/main"
    api.train(run, modulus=23, d_model=32, neurons=64, steps=20, seed=5)
    before = contents(run)
    with pytest.raises(api.UserError, match=r"runs\.main\.folder: .*seed is 5, not 3"):
        api.build(project)
    assert contents(run) == before

    edit(project, "seed = 3", "seed = 5")
    assert "main" not in made(project)
    edit(project, "seed = 5", "seed = 6")
    with pytest.raises(api.UserError, match=r"runs\.main\.folder"):
        api.build(project)


def test_a_run_is_still_the_projects_after_a_kill(tmp_path, monkeypatch):
    begun, killed = tmp_path / "begun", tmp_path / "killed"
    begun.mkdir()
    (begun / "grokfilm.toml").write_text(f"[runs.main]\n{SIZES}seed = 3\n")
    carry_out = Plan.carry_out

    def keep_what_a_kill_would_leave(plan, reporter):
        carry_out(plan, reporter)
        shutil.copytree(begun, killed)

    with monkeypatch.context() as patch:
        patch.setattr(Plan, "carry_out", keep_what_a_kill_would_leave)
        api.build(begun)
    assert made(killed) == []
    edit(killed / "grokfilm.toml", "seed = 3", "seed = 4")
    assert made(killed) == ["main"]
    assert Run.open(killed / "runs/main").settings.seed == 4


def test_a_built_run_is_kept_once_it_is_extended_or_named_by_another_entry(tmp_path):
    file, run = tmp_path / "grokfilm.toml", tmp_path / "runs/main"
    file.write_text(f"[runs.main]\n{SIZES}")
    api.build(file)
    file.write_text('[runs.old]\nfolder = "runs/main"')
    assert made(file) == []
    api.train(run, steps=30)
    file.write_text(f"[runs.main]\n{SIZES}seed = 1")
    with pytest.raises(api.UserError, match="delete that one"):
        api.build(file)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("seed = 3", "sede = 3", "runs.main.sede: Unknown key 'sede'. Did you mean 'seed'?"),
        ("seed = 3", 'seed = "three"', "runs.main.seed: seed must be"),
        ("d_model = 32", "d_model = 30", "runs.main.d_model: d_model (30)"),
        ('"icml"', '"icmll"', "figures[1].venue: Unknown venue"),
        ('["losses"]', '["loses"]', "figures[1].names: Unknown figure 'loses'"),
        ('["losses"]', "[1]", "figures[1].names: It must be a list of names"),
        ('run = "main"', 'run = "mian"', "figures[1].run: Unknown run 'mian'"),
        ('"table-loop"', '"table-lop"', "videos[1].scenes: Unknown"),
        ("duration = 1", "duration = -1", "videos[1].duration: duration must be"),
        ('"talk.toml"', '"absent.toml"', "videos[1].theme: There is no file"),
        ('out = "talk"', 'out = "talk.toml"', "videos[1].out:"),
        ('out = "talk"', 'script = "absent.txt"', "videos[1].script: There is no file"),
        ("[[videos]]", "[[video]]", "video: Unknown section 'video'. Did you mean 'videos'?"),
        ('venue = "icml"', "sum = [500, 1]", "figures[1].sum: Each number in sum"),
        ("[[figures]]", '[runs.b]\ndevice = "cdua"\n[[figures]]', "runs.b.device:"),
        ("[[figures]]", "[runs.b]\nexisting = true\n[[figures]]", "runs.b.folder: There is no run"),
        ("[runs.main]", "[runs]", "runs.modulus must be a table"),
        ("[[videos]]", "[[figures]]\n[[videos]]", "figures[2].out: figures[1] writes"),
    ],
)
def test_a_mistake_is_named_by_its_key_before_any_work(project, tmp_path, old, new, message):
    edit(project, old, new)
    with pytest.raises(api.UserError, match=re.escape(f"grokfilm.toml: {message}")):
        api.build(project)
    assert not (tmp_path / "runs").exists()


def test_an_output_that_the_run_cannot_give_holds_up_no_other(project, tmp_path):
    edit(project, '["losses"]', '["clocks"]')
    with pytest.raises(api.UserError, match=r"figures\[1\]: Cannot draw clocks"):
        api.build(project)
    assert (tmp_path / "talk/table-loop.mp4").exists()


def test_imports_and_sweeps_are_built(memorised, tmp_path):
    api.export(memorised.folder, out=tmp_path / "model.pth")
    file = tmp_path / "grokfilm.toml"
    file.write_text(
        '[runs.theirs]\nsource = "model.pth"\nsplit_seed = 0\ntrain_fraction = 0.3\n'
        f'[sweeps.seeds]\n{SIZES}seed = "0-1"\nworkers = 1\n'
        '[[figures]]\nrun = "theirs"\nnames = "table"\n[[figures]]\nrun = "seeds"\nnames = "losses"'
    )
    assert made(file) == ["theirs", "seeds", "table.pdf", "losses.pdf"]
    assert stale(file) == []
    edit(file, "split_seed = 0", "split_seed = 0\nlr = 0.01")
    assert made(file) == ["theirs", "table.pdf"]
    edit(file, "lr = 0.01\n", "")
    edit(file, 'seed = "0-1"\n', "")
    assert made(file) == ["theirs", "table.pdf", "losses.pdf"]


def test_the_example_builds_a_talk_and_a_papers_figures(grokked, tmp_path):
    file = Path(shutil.copy(EXAMPLE, tmp_path))
    shutil.copytree(grokked.folder, tmp_path / "runs/main")
    edit(file, 'preset = "classroom"', "\n".join(f"{name} = {value}" for name, value in GROKS.items()))
    file.write_text(file.read_text().replace('voice = "none"', 'voice = "none"\nquality = "draft"\nfps = 5'))
    _, *outputs = api.build(file)
    assert [result.path.suffix for result in outputs] == [".pdf", ".pdf", ".pptx", ".mp4", ".html"]
    assert len(Presentation(str(outputs[2].path)).slides) > 10
    assert stale(file) == []
