"""What the pass over the checkpoints settled, kept beside its arrays."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

FILE = "selection.json"


@dataclass(frozen=True)
class Selection:
    keys: Sequence[int] = ()
    """Strongest first."""
    source: str = "logits"
    """The spectrum that they were taken from."""
    control: int | None = None
    controls: Sequence[int] = ()
    neurons: Sequence[int] = ()
    """Those featured by rule."""
    sampled: Sequence[int] = ()
    """The steps at which the dear measures were taken."""

    def save(self, folder: Path) -> None:
        (folder / FILE).write_text(json.dumps(asdict(self)))

    @classmethod
    def read(cls, folder: Path) -> "Selection":
        return cls(**json.loads((folder / FILE).read_bytes()))
