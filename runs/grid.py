"""Every combination of several values for some settings, and the folder that each run gets."""

import json
import math
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import islice, product
from pathlib import Path
from typing import Any, TypedDict

import numpy as np

from ..core.errors import UserError, check_choice
from ..core.files import write_bytes
from ..training.settings import Settings

GRID = "sweep.json"
MAX_RUNS = 1000
# The runs of a sweep have the length that is asked for, so that their curves can be averaged.
PAPER = {name: value for name, value in asdict(Settings()).items() if name != "until_settled"}
# How settings are spelt in a folder's name. Changing one would lose sight of finished runs.
TAGS = {
    "modulus": "p",
    "operation": "",
    "train_fraction": "frac",
    "weight_decay": "wd",
    "d_model": "d",
    "precision": "",
    "checkpoint_every": "every",
    "pairs": "",
    "table": "",
    "model": "",
    "activation": "",
    "batch_size": "batch",
    "loss": "",
}
YES_OR_NO = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class GridOptions(TypedDict, total=False):
    """`TrainOptions`, with one value or several for each setting."""

    preset: str
    seed: int | str | Iterable[int | str]
    """A string such as "0-4" is a range with both ends."""
    steps: int | Iterable[int]
    modulus: int | Iterable[int]
    operation: str | Iterable[str]
    table: str
    pairs: str | Iterable[str]
    train_fraction: float | Iterable[float]
    weight_decay: float | Iterable[float]
    lr: float | Iterable[float]
    batch_size: int | Iterable[int]
    loss: str | Iterable[str]
    model: str | Iterable[str]
    layers: int | Iterable[int]
    layer_norm: bool | Iterable[bool]
    activation: str | Iterable[str]
    d_model: int | Iterable[int]
    heads: int | Iterable[int]
    neurons: int | Iterable[int]
    method: str
    precision: str | Iterable[str]
    checkpoint_every: int | Iterable[int]
    device: str


@dataclass(frozen=True)
class Grid:
    values: Mapping[str, list[Any]]
    """By setting. One that is left out has the paper's value."""

    @classmethod
    def saved(cls, folder: Path) -> "Grid":
        path = folder / GRID
        if not path.exists():
            return cls({})
        try:
            return cls({}).changed(json.loads(path.read_bytes()))
        except (ValueError, AttributeError, UserError):
            raise UserError(f"{path} is damaged. Delete it and give the grid again; the runs stay.") from None

    def save(self, folder: Path) -> None:
        write_bytes(folder / GRID, json.dumps(self.values, indent=1).encode())

    def changed(self, asked: Mapping[str, object]) -> "Grid":
        """With these settings' values in place of its own."""
        values = {**self.values, **{name: values_of(name, given) for name, given in asked.items()}}
        if (count := math.prod(map(len, values.values()))) > MAX_RUNS:
            raise _too_many(f"this grid has {count:,}")
        return Grid(values)

    @property
    def swept(self) -> list[str]:
        """The settings with several values, the seed last."""
        return [name for name in self._order if len(self.values[name]) > 1]

    @property
    def _order(self) -> list[str]:
        return sorted((name for name in PAPER if name in self.values), key=lambda name: name == "seed")

    @cached_property
    def runs(self) -> dict[str, Settings]:
        """By the name of the run's folder."""
        recipes = []
        for combination in product(*(self.values[name] for name in self._order)):
            chosen = dict(zip(self._order, combination, strict=True))
            try:
                recipes.append(Settings(**chosen))
            except UserError as error:
                where = ", ".join(f"{name} {chosen[name]}" for name in self.swept if name != "seed")
                raise UserError(f"With {where}: {error}" if where else str(error)) from None
        longest = max(recipe.steps for recipe in recipes)
        return {_name(recipe, recipe.steps < longest): recipe for recipe in recipes}


def _name(settings: Settings, is_shorter: bool) -> str:
    """From the run's own settings, so that it is the same in any wider grid.

    The grid's longest runs do not name their length, so that asking for more steps extends them.
    """
    named = [name for name in PAPER if name not in ("seed", "steps", "method")]
    own = {name: getattr(settings, name) for name in named if getattr(settings, name) != PAPER[name]}
    own |= {"steps": settings.steps} if is_shorter else {}
    own |= {"seed": settings.seed}
    return "_".join(_tag(name, value) for name, value in own.items())


def _tag(name: str, value: object) -> str:
    if value is True:
        return name.replace("_", "")
    # A file's name may have characters that a folder's cannot, such as the colon of model.py:Model.
    return TAGS.get(name, name) + re.sub(r"[^\w.+-]", "-", str(value).removesuffix(".0"))


def values_of(name: str, given: object) -> list[Any]:
    """A setting's different values, from one or several. `Settings` judges each."""
    check_choice("setting", name, PAPER)
    several = given if isinstance(given, Iterable) and not isinstance(given, str | Mapping) else [given]
    values = list(islice((value for item in several for value in _read(name, item)), MAX_RUNS + 1))
    if not values:
        raise UserError(f"{name} has no values. Give it one or more, or leave it out.")
    if name in ("table", "method") and len(values) > 1:
        raise UserError(f"A sweep has one {name}. Give each {name} a sweep of its own.")
    if len(values) > MAX_RUNS:
        raise _too_many(f"{name} alone has more values than that")
    return [value for place, value in enumerate(values) if value not in values[:place]]


def _read(name: str, item: object) -> Iterable[object]:
    if isinstance(item, np.generic):
        item = item.item()
    if isinstance(item, float):
        # So that 0.1 + 0.2 from a script is the run that 0.3 names.
        return [float(f"{item:.12g}")]
    if not isinstance(item, str) or name in ("table", "model", "method"):
        return [item]
    if name == "layer_norm":
        return [YES_OR_NO.get(item.casefold(), item)]
    if "," in item:
        raise UserError(f"{name} cannot be {item!r}. Give values one by one, with no commas inside them.")
    if name == "seed" and (ends := re.fullmatch(r"(\d{1,12})\s*(?:-|–|\.\.)\s*(\d{1,12})", item)):
        if int(ends[1]) > int(ends[2]):
            raise UserError(f"The seed range {item} runs backwards. Write {ends[2]}-{ends[1]}.")
        return range(int(ends[1]), int(ends[2]) + 1)
    for kind in (int, float):
        with suppress(ValueError):
            return _read(name, kind(item))
    return [item]


def _too_many(found: str) -> UserError:
    return UserError(f"A sweep has at most {MAX_RUNS:,} runs, and {found}. Split it between folders.")
