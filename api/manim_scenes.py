"""For scenes that are rendered by Manim itself. Importing this imports Manim."""

import tempfile
import wave
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from manim import ImageMobject, ManimColor, Scene, UpdateFromAlphaFunc, config, linear

from ..assets.theme import Theme, load_theme
from ..core.errors import UserError
from ..render.video.encoder import SAMPLE_RATE
from ..render.video.frames import Painter
from ..render.video.options import USUAL
from ..render.video.renderer import VideoRenderer
from ..render.video.selection import is_beat
from ..scenes.catalogue import FILM
from ..story.language import in_language
from .arguments import RunLike, with_keywords
from .rehearsal import check_request
from .stages import analyse


def use_theme(scene: Scene, theme: str | Path | Theme = "dark") -> Theme:
    """Give the scene the theme's background. Returns the theme, for panels and for its other colours."""
    theme = theme if isinstance(theme, Theme) else load_theme(theme)
    camera: Any = scene.camera
    camera.background_color = ManimColor(theme.background)
    return theme


def play_chapter(scene: Scene, run: RunLike, name: str, **keywords: Any) -> ImageMobject:
    """Play a chapter, a loop or "mine.py:Class" behind whatever else the scene holds.

    `keywords` are video options. It is silent unless a `voice` is given. Returns the chapter's picture,
    which stays on its last frame.
    """
    options = with_keywords(replace(USUAL, voice="none"), keywords)
    if name == FILM or is_beat(name):
        raise UserError(f"play_chapter plays one whole chapter or loop, such as 'clocks', not {name!r}.")
    check_request([name], options)
    renderer = VideoRenderer(analyse(run), options, names=[name])
    timeline, frame = renderer.timeline([name]), renderer.staging.frame
    width = 2 * round(min(config.pixel_width, config.pixel_height * frame.width / frame.height) / 2)
    use_theme(scene, renderer.theme)
    # Manim's cache sees neither the run nor the script, and drops the sound on a hit.
    config.disable_caching = True
    if (sound := timeline.sound()) is not None:
        _add_sound(scene, sound)

    with in_language(renderer.language):
        painter = Painter(renderer.shots(timeline, width)[0])
        picture = ImageMobject(painter.frame(0).copy(), scale_to_resolution=config.pixel_height)

        def show(_: Any, share: float) -> None:
            picture.pixel_array = painter.frame(share * timeline.seconds).copy()

        scene.bring_to_back(picture)
        scene.play(UpdateFromAlphaFunc(picture, show, run_time=timeline.seconds, rate_func=linear))
    return picture


def _add_sound(scene: Scene, samples: np.ndarray) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "narration.wav"))
        with wave.open(path, "wb") as file:
            file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
            file.writeframes((samples.clip(-1, 1) * 32767).astype("<i2").tobytes())
        scene.add_sound(path)
