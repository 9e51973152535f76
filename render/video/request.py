"""What a request for a video means before any run is looked at, and what can be refused by then."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ...assets.theme import Theme
from ...core.errors import UserError
from ...scenes.catalogue import FILM, Entry
from ...scenes.engine.typeface import undrawable
from ...story.language import Language
from . import captions
from .beamer import DOCUMENT
from .options import VideoOptions
from .own_chapters import is_own
from .script import Beat
from .selection import PlannedVideo, is_beat
from .voices import Voice, choose_voice
from .web_slides import PAGE

# Some scenes share their name with a figure, whose PNG may lie in the same folder.
POSTER, STILL = ".poster.png", ".still.png"


def main_file(output: PlannedVideo, options: VideoOptions) -> Path:
    """Its path within the folder of videos."""
    if options.format == "html":
        return Path(output.stem, PAGE)
    if options.format != "png":
        return Path(f"{output.stem}.{options.format}")
    (name, *others) = output.names
    is_one = not others and not options.join and name != FILM and (is_beat(name) or options.slides != "beat")
    return Path(f"{output.stem}{STILL}") if is_one else Path(f"{output.stem}-stills", DOCUMENT)


def own_scenes(catalogue: Mapping[str, Entry]) -> list[str]:
    return [scene for scene, entry in catalogue.items() if is_own(entry.storyboard)]


def voice_for(options: VideoOptions, run: Path) -> Voice:
    """A voice that is named wrongly is refused even where it would not be heard."""
    if not options.is_silent:
        return choose_voice(options.voice, options.rate, run)
    if options.voice != VideoOptions.voice:
        choose_voice(options.voice, options.rate, run)
    return Voice(options.rate)


def check_drawable(options: VideoOptions, theme: Theme, language: Language, beats: Sequence[Beat]) -> None:
    """Refuse the user's words if a letter would be drawn as an empty box."""
    credits, cure = theme.credits, "Reword it, or set a `font` that has it in the theme."
    _check_letters(theme, cure, [("the title", credits.title), ("the affiliation", credits.affiliation)])
    _check_letters(theme, cure, (("an author's name", name) for name in credits.authors))
    _check_letters(theme, cure, (("a note", note) for note in options.note))
    _check_letters(theme, cure, ((f"the label {name}", text) for name, text in language.labels.items()))
    if options.burn_captions:
        cure = "Reword it, or leave out --burn-captions for subtitles that the player draws."
        _check_letters(theme, cure, ((f"the beat {beat.name}", captions.shown(beat.words)) for beat in beats))


def _check_letters(theme: Theme, cure: str, texts: Iterable[tuple[str, str]]) -> None:
    for place, text in texts:
        if letter := undrawable(" ".join(text.split()), theme.fonts):
            raise UserError(f"The typeface has no {letter!r}, for {place}. {cure}")
