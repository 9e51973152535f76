"""Files that grokfilm makes from a run, and the receipts that say each is still as it was made."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from .files import remove_partials, write_bytes
from .freshness import file_digest, key_of

CACHE = "cache"
RECEIPTS = f"{CACHE}/receipts"


@dataclass(frozen=True)
class Result:
    path: Path
    made: bool
    """False if it was already up to date."""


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

    def save(self, run: Path) -> None:
        write_bytes(run / RECEIPTS / key_of(self.name), json.dumps(asdict(self)).encode())

    def holds(self, run: Path) -> bool:
        """Whether the file is there, and neither damaged nor changed by anyone else."""
        file = run / self.name
        if not file.exists():
            return False
        if self.stamp != _stamp(file):
            if self.content != _content(file):
                return False
            replace(self, stamp=_stamp(file)).save(run)
        return True


@dataclass(frozen=True)
class Product:
    """Files made together from inputs that `key` stands for. In the cache, a file's name is its key."""

    run: Path
    files: Sequence[Path]
    key: str = ""
    weights: str = ""

    def ensure(self, make: Callable[[], object]) -> Result:
        """Call `make` unless every file is still as a call with the same key left it."""
        fresh = self.is_fresh()
        if not fresh:
            for file in self.files:
                remove_partials(file.parent, file.name)
            make()
            self.sign()
        return Result(self.files[0], not fresh)

    def is_fresh(self) -> bool:
        receipts = (_receipt_for(self.run, file) for file in self.files)
        return all(receipt and receipt.key == self.key and receipt.holds(self.run) for receipt in receipts)

    def sign(self) -> None:
        for file in self.files:
            weights = self.weights if file == self.files[0] else ""
            Receipt(_name(self.run, file), self.key, weights, _content(file), _stamp(file)).save(self.run)


def withdraw(run: Path, file: Path) -> bool:
    """Delete an outdated file, but only if grokfilm made it and nobody has changed it since."""
    receipt = _receipt_for(run, file)
    is_ours = receipt is not None and receipt.holds(run)
    if is_ours:
        file.unlink()
    return is_ours


def outdated(run: Path, weights: str) -> Iterator[Path]:
    """Files inside the run that were made from weights which it no longer has."""
    for receipt in filter(None, map(Receipt.read, sorted((run / RECEIPTS).glob("*")))):
        if (
            receipt.weights not in ("", weights)
            and not Path(receipt.name).is_absolute()
            and receipt.holds(run)
        ):
            yield run / receipt.name


def _name(run: Path, file: Path) -> str:
    run, file = run.resolve(), file.parent.resolve() / file.name
    return (file.relative_to(run) if file.is_relative_to(run) else file).as_posix()


def _receipt_for(run: Path, file: Path) -> Receipt | None:
    return Receipt.read(run / RECEIPTS / key_of(_name(run, file)))


def _parts(path: Path) -> list[Path]:
    # A file manager leaves hidden files of its own in any folder that it shows.
    return sorted(path.glob("[!.]*")) if path.is_dir() else [path]


def _stamp(path: Path) -> str:
    return key_of(
        [(stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for stat in map(Path.stat, _parts(path))]
    )


def _content(path: Path) -> str:
    return key_of([(part.name, file_digest(part)) for part in _parts(path)])
