"""Gathers the runs of a sweep, or of any folder of runs, for figures."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..core.errors import UserError
from ..core.progress import SILENT, Reporter
from ..render.figures.cohort import Cohort, Member
from ..render.figures.options import FigureOptions
from ..runs.grid import GRID, Grid, values_of
from ..runs.run import MANIFEST
from .stages import analyse, list_runs


def holds_runs(folder: Path) -> bool:
    return not (folder / MANIFEST).exists() and (
        (folder / GRID).exists() or any(folder.glob(f"*/{MANIFEST}"))
    )


def gather(folder: Path, options: FigureOptions, reporter: Reporter) -> Cohort:
    """Each run as far as it has got. Those with nothing to show are reported, and counted for captions."""
    wanted = _conditions(options.where)
    names = [
        name
        for name, stated in _runs(folder).items()
        if all(stated.get(setting) in values for setting, values in wanted.items())
    ]
    if not names:
        raise UserError(f"No run in {folder} has {' and '.join(options.where)}. Widen --where.")
    members = []
    with reporter.task("Reading runs", len(names)) as advance:
        for done, name in enumerate(names, 1):
            try:
                members.append(Member.of(analyse(folder / name, reporter=SILENT)))
            except UserError as error:
                started = (folder / name / MANIFEST).exists()
                reporter.note(f"Left out {name}. {error if started else 'It has not been started.'}")
            advance(done, "")
    if not members:
        raise UserError(f"No run in {folder} can be shown yet. Run: grokfilm sweep {folder}")
    return Cohort(folder.absolute(), members, len(names) - len(members), options, list(wanted))


def _runs(folder: Path) -> dict[str, dict[str, Any]]:
    """The settings that are known, by the name of the run's folder."""
    if (folder / GRID).exists():
        return {name: asdict(settings) for name, settings in Grid.saved(folder).runs.items()}
    return {
        run.folder.name: asdict(run.settings) | dict.fromkeys(run.origin.unknown if run.origin else ())
        for run in list_runs(folder)
    }


def _conditions(where: tuple[str, ...]) -> dict[str, list[Any]]:
    """A setting that is named twice may have either value."""
    wanted: dict[str, list[Any]] = {}
    for condition in where:
        name, equals, value = str(condition).partition("=")
        if not equals:
            raise UserError(f"where takes a setting and its value, such as lr=0.01, not {condition!r}.")
        name = name.strip().replace("-", "_")
        wanted.setdefault(name, []).extend(values_of(name, value.strip()))
    return wanted
