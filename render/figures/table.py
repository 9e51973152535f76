"""The table of sums, lit where the model is right, and the same for the filtered network."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ...assets.theme import rgb
from ...story import claims, wording
from ...story.labels import listed, percent
from ...story.moments import Moments
from ...story.wording import caption
from . import strips, tiles
from .sheet import LINE, Sheet
from .typeface import LARGE

RIGHT_IN_TRAINING, RIGHT, WRONG, BLANK = range(4)


def table(s: Sheet) -> str:
    """A finished model lights every cell, so the default is the last checkpoint of the wait."""
    run, m = s.run, s.run.measures
    waiting = s.options.step is None and claims.generalised(run) and claims.replayed(run)
    index = Moments(run).stirring if waiting else s.subject.index
    title = f"step {run.steps[index]:,}" if claims.dated(run) else None
    ax = tiles.square(s, "a", "b", above=0.34 if title else 0.2)
    _draw_table(s, ax, index)
    tiles.key(s, _table_key(s), over=ax, title=title)
    if run.has("split"):
        training, test = wording.pair_counts(run)
        score = (
            f"The model gets {percent(m.train_accuracy[index])} of the {training:,} training pairs "
            f"right, and {percent(m.test_accuracy[index])} of the {test:,} test pairs."
        )
    else:
        score = f"The model gets {percent(m.all_pairs_accuracy[index])} of them right. {wording.NO_SPLIT}"
    return caption(f"All {wording.table(run)} {run.at_step(index)}.", score, _holes(s))


def strip(s: Sheet) -> str:
    for ax, _, index in strips.frames(s, [""]):
        _draw_table(s, ax, index)
    tiles.key(s, _table_key(s))
    run, m = s.run, s.run.measures
    accuracies = (m.test_accuracy if run.has("split") else m.all_pairs_accuracy)[s.subject.strip]
    return caption(
        f"All {wording.table(run)}, with $a$ across and $b$ down, {strips.steps_shown(s)}.",
        f"Accuracy on {wording.judged_pairs(run)} is {listed(map(percent, accuracies))}.",
        _holes(s),
    )


def filtered(s: Sheet) -> str:
    """By default at the step on which the film freezes."""
    run, m = s.run, s.run.measures
    wanted = Moments(run).freeze if s.options.step is None else s.subject.index
    index = run.nearest_sampled(run.steps[wanted])
    shown = {
        "as it is": (m.right[index], m.unaided_accuracy[index]),
        "key frequencies kept": (run.filtered_right(index), m.filtered_accuracy[index]),
    }
    if run.control_frequencies:
        shown["others kept"] = run.filtered_right(index, control=True), m.control_accuracy[index]
    names = [f"{name}\n{percent(accuracy)} right" for name, (_, accuracy) in shown.items()]
    colours = np.array([rgb(s.theme.test), rgb(s.theme.test), rgb(s.theme.grid), rgb(s.theme.background)])
    if claims.dated(run):
        s.text(s.width / 2, s.y + LINE / 2, f"step {run.steps[index]:,}", LARGE)
    for ax, (right, _) in zip(tiles.tiles(s, names, 0.85, 2.2), shown.values(), strict=True):
        kinds = np.where(run.unaided, np.where(right, RIGHT, WRONG), BLANK)
        tiles.by_pair(s, ax, kinds, colours, -0.5, 3.5)
    tiles.key(
        s, _swatches(s, {"right": colours[RIGHT], "wrong": colours[WRONG], "not counted": colours[BLANK]})
    )
    plain, kept, *control = (percent(accuracy) for _, accuracy in shown.values())
    others = (
        listed(run.control_frequencies) if len(run.control_frequencies) <= wording.MAX_LISTED else "as many"
    )
    return caption(
        f"The {run.unaided.sum():,} {wording.nouns(run)} unseen in both orders, {run.at_step(index)}.",
        f"The network gets {plain} of them right. With only the key frequencies kept in its embeddings and "
        f"in each pair’s logits, and no further training, it gets {kept}.",
        f"With other frequencies ({others}) kept instead, it gets {control[0]}." if control else "",
        wording.keys(run),
    )


def _draw_table(s: Sheet, ax: Axes, index: int) -> None:
    run = s.run
    kinds = np.where(run.measures.right[index], np.where(run.trained, RIGHT_IN_TRAINING, RIGHT), WRONG)
    colours = np.vstack([s.theme.cell_colours(), rgb(s.theme.background)])
    tiles.by_pair(s, ax, np.where(run.arithmetic.present, kinds, BLANK), colours, -0.5, 3.5)


def _table_key(s: Sheet) -> list[Line2D]:
    training, test, wrong = s.theme.cell_colours()
    right = {"right, training": training, "right, test": test} if s.run.has("split") else {"right": test}
    return _swatches(s, right | {"wrong": wrong})


def _swatches(s: Sheet, colours: dict[str, np.ndarray]) -> list[Line2D]:
    square = {"marker": "s", "markersize": s.pt(5), "markeredgewidth": s.pt(0.3), "color": s.theme.muted}
    return [
        Line2D([], [], linestyle="", markerfacecolor=tuple(colour), label=name, **square)
        for name, colour in colours.items()
    ]


def _holes(s: Sheet) -> str:
    return "" if s.run.arithmetic.present.all() else "Pairs that are not in the table are blank."
