"""The runs and sweeps of a project: whether each is as the file describes it, and making it so."""

import json
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ...core.errors import UserError
from ...core.files import user_path, write_bytes
from ...core.freshness import file_digest, key_of
from ...core.products import Result
from ...core.progress import SILENT, Reporter
from ...runs.importers.options import ImportOptions
from ...runs.plan import Plan, plan, plan_exactly
from ...runs.run import MANIFEST, Run
from ...training.settings import TrainOptions
from ..arguments import FILE_OPTIONS, field_names, file_in
from ..cohorts import holds_runs
from ..sweep import sweep
from ..transfer import import_run
from .tables import Table

TRAINING_KEYS = ("folder", "config", *TrainOptions.__annotations__)
IMPORT_KEYS = ("folder", "source", *field_names(ImportOptions))
SWEEP_KEYS = (*TRAINING_KEYS, "workers", "scheduler")
BUILT = ".built.json"
"""In a run's folder: the project that the run was built for, and what that project then asked for."""
UNFINISHED = ""


@dataclass(frozen=True)
class Source:
    table: Table
    folder: Path
    holds_many: bool
    is_stale: bool
    make: Callable[[Reporter], Result]


def read_run(file: Path, name: str, content: object) -> Source:
    is_import = isinstance(content, dict) and "source" in content
    table = Table.read(file, f"runs.{name}", content, IMPORT_KEYS if is_import else TRAINING_KEYS)
    folder = table.path("folder", f"runs/{name}")
    if is_import:
        return _imported(table, folder)
    if not table.without("folder") and holds_runs(folder):
        return Source(table, folder, True, False, lambda reporter: Result(folder, made=False))
    return _trained(table, folder)


def read_sweep(file: Path, name: str, content: object) -> Source:
    table = Table.read(file, f"sweeps.{name}", content, SWEEP_KEYS)
    folder, grid = table.path("folder", f"runs/{name}"), table.without("folder")
    trials = table.check(lambda asked: sweep(folder, dry_run=True, reporter=SILENT, **asked), grid).trials
    is_stale = any(trial.status != "done" for trial in trials)

    def make(reporter: Reporter) -> Result:
        if failed := sweep(folder, reporter=reporter if is_stale else SILENT, **grid).failed:
            raise UserError(f"{failed[0].folder.name} failed. {failed[0].error}")
        return Result(folder, is_stale)

    return Source(table, folder, True, is_stale, make)


def _trained(table: Table, folder: Path) -> Source:
    """The table is the whole recipe. Changing it replaces the run only if this project built that run."""
    fresh = table.check(_plan_from_nothing, table.without("folder"))
    recipe = asdict(fresh.settings)
    if fresh.settings.until_settled:
        del recipe["steps"]
    asked = key_of(recipe, _file_digests(table.values))
    may_replace = _last_asked(table, folder) not in (None, asked)

    intended, is_projects = fresh, False
    with suppress(UserError):
        intended, is_projects = plan_exactly(folder, recipe, fresh.device, fresh.files, may_replace), True
    if not is_projects:
        # A run that was made in another way is used as it is, if it has the settings that are stated.
        try:
            intended = plan(folder, _config(table.values), table.without("folder", "config"))
        except UserError as error:
            cause = str(error).replace("replace that run with --overwrite", "delete that one")
            raise table.mistake("folder", cause) from None

    def make(reporter: Reporter) -> Result:
        done = UNFINISHED
        try:
            intended.carry_out(reporter)
            done = asked
        finally:
            if is_projects and (folder / MANIFEST).exists():
                _note_built(table, folder, done)
        return Result(folder, intended.has_work)

    return Source(table, folder, False, intended.has_work, make)


def _imported(table: Table, folder: Path) -> Source:
    options = table.check(lambda values: ImportOptions(**values), table.without("folder", "source"))
    address, stamps = table.text("source"), []
    if "://" not in address:
        path = table.file.parent / user_path(address)
        if not path.exists():
            raise table.mistake("source", f"There is no {path}.")
        files = sorted(path.rglob("[!.]*")) if path.is_dir() else [path]
        address, stamps = (
            str(path),
            [(file.name, file.stat().st_size, file.stat().st_mtime) for file in files],
        )
    for key in table.values.keys() & FILE_OPTIONS:
        if not file_in(str(table.values[key])).exists():
            raise table.mistake(key, f"There is no {table.values[key]}.")
    asked = key_of(
        table.text("source"), table.without("source", *FILE_OPTIONS), stamps, _file_digests(table.values)
    )
    before = _last_asked(table, folder)

    def make(reporter: Reporter) -> Result:
        if before == asked:
            return Result(folder, made=False)
        result = import_run(address, folder, options, overwrite=before is not None, reporter=reporter)
        _note_built(table, folder, asked)
        return result

    return Source(table, folder, False, before != asked, make)


def _plan_from_nothing(values: dict[str, Any]) -> Plan:
    config = _config(values)
    values.pop("config", None)
    with TemporaryDirectory() as empty:
        return plan(Path(empty), config, values)


def _config(values: Mapping[str, Any]) -> Path | None:
    return Path(values["config"]) if "config" in values else None


def _file_digests(values: Mapping[str, Any]) -> list[str]:
    files = [file_in(str(values[key])) for key in FILE_OPTIONS if key in values]
    return [file_digest(file) for file in files if file.is_file()]


def _project(table: Table, folder: Path) -> str:
    """As seen from the run, so that the two may be moved together."""
    return Path(os.path.relpath(table.file.resolve(), folder.resolve())).as_posix()


def _last_asked(table: Table, folder: Path) -> str | None:
    """None unless this project built the run that is in the folder now."""
    with suppress(OSError, ValueError, KeyError, TypeError, UserError):
        built = json.loads((folder / BUILT).read_bytes())
        if (built["project"], built["run"]) == (_project(table, folder), Run.open(folder).identity):
            return built["asked"]
    return None


def _note_built(table: Table, folder: Path, asked: str) -> None:
    if _last_asked(table, folder) != asked:
        built = {"project": _project(table, folder), "run": Run.open(folder).identity, "asked": asked}
        write_bytes(folder / BUILT, json.dumps(built, indent=1).encode())
