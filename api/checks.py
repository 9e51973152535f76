"""Finds out what is missing from the installation, and how to get it."""

import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module

from ..core import system
from ..core.errors import UserError
from ..render.video.options import DEFAULT_VOICE
from ..render.video.segments import load_manim


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    detail: str
    """What was found; or what is wrong and how to cure it."""


def doctor(voice: str = DEFAULT_VOICE) -> list[Check]:
    reinstall = "pip install --force-reinstall"
    checks = [
        _check("Training", _devices, f"{reinstall} torch"),
        _check("Drawing", _drawing, f"{system.advice()}, then {reinstall} manim uharfbuzz 'pillow<13'"),
        _check("Encoding", _encoders, f"{reinstall} av imageio-ffmpeg"),
        _check("Figures", lambda: _version("matplotlib"), f"{reinstall} matplotlib"),
    ]
    if voice != "none":
        checks.append(_check("Voice", lambda: _voice(voice), f"{reinstall} piper-tts, or use --voice none"))
    return checks


def _check(name: str, probe: Callable[[], str], cure: str) -> Check:
    try:
        return Check(name, True, probe())
    except Exception as error:  # A broken installation can fail in any way.
        return Check(name, False, f"{error}. To fix it: {cure}")


def _version(module: str) -> str:
    return f"{module} {import_module(module).__version__}"


def _devices() -> str:
    from ..training.devices import pick_device
    from ..training.settings import Settings
    from ..training.task import Task

    notes: list[str] = []
    tiny = Settings(modulus=13, d_model=16, neurons=32)
    device = pick_device("auto", tiny, Task.shuffled(tiny.modulus, 0.5, seed=0), None, notes.append)
    return " ".join([f"{_version('torch')}, on {device}.", *notes]).removesuffix(".")


def _drawing() -> str:
    load_manim()
    from ..scenes.engine.marks import Label

    Label("grokfilm", "#ffffff")
    return _version("manim")


def _encoders() -> str:
    import av

    from ..render.video.encoder import binary

    av.Codec("libx264", "w")
    version = subprocess.run([binary(), "-version"], capture_output=True, text=True, check=True).stdout
    return f"{_version('av')}, ffmpeg {version.split()[2]}"


def _voice(name: str) -> str:
    from ..render.video.voices import voice_files

    import_module("piper")
    try:
        voice_files(name, download=False)
    except UserError:
        return f"{name} will be downloaded from Hugging Face when it is first used"
    return name
