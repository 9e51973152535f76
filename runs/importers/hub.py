"""Fetches a file or a folder from the Hugging Face hub into the hub's own cache.

That cache resumes a stopped download, and serves its files offline.
"""

import glob
import re
from collections.abc import Callable, Collection
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

from ...core.errors import UserError

# Path() folds the two slashes into one.
ADDRESS = re.compile(
    r"hf:/+(?:(model|dataset|space)s/)?([^/@]+/[^/@]+)(?:@(refs/(?:pr/\d+|convert/\w+)|[^/]+))?(?:/(.*))?"
)


class Address(NamedTuple):
    kind: str | None
    repository: str
    revision: str | None
    path: str

    @classmethod
    def parse(cls, address: str) -> "Address":
        parts = ADDRESS.fullmatch(address.replace("\\", "/"))
        if not parts:
            raise UserError(f"{address} names no repository. Write hf://owner/repo/file.")
        kind, repository, revision, path = parts.groups()
        return cls(kind, repository, revision and unquote(revision), (path or "").strip("/"))


def fetch(
    address: Address, is_folder: bool, wanted: Collection[str], check_size: Callable[[object, int], None]
) -> Path:
    """Of a folder, only the files that lie directly in it and match one of the patterns `wanted`."""
    try:
        return _folder(address, wanted, check_size) if is_folder else _file(address, check_size)
    except UserError:
        raise
    except Exception as error:  # The hub passes on its HTTP library's errors as well as its own.
        raise UserError(
            f"Cannot fetch {address.path or 'the files'} from {address.repository} on Hugging Face "
            f"({type(error).__name__}). Check the name and the connection, or download it and import that."
        ) from None


def _file(address: Address, check_size: Callable[[object, int], None]) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    kind, repository, revision, file = address
    if not isinstance(try_to_load_from_cache(repository, file, revision=revision, repo_type=kind), str):
        found = hf_hub_download(repository, file, revision=revision, repo_type=kind, dry_run=True)
        check_size(file, found.file_size or 0)
    return Path(hf_hub_download(repository, file, revision=revision, repo_type=kind))


def _folder(address: Address, wanted: Collection[str], check_size: Callable[[object, int], None]) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import DryRunError

    folder = PurePosixPath(glob.escape(address.path))
    request = {
        "revision": address.revision,
        "repo_type": address.kind,
        "allow_patterns": [str(folder / pattern) for pattern in wanted],
        "ignore_patterns": [str(folder / "*/*")],
    }
    try:
        for file in snapshot_download(address.repository, dry_run=True, **request):
            check_size(file.filename, file.file_size or 0)
    except DryRunError:
        pass  # Offline, and the cache may have the folder.
    path = Path(snapshot_download(address.repository, **request)) / address.path
    if not path.is_dir():
        raise UserError(
            f"{address.repository} has no weights in {address.path or 'its top folder'}. Name their folder."
        )
    return path
