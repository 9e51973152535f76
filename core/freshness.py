"""Keys made from content, so that nothing stale is served and nothing fresh is made twice."""

import hashlib
import json
from dataclasses import asdict, is_dataclass
from functools import cache
from pathlib import Path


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
