"""The files that `figure` writes, and what it refuses."""

import csv
import re
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from cyclopts import App
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from PIL import Image
from pypdf import PdfReader

from grokfilm.api import Choices, UserError
from grokfilm.api.figures import FIGURES, FigureOptions, figure, plot
from grokfilm.cli.figure import figure as command
from grokfilm.render.figures.latex import as_tex
from grokfilm.render.figures.latex import command as macro_name
from grokfilm.render.figures.numbers import as_macros
from grokfilm.render.figures.subject import Subject
from grokfilm.story.labels import short


@pytest.fixture(scope="module")
def exported(grokked, tmp_path_factory):
    out = tmp_path_factory.mktemp("figures")
    figure(grokked.folder, out=out)
    return out


def macros(text):
    lines = [re.fullmatch(r"\\newcommand\{\\grok([A-Za-z]+)\}\{(.+)\}", line) for line in text.splitlines()]
    assert text.isascii() and all(lines)
    return {line[1]: line[2] for line in lines}


@pytest.mark.parametrize("name", FIGURES)
def test_a_pdf_has_the_width_fonts_and_images_that_publishers_ask_for(grokked, exported, name):
    reader = PdfReader(exported / f"{name}.pdf")
    (page,) = reader.pages
    assert page.mediabox.width == 72 * (6.75 if FIGURES[name].wide else 3.25)
    fonts = [font.get_object() for font in page["/Resources"]["/Font"].values()]
    assert fonts and all(
        font["/Subtype"] != "/Type3" and "SourceSans3" in font["/BaseFont"] for font in fonts
    )
    content = page.get_contents().get_data().decode("latin-1")
    assert min(map(float, re.findall(r"([\d.]+)\s+Tf", content))) >= 7
    assert grokked.identity in reader.metadata["/Keywords"]
    caption = (exported / "captions" / f"{name}.txt").read_text(encoding="utf-8").strip()
    assert reader.metadata.subject == caption and not re.search(r"\bnan\b|\$", caption)
    assert len(macros((exported / "captions" / f"{name}.tex").read_text())) == 1


@pytest.mark.parametrize("name", ["table", "plaids", "spectra-history", "wall"])
def test_heatmaps_are_embedded_at_print_resolution(grokked, exported, name):
    images = [ax for ax in plot(grokked, name).axes if ax.images]
    objects = [
        item.get_object()
        for item in PdfReader(exported / f"{name}.pdf").pages[0]["/Resources"]["/XObject"].values()
    ]
    embedded = [item for item in objects if item["/Subtype"] == "/Image"]
    assert images
    for ax, image in zip(images, embedded, strict=True):
        assert (np.array([image["/Width"], image["/Height"]]) >= 299.9 * ax.bbox.size / ax.figure.dpi).all()
        assert not image.get("/Interpolate")


def test_the_csv_holds_every_checkpoint_exactly(grokked, exported):
    rows = list(csv.DictReader((exported / "curves.csv").read_text().splitlines()))
    assert len({(r["step"], r["measure"], r["frequency"], r["matrix"]) for r in rows}) == len(rows)
    test = [row for row in rows if row["measure"] == "test_loss"]
    assert [int(row["step"]) for row in test] == grokked.steps.tolist()
    assert [float(row["value"]) for row in test] == grokked.measures.test_loss.tolist()
    assert list(dict.fromkeys(row["phase"] for row in test)) == [p.name for p in grokked.story.phases]
    k = grokked.key_frequencies[-1]
    own = [
        r["value"] for r in rows if (r["measure"], r["frequency"]) == ("excluded_loss_by_frequency", str(k))
    ]
    assert list(map(float, own)) == grokked.measures.excluded_loss_by_frequency[:, k - 1].tolist()


def test_macros_follow_the_run_and_mark_what_it_lacks(grokked, memorised, exported):
    ours = macros((exported / "numbers.tex").read_text())
    assert re.findall(r"\d+", ours["KeyFrequencies"]) == list(map(str, grokked.key_frequencies))
    assert ours["CircuitEnd"].replace("{,}", "") == str(grokked.story.phase("circuit formation").end)
    assert ours["FinalTestLoss"] == as_tex(short(grokked.measures.test_loss[-1]))
    theirs = macros(as_macros(Subject(memorised, FigureOptions())))
    assert theirs.keys() == ours.keys()
    assert theirs["GrokkingStep"] == theirs["FinalRestrictedLoss"] == r"\textbf{??}"


def test_text_stays_text_in_latex():
    assert (
        as_tex(r"30% & #1 {x_y} \input ~$")
        == r"30\% \& \#1 \{x\_y\} \textbackslash{}input \textasciitilde{}\$"
    )
    assert as_tex("W_E is 3.9×10⁻⁷ at step 1,500") == (
        r"\ensuremath{W_\mathrm{E}} is \ensuremath{3.9\times 10^{-7}} at step~1{,}500"
    )
    assert as_tex("λ = 2, a ÷ 2…").isascii()
    assert [macro_name(name) for name in ("l2_norm", "AdamW 1.5", "AdamW 15", "é λ")] == [
        r"\grokLTwoNorm",
        r"\grokAdamWOnePointFive",
        r"\grokAdamWOneFive",
        r"\grokELamda",
    ]


def test_another_process_writes_the_same_bytes_and_a_fresh_set_loads_nothing_heavy(
    grokked, exported, tmp_path
):
    script = """
import sys
import grokfilm.cli.figure
from grokfilm.api.figures import FigureOptions
from grokfilm.api.figures import figure
run, fresh, out = sys.argv[1:]
assert not any(result.made for result in figure(run, out=fresh))
assert not {"matplotlib", "scipy", "torch"} & set(sys.modules)
for kind in ("pdf", "svg", "png"):
    figure(run, "progress", "attention", options=FigureOptions(format=kind), out=out)
assert not {"manim", "torch", "matplotlib.pyplot"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script, grokked.folder, exported, tmp_path / "theirs"], check=True)
    for kind in ("pdf", "svg", "png"):
        options = FigureOptions(format=kind)
        for result in figure(grokked.folder, "progress", "attention", options=options, out=tmp_path):
            assert result.path.read_bytes() == (tmp_path / "theirs" / result.path.name).read_bytes()
            assert grokked.identity.encode() in result.path.read_bytes()
    assert ElementTree.parse(tmp_path / "progress.svg").getroot().get("width") == f"{3.25 * 72:g}pt"


def test_whatever_changes_a_figure_remakes_it_with_its_caption(grokked, tmp_path):
    def made(choices=None, **options):
        given = {"options": FigureOptions(**options), "choices": choices or Choices(), "out": tmp_path}
        return figure(grokked.folder, "neurons", **given)[0].made

    theme = tmp_path / "theme.toml"
    assert made() and not made()
    assert made(step=100) and not made(step=np.int64(100))
    assert "at step 100." in (tmp_path / "captions" / "neurons.txt").read_text()
    for colour in ("#111111", "#222222"):
        theme.write_text(f'ink = "{colour}"')
        assert made(theme=str(theme))
    assert made(font="times") and not made(font="venue")
    (tmp_path / "neurons.pdf").write_bytes(b"the user's own")
    with pytest.warns(UserWarning, match="Kept"):
        assert not made()
    assert (tmp_path / "neurons.pdf").read_bytes() == b"the user's own"


def test_a_run_without_key_frequencies_gets_what_it_can_give(memorised, tmp_path, notes):
    results = figure(
        memorised.folder,
        options=FigureOptions(format="png", dpi=50),
        out=tmp_path,
        reporter=notes,
    )
    skipped = {*FIGURES} - {result.path.stem for result in results}
    assert {"lag", "clocks", "vernier", "filtered", "four-panel"} < skipped
    assert not {"progress", "wall", "landscape", "spectra", "table", "poster"} & skipped
    assert notes.said[0].endswith(": the run has no key frequencies.")
    assert all(name in " ".join(notes.said) for name in skipped)
    texts = [
        path.read_text(encoding="utf-8") for path in (tmp_path / "curves.csv", *tmp_path.glob("captions/*"))
    ]
    assert not re.search(r"\bnan\b", "".join(texts))
    with pytest.raises(UserError, match="Cannot draw lag: the run has no key frequencies"):
        figure(memorised.folder, "lag", out=tmp_path)


def test_a_font_with_postscript_outlines_is_embedded_as_truetype(grokked, tmp_path):
    builder, square = FontBuilder(1000, isTTF=False), T2CharStringPen(600, None)
    square.moveTo((50, 0))
    square.curveTo((600, 0), (600, 700), (50, 700))
    square.closePath()
    shapes = dict.fromkeys([".notdef", "t"], square.getCharString())
    builder.setupGlyphOrder(list(shapes))
    builder.setupCharacterMap({ord("t"): "t"})
    builder.setupCFF("Homemade", {}, shapes, {})
    builder.setupHorizontalMetrics(dict.fromkeys(shapes, (600, 50)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "Homemade", "styleName": "Regular", "psName": "Homemade"})
    builder.setupOS2()
    builder.setupPost()
    builder.save(tmp_path / "own.otf")
    (result,) = figure(grokked, "losses", font=tmp_path / "own.otf", out=tmp_path)
    fonts = [font.get_object() for font in PdfReader(result.path).pages[0]["/Resources"]["/Font"].values()]
    files = {
        font["/BaseFont"][8:]: font["/DescendantFonts"][0]["/FontDescriptor"]["/FontFile2"] for font in fonts
    }
    assert files.keys() == {"Homemade", "SourceSans3-Regular"}
    assert all(b"glyf" in file.get_data() for file in files.values())


def test_the_nearest_checkpoint_is_used_and_reported(grokked, notes):
    end = grokked.steps[grokked.nearest(grokked.story.boundaries[1])]
    assert "step 100." in plot(grokked, "neurons", options=FigureOptions(step=101), reporter=notes).caption
    assert notes.said == ["For step 101, the nearest checkpoint is used: step 100."]
    for name in ("circuit", "circuit-formation", "circuit formation"):
        assert grokked.steps[Subject(grokked, FigureOptions(step=name)).index] == end


@pytest.mark.parametrize(
    "options, inches",
    [
        ({"venue": "neurips", "width": "column"}, 5.5),
        ({"venue": "acl", "width": "column"}, 3.03),
        ({"venue": "ieee"}, 7.14),
        ({"venue": "ieee", "width": "column"}, 3.487),
        ({"width": "76.2 mm"}, 3),
        ({"width": "289.08pt"}, 4),
        ({"width": 5}, 5),
    ],
)
def test_widths(options, inches):
    assert FigureOptions(**options).inches(wide=True) == pytest.approx(inches)


@pytest.mark.parametrize(
    "name, options, message",
    [
        ("progres", {}, "Did you mean 'progress'"),
        ("losses", {"format": "jpg"}, "Unknown format"),
        ("losses", {"venue": "nips"}, "Unknown venue"),
        ("losses", {"theme": "sepia"}, "Unknown theme"),
        ("losses", {"width": "wide"}, "column, full, or a length"),
        ("losses", {"width": float("nan")}, "column, full, or a length"),
        ("losses", {"width": "1cm"}, "from 2.5 to 36"),
        ("losses", {"height": "tall"}, "height must be a length"),
        ("four-panel", {"height": 1}, "it needs .* inches of height"),
        ("losses", {"font": "No Such Face"}, "no installed font"),
        ("losses", {"phases": "stripes"}, "Unknown phases"),
        ("losses", {"spelling": "french"}, "Unknown spelling"),
        ("losses", {"note": "rate halved"}, "A note is a step and some words"),
        ("losses", {"note": "9000: late"}, "from 0 to 1,200"),
        ("losses", {"note": "tets_loss@9: typo"}, "Did you mean 'test_loss'"),
        ("clocks", {"note": "5: here"}, "note applies only to"),
        ("losses", {"dpi": 10**6}, "from 50 to 1,200"),
        ("losses", {"width": 30, "dpi": 1200}, "at most 10,800 pixels"),
        ("losses", {"between": (200, 100)}, "an earlier step"),
        ("losses", {"between": (5000, 6000)}, "this run goes from 0 to 1,200"),
        ("losses", {"step": 0}, "step applies only to these figures: spectra"),
        ("clocks", {"log_steps": True}, "log_steps applies only to"),
        ("clocks", {"step": 1201}, "from 0 to 1,200"),
        ("clocks", {"step": "cleanpu"}, "Did you mean 'cleanup'"),
        ("clocks-strip", {"strip": range(10**9)}, "from 2 to 12"),
        ("clocks-strip", {"strip": (1000, 1001)}, "two different checkpoints"),
    ],
)
def test_bad_input_is_refused_and_writes_nothing(grokked, tmp_path, name, options, message):
    with pytest.raises(UserError, match=message):
        figure(grokked.folder, name, options=FigureOptions(**options), out=tmp_path)
    assert not list(tmp_path.iterdir())


def test_the_command_passes_its_options_on(grokked, tmp_path, capsys):
    app = App(default_command=command, result_action="return_value")
    words = "table-strip clocks --strip 0 memorisation 300 --step cleanup --sum 3 5 --format png --dpi 100"
    app([str(grokked.folder), *words.split(), "--width", "4in", "--theme", "dark", "--out", str(tmp_path)])
    assert f"made  {tmp_path / 'clocks.png'}" in capsys.readouterr().out
    with Image.open(tmp_path / "table-strip.png") as picture:
        assert picture.width == 400 and max(picture.getpixel((0, 0))[:3]) < 40
        assert "and 300." in picture.info["Description"]
    assert "3 + 5 = 8" in (tmp_path / "captions" / "clocks.txt").read_text(encoding="utf-8")


def test_saving_is_quiet_after_manim_has_turned_the_log_on(grokked, tmp_path, caplog):
    with caplog.at_level("INFO"):
        plot(grokked.folder, "losses").savefig(tmp_path / "losses.pdf")
    assert [record.name for record in caplog.records if record.name.startswith("fontTools")] == []
