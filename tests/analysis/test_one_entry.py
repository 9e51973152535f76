"""The inverse participation ratio is one file and one entry, and no other code names it."""

import shutil

from grokfilm import api
from grokfilm.analysis.report import as_json
from grokfilm.core.freshness import PACKAGE
from grokfilm.render.figures.numbers import as_csv
from grokfilm.render.figures.subject import Subject
from grokfilm.story.charts import charts_of


def test_no_other_code_names_it():
    folders = "analysis", "api", "cli", "render", "scenes", "story"
    files = [file for folder in folders for file in (PACKAGE / folder).rglob("*.py")]
    naming = [file.name for file in files if "neuron_ipr" in file.read_text(encoding="utf-8")]
    assert naming == ["participation.py", "measures.py"]


def test_it_reaches_the_json_the_charts_a_figure_and_the_csv(grokked, tmp_path):
    values = grokked.measures.neuron_ipr
    assert values[0] < 0.3 < 0.8 < values[-1]
    assert [row["neuron_ipr"] for row in as_json(grokked)["checkpoints"]] == values.tolist()
    assert charts_of(grokked)["neuron-ipr"].curves[0].values.tolist() == values.tolist()
    figure = api.figure(shutil.copytree(grokked.folder, tmp_path / "copy"), "neuron-ipr", out=tmp_path)
    assert figure[0].path.stat().st_size > 1000
    assert as_csv(Subject(grokked, api.FigureOptions())).count("neuron_ipr") == len(values)
