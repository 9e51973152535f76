"""The CSV file of what another program logged.

It only grows, so whoever holds an earlier manifest can still read the part that it names.
"""

import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..core.freshness import DIGEST_LENGTH
from .origin import ACCURACIES, LOSSES, Logged, Origin


@dataclass(frozen=True)
class LogFile:
    """All that is needed to add rows without reading the file again."""

    path: Path
    size: int
    running_hash: Any
    names: Sequence[str]
    """Those in its last header."""

    @classmethod
    def holding(cls, path: Path, content: bytes) -> "LogFile":
        last_header = content[content.rfind(b"\nstep,") + 1 :].partition(b"\n")[0]
        return cls(path, len(content), hashlib.sha256(content), last_header.decode().split(",")[1:])

    def appended(self, logs: Mapping[str, Logged]) -> "LogFile":
        """Write more rows, over any that a killed process left. A new name starts a new header."""
        names = list(dict.fromkeys([*(self.names or LOSSES), *logs]))
        header = [] if names == self.names else [",".join(["step", *names])]
        added = "".join(f"{row}\n" for row in [*header, *_rows(logs, names)]).encode()
        with self.path.open("ab") as file:
            file.truncate(self.size)
            file.write(added)
            file.flush()
            os.fsync(file.fileno())
        running_hash = self.running_hash.copy()
        running_hash.update(added)
        return LogFile(self.path, self.size + len(added), running_hash, names)

    def named_in(self, origin: Origin) -> Origin:
        """The rows count once this origin is committed."""
        if not self.size:
            return origin
        return replace(origin, log_digest=self.running_hash.hexdigest()[:DIGEST_LENGTH], log_bytes=self.size)


def _rows(logs: Mapping[str, Logged], names: Sequence[str]) -> list[str]:
    """With nan for gaps."""
    columns = [
        dict(zip(*(np.asarray(part).tolist() for part in logs.get(name, ([], []))), strict=True))
        for name in names
    ]
    return [
        ",".join(map(repr, [int(step), *(column.get(step, np.nan) for column in columns)]))
        for step in sorted(set().union(*columns))
    ]


def parse_log(content: bytes) -> dict[str, Logged]:
    """Where a step was logged twice, the later row counts. Accuracies come as shares of 1."""
    parts: dict[str, list[np.ndarray]] = {}
    for section in f"\n{content.decode()}".split("\nstep,")[1:]:
        header, *rows = section.splitlines()
        if rows:
            steps, *columns = np.loadtxt(rows, delimiter=",", ndmin=2).T
            for name, values in zip(header.split(","), columns, strict=True):
                parts.setdefault(name, []).append(np.stack([steps, values])[:, np.isfinite(values)])
    logs = {}
    for name, found in parts.items():
        steps, values = np.concatenate(found, axis=1)[:, ::-1]
        if len(steps):
            at, latest = np.unique(steps, return_index=True)
            is_percent = name in ACCURACIES and values.max() > 1.001
            logs[name] = Logged(at.astype(np.int64), values[latest] / (100 if is_percent else 1))
    return logs
