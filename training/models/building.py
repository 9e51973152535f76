"""Makes the module that the settings name, with its seeded initial weights."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from ..randomness import random_states_kept
from ..settings import Settings
from ..user_model import LogitsFunction, UserModel
from .mlp import MLP
from .transformer import Transformer

BUILT_IN = {"transformer": Transformer, "mlp": MLP}


@dataclass(frozen=True)
class BuiltModel:
    module: nn.Module
    logits: LogitsFunction | None = None
    """How to call it, if not on the tokens `a b =`."""


def build_model(settings: Settings, address: str | None = None) -> BuiltModel:
    """`address` is the user's file.py:Name, with its path."""
    with _seeded(settings.seed):
        if address is None:
            return BuiltModel(BUILT_IN[settings.model](settings))
        users = UserModel.load(address)
    # Seeded anew, since many files set a seed of their own as they are loaded.
    with _seeded(settings.seed):
        return BuiltModel(users.build(), users.logits)


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    with random_states_kept():
        random.seed(seed)
        np.random.seed(seed)
        torch.default_generator.manual_seed(seed)
        yield
