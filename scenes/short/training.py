"""The task, and the training as it looks from outside."""

from ...core.layout import Box
from ...story import claims, short_facts
from ...story.labels import percent
from ...story.warp import slow_start
from ..engine.cues import Span, Track, steady
from ..panels import Curves
from ..props.hours import Hours
from .board import ShortBoard
from .props import Gauge, TrainingTable

# The measure, the name of its words, and its colour in the theme.
GAUGES = (("train_accuracy", "training", "train"), ("test_accuracy", "test", "test"))
WITH_NO_SPLIT = (("all_pairs_accuracy", "all_pairs", "weights"),)


def three_rooms(board: ShortBoard) -> tuple[Box, Box, Box]:
    """For a square table, large numbers and a chart. With no training to replay there is no chart."""
    stage = board.stage
    if not board.analysis.story.replayable:
        table, numbers = stage.split(3, 1.1)
        return table, numbers, numbers
    if board.is_upright:
        table, numbers, chart = stage.rows(840, 190, 330, gap=24)
    elif stage.width > 1.4 * stage.height:
        side = min(stage.height, 0.53 * stage.width)
        table, beside = stage.columns(side, stage.width - side - 64, gap=64)
        numbers, chart = Box(beside.centre, beside.width, side).rows(1, 2.3, gap=30)
    else:
        above, chart = stage.rows(2, 1, gap=16)
        table, numbers = above.columns(above.height, above.width - above.height - 56, gap=56)
    return table, numbers, chart


def count_on_a_clock(board: ShortBoard) -> None:
    if not (beat := board.beat("clock")):
        return
    run = board.analysis
    with board.act(beat):
        hours = board.add(Hours(run, board.theme, board.stage.side - 90), board.stage.centre)
        board.drive(hours, hours.unroll, Track().to(1, beat.part(0, 0.4), steady), Track())
        board.drive(
            hours, hours.walk, Track().to(1, beat.part(0.3, 0.55)), Track().to(1, beat.part(0.55, 0.85))
        )
        board.reveal(beat.at(0.83), hours.landing)
    board.headline(beat, board.words("clock"), board.featured_sum())


def train(board: ShortBoard) -> None:
    whole, run = board.spanning("table split fit wait leap name result"), board.analysis
    assert whole
    if not run.has("logits"):
        with board.act(whole, run.steps[0]):
            accuracies = [measure for measure, _, _ in GAUGES if run.has(measure)]
            chart = Curves.within(run, board.theme, board.stage, accuracies or None)
            board.drive(board.add(chart), chart.show, board.step)
            board.train_to(run.steps[-1], whole.part(0.1, 0.9))
        board.announce(whole, "result")
        return
    training = board.spanning("fit result")
    assert training
    with board.act(whole, run.steps[0] if run.story.replayable else run.steps[-1]):
        _show_table(board, whole, training)
    if training.start > whole.start:
        board.count_steps(whole.first(), False)
        board.count_steps(training.first(), True)
    _tell_the_split(board)
    if short_facts.shows_training(run):
        _tell_the_training(board)
    else:
        board.announce(training, "result", "fit_below")
        board.train_to(run.steps[-1], training.part(0.1, 0.9))


def _show_table(board: ShortBoard, whole: Span, training: Span) -> None:
    """It fills the stage until training starts, and then makes way for the numbers."""
    run, (room, numbers, chart_room) = board.analysis, three_rooms(board)
    table = board.add(TrainingTable(run, board.theme, room.side), room.centre)
    is_split, is_training = Track(), Track(float(training.start == whole.start))
    if split := board.beat("split"):
        is_split.to(1, split.part(0.15, 0.7), steady)
    is_filled = Track(1.0)
    if answers := board.beat("table"):
        is_filled = Track(0.3).to(1, answers.part(0, 0.7), steady)
    board.drive(table, table.draw, board.step, is_filled, is_split, is_training.to(1, training.first()))

    gauges = GAUGES if run.has("split") else WITH_NO_SPLIT
    beside = []
    for (measure, name, colour), own in zip(gauges, numbers.split(*[1] * len(gauges)), strict=True):
        gauge = board.add(
            Gauge(run, board.theme, board.words(name), getattr(board.theme, colour), own), own.centre
        )
        shares = getattr(run.measures, measure)
        board.drive(gauge, lambda step, g=gauge, s=shares: g.put(s[run.nearest(step)]), board.step)
        beside.append(gauge)
    if run.story.replayable:
        steps = (run.steps[0], run.steps[board.moments.settled if claims.generalised(run) else -1])
        measures = [measure for measure, _, _ in gauges]
        chart = Curves.within(
            run,
            board.theme,
            chart_room,
            measures,
            steps=steps,
            title="",
            numbers=False,
            phases=False,
            log_steps=True,
        )
        board.drive(board.add(chart), chart.show, board.step)
        beside.append(chart)
    if training.start > whole.start:
        board.fit(table, None, board.stage)
        board.fit(table, training.first(0.6), room)
        board.reveal(training.after(0.35).first(0.35), *beside)


def _tell_the_split(board: ShortBoard) -> None:
    run = board.analysis
    if table := board.beat("table"):
        board.announce(table, "table", "table_below")
    if split := board.beat("split"):
        share = percent(run.trained.sum() / run.arithmetic.present.sum())
        board.announce(split, "split", "split_below", share=share)


def _tell_the_training(board: ShortBoard) -> None:
    run, at, (fit, leap) = board.analysis, board.moments, board.beats("fit leap")
    fits = "fit_memorises" if claims.memorised_first(run) else "fit" if claims.fitted(run) else "fit_fails"
    board.announce(fit, fits, "fit_below")
    halfway = run.steps[at.fitted] if claims.fitted(run) else run.steps[-1] / 2
    board.train_to(halfway, fit.after(0.7).part(0, 0.85), slow_start)
    if wait := board.beat("wait"):
        board.announce(wait, "wait", "fit_below")
        board.train_to(run.story.wait_end or halfway, wait)

    leaps = "leap_sudden" if claims.sudden_leap(run) else "leap" if claims.generalised(run) else "leap_fails"
    board.announce(leap, leaps, "fit_below")
    end = run.steps[at.settled if claims.generalised(run) else -1]
    name = board.beat("name")
    if name:
        board.announce(name, "name", "name_below")
        board.train_to(run.steps[at.grokked], leap)
        board.train_to(end, name.part(0, 0.9))
    else:
        board.train_to(end, leap.part(0, 0.95))
    board.poster_time = leap.part(0.6).start
