"""Decides what a request to import means for a folder, and puts the run there whole or not at all."""

import shutil
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from ...core.errors import UserError
from ...core.files import remove_partials, replacing
from ...core.freshness import file_digest
from ...core.own_code import code_digest
from ...core.products import Result
from ...core.progress import Reporter
from ...training.user_files import model_address
from ..extras import CHOICES_FILE
from ..folder import bytes_needed, check_room_for_graph, check_space, check_vacant, claimed, unread
from ..run import GRAPH, MANIFEST, STAGED, Run, has_own_graph
from .location import Source, locate
from .options import FILES, ImportOptions, as_flags
from .prepared import Prepared, prepare_log

PUBLISHED = {"modulus": 113, "operation": "add", "train_fraction": 0.3, "weight_decay": 1.0}
PUBLISHED_STEP = 40_001


def import_run(
    address: str | Path,
    folder: Path,
    options: ImportOptions,
    reporter: Reporter,
    finish: Callable[[Run], None],
    overwrite: bool = False,
) -> Result:
    """`finish` may add files to the run before it appears."""
    was_stopped = (folder / STAGED).is_dir()
    if was_stopped:
        with claimed(folder):
            _publish(folder)
    # Before any download.
    existing = _existing(folder, overwrite)
    source = locate(address)
    if folder.exists() and folder.samefile(source.path):
        raise UserError(f"{folder} is the source, which is never written to. Name a new folder for the run.")
    if existing:
        difference = _difference(existing, source, options)
        has_fewer_options = existing.origin and existing.origin.options.keys() - options.given().keys()
        if not difference and not (overwrite and has_fewer_options):
            return Result(folder, was_stopped)
        if not overwrite:
            raise UserError(
                f"{folder} {difference}. Name a new folder, or replace that run with --overwrite."
            )
    if source.path.resolve().is_relative_to(folder.resolve() / "checkpoints"):
        raise UserError(f"{source.path} belongs to the run that it would replace. Name a new folder.")

    prepared = _prepare(source, options, reporter)
    if not prepared.stored:
        prepared.settings.check_memory()
    count = len(prepared.checkpoints)
    needed = bytes_needed(prepared.settings, prepared.origin.shapes, count, count)
    check_space(folder, needed, "Make room, or name another disk.")
    with claimed(folder), unread(folder, reporter):
        if _existing(folder, overwrite) != existing:
            raise UserError(f"Another process has just written a run in {folder}. Name a new folder.")
        if prepared.graph:
            check_room_for_graph(folder)
        remove_partials(folder, STAGED)
        for note in dict.fromkeys(prepared.notes):
            reporter.note(note)
        with replacing(folder / STAGED) as partial:
            finish(prepared.write(partial, reporter))
            (folder / CHOICES_FILE).unlink(missing_ok=True)
        _publish(folder)
    return Result(folder, True)


def is_published(run: Run) -> bool:
    """Whether this is the paper's main run, which the paper analyses well before its end."""
    has_split = run.origin is not None and (run.origin.split_seed, run.origin.shuffle) == (0, "python")
    has_recipe = PUBLISHED.items() <= asdict(run.settings).items()
    return has_split and has_recipe and PUBLISHED_STEP in run.checkpoints and 49_901 <= run.step <= 50_000


def _prepare(source: Source, options: ImportOptions, reporter: Reporter) -> Prepared:
    if source.is_log:
        prepared = prepare_log(source.path, options)
    else:
        from .reading import prepare_weights

        prepared = prepare_weights(source, options, reporter)
    origin = replace(prepared.origin, source_digest=source.digest, options=_remembered(options))
    return replace(prepared, origin=origin)


def _remembered(options: ImportOptions) -> dict[str, Any]:
    """The options, with a digest in place of each file, so that no path goes into the run."""
    remembered = options.given()
    for name, value in remembered.items():
        if name in FILES:
            remembered[name] = file_digest(value) if value.is_file() else value.name
        elif name == "model":
            path, model = model_address(value)
            remembered[name] = f"{code_digest(path)}:{model}"
    return remembered


def _publish(folder: Path) -> None:
    """The manifest moves last. If this is stopped, the next import moves the rest."""
    staged, had_graph = folder / STAGED, has_own_graph(folder)
    for file in sorted(filter(Path.is_file, staged.rglob("*")), key=lambda file: file.name == MANIFEST):
        target = folder / file.relative_to(staged)
        target.parent.mkdir(exist_ok=True)
        file.replace(target)
    shutil.rmtree(staged)
    if had_graph and not has_own_graph(folder):
        (folder / GRAPH).unlink(missing_ok=True)
    Run.open(folder).remove_leftovers()


def _existing(folder: Path, overwrite: bool) -> Run | None:
    if not (folder / MANIFEST).exists():
        check_vacant(folder)
        return None
    run = Run.open(folder)
    if not (overwrite or (run.origin and run.origin.source_digest)):
        raise UserError(f"{folder} holds a run that was not imported. Name a new folder, or use --overwrite.")
    return run


def _difference(run: Run, source: Source, options: ImportOptions) -> str | None:
    if not run.origin or run.origin.source_digest != source.digest:
        return "holds other weights" + (f", from {run.origin.source}" if run.origin else "")
    has = {name: value for name, value in asdict(run.settings).items() if name not in run.origin.unknown}
    has |= {"split_seed": run.origin.split_seed, "shuffle": run.origin.shuffle, "step": run.step}
    has |= run.origin.options
    changed = [name for name, value in _remembered(options).items() if has.get(name) != value]
    if "split" in changed and _has_these_pairs(run, options.split):
        changed.remove("split")
    changes = as_flags({name: getattr(options, name) for name in changed})
    if any(name in run.origin.options and name in (*FILES, "model") for name in changed):
        return f"was imported with other content in {changes}"
    return f"was imported without {changes}" if changes else None


def _has_these_pairs(run: Run, file: Path | None) -> bool:
    from .pair_files import read_pairs
    from .splits import as_indices

    if not (file and file.is_file()):
        return False
    return set(as_indices(read_pairs(file), run.settings.modulus, f"The pairs in {file}")) == set(
        run.task.train
    )
