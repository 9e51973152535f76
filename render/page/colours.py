"""The film's two themes, as the page takes them. Every colour is a pair: light, then dark."""

from functools import cache
from typing import Any

import numpy as np

from ...assets.theme import COLOURS, Theme, load_theme, ramp, rgb
from ...story.curves import Curve
from .frames import SHADES

Colour = tuple[str, ...]


@cache
def _themes() -> tuple[Theme, Theme]:
    return load_theme("light"), load_theme("dark")


def _bytes(colours: np.ndarray) -> list[list[int]]:
    return (colours * 255).round().astype(int).tolist()


def _pairs(by_theme: list[np.ndarray]) -> list[Colour]:
    return list(zip(*([f"#{bytes(c).hex()}" for c in _bytes(rgb)] for rgb in by_theme), strict=True))


def named(name: str) -> Colour:
    return tuple(getattr(theme, name) for theme in _themes())


def of_phase(name: str) -> Colour:
    return tuple(theme.phase(name) for theme in _themes())


def of_curve(curve: Curve) -> Colour:
    return tuple(curve.colour_in(theme) for theme in _themes())


def wheel(count: int) -> list[Colour]:
    return _pairs([theme.number_colours(count) for theme in _themes()])


def variables() -> dict[str, Colour]:
    """For the style sheet."""
    plain = {name: named(name) for name in COLOURS if isinstance(getattr(_themes()[0], name), str)}
    train, test, _ = _pairs([theme.cell_colours() for theme in _themes()])
    return plain | {"train-cell": train, "test-cell": test}


def palettes(p: int) -> dict[str, Any]:
    """For the canvases."""
    return {
        "named": variables(),
        "numbers": wheel(p),
        "shades": [_bytes(ramp(theme.positive, SHADES)) for theme in _themes()],
        "cells": [_bytes(np.array([*theme.cell_colours(), rgb(theme.background)])) for theme in _themes()],
    }


def gradients() -> dict[str, list[Colour]]:
    """The stops of the two colour keys."""
    return {"numbers": wheel(24), "shades": _pairs([ramp(theme.positive, 12) for theme in _themes()])}
