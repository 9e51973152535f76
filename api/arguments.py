"""What the functions accept: a run as a folder or an `Analysis`, and options as plain keywords."""

import os
from collections.abc import Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, TypeVar

from ..analysis.choices import Choices
from ..analysis.results import Analysis
from ..core.errors import check_choice
from ..core.files import user_path

Options = TypeVar("Options")
Folder = str | Path
RunLike = str | Path | Analysis

# Options that may name a file. Some take a built-in name too, such as theme="light".
FILE_OPTIONS = (
    "chapter",
    "config",
    "font",
    "log",
    "logo",
    "model",
    "script",
    "split",
    "table",
    "theme",
    "voice",
)
BUILT_IN_NAMES = ("dark", "light", "none", "auto")


def folder_of(run: RunLike) -> Path:
    return run.folder if isinstance(run, Analysis) else user_path(run)


def choices_of(run: RunLike, choices: Choices) -> Choices:
    """An analysis brings the choices that it was made with."""
    return choices.over(run.choices) if isinstance(run, Analysis) else choices


def field_names(options: Any) -> list[str]:
    return [field.name for field in fields(options)]


def with_keywords(options: Options, keywords: Mapping[str, Any]) -> Options:
    """`options`, with the fields that `keywords` name set to their values."""
    for name in keywords:
        check_choice("option", name, field_names(options))
    return replace(options, **keywords) if keywords else options  # type: ignore[type-var]


def options_and_choices(
    run: RunLike, options: Options, choices: Choices, keywords: Mapping[str, Any]
) -> tuple[Options, Choices]:
    """Each keyword goes to whichever of the two has a field of its name."""
    for name in keywords:
        check_choice("option", name, [*field_names(options), *field_names(choices)])
    own = {name: value for name, value in keywords.items() if name in field_names(options)}
    chosen = {name: value for name, value in keywords.items() if name not in own}
    return with_keywords(options, own), choices_of(run, with_keywords(choices, chosen))


def file_in(value: str | Path) -> Path:
    """The file that an option names. A class in it may follow, as in model.py:Model."""
    file, colon, _ = str(value).rpartition(":")
    return user_path(file if colon and file.endswith(".py") else value)


def found_from(folder: Path, option: str, value: Any) -> Any:
    """`value` as a whole path, if it names a file as seen from `folder`, and otherwise unchanged."""
    if isinstance(value, list | tuple):
        return tuple(found_from(folder, option, each) for each in value)
    if not isinstance(value, str | Path) or str(value) in ("", *BUILT_IN_NAMES):
        return value
    # os.path takes any text, even one that is too long for a name. Only a voice may be a folder.
    is_there = os.path.exists if option == "voice" else os.path.isfile
    return str((folder / user_path(value)).absolute()) if is_there(folder / file_in(value)) else value


def with_tuples(value: Any) -> Any:
    """JSON and TOML have lists where the options have tuples."""
    return tuple(map(with_tuples, value)) if isinstance(value, list) else value
