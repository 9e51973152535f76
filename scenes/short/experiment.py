"""What was going on during the wait: the hidden progress, and the filtered network that proves it."""

from ...story.phase_claims import CIRCUIT, CLEANUP
from ..engine.cues import Track, steady
from ..panels import Curves
from .board import ShortBoard
from .props import FrequencyBars, Gauge, UnseenTable, verdict_colour
from .training import three_rooms


def hidden_progress(board: ShortBoard) -> None:
    if not (beat := board.beat("hidden")):
        return
    run = board.analysis
    first, last = run.steps[list(board.moments.phase(CIRCUIT))]
    with board.act(beat, first):
        room = board.stage.inset(bottom=160) if board.is_upright else board.stage
        measures = ["test_loss", "restricted_loss"]
        chart = Curves.within(
            run, board.theme, room, measures, steps=(first, last), numbers=False, phases=False
        )
        board.drive(board.add(chart), chart.show, board.step)
        board.train_to(last, beat.after(0.6).part(0, 0.92))
    board.announce(beat, "hidden", "hidden_below")


def filter_the_weights(board: ShortBoard) -> None:
    if not (whole := board.spanning("freeze filter control cleanup")):
        return
    run, frozen = board.analysis, board.moments.freeze
    freeze, keep_keys = board.beats("freeze filter")
    filtered, control = Track().to(1, keep_keys.part(0.2, 0.7), steady), Track()
    with board.act(whole, run.steps[max(board.moments.grokked, frozen)]):
        _show(board, frozen, filtered, control)
    board.train_to(run.steps[frozen], freeze.after(0.5).part(0, 0.65))
    board.announce(freeze, "freeze", "freeze_below")
    board.announce(keep_keys, "filter", "filter_below")
    if keep_others := board.beat("control"):
        control.to(1, keep_others.part(0.1, 0.65), steady)
        board.announce(keep_others, "control", "control_below")
    if cleanup := board.beat("cleanup"):
        filtered.to(0, cleanup.first(0.6))
        control.to(0, cleanup.first(0.6))
        board.train_to(run.steps[board.moments.phase(CLEANUP)[1]], cleanup.after(0.7).part(0, 0.92))
        board.announce(cleanup, "cleanup", "cleanup_below")


def _show(board: ShortBoard, frozen: int, filtered: Track, control: Track) -> None:
    run, theme, (room, numbers, chart) = board.analysis, board.theme, three_rooms(board)
    table = board.add(UnseenTable(run, theme, room.side, frozen), room.centre)
    bars = board.add(FrequencyBars(run, theme, chart, frozen), chart.centre)
    gauge = board.add(Gauge(run, theme, board.words("unseen"), theme.test, numbers), numbers.centre)
    for panel in (table, bars):
        board.drive(panel, panel.draw, board.step, filtered, control)

    def count(step: float, filtered: float, control: float) -> None:
        share = run.measures.unaided_accuracy[run.nearest(step)]
        share += (run.measures.filtered_accuracy[frozen] - share) * filtered
        if control:
            share += (run.measures.control_accuracy[frozen] - share) * control
        gauge.put(share).tint(verdict_colour(theme, filtered, control))

    board.drive(gauge, count, board.step, filtered, control)
