"""What the user may ask of training: options, a TOML file and a preset, gathered into settings."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..core.errors import as_choice, check_choice
from ..core.files import read_keys, user_path
from .presets import PRESETS
from .settings import Settings, TrainOptions, names_a_file

# A preset says nothing of these.
NOT_THE_RECIPE = ("seed", "method", "precision", "checkpoint_every", "until_settled", "table")


def gather_options(config: Path | None, options: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that the user asked for: those in a TOML file, overridden by `options`."""
    valid = list(TrainOptions.__annotations__)
    asked = _read_config(config, valid) if config else {}
    for name in options:
        check_choice("setting", name, valid)
    return asked | {name: value for name, value in options.items() if value is not None}


def with_preset(asked: Mapping[str, Any]) -> dict[str, Any]:
    """A preset is a whole recipe, so it leaves nothing to be inherited from a run that it replaces."""
    own = dict(asked)
    if "preset" not in own:
        return own
    preset = PRESETS[as_choice("preset", own.pop("preset"), PRESETS)]
    paper = {name: value for name, value in asdict(Settings()).items() if name not in NOT_THE_RECIPE}
    return paper | preset | own


def _read_config(config: Path, valid: list[str]) -> dict[str, Any]:
    """The files that it names are looked for beside it."""
    asked = read_keys(config, "setting", valid)

    def beside(name: str) -> str:
        return str(user_path(config).parent / user_path(name))

    def model_beside(model: Any) -> Any:
        return beside(model) if names_a_file(model) else model

    if isinstance(asked.get("table"), str):
        asked["table"] = beside(asked["table"])
    if "model" in asked:
        model = asked["model"]
        asked["model"] = list(map(model_beside, model)) if isinstance(model, list) else model_beside(model)
    return asked
