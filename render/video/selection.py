"""Which chapters and beats the user asked for, and what the files are called."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from ...core.errors import UserError, as_choice, check_choice
from ...scenes.catalogue import CHAPTERS, CHART_LOOP, CURVE, FILM, SCENES, Entry
from .options import WIDE, VideoOptions
from .own_chapters import is_own, own_entries, scene_name

SHORT = "short"
"""The scene that tells the whole story in up to three minutes. It is asked for with `length`."""
SHORT_ENTRY = Entry("The story in short", "short.Short")


@dataclass(frozen=True)
class Pick:
    scene: str
    beats: tuple[str, ...] = ()
    """Each as `scene.beat`. With none, the whole scene."""
    is_cut: bool = False
    """Part of a film that is cut to length. Its scene is staged with these beats alone.

    Otherwise the beats are neighbours, and are taken out of the whole scene.
    """


@dataclass(frozen=True)
class PlannedVideo:
    """One video or deck."""

    stem: str
    """The file's name without its ending."""
    names: tuple[str, ...]


def catalogue_for(names: Iterable[str], options: VideoOptions) -> dict[str, Entry]:
    """Every scene that can be drawn, the user's own included."""
    names = list(names)
    # Which charts there are depends on the run, so `scenes_in` checks these names later.
    charts = {name: CHART_LOOP for name in names if name.startswith(CURVE) and "." not in name}
    own = own_entries([*filter(is_own, names), *options.chapter])
    return {**SCENES, **charts, SHORT: SHORT_ENTRY, **own}


def is_beat(name: str) -> bool:
    return "." in name and not is_own(name)


def scene_of(name: str) -> str:
    return scene_name(name) if is_own(name) else name.partition(".")[0]


def check_names(
    names: Sequence[str], options: VideoOptions, catalogue: Mapping[str, Entry], beats: Collection[str]
) -> None:
    """Refuse whatever is wrong for any run."""
    if "compare" in names:
        raise UserError("compare takes several runs. Run: grokfilm compare RUN RUN")
    for name in names:
        if scene_of(name) == SHORT:
            raise UserError("For a short cut, give its length in place of a scene, such as --length 60.")
        check_choice("scene", scene_of(name), [FILM, *(scene for scene in catalogue if scene != SHORT)])
        if is_beat(name):
            of_scene = [beat for beat in beats if scene_of(beat) == scene_of(name)]
            if not of_scene:
                raise UserError(f"{scene_of(name)} has no beats. Name it whole, or name a chapter's beat.")
            check_choice("beat", name, of_scene)
    for place in options.after:
        as_choice("chapter for --after", place, CHAPTERS)

    scenes = [scene_of(name) for name in names if name != FILM]
    loops = [scene for scene, entry in catalogue.items() if entry.loop_seconds]
    own = [scene for scene, entry in catalogue.items() if is_own(entry.storyboard)]
    if (options.between or options.duration) and not set(scenes) & {*loops, *own}:
        raise UserError(f"between and duration apply only to the silent loops: {', '.join(loops)}.")
    if options.length and FILM not in names:
        raise UserError("length cuts the whole film, so name no scene. A loop takes --duration.")
    if options.aspect != WIDE and (wide_only := [s for s in scenes if s not in (*loops, *own)]):
        raise UserError(
            f"{wide_only[0]} is laid out for {WIDE} only. In {options.aspect}, render a loop, or a short cut "
            f"of the film with --length."
        )


def outputs_of(names: Sequence[str], options: VideoOptions) -> list[PlannedVideo]:
    """A file for each name, unless they are joined. Variants get names of their own."""
    if options.join:
        return [PlannedVideo(options.join, tuple(names))]
    if len(names) > 1 and (options.slides or options.format == "html"):
        return [PlannedVideo(_stem("slides", options), tuple(names))]
    return [PlannedVideo(_stem(name, options), (name,)) for name in names]


def _stem(name: str, options: VideoOptions) -> str:
    parts = [scene_name(name) if is_own(name) else name]
    if name == FILM and options.length:
        parts.append(f"{options.length:g}s")
    if options.aspect != WIDE:
        parts.append(options.aspect.replace(":", "x"))
    if options.language != VideoOptions.language:
        parts.append(options.language)
    return "-".join(parts)


def with_own_chapters(chapters: Sequence[str], options: VideoOptions) -> list[str]:
    """Each goes where the chapter that it follows would be, even if this run's film lacks that one."""
    order = list(CHAPTERS)
    places = [as_choice("chapter", place, order) for place in options.after]
    own = list(zip(options.chapter, places or [order[-2]] * len(options.chapter), strict=True))
    film = []
    for chapter in order:
        if chapter in chapters:
            film.append(chapter)
        film += [scene_name(typed) for typed, place in own if place == chapter]
    return film


def merged(picks: Iterable[Pick], beats: Sequence[str]) -> list[Pick]:
    """Beats that follow each other in the script are played without a break."""
    result: list[Pick] = []
    for pick in picks:
        last = result[-1] if result else Pick("")
        is_of_same_scene = pick.beats and last.beats and pick.scene == last.scene
        if is_of_same_scene and beats.index(pick.beats[0]) == beats.index(last.beats[-1]) + 1:
            result[-1] = Pick(pick.scene, last.beats + pick.beats)
        else:
            result.append(pick)
    return result
