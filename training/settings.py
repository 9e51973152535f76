"""The recipe of a run. The defaults are those of Nanda et al. (2023)."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict

from ..core.errors import UserError, as_choice, as_number, check_choice
from ..core.files import in_words, read_keys
from .operations import OPERATIONS, is_prime

LIMITS: dict[str, tuple[float, float]] = {
    "seed": (0, 2**32 - 1),
    "steps": (1, 1_000_000),
    "modulus": (7, 509),
    "train_fraction": (0.05, 0.95),
    "weight_decay": (0.0, 100.0),
    "lr": (1e-6, 1.0),
    "d_model": (8, 1024),
    "heads": (1, 16),
    "neurons": (8, 4096),
}
MAX_CHECKPOINTS = 100_000
MAX_ACTIVATIONS = 2**28
# What a laptop of 8 GB can spare.
MAX_MEMORY = 6_000_000_000

# (up to this step, gap). Memorisation is over in a few hundred steps, so the start is denser.
# The gaps do not depend on the run's length, so an extended run matches one trained in one go.
DENSE_START = ((20, 1), (50, 2), (200, 5), (500, 10))
USUAL_GAP = 25


@dataclass(frozen=True)
class Settings:
    seed: int = 0
    steps: int = 20_000
    modulus: int = 113
    operation: str = "add"
    train_fraction: float = 0.3
    weight_decay: float = 1.0
    lr: float = 1e-3
    d_model: int = 128
    heads: int = 4
    neurons: int = 512
    precision: str = "float32"
    checkpoint_every: int | None = None

    def __post_init__(self) -> None:
        for name, (low, high) in LIMITS.items():
            object.__setattr__(self, name, as_number(name, getattr(self, name), low, high))
        for name, valid in (("operation", OPERATIONS), ("precision", ["float32", "bfloat16"])):
            object.__setattr__(self, name, as_choice(name, getattr(self, name), valid))
        if self.operation == "multiply" and not is_prime(self.modulus):
            nearest = min(filter(is_prime, range(7, 510)), key=lambda p: abs(p - self.modulus))
            raise UserError(f"multiply needs a prime modulus, such as {nearest}, not {self.modulus}.")
        if self.checkpoint_every is not None:
            gap = as_number("checkpoint_every", self.checkpoint_every, *LIMITS["steps"])
            object.__setattr__(self, "checkpoint_every", gap)
        if self.d_model % self.heads:
            raise UserError(f"d_model ({self.d_model}) must be a multiple of heads ({self.heads}).")
        if self.steps // (self.checkpoint_every or USUAL_GAP) > MAX_CHECKPOINTS:
            raise UserError(f"A run holds at most {MAX_CHECKPOINTS:,} checkpoints. Raise checkpoint_every.")
        if self.modulus**2 * self.neurons > MAX_ACTIVATIONS:
            raise UserError(f"modulus² × neurons must be at most {MAX_ACTIVATIONS:,}. Lower one of them.")

    def checkpoint_steps(self) -> list[int]:
        stages = () if self.checkpoint_every else DENSE_START
        steps, start = [], 0
        for until, gap in (*stages, (self.steps, self.checkpoint_every or USUAL_GAP)):
            steps += range(start, min(until, self.steps), gap)
            start = until
        return [*steps, self.steps]

    def check_memory(self) -> None:
        """For a new run; one that is stored always opens. The estimate is fitted to the largest models."""
        p = self.modulus
        analysis, ablations = 7 * self.neurons + 11 * p + 17 * self.d_model, 36 * p
        if (needed := 400_000_000 + p**2 * max(analysis, ablations)) > MAX_MEMORY:
            raise UserError(
                f"This model needs about {in_words(needed)} of memory to analyse, and the limit is "
                f"{in_words(MAX_MEMORY)}. Lower modulus, d_model or neurons."
            )

    def weight_shapes(self) -> dict[str, tuple[int, ...]]:
        """The paper's names and shapes, in the order in which the initial weights are drawn."""
        tokens, d = self.modulus + 1, self.d_model
        per_head = (self.heads, d // self.heads, d)
        return {
            "W_E": (d, tokens),
            "W_pos": (3, d),
            "W_K": per_head,
            "W_Q": per_head,
            "W_V": per_head,
            "W_O": (d, d),
            "W_in": (self.neurons, d),
            "b_in": (self.neurons,),
            "W_out": (d, self.neurons),
            "b_out": (d,),
            "W_U": (d, tokens),
        }


class TrainOptions(TypedDict, total=False):
    """What the user may ask for. The rest comes from the existing run, or else from the paper."""

    seed: int
    """Seeds the split and the initial weights. [default: 0]"""
    steps: int
    """Updates to make. A larger number extends a run. [default: 20000]"""
    modulus: int
    """The p of (a + b) mod p. [default: 113]"""
    operation: str
    """add, subtract, multiply, or random for labels with no rule. [default: add]"""
    train_fraction: float
    """The share of the pairs to train on. [default: 0.3]"""
    weight_decay: float
    """[default: 1]"""
    lr: float
    """Learning rate. [default: 0.001]"""
    d_model: int
    """Width of the residual stream. [default: 128]"""
    heads: int
    """[default: 4]"""
    neurons: int
    """Width of the MLP. [default: 512]"""
    precision: str
    """float32, or bfloat16 for the largest product. [default: float32]"""
    checkpoint_every: int
    """Steps between checkpoints. [default: 25, and closer at the start]"""
    device: str
    """auto, cpu, cuda, cuda:N or mps. [default: auto]"""


def gather_options(config: Path | None, options: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that the user asked for: those in a TOML file, overridden by `options`."""
    valid = list(TrainOptions.__annotations__)
    asked = read_keys(config, "setting", valid) if config else {}
    for name in options:
        check_choice("setting", name, valid)
    return asked | {name: value for name, value in options.items() if value is not None}
