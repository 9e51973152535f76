"""What the user may say about a source."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ...core.errors import UserError, as_choice, as_number
from ...core.files import user_path
from ...training.operations import OPERATIONS
from ...training.settings import LIMITS

SHUFFLES = ("python", "torch")


@dataclass(frozen=True)
class ImportOptions:
    """Needed only for what the source neither states nor proves by its logged losses."""

    operation: str | None = None
    """add, subtract or multiply."""
    split_seed: int | None = None
    """The seed of the shuffle that chose the training pairs."""
    train_fraction: float | None = None
    """The share of the pairs that were trained on."""
    shuffle: str | None = None
    """python for the paper's random.shuffle, or torch for torch.randperm."""
    split: Path | None = None
    """Any other split: a .npy or text file of the training pairs, as indices p·a + b or rows of a and b."""
    step: int | None = None
    """The step of a lone checkpoint."""
    lr: float | None = None
    """The learning rate that was used, for the film to quote."""
    weight_decay: float | None = None
    """The weight decay that was used, for the film to quote."""

    def __post_init__(self) -> None:
        limits = LIMITS | {"split_seed": LIMITS["seed"], "step": (0, LIMITS["steps"][1])}
        for name, value in self.given().items():
            if name in limits:
                value = as_number(name, value, *limits[name])
            elif name == "split":
                value = user_path(value)
            else:
                value = as_choice(name, value, SHUFFLES if name == "shuffle" else OPERATIONS)
            object.__setattr__(self, name, value)
        if self.split and self.given().keys() & {"split_seed", "train_fraction", "shuffle"}:
            raise UserError(
                "--split gives the whole split. Leave out --split-seed, --train-fraction, --shuffle."
            )

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}


def as_flags(options: dict[str, Any]) -> str:
    return " ".join(f"--{name.replace('_', '-')} {value}" for name, value in options.items())


NO_OPTIONS = ImportOptions()
