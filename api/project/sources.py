"""The runs and sweeps of a project: whether each is as the file describes it, and making it so."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ...analysis.choice_checks import check_ranges
from ...analysis.choices import BY_RULE, Choices
from ...core.errors import UserError
from ...core.files import path_from, user_path, write_bytes
from ...core.freshness import file_digest, key_of
from ...core.own_code import code_digest
from ...core.products import Result
from ...core.progress import SILENT, Reporter
from ...runs.importers.options import ImportOptions
from ...runs.plan import Plan, plan, plan_exactly
from ...runs.run import MANIFEST, Run
from ...training.settings import LIMITS, Settings, TrainOptions, names_a_file
from ..arguments import BUILT_IN_NAMES, FILE_OPTIONS, field_names, file_in
from ..cohorts import holds_runs
from ..sweep import sweep
from ..transfer import import_run
from .tables import TomlTable

TRAINING_KEYS = ("folder", "config", *TrainOptions.__annotations__)
RUN_KEYS = (*TRAINING_KEYS, "existing")
IMPORT_KEYS = ("folder", "source", *field_names(ImportOptions))
SWEEP_KEYS = (*TRAINING_KEYS, "workers", "scheduler")
BUILT = ".built.json"
"""In a run's folder: the project that the run was built for, and what that project then asked for."""
UNFINISHED = ""


@dataclass(frozen=True)
class RunEntry:
    table: TomlTable
    folder: Path
    holds_many: bool
    is_stale: bool
    make: Callable[[Reporter], Result]
    intended: Plan | None = None
    """Set for a run that grokfilm trains."""

    def rehearse(self) -> None:
        """The checks that need torch. They are worth making before any other run is trained."""
        if self.intended and self.is_stale:
            from ...training.devices import check_device
            from ...training.models.building import build_model

            with self.table.blamed("device"):
                check_device(self.intended.device)
            if address := self.intended.files.model(self.intended.settings):
                with self.table.blamed("model"):
                    build_model(self.intended.settings, address)

    def check_choices(self, choices: Choices) -> None:
        """As far as the recipe tells, since the run may not be trained yet."""
        if self.intended and self.is_stale and choices != BY_RULE:
            settings = self.intended.settings
            neurons = LIMITS["neurons"][1] if names_a_file(settings.model) else settings.neurons
            check_ranges(choices, self.intended.task().arithmetic, int(neurons), settings.steps)


def read_run(file: Path, name: str, content: object) -> RunEntry:
    is_import = isinstance(content, dict) and "source" in content
    table = TomlTable.read(file, f"runs.{name}", content, IMPORT_KEYS if is_import else RUN_KEYS)
    folder = table.path("folder", f"runs/{name}")
    if is_import:
        return _imported(table, folder)
    if "existing" in table.values or (not table.without("folder") and holds_runs(folder)):
        return _existing(table, folder)
    return _trained(table, folder)


def _existing(table: TomlTable, folder: Path) -> RunEntry:
    """A run, or a folder of runs, that something else makes."""
    if table.without("folder") not in ({}, {"existing": True}):
        raise table.mistake(
            "existing", "Write existing = true with no other key but folder, or leave it out."
        )
    if not holds_runs(folder) and not (folder / MANIFEST).exists():
        raise table.mistake("folder", f"There is no run in {folder}. Record, train or copy one there.")
    return RunEntry(table, folder, holds_runs(folder), False, lambda reporter: Result(folder, made=False))


def read_sweep(file: Path, name: str, content: object) -> RunEntry:
    table = TomlTable.read(file, f"sweeps.{name}", content, SWEEP_KEYS)
    folder, grid = table.path("folder", f"runs/{name}"), table.without("folder")
    run_sweep = partial(sweep, folder, whole_grid=True)
    trials = table.check(lambda asked: run_sweep(dry_run=True, reporter=SILENT, **asked), grid).trials
    is_stale = any(trial.status != "done" for trial in trials)

    def make(reporter: Reporter) -> Result:
        if failed := run_sweep(reporter=reporter if is_stale else SILENT, **grid).failed:
            raise UserError(f"{failed[0].folder.name} failed. {failed[0].error}")
        return Result(folder, is_stale)

    return RunEntry(table, folder, True, is_stale, make)


def _trained(table: TomlTable, folder: Path) -> RunEntry:
    """The table is the whole recipe. Changing it replaces the run only if this project built that run."""
    fresh = table.check(_plan_from_nothing, table.without("folder"))
    recipe = asdict(fresh.settings)
    if fresh.settings.until_settled:
        del recipe["steps"]
    asked = key_of(recipe, _file_digests(table.values))
    before = _last_asked(table, folder)
    is_projects = before is not None or not (folder / MANIFEST).exists()
    try:
        if is_projects:
            intended = plan_exactly(folder, recipe, fresh.device, fresh.files, before not in (None, asked))
        else:
            # A run that was made in another way is used as it is, if it has the settings that are stated.
            intended = plan(folder, _config(table.values), table.without("folder", "config"))
    except UserError as error:
        cause = str(error).replace("replace that run with --overwrite", "delete that one")
        raise table.mistake("folder", cause) from None

    def make(reporter: Reporter) -> Result:
        done = UNFINISHED
        if is_projects and intended.has_work:
            _note_begun(table, folder, intended.settings)
        try:
            intended.carry_out(reporter)
            done = asked
        finally:
            if is_projects and (folder / MANIFEST).exists():
                _note_built(table, folder, done)
        return Result(folder, intended.has_work)

    return RunEntry(table, folder, False, intended.has_work, make, intended)


def _imported(table: TomlTable, folder: Path) -> RunEntry:
    options = table.check(lambda values: ImportOptions(**values), table.without("folder", "source"))
    address, stamps = table.text("source"), []
    if "://" not in address:
        path = table.file.parent / user_path(address)
        if not path.exists():
            raise table.mistake("source", f"There is no {path}.")
        files = sorted(path.rglob("[!.]*")) if path.is_dir() else [path]
        stamps = [(file.name, file.stat().st_size, file.stat().st_mtime) for file in files]
        address = str(path)
    for key in table.values.keys() & FILE_OPTIONS:
        if table.values[key] not in BUILT_IN_NAMES and not file_in(str(table.values[key])).exists():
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

    return RunEntry(table, folder, False, before != asked, make)


def _plan_from_nothing(values: dict[str, Any]) -> Plan:
    config = _config(values)
    values.pop("config", None)
    with TemporaryDirectory() as empty:
        return plan(Path(empty), config, values)


def _config(values: Mapping[str, Any]) -> Path | None:
    return Path(values["config"]) if "config" in values else None


def _file_digests(values: Mapping[str, Any]) -> list[str]:
    files = [file_in(str(values[key])) for key in FILE_OPTIONS if key in values]
    return [
        code_digest(file) if file.suffix == ".py" else file_digest(file) for file in files if file.is_file()
    ]


def _project(table: TomlTable, folder: Path) -> str:
    """The entry, and its file as seen from the run, so that the two may be moved together."""
    return f"{path_from(folder, table.file)}: {table.name}"


def _last_asked(table: TomlTable, folder: Path) -> str | None:
    """None unless this project built the run that is in the folder now."""
    with suppress(OSError, ValueError, KeyError, TypeError, UserError):
        built, run = json.loads((folder / BUILT).read_bytes()), Run.open(folder)
        if built["project"] != _project(table, folder):
            return None
        if built["run"] == run.identity:
            return built["asked"]
        if built["training"] == key_of(run.settings):
            return UNFINISHED
    return None


def _note_begun(table: TomlTable, folder: Path, settings: Settings) -> None:
    """A build that is killed cannot say what it left, so its run is known by the settings until then."""
    before = _last_asked(table, folder)
    old_run = None if before is None else Run.open(folder).identity
    begun = {
        "project": _project(table, folder),
        "run": old_run,
        "asked": before,
        "training": key_of(settings),
    }
    write_bytes(folder / BUILT, json.dumps(begun, indent=1).encode())


def _note_built(table: TomlTable, folder: Path, asked: str) -> None:
    if _last_asked(table, folder) != asked:
        built = {"project": _project(table, folder), "run": Run.open(folder).identity, "asked": asked}
        write_bytes(folder / BUILT, json.dumps(built, indent=1).encode())
