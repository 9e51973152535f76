"""Renders scenes to MP4, GIF or slides, making only what is missing or stale."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from pathlib import Path

from ...analysis.results import Analysis
from ...assets.theme import load_theme
from ...core.cache import scratch_folder
from ...core.errors import UserError
from ...core.files import replacing, write_bytes
from ...core.freshness import code_key, key_of
from ...core.products import Product, Result, withdraw
from ...core.progress import SILENT, Reporter
from ...scenes.catalogue import FILM, SCENES, Entry, scenes_in
from ...scenes.comparison import Comparison
from ...story.facts import facts_of
from . import captions, encoder, segments
from .gif import Grade, fit_gif
from .options import VideoOptions
from .script import Beat, check_drawable, read_script
from .segments import Segment, Shot
from .timeline import Timeline, time_loop, time_narration
from .voices import Line, Voice, choose_voice

MAX_GIF_SECONDS = 120
# Some scenes share their name with a figure, whose PNG may lie in the same folder.
POSTER = ".poster.png"


class VideoRenderer:
    """One run and one set of options. Bad options and script mistakes surface on construction."""

    catalogue: Mapping[str, Entry] = SCENES

    def __init__(self, analysis: Analysis, options: VideoOptions, reporter: Reporter = SILENT) -> None:
        self.analysis, self.options, self.reporter = analysis, options, reporter
        self.theme = load_theme(options.theme)
        voice = choose_voice(options.voice, options.rate, analysis.folder)
        self.voice = Voice(options.rate) if options.format == "gif" else voice
        self._beats = self.narration()
        if options.burn_captions:
            check_drawable(self._beats)
        self._said: dict[str, list[Line]] = {}
        if options.between and analysis.nearest(options.between[0]) == analysis.nearest(options.between[1]):
            raise UserError(
                f"There are not two checkpoints between steps {options.between[0]:,} and "
                f"{options.between[1]:,}. This run goes from {analysis.steps[0]:,} to {analysis.steps[-1]:,}."
            )

    @property
    def subject(self) -> Analysis | Comparison:
        """What the scenes are drawn from."""
        return self.analysis

    def narration(self) -> list[Beat]:
        return read_script(self.options.script, facts_of(self.analysis, self.options.natural_order))

    def scenes(self, name: str) -> list[str]:
        return scenes_in(name, self.analysis)

    def render(self, name: str, out: Path) -> Result:
        scenes, kind = self.scenes(name), self.options.format
        if out.exists() and not out.is_dir():
            raise UserError(f"{out} is a file. Name a folder for the videos with --out.")
        beats = self.beats(scenes)
        extras = [POSTER, *([".srt", ".vtt"] if self._has_subtitles(scenes) else [])]
        files = [out / f"{name}{suffix}" for suffix in (f".{kind}", *(extras if kind == "mp4" else []))]
        # The theme, script and voice count by their content, not by their names.
        options = replace(self.options, theme="", script=None, voice="")
        code = [segments.drawing_code(self.catalogue[scene].storyboard) for scene in scenes]
        code.append(code_key("render.video.renderer"))
        voice = self.voice.key if beats else None
        key = key_of(self.subject.key, name, options, self.theme, beats, voice, code)
        run = self.analysis.folder

        def make() -> None:
            with scratch_folder(run) as scratch:
                write = {"mp4": self._write_mp4, "gif": self._write_gif, "pptx": self._write_pptx}[kind]
                write(name, scenes, files[0], Path(scratch))
            # Players would show an earlier render's captions over this one.
            for path in {out / f"{name}.{suffix}" for suffix in ("srt", "vtt") if kind == "mp4"} - {*files}:
                if path.exists() and not withdraw(run, path):
                    self.reporter.note(
                        f"{path} is not of this render, and players may show it. It is left as it is."
                    )

        return Product(run, files, key, self.analysis.identity).ensure(make)

    def beats(self, scenes: Sequence[str]) -> list[Beat]:
        return [beat for beat in self._beats if beat.name.partition(".")[0] in scenes]

    def timeline(self, scenes: Sequence[str], fps: Fraction | None = None) -> Timeline:
        fps = fps or self.options.frame_rate
        self._speak([beat for beat in self.beats(scenes) if beat.name not in self._said])
        chapters = []
        for scene in scenes:
            beats = [
                (b.name.partition(".")[2], b.least_seconds, self._said[b.name]) for b in self.beats([scene])
            ]
            seconds = self.catalogue[scene].loop_seconds
            chapters.append(
                time_loop(scene, self.options.duration or seconds, fps)
                if seconds
                else time_narration(scene, beats, fps)
            )
        return Timeline(chapters, fps)

    def shots(self, timeline: Timeline, width: int | None = None) -> list[Shot]:
        o = self.options
        return [
            Shot(
                self.subject,
                chapter.scene,
                self.catalogue[chapter.scene].storyboard,
                chapter.cues,
                self.theme,
                o.staging,
                width or o.width,
                timeline.fps,
                lossless=o.format == "gif",
                captions=chapter.captions if o.burn_captions else (),
            )
            for chapter in timeline.chapters
        ]

    @cached_property
    def title(self) -> str:
        return f"Learning {self.analysis.arithmetic.formula}"

    def _has_subtitles(self, scenes: Sequence[str]) -> bool:
        return not self.options.burn_captions and any(beat.words for beat in self.beats(scenes))

    def _speak(self, beats: Sequence[Beat]) -> None:
        if beats:
            self.voice.check([beat.name for beat in beats if beat.words])
            with self.reporter.task("Narrating", len(beats)) as advance:
                for done, beat in enumerate(beats, 1):
                    self._said[beat.name] = self.voice.say(beat)
                    advance(done, "")

    def _draw(self, name: str, parts: Sequence[Segment]) -> list[Path]:
        return segments.draw(parts, f"Drawing {name}", self.reporter)

    def _write_mp4(self, name: str, scenes: Sequence[str], target: Path, scratch: Path) -> None:
        timeline = self.timeline(scenes)
        shots, lines, samples = self.shots(timeline), timeline.captions(), timeline.sound()
        # ffmpeg levels and encodes the sound on one core, so it does that while the frames are drawn.
        with ThreadPoolExecutor(1) as aside:
            sound = (
                None if samples is None else aside.submit(encoder.write_sound, scratch / "sound.m4a", samples)
            )
            *drawn, poster = self._draw(name, [*segments.cut(timeline, shots), segments.poster_of(shots[0])])
        starts = [start for start, _ in timeline.placed()]
        titles = [self.catalogue[scene].title for scene in scenes]
        chapters = list(zip(titles, starts, [*starts[1:], timeline.seconds], strict=True))
        subtitles = captions.as_srt(lines) if self._has_subtitles(scenes) else ""
        with replacing(target) as partial:
            encoder.write_mp4(
                partial, drawn, sound and sound.result(), subtitles, chapters, self.title, scratch
            )
        write_bytes(target.with_suffix(POSTER), poster.read_bytes())
        if subtitles:
            write_bytes(target.with_suffix(".srt"), subtitles.encode())
            write_bytes(target.with_suffix(".vtt"), captions.as_vtt(lines).encode())

    def _write_gif(self, name: str, scenes: Sequence[str], target: Path, scratch: Path) -> None:
        def draw(grade: Grade) -> list[Path]:
            timeline = self.timeline(scenes, grade.fps)
            return self._draw(name, segments.cut(timeline, self.shots(timeline, grade.width)))

        seconds = self.timeline(scenes).seconds
        if seconds > MAX_GIF_SECONDS:
            other = "a chapter" if name == FILM else "a shorter clip"
            raise UserError(
                f"A GIF lasts at most {MAX_GIF_SECONDS} s, and {name} is {seconds:.0f} s. Choose {other}."
            )
        asked = Grade(self.options.width, self.options.frame_rate)
        with replacing(target) as partial:
            grade = fit_gif(partial, asked, self.options.max_bytes, draw, scratch)
        if grade != asked:
            self.reporter.note(f"To fit {self.options.max_size}, {target.name} has {grade.given_up(asked)}.")

    def _write_pptx(self, name: str, scenes: Sequence[str], target: Path, scratch: Path) -> None:
        from .slides import Slide, write_deck

        slides = []
        for scene in scenes:
            clip = scratch / f"{scene}.mp4"
            self._write_mp4(scene, [scene], clip, scratch)
            notes = "\n".join(captions.shown(beat.words) for beat in self.beats([scene]) if beat.words)
            slides.append(Slide(self.catalogue[scene].title, clip, clip.with_suffix(POSTER), notes))
        with replacing(target) as partial:
            write_deck(partial, slides, self.title, self.theme.background)
