"""What the user may choose about an analysis. Anything left as None is chosen by rule."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from ..core.errors import UserError
from ..core.files import write_bytes
from ..runs.extras import CHOICES_FILE


@dataclass(frozen=True)
class Choices:
    sum: tuple[int, int] | None = None
    """The pair that the pictures follow."""
    neurons: tuple[int, ...] | None = None
    """The neurons whose plaids are shown."""
    frequencies: tuple[int, ...] | None = None
    """The clocks that are shown. The key frequencies themselves do not change."""
    reference: int | None = None
    """The step that fixes key frequencies and clock planes; the nearest checkpoint is used."""
    boundaries: tuple[int, ...] | None = None
    """The ends of memorisation, circuit formation and cleanup, or of the first one or two."""

    def __post_init__(self) -> None:
        # Lists and numpy's numbers are welcome, and must give the same key as plain tuples.
        for name, value in asdict(self).items():
            is_list = value is not None and name != "reference"
            plain = np.array(value, ndmin=int(is_list)).tolist()
            object.__setattr__(self, name, tuple(plain) if isinstance(plain, list) else plain)

    def over(self, earlier: "Choices") -> "Choices":
        return replace(earlier, **{name: value for name, value in asdict(self).items() if value is not None})

    def save(self, folder: Path) -> None:
        write_bytes(folder / CHOICES_FILE, json.dumps(asdict(self)).encode())

    @classmethod
    def saved(cls, folder: Path) -> "Choices":
        if not (folder / CHOICES_FILE).exists():
            return cls()
        try:
            return cls(**json.loads((folder / CHOICES_FILE).read_bytes()))
        except (ValueError, TypeError):
            raise UserError(
                f"{folder / CHOICES_FILE} is damaged. Run: grokfilm analyse {folder} --reset"
            ) from None


BY_RULE = Choices()
