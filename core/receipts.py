"""Receipts, which say what a file was made from and whether it is still as it was made."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from .files import write_bytes
from .freshness import file_digest, key_of

CACHE = "cache"
RECEIPTS = f"{CACHE}/receipts"


@dataclass(frozen=True)
class Receipt:
    """For one file, or one folder of files."""

    name: str
    """Its path, from the run's folder if it lies inside, so that a copied or moved run stays fresh."""
    key: str
    weights: str
    """The identity of the run that it shows. Empty for a poster or caption, which follows its main file."""
    content: str
    stamp: str
    """Sizes and times. While they are unchanged, the content is not read again."""

    @classmethod
    def read(cls, path: Path) -> "Receipt | None":
        try:
            return cls(**json.loads(path.read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            return None

    @classmethod
    def find(cls, run: Path, file: Path) -> "Receipt | None":
        return cls.read(run / RECEIPTS / key_of(name_within(run, file)))

    @classmethod
    def of(cls, run: Path, file: Path, key: str, weights: str) -> "Receipt":
        """For the file as it is now."""
        return cls(name_within(run, file), key, weights, content_of(file), _stamp(file))

    def save(self, run: Path) -> None:
        write_bytes(run / RECEIPTS / key_of(self.name), json.dumps(asdict(self)).encode())

    def holds(self, run: Path) -> bool:
        """Whether the file is there, and neither damaged nor changed by anyone else."""
        file = run / self.name
        if not file.exists():
            return False
        if self.stamp != _stamp(file):
            if self.content != content_of(file):
                return False
            replace(self, stamp=_stamp(file)).save(run)
        return True


def name_within(run: Path, file: Path) -> str:
    """The path from the run's folder, or the whole path of a file that lies elsewhere."""
    run, file = run.resolve(), file.parent.resolve() / file.name
    return (file.relative_to(run) if file.is_relative_to(run) else file).as_posix()


def content_of(path: Path, name: str | None = None) -> str:
    """A digest of a file or folder. `name` is the name that a temporary file is about to get."""
    if not path.is_dir():
        return key_of([(name or path.name, file_digest(path))])
    return key_of([(part.relative_to(path).as_posix(), file_digest(part)) for part in _parts(path)])


def _parts(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    # The Finder leaves hidden files of its own in any folder that it shows.
    parts = (part for part in path.rglob("*") if not part.name.startswith((".DS_Store", "._")))
    return sorted(part for part in parts if part.is_file())


def _stamp(path: Path) -> str:
    stats = map(Path.stat, _parts(path))
    return key_of([(stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for stat in stats])
