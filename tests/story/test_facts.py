"""What is said of runs that lack a part."""

import re
from types import SimpleNamespace

import lacking
import numpy as np
import pytest

from grokfilm.render.video import captions
from grokfilm.render.video.script import read_script
from grokfilm.scenes.catalogue import scenes_in
from grokfilm.story import circuit_claims, facts, prose
from grokfilm.story.entries import Claim, Fact
from grokfilm.story.labels import percent


def transcript(run):
    film = scenes_in("film", run)
    beats = read_script(None, facts.facts_of(run))
    return " ".join(captions.shown(beat.words) for beat in beats if beat.name.split(".")[0] in film)


@pytest.mark.parametrize("make", lacking.ALL)
def test_every_fact_can_be_read_and_none_that_is_unknown_is_said(make, tmp_path):
    run = make(tmp_path)
    kinds = {name: type(value) for name, value in facts.facts_of(run).items()}
    assert kinds == {name: type(value) for name, value in facts.NO_RUN_YET.items()}
    assert not re.search(r"\b(unknown|nan|None)\b", f"{transcript(run)} {prose.standfirst(run)}")


def test_no_two_entries_share_a_name():
    entries = {
        e
        for source in facts.SOURCES
        for name, e in vars(source).items()
        if isinstance(e, Claim | Fact) and name[0] != "_"
    }
    assert entries == set(facts.ENTRIES.values())


def test_a_fact_is_worked_out_only_when_it_is_read(memorised, monkeypatch):
    asked = []
    monkeypatch.setitem(facts.ENTRIES, "mine", Claim(lambda run: asked.append(run) or True, ("logits",)))
    known = facts.facts_of(memorised) | {"other": "x"}
    assert ("mine" in known, known["fitted"], asked) == (True, True, [])
    assert (known["mine"], known["mine"], asked) == (True, True, [memorised])


def test_a_pizza_with_no_step_is_called_no_clock_and_given_no_step(tmp_path):
    run = lacking.no_split(tmp_path)
    known, said = facts.facts_of(run), transcript(run)
    assert (known["is_pizza"], known["adds_angles"], known["clocks"]) == (True, False, "circles")
    assert not re.search(r"[Ss]tep \d|added the angles|adds the angles\?", said)


def test_an_accuracy_is_never_rounded_up_to_having_learnt():
    assert [percent(share) for share in (0.984, 0.9884, 0.99, 0.9996)] == ["98%", "98.8%", "99%", "99.9%"]


def test_tall_frequencies_that_do_not_aim_at_the_answer_are_no_clocks(tmp_path):
    run = lacking.logits_alone(tmp_path)
    assert circuit_claims.works_by_clocks(run)
    by_chance = np.full_like(run.measures.clock_error_degrees, 88)
    vars(run)["measures"] = SimpleNamespace(
        test_accuracy=run.measures.test_accuracy, clock_error_degrees=by_chance
    )
    assert not circuit_claims.works_by_clocks(run)
