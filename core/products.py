"""Files that grokfilm makes from a run: made when they are stale, and never over the user's own."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from . import ownership
from .display import as_html
from .files import asking_first, remove, remove_partials
from .receipts import CACHE, RECEIPTS, Receipt, name_within


@dataclass(frozen=True)
class Result:
    path: Path
    made: bool
    """False if it was already up to date, or is the user's own."""
    left: tuple[Path, ...] = ()
    """The user's own or edited files that stand where this one, or its caption or subtitles, would go."""
    stale: bool = False
    """Set if the file is missing or out of date, and was not made."""

    def _repr_html_(self) -> str:
        return as_html(self.path)


class Results(list[Result]):
    """A list that a notebook shows as its clips and figures."""

    def _repr_html_(self) -> str:
        return "\n".join(as_html(result.path) for result in self)


_is_held_back: ContextVar[Callable[[Path], bool]] = ContextVar("is_held_back", default=lambda path: False)


@contextmanager
def holding_back(is_held_back: Callable[[Path], bool]) -> Iterator[None]:
    """Within the block, outputs whose path passes this test are checked but not made."""
    token = _is_held_back.set(is_held_back)
    try:
        yield
    finally:
        _is_held_back.reset(token)


@dataclass(frozen=True)
class Product:
    """Files made together from inputs that `key` stands for. In the cache, a file's name is its key.

    The first file is the main one. Outside the cache, `make` must write each through `replacing` or
    `write_bytes`, in this process.
    """

    run: Path
    files: Sequence[Path]
    key: str = ""
    weights: str = ""

    def ensure(self, make: Callable[[], object]) -> Result:
        """Call `make` unless every file is still as a call with the same key left it."""
        main = self.files[0]
        if self.is_fresh():
            return Result(main, made=False)
        if name_within(self.run, main).startswith(f"{CACHE}/"):
            self._make(make)
            self.sign()
            return Result(main, made=True)
        return self._ensure_output(make)

    def is_fresh(self) -> bool:
        return all(self._is_fresh(file) for file in self.files)

    def sign(self) -> None:
        for file in self.files:
            self._sign(file)

    def _ensure_output(self, make: Callable[[], object]) -> Result:
        main, left = self.files[0], self._users_files()
        if main in left:
            receipt = Receipt.find(self.run, main)
            return Result(main, False, (main,), stale=receipt is None or receipt.key != self.key)
        if all(self._is_fresh(file) for file in self.files if file not in left):
            return Result(main, False, left)
        if _is_held_back.get()(main):
            return Result(main, False, left, stale=True)

        with asking_first(self.files, self._may_replace):
            self._make(make)
        left = self._users_files()
        for file in self.files:
            if file not in left:
                self._sign(file)
        return Result(main, main not in left, left, stale=main in left)

    def _may_replace(self, file: Path, finished: Path) -> bool:
        """Asked at the last moment, since the user may edit a caption while the film is drawn."""
        if ownership.belongs_to_user(self.run, file):
            return False
        ownership.claim(file, finished)
        return True

    def _users_files(self) -> tuple[Path, ...]:
        return tuple(file for file in self.files if ownership.belongs_to_user(self.run, file))

    def _make(self, make: Callable[[], object]) -> None:
        for file in self.files:
            remove_partials(file.parent, file.name)
        make()

    def _is_fresh(self, file: Path) -> bool:
        receipt = Receipt.find(self.run, file)
        return receipt is not None and receipt.key == self.key and receipt.holds(self.run)

    def _sign(self, file: Path) -> None:
        Receipt.of(self.run, file, self.key, self.weights if file == self.files[0] else "").save(self.run)


def withdraw(run: Path, file: Path) -> bool:
    """Delete an outdated file, but only if it was made from this run and nobody has changed it since."""
    receipt = Receipt.find(run, file)
    is_ours = receipt is not None and receipt.holds(run)
    if is_ours and not _is_held_back.get()(file):
        remove(file)
    return is_ours


def outdated(run: Path, weights: str) -> Iterator[Path]:
    """Files, wherever they are, that were made from weights which the run no longer has."""
    for receipt in filter(None, map(Receipt.read, sorted((run / RECEIPTS).glob("*")))):
        if receipt.weights not in ("", weights) and receipt.holds(run):
            yield run / receipt.name
