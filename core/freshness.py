"""Keys made from content, so that nothing stale is served and nothing fresh is made twice."""

import hashlib
import json
import re
from dataclasses import asdict, is_dataclass
from functools import cache
from pathlib import Path

DIGEST_LENGTH = 16


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:DIGEST_LENGTH]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:DIGEST_LENGTH]


def key_of(*inputs: object) -> str:
    """A key for JSON values and dataclasses."""

    def plain(value: object) -> object:
        return asdict(value) if is_dataclass(value) and not isinstance(value, type) else str(value)

    return digest(json.dumps(inputs, sort_keys=True, default=plain).encode())


PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(r"^ *from (\.+)([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@cache
def code_key(*modules: str) -> str:
    """A key for these modules, such as "analysis.measure", and for all of grokfilm that they import.

    Imports inside functions count. Importing from `assets` brings in its data files too, apart from the
    scripts, which count by the words that they give.
    """
    found: set[Path] = set()
    waiting = [file for module in modules for file in _source_files(PACKAGE.joinpath(*module.split(".")))]
    if len(waiting) != len(modules):
        raise ModuleNotFoundError(f"grokfilm lacks one of {', '.join(modules)}")
    while waiting:
        if (file := waiting.pop()) not in found:
            found.add(file)
            waiting += _imported_by(file)
    if any(file.parent.name == "assets" for file in found):
        found |= _asset_files()
    return key_of({file.relative_to(PACKAGE).as_posix(): _source_digest(file) for file in found})


_source_digest = cache(file_digest)


@cache
def _imported_by(file: Path) -> list[Path]:
    """Read with a pattern, since parsing every module would double the time of a command with no work."""
    files = []
    for dots, module, names in _IMPORT.findall(file.read_text(encoding="utf-8")):
        source = file.parents[len(dots) - 1].joinpath(*module.split("."))
        files += _source_files(source)
        if source.is_dir():
            files += [file for name in re.findall(r"\w+", names) for file in _source_files(source / name)]
    return files


def _source_files(module: Path) -> list[Path]:
    """The module's file, in a list that is empty if there is no such module."""
    file = module / "__init__.py" if module.is_dir() else module.with_suffix(".py")
    return [file] if file.is_file() else []


@cache
def _asset_files() -> set[Path]:
    files = (PACKAGE / "assets").rglob("[!.]*")
    return {file for file in files if file.is_file() and file.suffix not in (".txt", ".pyc")}
