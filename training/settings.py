"""The recipe of a run. The defaults are those of Nanda et al. (2023)."""

import math
from dataclasses import dataclass
from typing import TypedDict

from ..core.errors import UserError, as_choice, as_number, check_flag
from ..core.files import in_words
from .operations import OPERATIONS, modulus_fault
from .task import PAIRS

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
    "layers": (1, 8),
}
OPTIONAL_LIMITS = {"checkpoint_every": LIMITS["steps"], "batch_size": (1, 509**2)}
CHOICES = {
    "operation": OPERATIONS,
    "pairs": PAIRS,
    "precision": ("float32", "bfloat16"),
    "activation": ("relu", "gelu", "silu", "quadratic"),
    "loss": ("cross-entropy", "squared-error"),
}
# The settings that shape each built-in model. A user's model has none of them.
MODELS = {
    "transformer": ("d_model", "heads", "neurons", "layers", "layer_norm", "activation"),
    "mlp": ("neurons", "layers", "layer_norm", "activation"),
}
MAX_CHECKPOINTS = 100_000
MAX_ACTIVATIONS = 2**28
# What a laptop of 8 GB can spare.
MAX_MEMORY = 6_000_000_000
# Python and its libraries.
BASE_MEMORY = 500_000_000

# (up to this step, gap). Memorisation is over in a few hundred steps, so the start is denser.
# The gaps do not depend on the run's length, so an extended run matches one trained in one go.
DENSE_START = ((20, 1), (50, 2), (200, 5), (500, 10))
USUAL_GAP = 25
BETAS = (0.9, 0.98)
WARM_UP_STEPS = 10


def names_a_file(model: object) -> bool:
    return isinstance(model, str) and ".py" in model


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
    pairs: str = "all"
    table: str | None = None
    """The name of the user's file of answers, without the path to it. The answers are stored in the run."""
    model: str = "transformer"
    """One of `MODELS`, or the user's file.py:Name, without the path to it."""
    layers: int = 1
    layer_norm: bool = False
    activation: str = "relu"
    batch_size: int | None = None
    """None for all the training pairs at once."""
    loss: str = "cross-entropy"
    method: str | None = None
    """The user's name for this recipe, for legends and tables. It does not change the training."""
    until_settled: bool = False
    """Training may end before `steps`, once the run has settled."""

    def __post_init__(self) -> None:
        self._tidy()
        if fault := modulus_fault(self.operation, self.modulus):
            raise UserError(fault)
        if self.d_model % self.heads:
            raise UserError(f"d_model ({self.d_model}) must be a multiple of heads ({self.heads}).")
        if self.steps // (self.checkpoint_every or USUAL_GAP) > MAX_CHECKPOINTS:
            raise UserError(f"A run holds at most {MAX_CHECKPOINTS:,} checkpoints. Raise checkpoint_every.")
        if self.modulus**2 * self.neurons > MAX_ACTIVATIONS:
            raise UserError(f"modulus² × neurons must be at most {MAX_ACTIVATIONS:,}. Lower one of them.")

    def _tidy(self) -> None:
        """Check each value, and give it its one spelling."""

        def put(name: str, value: object) -> None:
            object.__setattr__(self, name, value)

        for name, (low, high) in (LIMITS | OPTIONAL_LIMITS).items():
            if name in LIMITS or getattr(self, name) is not None:
                put(name, as_number(name, getattr(self, name), low, high))
        for name, valid in CHOICES.items():
            put(name, as_choice(name, getattr(self, name), valid))
        for name in ("layer_norm", "until_settled"):
            check_flag(name, getattr(self, name))
            put(name, bool(getattr(self, name)))
        for name in ("table", "method"):
            if not isinstance(getattr(self, name), str | None):
                raise UserError(f"{name} must be text, not {getattr(self, name)!r}.")
        if not names_a_file(self.model):
            put("model", as_choice("model", self.model, MODELS))
        for name in self.unused:
            put(name, getattr(Settings, name))
        if OPERATIONS[self.operation].rule is not None:
            put("table", None)
        if self.modulus == Settings.modulus:
            put("modulus", OPERATIONS[self.operation].size or self.modulus)

    @property
    def unused(self) -> tuple[str, ...]:
        """The settings that mean nothing for this model. They hold the defaults, and are never shown."""
        return tuple(name for name in MODELS["transformer"] if name not in MODELS.get(self.model, ()))

    @property
    def is_papers_model(self) -> bool:
        """Whether the network is that of Nanda et al., at any size, with the weights of `weight_shapes`."""
        kind = self.model, self.layers, self.layer_norm, self.activation
        return kind == ("transformer", 1, False, "relu")

    def checkpoint_steps(self) -> list[int]:
        stages = () if self.checkpoint_every else DENSE_START
        steps, start = [], 0
        for until, gap in (*stages, (self.steps, self.checkpoint_every or USUAL_GAP)):
            steps += range(start, min(until, self.steps), gap)
            start = until
        return [*steps, self.steps]

    def check_memory(self) -> None:
        """For a new run; one that is stored always opens."""
        if (needed := BASE_MEMORY + self.training_bytes()) > MAX_MEMORY:
            raise UserError(
                f"This model needs about {in_words(needed)} of memory to train, and the limit is "
                f"{in_words(MAX_MEMORY)}. Give a smaller batch_size, or lower modulus, d_model or neurons."
            )

    def training_bytes(self) -> int:
        """Roughly what one step holds at once."""
        pairs = int(min(self.batch_size or math.inf, self.train_fraction * self.modulus**2))
        if self.is_papers_model:
            return 4 * pairs * (2 * self.neurons + 5 * self.modulus + 30 * self.heads)
        # Only the last block of a transformer leaves out the positions of a and b.
        positions = 3 * self.layers - 2 if self.model == "transformer" else self.layers
        return 4 * pairs * (positions * (3 * self.neurons + 12 * self.d_model) + 6 * self.modulus)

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

    preset: str
    """A whole recipe: classroom, power or gromov. Other options override it."""
    seed: int
    """Seeds the split, the initial weights and the batches. [default: 0]"""
    steps: int
    """Updates to make. A larger number extends a run. [default: until it has settled, at most 20000]"""
    modulus: int
    """The p of (a + b) mod p. [default: 113]"""
    operation: str
    """add, subtract, multiply, divide, squares, quadratic, s5, or random labels. [default: add]"""
    table: str
    """A CSV file of your own answers, in place of an operation."""
    pairs: str
    """Which pairs the table has: all, b-nonzero or a-le-b. [default: all]"""
    train_fraction: float
    """The share of the pairs to train on. [default: 0.3]"""
    weight_decay: float
    """[default: 1]"""
    lr: float
    """Learning rate. [default: 0.001]"""
    batch_size: int
    """Pairs in each update. [default: all the training pairs]"""
    loss: str
    """cross-entropy or squared-error. [default: cross-entropy]"""
    model: str
    """transformer, mlp, or your own as model.py:Model. [default: transformer]"""
    layers: int
    """Blocks of the transformer, or hidden layers of the MLP. [default: 1]"""
    layer_norm: bool
    """Normalise the input of each layer. [default: off]"""
    activation: str
    """relu, gelu, silu or quadratic. [default: relu]"""
    d_model: int
    """Width of the residual stream. [default: 128]"""
    heads: int
    """[default: 4]"""
    neurons: int
    """Width of the MLP. [default: 512]"""
    method: str
    """A name for this recipe, for legends and tables."""
    precision: str
    """float32, or bfloat16 for the large products, which is faster on some processors. [default: float32]"""
    checkpoint_every: int
    """Steps between checkpoints. [default: 25, and closer at the start]"""
    device: str
    """auto, cpu, cuda, cuda:N or mps. [default: auto]"""
