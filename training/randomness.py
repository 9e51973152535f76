"""Keeps grokfilm's own draws from changing those of the program that calls it."""

import random
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

CPU = torch.device("cpu")


@contextmanager
def random_states_kept(device: torch.device = CPU) -> Iterator[None]:
    """A user's model may draw from any of the three usual generators. The caller gets them back unchanged."""
    python_state, numpy_state = random.getstate(), np.random.get_state()
    if device.type == "cpu":
        torch_state = torch.random.fork_rng(devices=[])
    else:
        torch_state = torch.random.fork_rng(devices=[device.index or 0], device_type=device.type)
    try:
        with torch_state:
            yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)
