"""Reading the user's text files, and writing ours so that none is ever seen half made."""

import glob
import os
import re
import shutil
import time
import tomllib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from .errors import UserError, as_choice

MAX_TEXT_BYTES = 1_000_000
PARTIAL = ".partial-"
RETRIES_ON_WINDOWS = 20
# What a word processor makes of quotes, spaces and hyphens.
AS_TYPED = str.maketrans("“”„‘’‚\u00a0\u202f–−‑", "\"\"\"'''  ---")


def user_path(path: str | Path) -> Path:
    """No shell expands the ~ in --out=~/talk or in a notebook, and a folder named ~ is a trap to delete."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path.expanduser fails on a name such as ~draft)


def path_from(folder: Path, path: Path) -> str:
    """Relative to `folder`, unless it is on another of Windows' drives."""
    folder, path = folder.resolve(), path.resolve()
    return (Path(os.path.relpath(path, folder)) if path.drive == folder.drive else path).as_posix()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary name for a file or folder, which becomes `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{PARTIAL}{os.getpid()}-{path.name}")
    try:
        yield partial
        may_replace = _questions.get(path)
        if may_replace is None or may_replace(path, partial):
            _rename(partial, path)
    finally:
        remove(partial)


_questions: dict[Path, Callable[[Path, Path], bool]] = {}


@contextmanager
def asking_first(paths: Collection[Path], may_replace: Callable[[Path, Path], bool]) -> Iterator[None]:
    """Within the block, `replacing` one of these paths first asks `may_replace(path, finished file)`."""
    _questions.update(dict.fromkeys(paths, may_replace))
    try:
        yield
    finally:
        for path in paths:
            _questions.pop(path, None)


def _rename(finished: Path, path: Path) -> None:
    """No system renames one folder over another, so the old one is moved aside first."""
    aside = path.with_name(f"{PARTIAL}old-{path.name}")
    if finished.is_dir() and path.is_dir():
        remove(aside)
        path.rename(aside)
    # Windows refuses while another process, such as a sweep that is reading run.json, has the file open.
    for _ in range(RETRIES_ON_WINDOWS if os.name == "nt" else 0):
        with suppress(PermissionError):
            finished.replace(path)
            break
        time.sleep(0.05)
    else:
        finished.replace(path)
    remove(aside)


def remove(path: Path) -> None:
    """A file or folder of ours, if it is there."""
    if path.is_dir():
        shutil.rmtree(path)
    elif path.exists():
        path.unlink()


def remove_partials(folder: Path, name: str | None = None) -> None:
    """What killed commands left of the file `name`, or of any. The caller must be its only writer."""
    for path in folder.glob(f"{PARTIAL}*-{glob.escape(name) if name else '*'}"):
        remove(path)


def free_bytes(folder: Path) -> int:
    """On the disk that holds `folder`, or would."""
    return shutil.disk_usage(
        next(path for path in (folder, *folder.absolute().parents) if path.exists())
    ).free


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as partial, partial.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def read_text(path: Path, most_bytes: int = MAX_TEXT_BYTES) -> str:
    """A file that the user wrote."""
    path = user_path(path)
    if not path.is_file():
        raise UserError(f"{path} is a folder. Name a file." if path.is_dir() else f"There is no file {path}.")
    if path.stat().st_size > most_bytes:
        raise UserError(f"{path} is over the limit of {most_bytes:,} bytes for a text file.")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it again as plain text in UTF-8.") from None
    if not text.strip():
        raise UserError(f"{path} is empty. Save it again, or leave it out.")
    return text


def read_toml(path: Path) -> dict[str, Any]:
    """A file that is valid as it stands keeps its curly quotes and dashes, which may be in a title."""
    text = read_text(path)
    with suppress(ValueError, RecursionError):
        return tomllib.loads(text)
    text = text.translate(AS_TYPED)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        number = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(number[1]) - 1] if number else text.strip().split("\n")[-1]
        raise UserError(
            f"{path} is not valid TOML: {error}, in {line.strip()[:60]!r}. "
            'Write lines like name = 0.5 or name = "text".'
        ) from None


def read_keys(path: Path, kind: str, valid: Collection[str]) -> dict[str, Any]:
    """A TOML file whose keys are among `valid`, and spelt as they are there."""
    values: dict[str, Any] = {}
    for key, value in read_toml(path).items():
        name = as_choice(kind, key, valid, path)
        if name in values:
            raise UserError(f"{path} sets {name} twice. Keep one.")
        values[name] = value
    return values


def in_words(size: int) -> str:
    return f"{size / 1e6:,.0f} MB" if size < 1e9 else f"{size / 1e9:,.1f} GB"
