"""What the user may say about a source."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ...core.errors import UserError, as_choice, as_number
from ...core.files import user_path
from ...training.settings import CHOICES, LIMITS

SHUFFLES = ("python", "torch", "numpy", "numpy-rng")
NO_SPLIT = Path("none")
OTHER_LOSS = "other"
FILES = ("split", "log", "table")


@dataclass(frozen=True)
class ImportOptions:
    """Needed only for what the source neither states nor proves by its logged losses."""

    operation: str | None = None
    """add, subtract, multiply, or any other that `grokfilm train` knows."""
    split_seed: int | None = None
    """The seed of the shuffle that chose the training pairs."""
    train_fraction: float | None = None
    """The share of the pairs that were trained on."""
    shuffle: str | None = None
    """python (random.shuffle), torch (randperm), numpy (np.random.seed) or numpy-rng (default_rng)."""
    split: Path | None = None
    """Any other split: a .npy or text file of the training pairs. Or none, if the split is lost."""
    step: int | None = None
    """The step of a lone checkpoint."""
    lr: float | None = None
    """The learning rate that was used, for the film to quote."""
    weight_decay: float | None = None
    """The weight decay that was used, for the film to quote."""
    model: str | None = None
    """For any network but the paper's: model.py:Model, a class or function that takes no arguments."""
    modulus: int | None = None
    """The p of (a + b) mod p. Needed with --model."""
    log: Path | None = None
    """A CSV or JSON Lines file of losses and other curves."""
    embedding: str | None = None
    """With --model: the name of the weight that embeds the numbers. [default: found by itself]"""
    neurons: int | str | None = None
    """With --model: the layer of neurons, by its number from 1 or a module's name. [default: the last]"""
    heads: int | None = None
    """The attention heads, which TransformerLens 4's tensors do not show."""
    table: Path | None = None
    """Your own answers: a CSV file with the columns a, b and answer."""
    pairs: str | None = None
    """The pairs in the table: all, b-nonzero or a-le-b."""
    loss: str | None = None
    """What the log's losses are: cross-entropy, squared-error, or other, which is not checked."""
    method: str | None = None
    """Your name for this way of training, such as Grokfast."""
    seed: int | None = None
    """The seed that was used, to tell a method's runs apart."""

    def __post_init__(self) -> None:
        limits = LIMITS | {"split_seed": LIMITS["seed"], "step": (0, LIMITS["steps"][1])}
        choices = CHOICES | {"shuffle": SHUFFLES, "loss": (*CHOICES["loss"], OTHER_LOSS)}
        for name, value in self.given().items():
            if name == "neurons":
                value = int(value) if str(value).isdecimal() else str(value)
            elif name in limits:
                value = as_number(name, value, *limits[name])
            elif name in choices:
                value = as_choice(name, value, choices[name])
            else:
                value = user_path(value) if name in FILES else str(value)
            object.__setattr__(self, name, value)
        if self.split and self.given().keys() & {"split_seed", "train_fraction", "shuffle"}:
            raise UserError(
                "--split gives the whole split. Leave out --split-seed, --train-fraction, --shuffle."
            )
        if not self.model and self.given().keys() & {"embedding", "neurons"}:
            raise UserError("--embedding and --neurons go with --model. The paper's model has one of each.")
        if self.table and self.operation not in (None, "table"):
            raise UserError("--table gives the answers. Leave out --operation.")

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}


def as_flags(options: dict[str, Any]) -> str:
    return " ".join(f"--{name.replace('_', '-')} {value}" for name, value in options.items())


NO_OPTIONS = ImportOptions()
