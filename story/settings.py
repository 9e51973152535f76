"""How each setting of a run is named. The words are in assets/words/settings.toml."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from . import words
from .labels import localised

USUAL_SPELLINGS = {"mlp": "MLP", "relu": "ReLU", "gelu": "GELU", "silu": "SiLU"}


@dataclass(frozen=True)
class Setting:
    name: str

    @property
    def noun(self) -> str:
        return words.text(f"settings.{self.name}.noun")

    def named(self, value: Any) -> str:
        """A run's label: "weight decay 0.3", or "no weight decay"."""
        if not value and f"settings.{self.name}.none" in words.english_words("settings"):
            return words.text(f"settings.{self.name}.none")
        count = value if isinstance(value, int) else 0
        return words.text(f"settings.{self.name}.named", value=written(self.name, value), count=count)


SETTINGS = {
    name: Setting(name)
    for name in (key.split(".")[1] for key in words.english_words("settings") if key.endswith(".noun"))
}


def written(name: str, value: Any) -> str:
    """A setting's value alone, as it stands along an axis."""
    if isinstance(value, str):
        return USUAL_SPELLINGS.get(value, value) if name in ("model", "activation") else value
    if name == "seed":
        return str(value)
    if name == "train_fraction":
        return localised(f"{100 * value:.4g}%")
    if isinstance(value, int):
        return localised(f"{value:,}")
    return localised(np.format_float_positional(value, 4, fractional=False, trim="-"))


# Figures and tables of many runs, which are in English, also tell runs apart by these.
OTHER_NOUNS = {"steps": "number of steps", "checkpoint_every": "checkpoint spacing"}
BRIEF_NOUNS = {"modulus": "p", "train_fraction": "share", "weight_decay": "decay", "lr": "lr"}
# For these, None is a value. For the others it means that the source does not say.
NONE_IS_A_VALUE = {"method": "no method", "batch_size": "full", "checkpoint_every": "default"}


def noun(name: str) -> str:
    return SETTINGS[name].noun if name in SETTINGS else OTHER_NOUNS.get(name, name.replace("_", " "))


def axis_name(name: str) -> str:
    """As it is written before a value or along an axis."""
    return noun(name).removeprefix("number of ")


def value_alone(name: str, value: Any) -> str:
    if value is None:
        return NONE_IS_A_VALUE.get(name, "unknown")
    if isinstance(value, bool):
        return "on" if value else "off"
    return written(name, value)


def value_with_name(name: str, value: Any, brief: bool = False) -> str:
    """For a legend: "weight decay 1", or "decay 1" if `brief`. A value that is a word needs no name."""
    if isinstance(value, str) or name == "method":
        return value_alone(name, value)
    before = BRIEF_NOUNS.get(name, axis_name(name)) if brief else axis_name(name)
    return f"{before} {value_alone(name, value)}"
