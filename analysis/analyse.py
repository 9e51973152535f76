"""Finds a run's analysis in its cache, making the parts that are missing or stale."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from ..core.cache import cache_lock
from ..core.errors import UserError
from ..core.files import remove, replacing
from ..core.freshness import code_key, key_of
from ..core.products import CACHE, Product
from ..core.progress import SILENT, Reporter
from ..runs.run import Run
from .arrays import Measures
from .choices import BY_RULE, Choices
from .featured import choose_neurons, choose_sum, trained_twin
from .history import History
from .phases import tell_story
from .results import MAX_CLOCKS, Analysis, nearest_index
from .series import Row, read_series, write_series

FREQUENCIES = "frequencies.json"


def analyse(run: Run, choices: Choices = BY_RULE, reporter: Reporter = SILENT) -> Analysis:
    choices.check(run)
    if not run.checkpoints:
        raise UserError(f"{run.folder} has no checkpoints yet. Run: grokfilm train {run.folder}")
    steps, p = np.array(run.steps), run.settings.modulus
    reference = len(steps) - 1 if choices.reference is None else nearest_index(steps, choices.reference)
    code = code_key("analysis.measure")
    store = run.folder.absolute() / CACHE / "analysis"
    home = store / key_of(run.identity, run.settings.operation, code) / str(steps[reference])
    trained = np.isin(np.arange(p * p), run.task.train).reshape(p, p)
    answers = run.task.answers.reshape(p, p)

    with cache_lock(run.folder, reporter):
        for stale in set(store.glob("*")) - {home.parent}:
            remove(stale)
        _ensure(run, home / "measures", partial(_measure, run, int(steps[reference]), reporter))
        m = Measures(**read_series(home / "measures"))
        keys, control = json.loads((home / "measures" / FREQUENCIES).read_bytes())
        by_strength = sorted(keys, key=lambda k: -m.spectrum_neuron_logit[reference, k - 1])
        influence = m.neuron_spread[reference] * m.neuron_readout[reference]
        pair = choices.sum or choose_sum(run.task.arithmetic, trained, m.right[: reference + 1])
        neurons = choices.neurons or choose_neurons(m.neuron_frequency[reference], influence, by_strength)
        featured = home / f"featured-{key_of(pair, neurons, code_key('analysis.analyse'))}"
        groups = [np.flatnonzero(m.neuron_frequency[reference] == k) for k in keys]
        sums = [pair, trained_twin(answers, trained, pair)]
        _ensure(run, featured, partial(_feature, run, int(steps[reference]), sums, neurons, groups, reporter))

    # Without key frequencies there are no clocks to show: any weights make a rough circle on their own plane.
    clocks = (choices.frequencies or tuple(sorted(by_strength[:MAX_CLOCKS]))) if keys else ()
    logged = run.logged()
    measured = {name: values for name, values in vars(m).items() if values.ndim == 1}
    history = History(steps, measured, logged, run.loss_log(), run.knows_steps)
    by_hand = [step for step in choices.boundaries or () if step <= steps[-1]]
    story = tell_story(history, bool(keys), by_hand, run.task.arithmetic.has_rule)
    return Analysis(
        folder=run.folder.absolute(),
        identity=run.identity,
        key=key_of(home.parent.name, home.name, featured.name, run.settings, run.origin, clocks, story),
        settings=run.settings,
        origin=run.origin,
        shapes=run.shapes,
        logged=logged,
        steps=steps,
        answers=answers,
        trained=trained,
        reference=reference,
        key_frequencies=tuple(keys),
        control_frequency=control,
        choices=choices,
        story=story,
        pair=pair,
        neurons=neurons,
        clocks=clocks,
        measures_folder=home / "measures",
        featured_folder=featured,
    )


def _ensure(run: Run, folder: Path, fill: Callable[[Path], None]) -> None:
    def make() -> None:
        remove(folder)
        with replacing(folder) as unfinished:
            fill(unfinished)

    Product(run.folder, [folder]).ensure(make)


def _measure(run: Run, reference: int, reporter: Reporter, folder: Path) -> None:
    from .measure import Measurer

    measurer = Measurer(run, reference)
    write_series(folder, len(run.steps), _rows(run, measurer, "Analysing", reporter))
    (folder / FREQUENCIES).write_text(json.dumps([measurer.keys, measurer.control]))


def _feature(
    run: Run,
    step: int,
    sums: Sequence[tuple[int, int]],
    neurons: Sequence[int],
    groups: Sequence[np.ndarray],
    reporter: Reporter,
    folder: Path,
) -> None:
    from .close_ups import CloseUps, pools

    close_ups = CloseUps(run, sums, neurons)
    answer = int(close_ups.sums.answers[0])
    write_series(folder, len(run.steps), _rows(run, close_ups, "Reading plaids", reporter))
    write_series(folder, len(groups), pools(run, step, answer, groups))


def _rows(run: Run, measure: Callable[[int], Row], label: str, reporter: Reporter) -> Iterator[Row]:
    from ..training.cores import at_full_speed
    from .measure import over_checkpoints

    with at_full_speed(), reporter.task(label, len(run.steps)) as advance:
        for done, row in enumerate(over_checkpoints(run, measure), 1):
            yield row
            advance(done, "")
