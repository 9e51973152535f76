"""Finds the files that a source names, on disk or on the Hugging Face hub. This needs no torch."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ...core.errors import UserError
from ...core.files import user_path
from ...core.freshness import file_digest, key_of
from ...training.settings import MAX_CHECKPOINTS
from ..run import MANIFEST

SUFFIXES = (".pt", ".pth", ".safetensors")
STACKED, META, CURVES = "checkpoints.safetensors", "meta.json", "curves.npz"
MAX_FILE_BYTES = 4_000_000_000
# Path() folds the two slashes into one.
HUB = re.compile(r"hf:/+(?:(dataset|space)s/)?([^/@]+/[^/@]+)(?:@([^/]+))?/(.+)")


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

    @cached_property
    def digest(self) -> str:
        """The names in a folder count too, since they give the steps."""
        return key_of([(self.path.is_dir() and file.name, file_digest(file)) for file in self.files])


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
    check_count(folder, len(files))
    if not files:
        raise UserError(f"{folder} has no {', '.join(SUFFIXES)} files. Name the folder that holds them.")
    if odd := [file for file in files if not file.is_file()]:
        raise UserError(f"{odd[0]} is not a file that can be read. Move it out of {folder}.")
    return sorted(files)


def _download(address: str) -> Path:
    """Into the hub's own cache, which resumes a stopped download and serves the file offline."""
    parts = HUB.fullmatch(address)
    if not parts:
        raise UserError(f"{address} names no file. Write hf://owner/repo/file.")
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    kind, repository, revision, file = parts.groups()
    try:
        if not isinstance(try_to_load_from_cache(repository, file, revision=revision, repo_type=kind), str):
            found = hf_hub_download(repository, file, revision=revision, repo_type=kind, dry_run=True)
            check_size(address, found.file_size or 0)
        return Path(hf_hub_download(repository, file, revision=revision, repo_type=kind))
    except UserError:
        raise
    except Exception as error:  # The hub passes on its HTTP library's errors as well as its own.
        raise UserError(
            f"Cannot fetch {file} from {repository} on Hugging Face ({type(error).__name__}). "
            "Check the name and the connection, or download the file and import that."
        ) from None
