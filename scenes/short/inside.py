"""The finished network from inside: its clocks, their votes, and its neurons."""

import numpy as np

from ...core.layout import Box
from ...story import short_facts
from ..engine.cues import Span, Track, steady
from ..panels import Clock, Clocks, Landscape, Scores, Wall
from .board import ShortBoard
from .props import Turns, between


def clocks(board: ShortBoard) -> None:
    if not (beat := board.beat("clocks")):
        return
    run, stage = board.analysis, board.stage
    keys = [k for k in run.clocks if k in run.key_frequencies]
    forms = short_facts.clouds_become_clocks(run)
    with board.act(beat, run.steps[board.moments.fitted if forms else run.reference]):
        faces = Clocks(run, board.theme, stage.width, stage.height, keys, finished=True)
        board.follow(faces, None, stage.centre)
        for face in faces.clocks:
            board.hide(face.ring, *face.pointer)
        board.announce(beat, "clocks", "clocks_below")
        board.train_to(run.steps[min(board.moments.settled, run.reference)], beat.after(0.7).part(0, 0.85))
        board.train_to(run.steps[run.reference], beat.part(0.9))
        if turn := board.beat("turn"):
            _turn(board, turn, faces)
    if votes := board.beat("votes"):
        _vote(board, votes)


def _turn(board: ShortBoard, beat: Span, faces: Clocks) -> None:
    """The lead clock grows out of its place among the others."""
    run, stage, k = board.analysis, board.stage, board.moments.lead_clock
    clock = Clock(run, board.theme, k, stage.side, stage.side / 2 - 112)
    place = [face.k for face in faces.clocks].index(k)
    small = faces.clocks[place]
    board.add(clock, stage.centre + faces.centres[place], small.radius / clock.radius)
    board.move(clock, beat.first(0.7), stage.centre, 1)
    board.reveal(beat.first(0.1), clock)
    board.fade(beat.first(0.3), 0, faces)

    turns = board.add(Turns(clock), stage.centre)
    first, second, landing, star = beat.after(0.7).part(0, 0.92).split(4)
    board.drive(turns, turns.draw, Track().to(1, first), Track().to(1, second))
    board.reveal(first.at(0.5), turns.names[0])
    board.reveal(second.at(0.5), turns.names[1])
    board.reveal(landing.first(), clock.ring, turns.answer)
    board.reveal(star.first(0.2), *clock.pointer)
    # Only the output's direction decides its votes, so it is drawn on the rim.
    pointed = clock.radius * np.exp(1j * np.angle(clock.stars[run.reference]))
    board.drive(clock, clock.point, Track(0j).to(pointed, star))
    board.count_steps(beat.first(), False)
    board.headline(beat, board.words("turn"), board.featured_sum())


def _vote(board: ShortBoard, beat: Span) -> None:
    run = board.analysis
    above, below = board.stage.rows(*((1, 1) if board.is_upright else (1, 1.7)), gap=20)
    totals = np.cumsum(run.logit_waves(run.reference), axis=0)
    with board.act(beat):
        faces = Clocks(run, board.theme, above.width, above.height, run.key_frequencies, finished=True)
        board.add(faces, above.centre)
        # The last bar's name needs room above it.
        gain = (below.height - 70) / np.ptp(totals)
        floor = complex(below.centre.real, below.bottom - gain * totals.min())
        scores = board.add(Scores(run, board.theme, below.width - 60, gain), floor)
        counted = Track()
        turns = beat.part(0.3, 0.85).split(len(totals) - 1)
        for number, (face, span) in enumerate(zip(faces.clocks[1:], turns, strict=True), 1):
            counted.to(number, span)
            board.fade(Span(-1, 0), 0.2, face)
            board.fade(span, 1, face)
        board.drive(scores, lambda place: scores.put(between(totals, place)), counted)
        top = floor + scores.feet[run.answer] + 1j * (gain * totals[-1, run.answer] + 36)
        board.say(str(run.answer), beat.at(0.85), top, board.theme.accent, 52, bold=True)
    board.announce(beat, "votes", "votes_below")


def landscape(board: ShortBoard, room: Box, values: np.ndarray | None = None) -> Landscape:
    """It runs off the sides of an upright frame. In any other it reaches down into the margin, if free to."""
    if board.is_upright:
        room = Box(room.centre, 1.5 * room.width, room.height)
    else:
        room = room.inset(top=24, bottom=-50 if room == board.stage and room.is_wide else 0)
    natural = board.staging.natural_order
    land = Landscape(board.analysis, board.theme, room.width, room.height, natural=natural, values=values)
    return board.add(land, room.centre)


def neurons(board: ShortBoard) -> None:
    if not (whole := board.spanning("neuron flood ridges")):
        return
    (beat,) = board.beats("neuron")
    with board.act(whole):
        land = landscape(board, board.stage)
        # Flat, it fills its own box, which is larger than the stage.
        own = board.box(land)
        shrunk = board.stage.side / own.side
        board.fit(land, None, Box(board.stage.centre, shrunk * own.width, shrunk * own.height))
        board.fit(land, beat.part(0.3, 0.8), own)
        tilt = Track().to(1, beat.part(0.3, 0.8))
        turn = Track().to(32, beat.part(0.3))
        # It ends looking nearly along the ridges.
        turn.to(-30 * board.analysis.arithmetic.direction, Span(beat.end, whole.end + 0.01))
        board.drive(land, land.view, tilt, turn)
        board.announce(beat, "neuron", "neuron_below")
        water = Track()
        if flood := board.beat("flood"):
            water.to(1, flood.part(0.1, 0.8))
            board.announce(flood, "flood", "flood_below")
        if ridges := board.beat("ridges"):
            _add_neurons(board, ridges, land, water)
        else:
            board.drive(land, land.flood, water)


def _add_neurons(board: ShortBoard, beat: Span, land: Landscape, water: Track) -> None:
    counts, pools = board.analysis.pools(board.moments.plaid_clock)
    on_show = [np.asarray(pool, np.float32)[land.order][:, land.order] for pool in pools]
    one = land.heights(board.analysis.steps[board.analysis.reference])
    heights = [one, *(pool / np.abs(pool).max() for pool in on_show)]
    added = Track().to(len(pools), beat.part(0.05, 0.8), steady)
    water.to(0, beat.first(0.8))
    board.drive(land, lambda place, share: land.put(between(heights, place)).flood(share), added, water)

    at = complex(board.stage.right, board.stage.top - 30)
    tally = board.say(board.words("pool", count=1), beat.first(), at, board.theme.accent, 48, "right", True)

    def count(place: float) -> None:
        tally.write(board.words("pool", count=int(counts[max(round(place) - 1, 0)])))

    board.drive(tally, count, added)
    board.announce(beat, "ridges", "ridges_below")


def wall(board: ShortBoard) -> None:
    if not (beat := board.beat("wall")):
        return
    stage = board.stage
    with board.act(beat):
        tiles = board.add(Wall(board.analysis, board.theme, stage.width - 24, stage.height), stage.centre)
        board.drive(tiles, tiles.put_in_order, Track().to(1, beat.part(0.15, 0.85), steady))
        board.reveal(beat.at(0.75), *tiles.captions)
    board.announce(beat, "wall", "wall_below")
