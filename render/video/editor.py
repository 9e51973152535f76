"""Turns the names of scenes and beats into a timeline: chosen, spoken, joined and cut to length."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import pairwise

from ...core.errors import UserError
from ...core.progress import SILENT, Reporter
from ...scenes.catalogue import Entry
from .length import LONG_CUT, MOST_STRETCH, SHORT_CUT, most_that_fits
from .options import WIDE, VideoOptions
from .own_chapters import SILENT_SECONDS
from .script import Beat
from .selection import SHORT, Pick
from .timeline import Chapter, Clip, Join, Timeline, shared_out, time_narration, time_silence
from .voices import Line, Voice

FASTEST_SPEECH = 0.7
"""No voice is taken to need less than this share of the usual time, so hopeless cuts are not spoken."""


class Editor:
    def __init__(
        self,
        beats: Sequence[Beat],
        film: Sequence[str],
        catalogue: Mapping[str, Entry],
        voice: Voice,
        options: VideoOptions,
        reporter: Reporter,
    ) -> None:
        """`film` has the chapters of this run's film, of which each can travel to the next."""
        self.beats, self.catalogue, self.voice = beats, catalogue, voice
        self.options, self.reporter = options, reporter
        self._neighbours = set(pairwise(film))
        self._said: dict[str, list[Line]] = {}
        self._unheard = cache(Voice(options.rate).say)

    def beats_of(self, picks: Sequence[Pick]) -> list[Beat]:
        return [
            beat
            for pick in picks
            for beat in self.beats
            if beat.scene == pick.scene and (not pick.beats or beat.name in pick.beats)
        ]

    def timeline(self, picks: Sequence[Pick], fps: Fraction) -> Timeline:
        self._speak(self.beats_of(picks))
        spoken = {beat.name for beat in self.beats_of(picks)}
        spare = self._spare_frames(picks, fps)
        clips = [_clip_of(self._chapter(pick, spoken, fps, spare.get(pick, 0)), pick) for pick in picks]
        return self._joined(clips, fps)

    def outline(self, picks: Sequence[Pick]) -> Timeline:
        """The same clips and beats, timed with no speech."""
        return self._unstretched(picks, (), self.options.frame_rate)

    def cut_to_length(self, chapters: Sequence[str]) -> list[Pick]:
        """The short cut, unless there is time for more than it has, and the film's main chapters fit."""
        if self.options.aspect == WIDE and self._has_room(self._short_cut(self._short_beats()), share=1.1):
            picks = self._fitted_long_cut(chapters)
            if self._fits(picks):
                return picks
        return self._fitted_short_cut()

    def _fitted_long_cut(self, chapters: Sequence[str]) -> list[Pick]:
        def picks(chosen: Collection[str]) -> list[Pick]:
            return [Pick(name, is_cut=True) for name in chapters if name in chosen]

        optional = " ".join(LONG_CUT).split()
        essential = " ".join(name for name in chapters if name not in optional)
        return picks(
            most_that_fits([essential, *LONG_CUT], chapters, lambda chosen: self._fits(picks(chosen)))
        )

    def _short_beats(self) -> list[str]:
        """A beat without a recording is left out, unless every cut has it."""
        names = [beat.name for beat in self.beats_of([Pick(SHORT)])]
        missing = self.voice.missing(names)
        parts = {name: name.partition(".")[2] for name in names}
        return [part for name, part in parts.items() if name not in missing or part in SHORT_CUT[0].split()]

    def _short_cut(self, chosen: Collection[str]) -> list[Pick]:
        return [Pick(SHORT, tuple(f"{SHORT}.{name}" for name in sorted(chosen)), is_cut=True)]

    def _fitted_short_cut(self) -> list[Pick]:
        chosen = most_that_fits(SHORT_CUT, self._short_beats(), lambda own: self._fits(self._short_cut(own)))
        picks = self._short_cut(chosen)
        if not self._fits(picks):
            self._speak(self.beats_of(picks))
            raise UserError(
                f"The shortest cut takes {self._seconds(picks, self._said):.1f} s with these words and this "
                "voice. Raise --length, or shorten the beats of `short` in the script."
            )
        return picks

    def _has_room(self, picks: Sequence[Pick], share: float) -> bool:
        """Whether the length is more than this share of what the picks take at a usual pace."""
        return self.options.length is None or share * self._seconds(picks, ()) < self.options.length

    def _fits(self, picks: Sequence[Pick]) -> bool:
        if self.options.length is None:
            return True
        if not self._has_room(picks, FASTEST_SPEECH):
            return False
        self._speak(self.beats_of(picks), quietly=True)
        return self._seconds(picks, self._said) <= self.options.length

    def _seconds(self, picks: Sequence[Pick], spoken: Collection[str]) -> float:
        return self._unstretched(picks, spoken, self.options.frame_rate).seconds

    def _unstretched(self, picks: Sequence[Pick], spoken: Collection[str], fps: Fraction) -> Timeline:
        return self._joined([_clip_of(self._chapter(pick, spoken, fps), pick) for pick in picks], fps)

    def _joined(self, clips: Sequence[Clip], fps: Fraction) -> Timeline:
        rest = [replace(clip, join=self._join(before, clip)) for before, clip in pairwise(clips)]
        return Timeline([clips[0], *rest], fps)

    def _spare_frames(self, picks: Sequence[Pick], fps: Fraction) -> dict[Pick, int]:
        """For each pick of a cut, its share of what the cut lacks of its length."""
        cut = [pick for pick in picks if pick.is_cut]
        if not cut or self.options.length is None:
            return {}
        usual = self._unstretched(cut, self._said, fps)
        wanted = round(self.options.length * fps)
        if wanted > MOST_STRETCH * usual.frames:
            return {}
        lengths = [len(clip.frames) if clip.beats else 0 for clip in usual.clips]
        return dict(zip(cut, shared_out(max(wanted - usual.frames, 0), lengths), strict=True))

    def _chapter(self, pick: Pick, spoken: Collection[str], fps: Fraction, spare: int = 0) -> Chapter:
        """Beats that are not heard still take their time, so that the picture gets to those that are."""
        beats = self.beats_of([pick if pick.is_cut else Pick(pick.scene)])
        if not beats:
            seconds = self.catalogue[pick.scene].loop_seconds
            duration = self.options.duration or seconds or SILENT_SECONDS
            return time_silence(pick.scene, duration, fps, loops=seconds is not None)
        timed = [
            (
                beat.name.partition(".")[2],
                beat.least_seconds,
                self._said[beat.name] if beat.name in spoken else self._unheard(beat),
            )
            for beat in beats
        ]
        return time_narration(pick.scene, timed, fps, spare)

    def _join(self, before: Clip, clip: Clip) -> Join:
        is_whole_way = before.frames.stop == before.chapter.frames and clip.frames.start == 0
        are_neighbours = (before.chapter.scene, clip.chapter.scene) in self._neighbours
        return Join.TRAVEL if is_whole_way and are_neighbours else Join.DISSOLVE

    def _speak(self, beats: Sequence[Beat], quietly: bool = False) -> None:
        if beats := [beat for beat in beats if beat.name not in self._said]:
            self.voice.check([beat.name for beat in beats if beat.words])
            is_silent = type(self.voice) is Voice
            with (SILENT if quietly or is_silent else self.reporter).task("Narrating", len(beats)) as advance:
                for done, beat in enumerate(beats, 1):
                    self._said[beat.name] = self.voice.say(beat)
                    advance(done, "")


def _clip_of(chapter: Chapter, pick: Pick) -> Clip:
    if pick.is_cut or not pick.beats:
        return Clip(chapter, range(chapter.frames))
    first, last = (chapter.beats[name.partition(".")[2]] for name in (pick.beats[0], pick.beats[-1]))
    return Clip(chapter, range(first.start, last.stop))
