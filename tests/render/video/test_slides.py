"""Cuts by beat, as one video and as decks."""

import io
import json
import shutil
import subprocess
from itertools import pairwise
from zipfile import ZipFile

import av
import chromium
import imageio.v3 as imageio
import media
import numpy as np
import pytest
from pptx import Presentation

from grokfilm import api
from grokfilm.api import UserError
from grokfilm.assets.theme import load_theme, rgb

NAMES = ("opening.title", "grokking.fit", "grokking.wait", "task.table", "table-loop")
TITLE = "<b>R&D</b> 100% {mine}"
QUICK = {"quality": "draft", "fps": 5, "voice": "none", "duration": 1, "title": TITLE, "author": "A. Author"}


@pytest.fixture(scope="module")
def render(grokked, tmp_path_factory):
    out = tmp_path_factory.mktemp("talk")
    script = out / "script.txt"
    script.write_text("[grokking.wait]\nIs 5 < 7? <img src=x> & 10⁻⁷ is 100% \\bad.", encoding="utf-8")

    def render(*names, **options):
        (result,) = api.render(grokked, *(names or NAMES), out=out, script=script, **QUICK | options)
        return result.path

    return render


@pytest.fixture(scope="module")
def beats(render):
    return json.loads(render(join="talk").with_suffix(".beats.json").read_text(encoding="utf-8"))


def frames(video):
    with av.open(video) as container:
        return [frame.to_ndarray(format="rgb24").astype(int) for frame in container.decode(video=0)]


def difference(one, other):
    """Between blocks of pixels, in which the noise of compression cancels."""
    return np.abs((one - other).reshape(45, 8, 80, 8, 3).mean((1, 3))).mean()


def test_chapters_and_beats_join_in_the_order_given(render, beats):
    path = render(join="talk.mp4")
    assert tuple(beat["beat"] for beat in beats) == NAMES
    assert beats[-4]["end"] == beats[-3]["start"] < beats[-3]["end"] < beats[-2]["start"]
    pictures = frames(path)
    assert (path.name, len(pictures)) == ("talk.mp4", round(beats[-1]["end"] * 5))
    background = 255 * rgb(load_theme().background)
    assert min((np.abs(picture - background).max(2) > 12).mean() for picture in pictures) > 0.001
    for start, end, _ in media.subtitles(path.with_suffix(".srt")):
        assert any(beat["start"] <= start < end <= beat["end"] for beat in beats)
    with av.open(path) as container:
        assert len(container.chapters()) == 4
        assert (container.metadata["title"], container.metadata["artist"]) == (TITLE, "A. Author")
        assert not container.streams.subtitles[0].disposition & av.stream.Disposition.default


def test_each_slide_starts_by_itself_on_the_frame_that_the_last_one_holds(render, beats):
    deck = Presentation(render(format="pptx", slides="beat"))
    assert [slide.notes_slide.notes_text_frame.text for slide in deck.slides] == [b["words"] for b in beats]
    clips = []
    for slide in deck.slides:
        (video,) = {
            link.target_part.blob for link in slide.part.rels.values() if link.reltype.endswith("video")
        }
        clips.append(frames(io.BytesIO(video)))
        assert difference(imageio.imread(slide.shapes[1].poster_frame.blob), clips[-1][0]) < 1.5
        (start,) = slide.element.xpath("p:timing//p:video//p:cond")
        assert start.get("delay") == "0"
        assert set(slide.element.xpath("p:timing//p:spTgt/@spid")) == {str(slide.shapes[1].shape_id)}
    assert all(np.array_equal(one[-1], other[0]) for one, other in pairwise(clips[:-1]))
    looping = [bool(slide.element.xpath(".//p:cTn[@repeatCount='indefinite']")) for slide in deck.slides]
    assert looping == [beat["beat"] == "table-loop" for beat in beats]
    assert len(clips[-1]) == 5


def test_a_deck_has_what_keynote_asks_for(render):
    deck = Presentation(render("table-loop", format="pptx", aspect="4:3"))
    first = [child.tag.rpartition("}")[2] for child in deck.element][:4]
    assert first == ["sldMasterIdLst", "notesMasterIdLst", "sldIdLst", "sldSz"]
    (link,) = deck.element.xpath("p:notesMasterIdLst/p:notesMasterId/@r:id")
    assert deck.part.related_part(link) is deck.part.notes_master_part
    assert dict(deck.element.sldSz.attrib) == {"cx": "9144000", "cy": "6858000"}


def test_a_deck_does_not_hold_the_time_at_which_it_was_made(render):
    with ZipFile(render("table-loop", format="pptx", aspect="4:3")) as archive:
        assert {part.date_time[0] for part in archive.infolist()} == {1980}


@pytest.mark.skipif(not chromium.PROGRAM, reason=chromium.MISSING)
def test_web_slides_follow_the_clicker_offline_and_show_the_words_to_the_speaker(render, beats):
    path, shown = render(format="html", slides="beat"), "document.querySelector('section.present video')"
    with chromium.launched() as browser:
        page, requests = browser.new_page(), []
        page.context.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        page.wait_for_function(f"{shown}?.currentTime > 0")
        assert (page.title(), page.locator("section").count()) == (TITLE, len(beats))
        for _ in beats[:-3]:
            page.keyboard.press("PageDown")
        page.wait_for_function(f"{shown}.src.includes('grokking-wait') && {shown}.currentTime > 0")
        page.evaluate(f"{shown}.currentTime = {shown}.duration - 0.1")
        page.wait_for_function(f"{shown}.ended")
        with page.expect_popup() as opened:
            page.keyboard.press("s")
        notes = opened.value.locator(".speaker-controls-notes .value", has_text="<img src=x>")
        assert notes.inner_text() == beats[-3]["words"]
        page.keyboard.press("End")
        page.wait_for_function(f"{shown}.loop && !{shown}.paused")
    assert all(url.startswith(("file:", "data:", "about:")) for url in requests)


def test_a_deck_that_shrinks_loses_its_old_slides_and_nothing_else(grokked, render):
    folder = render("task.table", "table-loop", format="html", join="short-talk").parent
    (folder / "slide-mine.png").write_bytes(b"mine")
    api.render(grokked, "table-loop", out=folder, format="png", quality="draft")
    render("table-loop", format="html", join="short-talk")
    assert sorted(file.name for file in folder.glob("*.png")) == [
        "slide-01-table-loop.png",
        "slide-mine.png",
        "table-loop.still.png",
    ]


def test_stills_show_the_end_of_each_beat_and_compile_in_beamer(render):
    names = ("grokking.fit", "grokking.wait")
    document = render(*names, format="png", slides="beat", duration=None)
    stills = sorted(document.parent.glob("*.png"))
    assert [still.name for still in stills] == ["grokking-fit.png", "grokking-wait.png"]
    assert render(names[1], format="png", duration=None).read_bytes() == stills[1].read_bytes()
    last = frames(render(names[1], duration=None))[-1]
    assert difference(imageio.imread(stills[1]), last) < 2
    assert r"\& 10$^{-7}$ is 100\% \textbackslash{}bad" in document.read_text(encoding="utf-8")
    has_beamer = (
        shutil.which("kpsewhich")
        and subprocess.run(["kpsewhich", "beamer.cls", "pgfmath.sty"]).returncode == 0
    )
    if not has_beamer:
        pytest.skip("Beamer is not installed.")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", document.name]
    assert b"(2 pages" in subprocess.run(command, cwd=document.parent, capture_output=True, check=True).stdout


@pytest.mark.parametrize(
    ("names", "options", "message"),
    [
        (["grokking.laep"], {}, "Did you mean 'grokking.leap'"),
        (["overview.start"], {}, "has no beats"),
        (["task"], {"join": "../talk"}, "plain name"),
        (["task"], {"slides": "beat"}, "needs --format"),
        (["task"], {"length": 60}, "cuts the whole film"),
        ([], {"length": 5}, "from 20"),
        (["task"], {"aspect": "9:16"}, "16:9 only"),
        (["task"], {"title": "漢"}, "typeface has no"),
        (["task"], {"logo": "missing.png"}, "no file"),
        (["task"], {"logo": __file__}, "PNG or JPEG"),
        (["task"], {"note": "soon"}, "A note is a step"),
        (["task"], {"language": "Klingon"}, "Unknown language"),
        (["missing.py:Mine"], {}, "no file"),
        ([f"{__file__}:Mine"], {}, "has no class"),
    ],
)
def test_bad_requests_are_refused_and_write_nothing(grokked, tmp_path, names, options, message):
    with pytest.raises(UserError, match=message):
        api.render(grokked, *names, out=tmp_path, **options)
    assert not list(tmp_path.iterdir())
