"""The user's own table and models, as one command names them.

A run keeps only their names. It never says where a file is, so no run or sweep can make grokfilm run code.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ..core.errors import UserError
from ..core.files import user_path
from ..core.own_code import code_digest
from .operations import OPERATIONS, Arithmetic
from .settings import Settings, names_a_file
from .tables import read_table
from .task import Task, kept_pairs


@dataclass(frozen=True, eq=False)
class UserFiles:
    answers: np.ndarray | None = None
    """[a, b], from `--table`."""
    models: Mapping[str, str] = field(default_factory=dict)
    """For each file.py:Name, the same with the whole path."""

    def check_table(self, s: Settings) -> None:
        """That a new run could be made with it."""
        if OPERATIONS[s.operation].rule is not None:
            return
        if self.answers is None:
            raise UserError(f"A new run needs its answers. Give --table {s.table or 'answers.csv'}.")
        count = kept_pairs(Arithmetic(s.modulus, s.operation, self.answers), s.pairs).sum()
        if s.train_fraction * count < 1:
            raise UserError(f"Of {count:,} pairs, none is left to train on. Raise train_fraction.")

    def task(self, s: Settings) -> Task:
        self.check_table(s)
        labels = None if self.answers is None else self.answers.ravel()
        return Task.shuffled(s.modulus, s.train_fraction, s.seed, s.operation, s.pairs, labels)

    def model(self, s: Settings) -> str | None:
        """Where the user's model is. None for a built-in one."""
        if names_a_file(s.model) and s.model not in self.models:
            raise UserError(
                f"Training needs the model's code, which a run does not keep. Give --model {s.model} again."
            )
        return self.models.get(s.model)

    def digest(self, s: Settings) -> str | None:
        """Stands for the code in the model's file and the neighbours that it imports. None with no file."""
        return code_digest(model_address(self.models[s.model])[0]) if s.model in self.models else None


def model_address(address: str) -> tuple[Path, str]:
    file, _, name = str(address).rpartition(":")
    if not (file.endswith(".py") and name.isidentifier()):
        raise UserError(f"--model must name a file and a class in it, like model.py:Model, not {address}.")
    path = user_path(file).absolute()
    if not path.is_file():
        raise UserError(f"There is no file {file}.")
    return path, name


def take_files(asked: Mapping[str, Any]) -> tuple[dict[str, Any], UserFiles]:
    """The settings with names in place of paths, and the files. A sweep may ask for several models."""
    settings, answers, models = dict(asked), None, {}
    if "table" in asked:
        if not isinstance(asked["table"], str | Path):
            raise UserError(f"table must name one file, not {asked['table']!r}.")
        path = user_path(asked["table"])
        answers = read_table(path)
        implied = {"operation": "table", "modulus": len(answers)}
        for name, value in implied.items():
            if asked.get(name, value) != value:
                raise UserError(f"{path} decides the {name}. Leave out --{name}.")
        settings |= implied | {"table": path.name}

    def named(model: Any) -> Any:
        if not names_a_file(model):
            return model
        path, name = model_address(model)
        short, whole = f"{path.name}:{name}", f"{path}:{name}"
        if models.setdefault(short, whole) != whole:
            raise UserError(f"Two models are both called {short}. Rename one of the files.")
        return short

    if "model" in asked:
        model = asked["model"]
        is_several = isinstance(model, Iterable) and not isinstance(model, str)
        settings["model"] = list(map(named, model)) if is_several else named(model)
    return settings, UserFiles(answers, models)


NO_FILES = UserFiles()
