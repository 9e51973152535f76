"""Reads a whole grokfilm.toml, and then does whatever of it is stale."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...core.errors import UserError, as_choice
from ...core.files import read_toml, user_path
from ...core.products import Result, Results, holding_back
from ...core.progress import AUTOMATIC, Reporter
from ..arguments import Folder
from .outputs import READERS, OutputEntry
from .sources import RunEntry, read_run, read_sweep

PROJECT = "grokfilm.toml"
SOURCE_READERS = {"runs": read_run, "sweeps": read_sweep}


@dataclass(frozen=True)
class Project:
    sources: Sequence[RunEntry]
    outputs: Sequence[OutputEntry]


def build(file: Folder = PROJECT, *, check: bool = False, reporter: Reporter = AUTOMATIC) -> Results:
    """Make the runs and outputs that `file` lists, as far as they are stale.

    With `check`, nothing is trained or written, and a result is marked `stale` where there is work to do.
    """
    file = user_path(file)
    project = read_project(file / PROJECT if file.is_dir() else file)
    return _check(project, reporter) if check else _make(project, reporter)


def read_project(file: Path) -> Project:
    sections: dict[str, Any] = {}
    for written, content in read_toml(file).items():
        name = as_choice("section", written, [*SOURCE_READERS, *READERS], f"{file}: {written}")
        if name in sections:
            raise UserError(f"{file}: {name} is spelt in two ways. Keep one.")
        sections[name] = content
    sources = _read_sources(file, sections)
    outputs = []
    for kind in (kind for kind in sections if kind in READERS):
        tables = sections[kind] if isinstance(sections[kind], list) else [sections[kind]]
        outputs += [READERS[kind](file, f"{kind}[{n}]", table, sources) for n, table in enumerate(tables, 1)]
    _check_apart(list(sources.values()), outputs)
    return Project(list(sources.values()), outputs)


def _read_sources(file: Path, sections: dict[str, Any]) -> dict[str, RunEntry]:
    sources: dict[str, RunEntry] = {}
    for kind, read in SOURCE_READERS.items():
        tables = sections.get(kind, {})
        if not isinstance(tables, dict):
            raise UserError(f"{file}: {kind}: Give each a name, under a heading like [{kind}.main].")
        for name, content in tables.items():
            if name in sources:
                raise UserError(f"{file}: {kind}.{name}: A run has this name too. Rename one.")
            sources[name] = read(file, name, content)
    if not sources:
        raise UserError(f"{file}: runs: There are none. Add one, under a heading like [runs.main].")
    return sources


def _check_apart(sources: Sequence[RunEntry], outputs: Sequence[OutputEntry]) -> None:
    """Two entries that wrote one path would undo each other at every build."""
    claims = [(source.folder, source.table, "folder") for source in sources]
    claims += [(file, output.table, "out") for output in outputs for file in output.files]
    writers: dict[Path, str] = {}
    for path, table, key in claims:
        if (other := writers.setdefault(path.resolve(), table.name)) != table.name:
            raise table.mistake(key, f"{other} writes {path} too. Name another folder.")


def _make(project: Project, reporter: Reporter) -> Results:
    for source in project.sources:
        source.rehearse()
    for output in project.outputs:
        if any(source.is_stale for source in output.sources):
            with output.table.blamed():
                output.rehearse(reporter)
    results = Results()
    for source in project.sources:
        with source.table.blamed():
            results.append(source.make(reporter))
    # An output that its run cannot give, such as the clocks of a run with none, holds up no other.
    failures = []
    for output in project.outputs:
        try:
            results += output.make(reporter)
        except UserError as error:
            failures.append(str(output.table.mistake(None, error)))
    if failures:
        raise UserError("\n".join([*failures, "Everything else is up to date."]))
    return results


def _check(project: Project, reporter: Reporter) -> Results:
    results = Results(Result(source.folder, False, stale=source.is_stale) for source in project.sources)
    for output in project.outputs:
        if any(source.is_stale for source in output.sources):
            results += [Result(file, False, stale=True) for file in output.files]
        else:
            with output.table.blamed(), holding_back(lambda path: True):
                results += output.make(reporter)
    return results
