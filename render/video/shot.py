"""What a render worker is sent: a scene with all that it depends on, and the frames to draw of it."""

from dataclasses import dataclass, fields
from fractions import Fraction
from functools import cached_property
from pathlib import Path

from ...analysis.results import Analysis
from ...assets.theme import Theme
from ...core.freshness import code_key, key_of
from ...core.products import Product
from ...scenes.catalogue import Staging
from ...scenes.comparing.comparison import Comparison
from ...scenes.engine.cues import Cues
from ...story.language import ENGLISH, Language
from .captions import Caption
from .own_chapters import is_own, own_code


def drawing_code(storyboard: str) -> str:
    """Stands for one chapter's code, so that editing it redraws no other."""
    if is_own(storyboard):
        return code_key("render.video.worker", "scenes.panels") + own_code(storyboard)
    return code_key("render.video.worker", f"scenes.chapters.{storyboard.partition('.')[0]}")


@dataclass(frozen=True, eq=False)
class Shot:
    """Everything that a scene's frames depend on. Shots with the same key are equal."""

    subject: Analysis | Comparison
    scene: str
    storyboard: str
    cues: Cues
    theme: Theme
    staging: Staging
    width: int
    fps: Fraction
    lossless: bool = False
    captions: tuple[Caption, ...] = ()
    """To burn in."""
    language: Language = ENGLISH

    @property
    def height(self) -> int:
        frame = self.staging.frame
        return 2 * round(self.width * frame.height / frame.width / 2)

    @cached_property
    def key(self) -> str:
        rest = [getattr(self, field.name) for field in fields(self) if field.name != "subject"]
        return key_of(self.subject.key, rest, drawing_code(self.storyboard))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Shot) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    def cached(self, name: str) -> Product:
        run = self.subject.runs[0] if isinstance(self.subject, Comparison) else self.subject
        # Beside the measures, so that it goes when they do.
        return Product(run.folder, [run.measures_folder.with_name("segments") / f"{self.scene}-{name}"])


@dataclass(frozen=True)
class Segment:
    """Frames that are encoded together."""

    shot: Shot
    times: tuple[float, ...]
    dissolves_from: tuple[Shot, float] | None = None
    """A frame of another scene, which these gradually replace."""

    @cached_property
    def product(self) -> Product:
        other = self.dissolves_from and (self.dissolves_from[0].key, self.dissolves_from[1])
        return self.shot.cached(f"{key_of(self.shot.key, self.times, other)}.mp4")

    @property
    def path(self) -> Path:
        return self.product.files[0]


@dataclass(frozen=True)
class Still:
    """One frame as a PNG, on a stored checkpoint."""

    shot: Shot
    time: float | None = None
    """With none, the moment that the scene chooses for its poster."""

    @cached_property
    def product(self) -> Product:
        return self.shot.cached(f"{key_of(self.shot.key, self.time)}.png")

    @property
    def path(self) -> Path:
        return self.product.files[0]
