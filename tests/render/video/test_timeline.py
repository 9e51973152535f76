"""What holds for any words, at any pace and frame rate."""

from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
import srt

from grokfilm.render.video import captions
from grokfilm.render.video.encoder import SAMPLE_RATE
from grokfilm.render.video.script import words_of
from grokfilm.render.video.timeline import Clip, Join, Timeline, time_narration
from grokfilm.render.video.voices import Line

WORDS = [
    "a",
    "café,",
    "“so.”",
    "twenty-one",
    "{1,250|twelve fifty}",
    "{|hush}",
    "x" * 30,
    "<b>",
    "-->",
    "why?",
]
RATES = [Fraction(5), Fraction(25, 2), Fraction(30_000, 1001), Fraction(120)]


def spoken_at_random(rng):
    words, pace = words_of(" ".join(rng.choice(WORDS, rng.integers(30)))), rng.uniform(0.5, 2)

    def seconds(piece):
        return captions.reading_time(piece) / pace

    pieces = captions.split(words, seconds)
    assert sum(pieces, ()) == words
    return [
        Line(piece, seconds(piece), rng.choice([0, 0.3]), np.ones(int(seconds(piece) * SAMPLE_RATE), "f"))
        for piece in pieces
    ]


@pytest.mark.parametrize("seed", range(24))
def test_beats_captions_and_sound_keep_their_order_on_whole_frames(seed):
    rng, fps = np.random.default_rng(seed), RATES[seed % len(RATES)]
    scenes = [
        [(f"beat{i}", rng.uniform(2, 9), spoken_at_random(rng)) for i in range(rng.integers(1, 4))]
        for _ in range(rng.integers(1, 4))
    ]
    chapters = [time_narration("scene", beats, fps, int(rng.integers(40))) for beats in scenes]
    joins = [Join.CUT, Join.TRAVEL, Join.DISSOLVE]
    timeline = Timeline(
        [Clip(c, range(c.frames), join) for c, join in zip(chapters, joins, strict=False)], fps
    )
    for beats, chapter in zip(scenes, timeline.chapters, strict=True):
        spans = list(chapter.cues.beats.values())
        assert [span.start for span in spans] == [0, *(span.end for span in spans[:-1])]
        assert spans[-1].end < chapter.cues.duration == float(chapter.frames / fps)
        for (_, least, lines), span in zip(beats, spans, strict=True):
            assert span.end - span.start >= max(least, sum(line.seconds for line in lines)) - 1e-6

    lines, shown = [line for beats in scenes for *_, said in beats for line in said], timeline.captions()
    edges = np.array([0, *(time for c in shown for time in (c.start, c.end)), timeline.seconds])
    assert all(early <= late + 1e-9 for early, late in pairwise(edges))
    assert edges * float(fps) == pytest.approx(np.round(edges * float(fps)))
    assert all(c.end - c.start >= captions.SHORTEST - 1e-6 and c.text.count("\n") < 2 for c in shown)
    read = "".join(each.content for each in srt.parse(captions.as_srt(shown))).replace("\u2060", "")
    assert "".join(read.split()) == "".join(word.shown for line in lines for word in line.words)
    # No sound is cut short or laid over another.
    track = timeline.sound()
    assert (0 if track is None else np.count_nonzero(track)) == sum(len(line.samples) for line in lines)
