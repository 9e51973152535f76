"""Keys made from content, so that nothing stale is served and nothing fresh is made twice."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, is_dataclass
from functools import cache
from pathlib import Path

from .files import write_bytes


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def key_of(*inputs: object) -> str:
    """A key for JSON values and dataclasses."""

    def plain(value: object) -> object:
        return asdict(value) if is_dataclass(value) and not isinstance(value, type) else str(value)

    return digest(json.dumps(inputs, sort_keys=True, default=plain).encode())


@cache
def code_version(folder: Path, pattern: str = "*.py") -> str:
    """A key for the code that makes a product: editing it, or upgrading, remakes the product."""
    return key_of([file_digest(path) for path in sorted(folder.glob(pattern))])


@dataclass(frozen=True)
class Result:
    path: Path
    made: bool
    """False if it was already up to date."""


@dataclass(frozen=True)
class Product:
    """Files made together from inputs that `key` stands for. Receipts are kept in `cache`."""

    cache: Path
    files: Sequence[Path]
    key: str

    def ensure(self, make: Callable[[], object]) -> Result:
        """Call `make` unless every file is still as a call with the same key left it."""
        fresh = all(file.is_file() for file in self.files) and self._receipt().exists()
        if not fresh:
            make()
            write_bytes(self._receipt(), b"")
        return Result(self.files[0], not fresh)

    def _receipt(self) -> Path:
        # Named for content alone, so a run that is copied or moved stays fresh.
        return self.cache / "receipts" / key_of(self.key, [file_digest(file) for file in self.files])
