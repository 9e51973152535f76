"""Gathers the runs of a sweep, or of any folder of runs, for figures."""

from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..analysis.computed import read_computed
from ..analysis.views.curves import ANOTHER
from ..core.errors import UserError
from ..core.progress import SILENT, Reporter
from ..render.figures.cohort import Cohort
from ..render.figures.options import FigureOptions
from ..runs.grid import GRID, Grid, values_of
from ..runs.run import MANIFEST, Run
from ..story.measures import MEASURES
from ..story.recipes import Member
from .stages import analyse


def holds_runs(folder: Path) -> bool:
    return not (folder / MANIFEST).exists() and ((folder / GRID).exists() or bool(_run_folders(folder)))


def gather(folder: Path, options: FigureOptions, reporter: Reporter) -> Cohort:
    """Each run as far as it has got. Those with nothing to show are reported, and counted for captions."""
    wanted = _conditions(options.where)
    names = [
        name
        for name, stated in stated_runs(folder).items()
        if all(stated.get(setting) in values for setting, values in wanted.items())
    ]
    if not names:
        raise UserError(f"No run in {folder} has {' and '.join(options.where)}. Widen --where.")
    members = []
    with reporter.task("Reading runs", len(names)) as advance:
        for done, name in enumerate(names, 1):
            try:
                members.append(Member.of(analyse(folder / name, reporter=SILENT), name))
            except UserError as error:
                started = (folder / name / MANIFEST).exists()
                reporter.note(f"Left out {name}. {error if started else 'It has not been started.'}")
            advance(done, "")
    if not members:
        raise UserError(f"No run in {folder} can be shown yet. Run: grokfilm sweep {folder}")
    cohort = Cohort(folder.absolute(), members, len(names) - len(members), options, list(wanted))
    if "run" in cohort.varied:
        reporter.note(
            "Recordings and imports with no method are shown one by one, since nothing says that they share "
            'a recipe. To pool seeds, give them one name: Recorder(…, method="AdamW"), or import --method.'
        )
    return cohort


def logged_names(folder: Path) -> list[str]:
    """The names that the curves logged or computed in a run, or in a folder of runs, may have."""
    names: list[str] = []
    for each in [folder] if (folder / MANIFEST).exists() else _run_folders(folder):
        with suppress(UserError):
            run = Run.open(each)
            logged = list(run.logged())
            names += [*logged, *(ANOTHER + name for name in logged if name in MEASURES), *read_computed(run)]
    return list(dict.fromkeys(names))


def _run_folders(folder: Path) -> list[Path]:
    """Those in the folder or, if it has none, those one level down, as in adamw/seed0."""
    manifests = sorted(folder.glob(f"*/{MANIFEST}")) or sorted(folder.glob(f"*/*/{MANIFEST}"))
    return [manifest.parent for manifest in manifests]


def stated_runs(folder: Path) -> dict[str, dict[str, Any]]:
    """The settings that are known, by the path from `folder` to the run. Of a damaged run, none are."""
    if (folder / GRID).exists():
        return {name: asdict(settings) for name, settings in Grid.saved(folder).runs.items()}
    runs: dict[str, dict[str, Any]] = {}
    for each in _run_folders(folder):
        stated = runs[each.relative_to(folder).as_posix()] = {}
        with suppress(UserError):
            run = Run.open(each)
            stated |= asdict(run.settings) | dict.fromkeys(run.origin.unknown if run.origin else ())
            stated["method"] = run.method or run.settings.method
    return runs


def _conditions(where: tuple[str, ...]) -> dict[str, list[Any]]:
    """A setting that is named twice may have either value."""
    wanted: dict[str, list[Any]] = {}
    for condition in where:
        name, equals, value = (part.strip() for part in str(condition).partition("="))
        if not equals:
            raise UserError(f"where takes a setting and its value, such as lr=0.01, not {condition!r}.")
        name = name.replace("-", "_")
        wanted.setdefault(name, []).extend([value] if name == "method" else values_of(name, value))
    return wanted
