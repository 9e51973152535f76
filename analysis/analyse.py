"""Finds a run's analysis in its cache, making the parts that are missing or stale."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from ..core.cache import cache_lock
from ..core.errors import UserError
from ..core.files import remove, replacing
from ..core.freshness import code_key, key_of
from ..core.products import Product
from ..core.progress import SILENT, Reporter
from ..core.receipts import CACHE
from ..runs.origin import UNKNOWN_TASK
from ..runs.run import Run
from . import fourier, logs
from .arrays import Measures
from .choice_checks import check_choices
from .choices import BY_RULE, Choices
from .computed import outdated_names, read_computed
from .featured import choose_sum, trained_twin
from .frequencies import MAX_CLOCKS
from .groups import trained_table
from .history import History
from .measures import measure_modules
from .parts import parts_of, with_keys
from .phases import Story, tell_story
from .results import Analysis, nearest_index
from .selection import Selection
from .series import write_series

POOLED_KEYS = 16


def analyse(run: Run, choices: Choices = BY_RULE, reporter: Reporter = SILENT) -> Analysis:
    logged = run.logged()
    if not run.checkpoints and not (run.is_log_only and logged):
        raise UserError(f"{run.folder} has no checkpoints yet. Run: grokfilm train {run.folder}")
    if run.origin and run.origin.learnt_unknown_task:
        raise UserError(f"{run.folder}: {UNKNOWN_TASK}")
    check_choices(choices, run)
    steps = logs.steps_of(logged) if run.is_log_only else np.array(run.steps)
    reference = len(steps) - 1 if choices.reference is None else nearest_index(steps, choices.reference)

    with cache_lock(run.folder, reporter):
        cache = AnalysisCache(run, steps, reference, reporter)
        measures, selection = cache.measures, cache.selection
        keys = sorted(selection.keys)
        pair = choices.sum or _typical_sum(run, measures, reference, keys)
        neurons = choices.neurons or tuple(selection.neurons)
        # Without key frequencies there are no clocks: any weights make a rough circle on their own plane.
        clocks = (choices.frequencies or tuple(sorted(selection.keys[:MAX_CLOCKS]))) if keys else ()
        featured, plaids, pools = cache.sum(pair), cache.plaids(neurons), cache.pools(pair, neurons, clocks)

    story, computed = _story(run, steps, measures, bool(keys), choices), read_computed(run)
    folders = [folder.relative_to(cache.store).as_posix() for folder in (featured, plaids, pools)]
    own_curves = {name: [part.tolist() for part in curve] for name, curve in computed.items()}
    return Analysis(
        folder=run.folder.absolute(),
        identity=run.identity,
        key=key_of(folders, run.settings, run.origin, run.method, run.marks, own_curves, clocks, story),
        settings=run.settings,
        origin=run.origin,
        architecture=run.architecture,
        shapes=run.shapes,
        parts=with_keys(cache.parts, keys, run.task.arithmetic),
        method=run.method,
        marks=run.marks,
        logged=logged,
        computed=computed,
        steps=steps,
        sampled=steps.searchsorted(np.array(selection.sampled, int)),
        answers=run.task.arithmetic.answers,
        trained=trained_table(run.task),
        reference=reference,
        key_frequencies=tuple(keys),
        key_source=selection.source,
        control_frequency=selection.control,
        control_frequencies=tuple(selection.controls),
        choices=choices,
        story=story,
        pair=pair,
        neurons=neurons,
        clocks=clocks,
        measures_folder=measures.series.folder,
        featured_folder=featured,
        plaids_folder=plaids,
        pools_folder=pools,
    )


def _typical_sum(run: Run, measures: Measures, reference: int, keys: Sequence[int]) -> tuple[int, int]:
    if run.is_log_only:
        return 0, 0
    ring = run.task.arithmetic
    # One clock at a time, since there may be hundreds.
    stars = measures.series.on_disk("reference_stars")
    errors = (fourier.star_errors(ring, stars[0, i], k) for i, k in enumerate(keys))
    return choose_sum(ring, trained_table(run.task), measures.right[: reference + 1], errors)


def _story(run: Run, steps: np.ndarray, m: Measures, has_keys: bool, choices: Choices) -> Story:
    checkpoints, measured = (steps[:0], {}) if run.is_log_only else (steps, m.curves)
    history = History(checkpoints, measured, run.logged(), run.loss_log(), dated=run.knows_steps)
    by_hand = [step for step in choices.boundaries or () if step <= steps[-1]]
    return tell_story(history, has_keys, by_hand, run.task.arithmetic.has_rule)


class AnalysisCache:
    """The folders of arrays for one reference checkpoint. Each is named for its inputs and its code.

    Only `measures` runs the network on the whole table at every checkpoint, so a new choice of sum is quick.
    """

    def __init__(self, run: Run, steps: np.ndarray, reference: int, reporter: Reporter) -> None:
        self.run, self.steps, self.reference, self.reporter = run, steps, reference, reporter
        self.step, self.parts = int(steps[reference]), parts_of(run)
        self.store = run.folder.absolute() / CACHE / "analysis"
        code = (
            code_key("analysis.logs")
            if run.is_log_only
            else code_key("analysis.model.scan", *measure_modules())
        )
        self.home = (
            self.store
            / key_of(run.identity, run.settings.operation, run.settings.loss, code)
            / str(self.step)
        )
        for stale in set(self.store.glob("*")) - {self.home.parent}:
            remove(stale)
        folder = self._ensure(self.home / "measures", self._copy_log if run.is_log_only else self._scan)
        self.measures, self.selection = Measures(folder, len(steps)), Selection.read(folder)

    def sum(self, pair: tuple[int, int]) -> Path:
        if self.run.is_log_only:
            return self.home / "featured"
        sums = [pair, trained_twin(self.run.task.arithmetic.answers, trained_table(self.run.task), pair)]

        def fill(folder: Path) -> None:
            from .model.close_ups import follow_sums

            follow_sums(self.run, sums, self.reporter, folder)

        return self._close_up("featured", sums, fill)

    def plaids(self, neurons: Sequence[int]) -> Path:
        if list(neurons) == list(self.selection.neurons):
            return self.measures.series.folder

        def fill(folder: Path) -> None:
            from .model.close_ups import follow_neurons

            follow_neurons(self.run, neurons, self.reporter, folder)

        return self._close_up("plaids", neurons, fill)

    def pools(self, pair: tuple[int, int], neurons: Sequence[int], clocks: Sequence[int]) -> Path:
        keys = self.selection.keys
        if not keys or not {"neurons", "readout"} <= self.parts:
            return self.home / "pools"
        frequency = self.measures.series.on_disk("neuron_frequency")[self.reference]
        shown = {*keys[:POOLED_KEYS], *clocks, *frequency[list(neurons)].tolist()}
        groups = {k: np.flatnonzero(frequency == k) for k in keys if k in shown}
        answer = int(self.run.task.arithmetic.answers[pair])

        def fill(folder: Path) -> None:
            from .model.close_ups import pool_neurons

            pool_neurons(self.run, self.step, answer, groups, folder)

        return self._close_up("pools", [answer, *groups], fill)

    def _scan(self, folder: Path) -> None:
        from .model.scan import scan

        if names := outdated_names(self.run):
            self.reporter.warn(
                f"Some checkpoints are newer than your own measures ({', '.join(names)}). "
                "Call api.measure again to cover them."
            )
        scan(self.run, self.step, self.reporter, folder)

    def _copy_log(self, folder: Path) -> None:
        write_series(folder, logs.rows_of(self.run.logged(), self.steps))
        Selection().save(folder)

    def _close_up(self, name: str, inputs: object, fill: Callable[[Path], None]) -> Path:
        return self._ensure(
            self.home / f"{name}-{key_of(inputs, code_key('analysis.model.close_ups'))}", fill
        )

    def _ensure(self, folder: Path, fill: Callable[[Path], None]) -> Path:
        def make() -> None:
            with replacing(folder) as unfinished:
                fill(unfinished)

        Product(self.run.folder, [folder]).ensure(make)
        return folder
