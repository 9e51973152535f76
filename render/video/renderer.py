"""Renders scenes as a video, a GIF or slides, making only what is missing or stale."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from pathlib import Path

from ...analysis.results import Analysis
from ...assets.identity import NO_CREDITS
from ...core.cache import scratch_folder
from ...core.errors import UserError
from ...core.files import replacing
from ...core.freshness import code_key, key_of
from ...core.products import Product, Result, withdraw
from ...core.progress import SILENT, Reporter
from ...scenes.catalogue import CHAPTERS, CURVE, FILM, NAMES, Entry, Staging, scenes_in
from ...scenes.comparing.comparison import Comparison
from ...story import words
from ...story.facts import facts_of
from ...story.language import in_language
from ...story.notes import notes_of
from . import captions, decks, movie, notices, request, script, segments, selection, translation
from .editor import Editor
from .encoder import Tags
from .gif import Grade, fit_gif
from .length import worded_for
from .options import WIDE, VideoOptions
from .script import Beat
from .selection import SHORT, Pick, PlannedVideo
from .shot import Shot, drawing_code
from .slides import Deck, parts_of, slides_of
from .timeline import Timeline

MAX_GIF_SECONDS = 120
# These do not show the title or the names, so they are not drawn again when those change.
UNCREDITED = list(CHAPTERS)[1:-1]


class VideoRenderer:
    """One run and one set of options. Bad options and script mistakes surface on construction."""

    catalogue: Mapping[str, Entry] = {}
    default_script = script.DEFAULT

    def __init__(
        self,
        analysis: Analysis,
        options: VideoOptions,
        reporter: Reporter = SILENT,
        names: Sequence[str] = (),
    ) -> None:
        """`names` has the scenes and beats that will be asked for. With none, any built-in one may be."""
        self._only = () if FILM in names else {selection.scene_of(name) for name in names}
        self.analysis, self.options, self.reporter = analysis, options, reporter
        self.catalogue = self.catalogue or selection.catalogue_for(names, options)
        self.theme = options.loaded_theme()
        self.language = translation.load_language(options.language, options.script)
        with in_language(self.language):
            self.voice = request.voice_for(options, analysis.folder)
            self._beats = self.narration()
        request.check_drawable(options, self.theme, self.language, self._beats)
        self.staging = self._staging()
        self.editor = Editor(self._beats, self.scenes(FILM), self.catalogue, self.voice, options, reporter)

    # A comparison of several runs has its own versions of these four.

    @property
    def subject(self) -> Analysis | Comparison:
        """What the scenes are drawn from."""
        return self.analysis

    @cached_property
    def title(self) -> str:
        if not self.analysis.stated("operation"):
            return words.text("video.untitled")
        return words.text("video.title", formula=words.term(self.analysis.arithmetic.formula))

    def narration(self) -> list[Beat]:
        facts, own = facts_of(self.analysis, self.options.natural_order), request.own_scenes(self.catalogue)

        def read(cut_facts: dict[str, bool]) -> list[Beat]:
            return script.read_script(self.options.script, facts | cut_facts, own_scenes=own, only=self._only)

        return worded_for(self.options.length, read)

    def scenes(self, name: str) -> list[str]:
        """The scene, if this run can give it; or the film's chapters."""
        return scenes_in(name, self.analysis) if name in NAMES or name.startswith(CURVE) else [name]

    def picks(self, names: Sequence[str]) -> list[Pick]:
        """What these scenes and beats come to in this run."""
        picks, known = [], [beat.name for beat in self._beats]
        for name in names:
            scenes = self.scenes(selection.scene_of(name))
            if name == FILM:
                picks += self._film(selection.with_own_chapters(scenes, self.options))
            elif not selection.is_beat(name):
                picks += map(Pick, scenes)
            elif name in known:
                picks.append(Pick(scenes[0], (name,)))
            else:
                raise UserError(f"The beat {name} does not apply to this run. Leave it out.")
        return selection.merged(picks, known)

    def beats(self, names: Sequence[str]) -> list[Beat]:
        with in_language(self.language):
            return self.editor.beats_of(self.picks(names))

    def timeline(self, names: Sequence[str], fps: Fraction | None = None) -> Timeline:
        with in_language(self.language):
            return self.editor.timeline(self.picks(names), fps or self.options.frame_rate)

    def shots(self, timeline: Timeline, width: int | None = None) -> list[Shot]:
        return [
            Shot(
                self.subject,
                chapter.scene,
                self.catalogue[chapter.scene].storyboard,
                chapter.cues,
                replace(self.theme, credits=NO_CREDITS) if chapter.scene in UNCREDITED else self.theme,
                self.staging,
                width or self.options.width,
                timeline.fps,
                lossless=self.options.format == "gif",
                captions=chapter.captions if self.options.burn_captions else (),
                language=self.language,
            )
            for chapter in timeline.chapters
        ]

    def check(self, names: Sequence[str]) -> None:
        """Refuse scenes and beats that this run cannot give."""
        self.picks([name for name in names if name != FILM])

    def render(self, what: str | PlannedVideo, out: Path) -> Result:
        output = selection.outputs_of([what], self.options)[0] if isinstance(what, str) else what
        if out.exists() and not out.is_dir():
            raise UserError(f"{out} is a file. Name a folder for the videos with --out.")
        with in_language(self.language):
            main, beats = out / request.main_file(output, self.options), self._possible_beats(output.names)
            files = self._files(out, main, output.names, beats)

            def make() -> None:
                self._say_what_differs(output.names)
                with scratch_folder(self.analysis.folder) as scratch:
                    self._write(output.names, main, Path(scratch))
                self._withdraw_leftovers(out, files)

            key = self._key(output.names, beats)
            return Product(self.analysis.folder, files, key, self.analysis.identity).ensure(make)

    def _staging(self) -> Staging:
        options, run = self.options, self.analysis
        if options.between and run.nearest(options.between[0]) == run.nearest(options.between[1]):
            raise UserError(
                f"There are not two checkpoints between steps {options.between[0]:,} and "
                f"{options.between[1]:,}. This run goes from {run.steps[0]:,} to {run.steps[-1]:,}."
            )
        notes = tuple(notes_of(run, options.note))
        return Staging(options.between, options.natural_order, aspect=options.aspect, notes=notes)

    @property
    def _is_cut(self) -> bool:
        return self.options.length is not None or self.options.aspect != WIDE

    def _film(self, chapters: Sequence[str]) -> list[Pick]:
        return self.editor.cut_to_length(chapters) if self._is_cut else list(map(Pick, chapters))

    def _possible_picks(self, names: Sequence[str]) -> list[Pick]:
        """Which beats a cut keeps depends on the speech, so until that is made, all of them count."""
        if not (self._is_cut and FILM in names):
            return self.picks(names)
        chapters = selection.with_own_chapters(self.scenes(FILM), self.options)
        return [*map(Pick, (SHORT, *chapters)), *self.picks([name for name in names if name != FILM])]

    def _possible_beats(self, names: Sequence[str]) -> list[Beat]:
        return self.editor.beats_of(self._possible_picks(names))

    def _key(self, names: Sequence[str], beats: Sequence[Beat]) -> str:
        picks = self._possible_picks(names)
        # Files count by their content, not by their names.
        options = replace(self.options, theme="", script=None, voice="", logo=None, chapter=(), after=())
        code = [drawing_code(self.catalogue[pick.scene].storyboard) for pick in picks]
        code.append(code_key("render.video.renderer"))
        voice = self.voice.key if beats else None
        # A beat's picture depends on the length of the others in its scene.
        timing = self.editor.beats_of([Pick(pick.scene) for pick in picks])
        return key_of(
            self.subject.key, picks, options, self.theme, self.staging, self.language, timing, voice, code
        )

    def _files(self, out: Path, main: Path, names: Sequence[str], beats: Sequence[Beat]) -> list[Path]:
        if self.options.format == "mp4":
            suffixes = [request.POSTER]
            if beats:
                suffixes.append(movie.BEAT_TIMES)
            if any(captions.shown(beat.words) for beat in beats) and not self.options.burn_captions:
                suffixes += movie.SUBTITLES
            return [main, *map(main.with_suffix, suffixes)]
        if main.parent == out:
            return [main]
        clips = self.editor.outline(self.picks(names)).clips
        slides = [part.name for clip in clips for part in parts_of(clip, self.options.slides == "beat")]
        return decks.files_in_folder(main, slides)

    def _withdraw_leftovers(self, out: Path, files: Sequence[Path]) -> None:
        """Slides that a deck no longer has, and captions that players would show over the new video."""
        main, run = files[0], self.analysis.folder
        if main.parent != out:
            for path in set(decks.slides_beside(main)) - set(files):
                withdraw(run, path)
        elif self.options.format == "mp4":
            for path in set(map(main.with_suffix, (*movie.SUBTITLES, movie.BEAT_TIMES))) - set(files):
                if path.exists() and not withdraw(run, path) and path.suffix in movie.SUBTITLES:
                    self.reporter.note(
                        f"{path} is not of this render, and players may show it. It is left as it is."
                    )

    def _say_what_differs(self, names: Sequence[str]) -> None:
        """From what the user may expect."""
        if not self.language.is_english:
            own = request.own_scenes(self.catalogue)
            english = translation.beats_left_in_english(self.options.script, self.default_script, own)
            heard = {beat.name.partition("-")[0] for beat in self.beats(names) if beat.words}
            if message := translation.left_in_english(self.language, [b for b in english if b in heard]):
                self.reporter.warn(message)
        if FILM in names and self._is_cut:
            notices.about_the_cut(self.timeline([FILM]), self.options, self.reporter)
        elif FILM in names:
            notices.about_missing_chapters(self.analysis, self.reporter)

    def _write(self, names: Sequence[str], main: Path, scratch: Path) -> None:
        timeline, kind = self.timeline(names), self.options.format
        credits = self.theme.credits
        tags = Tags(credits.title or self.title, ", ".join(credits.authors), self.language.code)
        titles = {c.scene: words.term(self.catalogue[c.scene].title) for c in timeline.chapters}
        said = {beat.name: captions.shown(beat.words) for beat in self.beats(names)}
        if kind == "gif":
            self._write_gif(names, main, scratch)
        elif kind == "mp4":
            tags = movie.with_chapters(tags, timeline, titles)
            movie.write_movie(main, timeline, self.shots(timeline), tags, scratch, self.reporter)
            if said:
                movie.write_beat_times(main.with_suffix(movie.BEAT_TIMES), timeline, said)
        else:
            slides = slides_of(timeline, self.shots(timeline), self.options.slides == "beat", titles, said)
            deck = Deck(slides, tags.title, tags.authors, self.theme.background, self.staging.frame)
            decks.write_deck(main, deck, tags, scratch, self.reporter)

    def _write_gif(self, names: Sequence[str], target: Path, scratch: Path) -> None:
        def draw(grade: Grade) -> list[Path]:
            timeline = self.timeline(names, grade.fps)
            parts = segments.cut(timeline, self.shots(timeline, grade.width))
            return segments.draw(parts, f"Drawing {target.stem}", self.reporter)

        seconds = self.timeline(names).seconds
        if seconds > MAX_GIF_SECONDS:
            other = "a chapter, or a --length" if FILM in names else "a shorter clip"
            raise UserError(
                f"A GIF lasts at most {MAX_GIF_SECONDS} s, and {target.stem} is {seconds:.0f} s. "
                f"Choose {other}."
            )
        asked = Grade(self.options.width, self.options.frame_rate)
        with replacing(target) as partial:
            grade = fit_gif(partial, asked, self.options.max_bytes, draw, scratch)
        if grade != asked:
            self.reporter.note(f"To fit {self.options.max_size}, {target.name} has {grade.given_up(asked)}.")
