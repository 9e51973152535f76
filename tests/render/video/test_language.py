"""Films in other languages."""

import re

import av
import pytest
from inspection import beat_times, layout_faults, texts

from grokfilm import api
from grokfilm.analysis.phases import Outcome
from grokfilm.api import UserError, VideoOptions
from grokfilm.core.progress import Reporter
from grokfilm.render.video import captions, script, translation
from grokfilm.render.video.frames import Painter
from grokfilm.render.video.renderer import VideoRenderer
from grokfilm.render.video.script_file import read_script_file
from grokfilm.scenes.catalogue import SCENES
from grokfilm.scenes.engine.marks import Label
from grokfilm.story import labels, speech, words
from grokfilm.story.language import Language, in_language
from grokfilm.training.operations import OPERATIONS

SPANISH = script.shipped_translation("es")


class Listener(Reporter):
    heard = ""

    def warn(self, message):
        self.heard += message


def test_numbers_lists_and_plurals_follow_the_language():
    with in_language(Language("de")):
        assert (labels.whole(9925), labels.short(0.21), labels.percent(0.9996)) == (
            "9.925",
            "0,21",
            "99,9\xa0%",
        )
        assert labels.listed([14, 35, 41]) == "14, 35 und 41"
        assert (speech.count(5), speech.whole(52)) == ("fünf", "{52|zweiundfünfzig}")
    forms = {"one": "{count} neuron", "few": "{count} neurony", "many": "{count:,} neuronów"}
    with in_language(Language("pl", {f"short.pool.{form}": text for form, text in forms.items()})):
        pools = [words.text("short.pool", count=count) for count in (1, 22, 12_000)]
    assert pools == ["1 neuron", "22 neurony", "12\xa0000 neuronów"]
    assert labels.listed([labels.whole(9925), 2, 3]) == "9,925; 2 and 3"


def test_a_german_script_gets_german_numbers_and_tags_and_hears_what_is_left(grokked, tmp_path):
    path, listener = tmp_path / "de.txt", Listener()
    beat = "[grokking.fit]\nNach {{ steps }} Schritten, mod {{ modulus }}, ist 5 < 7."
    path.write_text(f"{beat}\n[labels]\npanels.step = Schritt\nspeech.less = ist kleiner als")
    options = VideoOptions(language="de", script=path, voice="none", quality="draft", fps=5)
    renderer = VideoRenderer(grokked, options)
    with in_language(renderer.language):
        (fit,) = renderer.beats(["grokking.fit"])
        assert captions.shown(fit.words) == "Nach 1.200 Schritten, mod 31, ist 5 < 7."
        assert re.fullmatch(
            "Nach eintausendzweihundert Schritten, mod einunddreißig, ist 5 ist kleiner als 7.",
            captions.spoken(fit.words),
        )
        painter = Painter(renderer.shots(renderer.timeline(["grokking"]))[0])
        assert "Schritt" in {
            text for text, _, _ in texts(painter.pose(painter.shot.cues.beats["wait"].start))
        }

    names = ("grokking.fit", "grokking.wait")
    (result,) = api.render(grokked, *names, options=options, join="de", out=tmp_path, reporter=listener)
    with av.open(result.path) as container:
        assert container.streams.subtitles[0].language == "deu"
    assert "Beats of grokking: wait\n" in listener.heard
    (left,) = re.findall("Labels of panels: (.*)", listener.heard)
    assert "steps" in left.split(", ")
    assert "step" not in left.split(", ")


def test_one_file_holds_all_that_there_is_to_translate(tmp_path):
    path = api.write_script(tmp_path / "pl.txt", language="pl")
    file = read_script_file(path)
    assert set(file.beats) == {
        *script.english_beats(script.DEFAULT),
        *script.english_beats(script.COMPARISON),
    }
    assert set(file.labels) > {*translation.english_labels(), "short.pool.few"}
    untouched = translation.load_language("pl", path)
    assert translation.labels_left_in_english(untouched) == translation.labels_left_in_english(Language("pl"))
    assert words.text("short.pool", count=2) == "2 neurons"

    beats, _, rest = path.read_text(encoding="utf-8").rpartition("[labels]")
    path.write_text(f"{beats}[labels]{rest.replace(' = ', ' = ż')}", encoding="utf-8")
    assert translation.labels_left_in_english(translation.load_language("pl", path)) == []


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("panels.stp = x", "line 2: Unknown label 'panels.stp'. Did you mean 'panels.step'"),
        ("short.split = {anteil}", "may have are: {share}"),
        ("short.split = {share.real}", "may have are: {share}"),
        ("short.split = {share", "may have are: {share}"),
        ("short.split", "name = words"),
    ],
)
def test_a_mistake_in_a_label_is_reported_with_its_line(tmp_path, line, message):
    (tmp_path / "de.txt").write_text(f"[labels]\n{line}")
    with pytest.raises(UserError, match=message):
        translation.load_language("de", tmp_path / "de.txt")


def test_the_spanish_translation_is_complete_and_has_nothing_spare():
    language = translation.load_language("es", SPANISH)
    assert translation.labels_left_in_english(language) == []
    english = {**script.english_beats(script.DEFAULT), **script.english_beats(script.COMPARISON)}
    assert set(read_script_file(SPANISH).beats) == set(english)


def test_the_spanish_makes_each_claim_under_the_same_condition_as_the_english():
    def skeleton(section):
        return re.findall(r"{%.*?%}", section.text), set(re.findall(r"{{ (\w+) }}", section.text)) - NOUNS

    english = {**script.english_beats(script.DEFAULT), **script.english_beats(script.COMPARISON)}
    spanish = read_script_file(SPANISH).beats
    assert [name for name in english if skeleton(spanish[name]) != skeleton(english[name])] == []


NOUNS = {"sum", "sums", "add", "addition", "clock", "clocks"}
"""Facts that a translation may use more or less often, for its grammar."""


def test_a_spanish_voice_is_handed_spanish_under_spanish_labels(grokked):
    renderer = VideoRenderer(
        grokked, VideoOptions(language="es", quality="draft", length=140, aspect="1:1", format="png")
    )
    with in_language(renderer.language):
        said = " ".join(captions.spoken(beat.words) for beat in renderer.narration())
        (shot,) = renderer.shots(renderer.timeline(["film"]))
        assert layout_faults(Painter(shot), beat_times(shot.cues)) == {}
    assert "treinta y uno" in said
    assert not re.findall(r"\b(?:the|and|of|percent|times|minus|sums?|clocks?|unknown|four|five)\b", said)
    assert VideoRenderer(grokked, VideoOptions(language="es")).voice.name.startswith("es_")


def test_every_name_that_the_code_has_in_english_can_be_translated(grokked):
    names = [outcome.value for outcome in Outcome] + [phase.name for phase in grokked.story.phases]
    for task in (operation.words for operation in OPERATIONS.values()):
        names += [task.noun, f"{task.noun}s", task.verb, task.subject]
    assert set(map(words.term_name, names)) <= set(translation.english_labels())


def test_no_scene_draws_words_that_cannot_be_translated(grokked):
    """Every label is put in capitals, so small letters on screen have come from somewhere else."""

    def capitals(template):
        return re.sub(
            r"{[^}]*}|[^{]+", lambda part: part[0] if part[0][0] == "{" else part[0].upper(), template
        )

    language = Language(
        "es", {name: capitals(english) for name, english in translation.english_labels().items()}
    )
    renderer, strays = VideoRenderer(grokked, VideoOptions(voice="none", quality="draft")), set()
    for scene in (name for name, entry in SCENES.items() if entry.suits(grokked)):
        with in_language(language):
            painter = Painter(renderer.shots(renderer.timeline([scene]))[0])
            drawn = [
                part.text
                for actor in painter.board._actors
                for part in actor.get_family()
                if isinstance(part, Label)
            ]
        strays |= set(re.findall(r"\b[A-Z]?[a-z]{3,}\b", " ".join(drawn)))
    assert strays <= {"mod"}
