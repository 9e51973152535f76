"""A run on disk, as docs/run-format.md describes it. Reading one needs no torch.

`run.json` is written last and names everything that counts, so a kill at any moment leaves a whole run.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import safetensors.numpy

from ..core.errors import UserError
from ..core.files import PARTIAL, remove_partials, write_bytes
from ..core.freshness import digest, key_of
from ..training.arrays import Arrays
from ..training.operations import HOLE, needs_labels
from ..training.settings import Settings
from ..training.task import Task
from .architecture import Architecture, StoredNetwork
from .log_file import LogFile, parse_log
from .origin import Logged, Mark, Origin

if TYPE_CHECKING:
    from .networks.network import Network

FORMAT = 3
MANIFEST = "run.json"
SPLIT = "split.safetensors"
LOSS_LOG = "train_loss.csv"
LOGGED = "logged.csv"
GRAPH = "network.onnx"
STAGED = ".imported"
"""An import is put together in this folder, and then moved up."""
LOSS_HEADER = b"step,objective\n"


def check_no_import_stopped(folder: Path) -> None:
    # Until an import has moved a file, the run that it is to replace is still whole.
    unstaged = not (folder / MANIFEST).exists() and any(folder.glob(f"{PARTIAL}*-{STAGED}"))
    if unstaged or (folder / STAGED).is_dir():
        raise UserError(f"The import into {folder} has not finished. Run the same `grokfilm import` again.")


def has_own_graph(folder: Path) -> bool:
    """Whether the manifest names the graph file. If it does not, a file of that name is the user's."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        return bool(json.loads((folder / MANIFEST).read_bytes())["network"]["graph_digest"])
    return False


def _split_file(task: Task) -> bytes:
    labels = {} if task.labels is None else {"labels": task.labels}
    return safetensors.numpy.save({"train": task.train, **labels})


@dataclass(frozen=True)
class Run:
    folder: Path
    settings: Settings
    split_digest: str
    step: int = 0
    """Updates made so far."""
    checkpoints: Mapping[int, str] = field(default_factory=dict)
    """The digest of each stored step's file."""
    trained_with: Sequence[str] = ()
    """Each device and torch version that took part."""
    origin: Origin | None = None
    """Set if another program made the weights."""
    state_digest: str | None = None
    """Of the file that training resumes from. Format 1 has none."""
    stored: StoredNetwork | None = None
    """None for the paper's model."""
    marks: Sequence[Mark] = ()

    @classmethod
    def create(cls, folder: Path, settings: Settings, task: Task, origin: Origin | None = None) -> "Run":
        split, had_graph = _split_file(task), has_own_graph(folder)
        # The manifest goes first here, to claim the folder. A run with no checkpoints is created anew.
        run = cls(folder, settings, digest(split), origin=origin).commit()
        write_bytes(folder / SPLIT, split)
        write_bytes(folder / LOSS_LOG, LOSS_HEADER)
        if had_graph:
            (folder / GRAPH).unlink(missing_ok=True)
        return run

    def with_task(self, task: Task) -> "Run":
        """Commit other answers for the same weights."""
        split = _split_file(task)
        write_bytes(self.folder / SPLIT, split)
        settings = replace(self.settings, operation=task.operation)
        return replace(self, settings=settings, split_digest=digest(split)).commit()

    def with_network(self, stored: StoredNetwork | None, graph: bytes | None = None) -> "Run":
        """For a run just created. It counts from the next commit."""
        if graph:
            write_bytes(self.folder / GRAPH, graph)
        return replace(self, stored=stored)

    @classmethod
    def open(cls, folder: Path) -> "Run":
        path = folder / MANIFEST
        check_no_import_stopped(folder)
        if not path.is_file():
            raise UserError(f"There is no run in {folder}. Train one with: grokfilm train {folder}")
        try:
            manifest = json.loads(path.read_bytes())
            if manifest["format"] > FORMAT:
                raise UserError(
                    f"{folder} is in run format {manifest['format']}, and this grokfilm reads up to "
                    f"format {FORMAT}. Upgrade grokfilm."
                )
            checkpoints = {int(step): value for step, value in manifest["checkpoints"].items()}
            settings = Settings(**manifest["settings"])
            origin = Origin(**manifest["origin"]) if manifest.get("origin") else None
            return cls(
                folder,
                settings,
                split_digest=manifest["split"],
                step=manifest["step"],
                checkpoints=checkpoints,
                trained_with=manifest["trained_with"],
                origin=origin,
                state_digest=manifest.get("state"),
                stored=StoredNetwork.from_json(manifest["network"]) if manifest.get("network") else None,
                marks=tuple(Mark(*mark) for mark in manifest.get("marks", ())),
            )
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise UserError(f"{path} is damaged ({error!r}). Restore it from a copy.") from None

    @classmethod
    def reopen(cls, folder: Path, steps: Iterable[int], identity: str) -> "Run":
        """The run as it was when it had just these checkpoints. Training may have gone on since."""
        run = cls.open(folder)
        run = replace(run, checkpoints={step: run.checkpoints.get(step, "") for step in steps})
        if run.identity != identity:
            raise UserError(f"{folder} has been trained anew since this analysis was made. Analyse it again.")
        return run

    def commit(self) -> "Run":
        manifest = {
            "format": FORMAT,
            "settings": asdict(self.settings),
            "trained_with": self.trained_with,
            "origin": self.origin and asdict(self.origin),
            "network": self.stored and asdict(self.stored),
            "marks": self.marks,
            "step": self.step,
            "state": self.state_digest,
            "split": self.split_digest,
            "checkpoints": self.checkpoints,
        }
        write_bytes(self.folder / MANIFEST, json.dumps(manifest, indent=1).encode())
        return self

    @property
    def steps(self) -> list[int]:
        return sorted(self.checkpoints)

    @cached_property
    def identity(self) -> str:
        """Stands for the network, its weights and the split, wherever the folder is."""
        content: list[object] = [self.split_digest, sorted(self.checkpoints.items())]
        if self.stored:
            content.append(self.stored)
        if self.is_log_only and self.origin:
            content.append(self.origin.log_digest)
        return key_of(*content)

    @property
    def method(self) -> str | None:
        """The user's name for the way of training, such as Grokfast."""
        return self.settings.method

    @property
    def is_log_only(self) -> bool:
        """Such a run has logged curves and no checkpoints."""
        return self.stored is not None and self.stored.form == "log"

    @property
    def has_split(self) -> bool:
        """If not, nobody knows which pairs were trained on, and `task.train` is empty."""
        return len(self.task.train) > 0

    @property
    def knows_steps(self) -> bool:
        """False for a lone checkpoint whose step was not stated. It is filed under step 1."""
        return not (self.origin and "steps" in self.origin.unknown)

    @cached_property
    def architecture(self) -> Architecture:
        if self.stored:
            return self.stored.architecture
        return Architecture.of_paper(self.settings, outputs=self.shapes["W_U"][1])

    @cached_property
    def network(self) -> "Network":
        """Runs the checkpoints. This is the only part of a run that needs torch."""
        architecture, modulus = self.architecture, self.settings.modulus
        if self.stored is None:
            from .networks.paper import PaperNetwork

            return PaperNetwork(architecture, modulus).reading(self.weights)
        if self.stored.graph_digest is None:
            from .networks.arrays import ArrayNetwork

            return ArrayNetwork(architecture, modulus).reading(self.weights)
        from .networks.graph import GraphNetwork, Taps
        from .networks.onnx_graph import open_graph

        path = self.folder / GRAPH
        model = open_graph(self._checked(path, self.stored.graph_digest), path)
        taps = Taps.from_json(self.stored.taps)
        return GraphNetwork(architecture, modulus, model, taps, list(self.shapes)).reading(self.weights)

    @cached_property
    def task(self) -> Task:
        split = self._read(self.folder / SPLIT, self.split_digest)
        p, operation, labels = self.settings.modulus, self.settings.operation, split.get("labels")
        if labels is None and needs_labels(operation):
            # A log alone may be of a table whose answers nobody gave.
            labels = np.full(p * p, HOLE)
        return Task(p, split["train"], operation, labels)

    @property
    def shapes(self) -> Mapping[str, Sequence[int]]:
        """Of every parameter."""
        if self.stored:
            return self.stored.shapes
        return self.origin.shapes if self.origin else self.settings.weight_shapes()

    def logged(self) -> dict[str, Logged]:
        """All that the program that made the weights logged: `train_loss`, `test_loss` and any others."""
        return parse_log(self._log_content())

    def log_file(self) -> LogFile:
        return LogFile.holding(self.folder / LOGGED, self._log_content())

    def with_logged(self, logs: Mapping[str, Logged]) -> "Run":
        """Add to another program's logs. The rows count from the next commit."""
        assert self.origin
        return replace(self, origin=self.log_file().appended(logs).named_in(self.origin))

    def weights(self, step: int) -> Arrays:
        return self._read(self._checkpoint_path(step), self.checkpoints[step])

    def write_weights(self, step: int, weights: Arrays) -> str:
        """Store a checkpoint and return its digest. It counts once a commit lists it."""
        content = safetensors.numpy.save(weights)
        write_bytes(self._checkpoint_path(step), content)
        return digest(content)

    def with_weights(self, series: Mapping[int, Arrays]) -> "Run":
        """Store and commit weights that were made elsewhere."""
        added = {step: self.write_weights(step, weights) for step, weights in series.items()}
        checkpoints = {**self.checkpoints, **added}
        return replace(self, step=max(checkpoints), checkpoints=checkpoints).commit()

    def loss_log(self) -> np.ndarray:
        """The training objective at steps 0, 1, 2…; empty if another program did not log every step."""
        if logged := self.logged().get("train_loss"):
            return logged.dense(self.step)
        path = self.folder / LOSS_LOG
        try:
            with path.open() as file:
                log = np.fromiter((row.split(",")[1] for row in islice(file, 1, self.step + 2)), float)
            if not self.trained_with or len(log) == self.step + 1:
                return log
        except (ValueError, IndexError, FileNotFoundError):
            pass
        raise UserError(f"{path} is missing or damaged. Restore it from a copy.")

    def remove_leftovers(self) -> None:
        """Delete what a kill, or an earlier run in this folder, left of grokfilm's own files.

        Only the holder of the folder's lock may call this.
        """
        kept = {self.state_path, *map(self._checkpoint_path, self.checkpoints)}
        for folder in (self.folder / "checkpoints", self.state_path.parent):
            remove_partials(folder)
            for path in set(folder.glob(f"{'[0-9]' * 7}.safetensors")) - kept:
                path.unlink()
        for name in (MANIFEST, SPLIT, LOSS_LOG, GRAPH):
            remove_partials(self.folder, name)

    @property
    def state_path(self) -> Path:
        return self.folder / "resume" / f"{self.step:07d}.safetensors"

    def _checkpoint_path(self, step: int) -> Path:
        return self.folder / "checkpoints" / f"{step:07d}.safetensors"

    def _log_content(self) -> bytes:
        if not (self.origin and self.origin.log_digest):
            return b""
        return self._checked(self.folder / LOGGED, self.origin.log_digest, self.origin.log_bytes)

    def _read(self, path: Path, expected: str) -> Arrays:
        return safetensors.numpy.load(self._checked(path, expected))

    def _checked(self, path: Path, expected: str, size: int | None = None) -> bytes:
        content = path.read_bytes()[:size] if path.is_file() else b""
        if digest(content) != expected:
            cure = "import or record it again in a new folder" if self.origin else "train a new run"
            raise UserError(f"{path} is missing or damaged. Restore it from a copy, or {cure}.")
        return content
