"""Finds the files that a source names, on disk or on the Hugging Face hub. This needs no torch."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from ...core.errors import UserError
from ...core.files import user_path
from ...core.freshness import file_digest, key_of
from ...training.settings import MAX_CHECKPOINTS
from ..run import MANIFEST
from .hub import Address, fetch

SUFFIXES = (".pt", ".pth", ".safetensors", ".ckpt", ".bin")
LOG_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".json", ".txt", ".log")
STACKED, META, CURVES = "checkpoints.safetensors", "meta.json", "curves.npz"
MODEL_FILES = ("model.safetensors", "pytorch_model.bin", "model.pt", "model.pth")
MAX_FILE_BYTES = 4_000_000_000


@dataclass(frozen=True)
class Source:
    path: Path
    files: Sequence[Path]
    """Everything that is read."""

    @property
    def name(self) -> str:
        return self.path.resolve().name if self.path.is_dir() else self.path.name

    @property
    def is_stacked(self) -> bool:
        return self.path / META in self.files

    @property
    def is_log(self) -> bool:
        return self.path.is_file() and self.path.suffix.lower() in LOG_SUFFIXES

    @cached_property
    def digest(self) -> str:
        """The names in a folder count too, since they give the steps."""
        names = [self.path.is_dir() and file.relative_to(self.path).as_posix() for file in self.files]
        return key_of([(name, file_digest(file)) for name, file in zip(names, self.files, strict=True)])


def locate(source: str | Path) -> Source:
    path = _download(str(source)) if str(source).startswith("hf:/") else user_path(source)
    if path.name == STACKED and path.with_name(META).is_file():
        path = path.parent
    if not (path.is_file() or path.is_dir()):
        raise UserError(f"There is no file or folder {source}. On the hub, name it as hf://owner/repo/file.")
    files = _weights_in(path) if path.is_dir() else [path]
    for file in files:
        check_size(file, file.stat().st_size)
    return Source(path, files)


def check_size(name: object, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise UserError(
            f"{name} holds {size / 1e9:.1f} GB, and the limit for one file is {MAX_FILE_BYTES / 1e9:.0f} GB. "
            "Save its checkpoints as a folder of files."
        )


def check_count(name: object, count: int) -> None:
    if count > MAX_CHECKPOINTS:
        raise UserError(f"{name} has {count:,} checkpoints, and a run holds at most {MAX_CHECKPOINTS:,}.")


def _weights_in(folder: Path) -> list[Path]:
    if (folder / MANIFEST).is_file() and (folder / "checkpoints").is_dir():
        raise UserError(f"{folder} is a run already. Give it to the other commands as it is.")
    if (folder / STACKED).is_file():
        if not (folder / META).is_file():
            raise UserError(f"{folder} has {STACKED} but not the {META} that gives its steps.")
        return [folder / name for name in (STACKED, META, CURVES) if (folder / name).is_file()]
    # Hidden files are the likes of macOS's ._100.pth.
    files = [file for file in folder.iterdir() if file.suffix in SUFFIXES and not file.name.startswith(".")]
    # Hugging Face's Trainer makes a folder for each checkpoint.
    nested = [file for name in MODEL_FILES for file in folder.glob(f"*[0-9]/{name}")]
    files = nested if len(nested) > len(files) else files
    check_count(folder, len(files))
    if not files:
        raise UserError(f"{folder} has no {', '.join(SUFFIXES)} files. Name the folder that holds them.")
    if odd := [file for file in files if not file.is_file()]:
        raise UserError(f"{odd[0]} is not a file that can be read. Move it out of {folder}.")
    return sorted(files)


def _download(text: str) -> Path:
    address = Address.parse(text)
    path = PurePosixPath(address.path)
    if path.name == STACKED:
        # It is of no use without the files beside it.
        address = address._replace(path=address.path.removesuffix(STACKED).strip("/"))
    is_folder = path.name == STACKED or path.suffix.lower() not in (*SUFFIXES, *LOG_SUFFIXES)
    return fetch(address, is_folder, [*(f"*{suffix}" for suffix in SUFFIXES), META, CURVES], check_size)
