"""Cuts narration into captions, and writes them as subtitle files."""

import html
import re
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta

import srt

from ...story.speech import aloud

LINE_LENGTH = 42
SHORTEST, LONGEST = 5 / 6, 7.0
# A sentence with fewer letters is over too soon to read, so it shares a caption.
BRIEF = 18
LETTERS_PER_SECOND = 16.5


@dataclass(frozen=True)
class Word:
    shown: str
    spoken: str


Words = tuple[Word, ...]


@dataclass(frozen=True)
class Caption:
    start: float
    end: float
    text: str
    """One or two lines."""


def shown(words: Words) -> str:
    return " ".join(word.shown for word in words if word.shown)


def spoken(words: Words) -> str:
    """The text that a voice is handed."""
    return aloud(" ".join(word.spoken for word in words))


def reading_time(words: Words) -> float:
    return len(spoken(words)) / LETTERS_PER_SECOND


def ends_sentence(words: Words) -> bool:
    return bool(re.search(r"[.?!…][\"'”’“»)]*$", words[-1].shown))


def wrap(text: str) -> list[str]:
    """Lines of about equal length."""
    count = len(textwrap.wrap(text, LINE_LENGTH))
    attempts = (
        textwrap.wrap(text, width) for width in range(min(len(text) // 2 + 1, LINE_LENGTH), LINE_LENGTH + 1)
    )
    whole_words = (lines for lines in attempts if len(lines) == count and " ".join(lines) == text)
    return next(whole_words, textwrap.wrap(text, LINE_LENGTH))


def split(words: Words, seconds: Callable[[Words], float]) -> list[Words]:
    """Pieces that each fit one caption, given how long any piece takes to say."""
    sentences: list[Words] = []
    start = 0
    for end in range(1, len(words) + 1):
        if end == len(words) or ends_sentence(words[:end]):
            sentence, start = words[start:end], end
            brief = sentences and min(len(spoken(sentences[-1])), len(spoken(sentence))) < BRIEF
            if brief and fits(sentences[-1] + sentence):
                sentence = sentences.pop() + sentence
            sentences.append(sentence)
    return [piece for sentence in sentences for piece in _halve(sentence, seconds)]


def fits(words: Words) -> bool:
    return len(textwrap.wrap(shown(words), LINE_LENGTH)) <= 2


def _halve(words: Words, seconds: Callable[[Words], float]) -> list[Words]:
    if len(words) == 1 or (fits(words) and seconds(words) <= LONGEST - 0.1):
        return [words]

    def awkwardness(cut: int) -> float:
        off_centre = abs(len(shown(words[:cut])) / max(len(shown(words)), 1) - 0.5)
        return off_centre + (0 if words[cut - 1].shown.endswith(tuple(".,;:?!–—")) else 0.3)

    cut = min(range(1, len(words)), key=awkwardness)
    return _halve(words[:cut], seconds) + _halve(words[cut:], seconds)


def as_srt(captions: Sequence[Caption]) -> str:
    # SRT has no escapes. A word joiner, which is not drawn, stops players from seeing a tag or a command.
    return srt.compose(
        srt.Subtitle(
            None,
            timedelta(seconds=c.start),
            timedelta(seconds=c.end),
            re.sub(r"([<{\\])", "\\1\u2060", c.text),
        )
        for c in captions
    )


def as_vtt(captions: Sequence[Caption]) -> str:
    def stamp(seconds: float) -> str:
        return srt.timedelta_to_srt_timestamp(timedelta(seconds=seconds)).replace(",", ".")

    cues = (f"{stamp(c.start)} --> {stamp(c.end)}\n{html.escape(c.text, quote=False)}\n" for c in captions)
    return "\n".join(["WEBVTT\n", *cues])
