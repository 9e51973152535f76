"""A user's model: loading it from the file that `--model` names, and calling it on pairs.

This is the only place where grokfilm runs a file of the user's as a model.
"""

import importlib.util
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from ..core.errors import UserError
from ..core.freshness import digest
from ..core.own_code import own_files
from .user_files import model_address

LogitsFunction = Callable[[Any, Tensor, Tensor], Any]
"""logits(model, a, b) gives [pair, answer] for two vectors of numbers."""
HOW_TO_CALL = (
    "Say how to call it with a function logits(model, a, b) that gives a row of logits for each pair: "
    "in the model's file, or as the Recorder's `logits`."
)

_users_files: set[str] = set()
"""Those of every model that has been loaded."""


@dataclass(frozen=True)
class UserModel:
    name: str
    """file.py:Name, without the path to the file."""
    path: Path
    factory: Callable[[], object]
    logits: LogitsFunction | None

    @classmethod
    def load(cls, address: str) -> "UserModel":
        path, name = model_address(address)
        _forget_neighbours(path)
        # A name of its own, since dataclasses and copying look a class up by its module.
        spec = importlib.util.spec_from_file_location(f"_user_{digest(bytes(path))}", path)
        assert spec and spec.loader
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        with _beside(path), users_code(f"Running {path.name}"):
            # Not the loader's own way, which would write a __pycache__ and may trust a stale one.
            exec(compile(path.read_bytes(), path, "exec"), vars(module))
        factory = getattr(module, name, None)
        if not callable(factory):
            raise UserError(f"{path.name} has no class or function {name}. Write {path.name}:ItsName.")
        logits = getattr(module, "logits", None)
        return cls(f"{path.name}:{name}", path, factory, logits if callable(logits) else None)

    def build(self) -> nn.Module:
        cure = "Name a class or function that takes no arguments and gives the model."
        with _beside(self.path), users_code(f"Calling {self.name}()", cure):
            model = self.factory()
        if not isinstance(model, nn.Module):
            raise UserError(f"{self.name}() gives a {type(model).__name__}, not a torch.nn.Module. {cure}")
        return model


def read_logits(
    model: Any, a: Tensor, b: Tensor, modulus: int, logits: LogitsFunction | None = None
) -> Tensor:
    """[pair, output]. Without `logits`, the model gets the tokens `a b =` and is read at the last."""
    found = logits(model, a, b) if logits else model(torch.stack([a, b, torch.full_like(a, modulus)], dim=1))
    if isinstance(found, Mapping):
        found = found.get("logits")
    elif isinstance(found, tuple | list) and found:
        found = found[0]
    if not isinstance(found, Tensor):
        raise UserError(f"The model gives a {type(found).__name__}, not a tensor. {HOW_TO_CALL}")
    rows = found[:, -1] if found.ndim == 3 else found
    if rows.ndim != 2 or rows.shape[0] != a.shape[0] or rows.shape[1] < modulus:
        raise UserError(
            f"For {a.shape[0]} pairs the model gives shape {tuple(found.shape)}, where modulus {modulus} "
            f"calls for ({a.shape[0]}, {modulus}). Check the modulus. {HOW_TO_CALL}"
        )
    return rows


@contextmanager
def users_code(doing: str, cure: str = "") -> Iterator[None]:
    """Turns whatever the user's code raises into a message."""
    try:
        yield
    except UserError:
        raise
    except (Exception, SystemExit) as error:
        first: BaseException = error
        while first.__cause__:
            first = first.__cause__
        cause = str(first).strip().partition("\n")[0][:300].rstrip(".")
        raise UserError(f"{doing} failed with {type(first).__name__}: {cause}. {cure}".strip()) from error


def _forget_neighbours(path: Path) -> None:
    """Python keeps a module once it is imported, though it may since be edited, or be another model's."""
    _users_files.update(map(str, list(own_files(path))[1:]))
    modules = dict(sys.modules)
    files = {name: getattr(module, "__dict__", {}).get("__file__") for name, module in modules.items()}
    stale = {name.partition(".")[0] for name, file in files.items() if file in _users_files}
    # The running program may lie beside the model too.
    stale -= {"__main__", "grokfilm"}
    for name in modules:
        if name.partition(".")[0] in stale:
            del sys.modules[name]
    importlib.invalidate_caches()


@contextmanager
def _beside(path: Path) -> Iterator[None]:
    """Lets the file import its neighbours, as it could if it were run as a script."""
    sys.path.insert(0, str(path.parent))
    # Python would trust a __pycache__ after an edit within the same second.
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        yield
    finally:
        sys.dont_write_bytecode = before
        sys.path.remove(str(path.parent))
