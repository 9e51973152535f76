"""One colour per concept, a typeface and whose work it is, shared by the films and the figures."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ..core.errors import UserError, as_choice
from ..core.files import read_keys, read_toml, user_path
from .identity import CREDIT_KEYS, NO_CREDITS, Credits, Font, find_font

FOLDER = Path(__file__).parent
REGULAR_FONT = FOLDER / "fonts" / "SourceSans3-Regular.ttf"
BOLD_FONT = FOLDER / "fonts" / "SourceSans3-Semibold.ttf"
BUILT_IN = ("dark", "light")


@dataclass(frozen=True)
class Theme:
    """themes/dark.toml says what each colour is for."""

    background: str
    surface: str
    grid: str
    muted: str
    ink: str
    accent: str
    train: str
    test: str
    restricted: str
    excluded: str
    weights: str
    embedding: str
    readout: str
    first: str
    second: str
    phases: tuple[str, ...]
    positive: tuple[str, ...]
    negative: tuple[str, ...]
    wheel: tuple[str, ...]
    font: Font | None = None
    """The user's, in place of the bundled one."""
    credits: Credits = NO_CREDITS

    @property
    def fonts(self) -> tuple[Path, Path]:
        """The files of the regular and the bold weight."""
        return (self.font.regular, self.font.bold) if self.font else (REGULAR_FONT, BOLD_FONT)

    def phase(self, name: str) -> str:
        known = ("memorisation", "circuit formation", "cleanup")
        return self.phases[known.index(name) if name in known else len(known)]

    def cell_colours(self) -> np.ndarray:
        """RGB for a right training sum, a right test sum and a wrong one. They differ in grey too."""
        return np.array([0.85 * rgb(self.train), 0.7 * rgb(self.test) + 0.3, rgb(self.surface)])

    def number_colours(self, p: int) -> np.ndarray:
        """[number, RGB from 0 to 1]"""
        return ramp((*self.wheel, self.wheel[0]), p + 1)[:p]


COLOURS = tuple(name for name in Theme.__annotations__ if name not in ("font", "credits"))


def rgb(colour: str) -> np.ndarray:
    return np.frombuffer(bytes.fromhex(colour[1:]), np.uint8) / 255


@cache
def ramp(stops: tuple[str, ...], count: int = 256) -> np.ndarray:
    """`count` colours evenly along `stops`, as [count, RGB from 0 to 1]."""
    along = np.linspace(0, len(stops) - 1, count)
    channels = np.array([rgb(stop) for stop in stops]).T
    return np.stack([np.interp(along, np.arange(len(stops)), channel) for channel in channels], axis=1)


def load_theme(name: str | Path = "dark") -> Theme:
    """A built-in theme, or a TOML file that changes parts of the one named by its `base`."""
    path = user_path(name)
    if name in BUILT_IN or not (path.suffix or path.is_file()):
        try:
            path = FOLDER / "themes" / f"{as_choice('theme', str(name), BUILT_IN)}.toml"
        except UserError as error:
            raise UserError(f"{error} A TOML file works too.") from None
    changes = read_keys(path, "key", ["base", *COLOURS, "font", "bold_font", *CREDIT_KEYS])
    try:
        font = find_font(changes.pop("font", None), changes.pop("bold_font", None), path.parent)
        credits = NO_CREDITS.updated(path.parent, **{key: changes.pop(key, None) for key in CREDIT_KEYS})
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
    base = as_choice("base", changes.pop("base", "dark"), BUILT_IN, path)
    colours = read_toml(FOLDER / "themes" / f"{base}.toml")
    for key, value in changes.items():
        _check(path, key, value, isinstance(colours[key], list))
    merged: dict[str, Any] = {
        k: tuple(v) if isinstance(v, list) else v for k, v in (colours | changes).items()
    }
    return Theme(**merged, font=font, credits=credits)


def _check(path: Path, key: str, value: object, is_list: bool) -> None:
    fewest = 4 if key == "phases" else 2
    if is_list and not (isinstance(value, list) and len(value) >= fewest):
        raise UserError(f"{path}: {key} must be a list of at least {fewest} colours, not {value!r}.")
    for colour in value if is_list and isinstance(value, list) else [value]:
        if not (isinstance(colour, str) and re.fullmatch(r"#[0-9a-fA-F]{6}", colour)):
            raise UserError(f'{path}: {key} must be written like "#58b2f2", not {colour!r}.')
