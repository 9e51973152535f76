"""What the film's chapters share: each starts on the map of the network, visits rooms, and returns.

A room is a frame's worth of picture. The camera reaches the next one by zooming through something that
both show, or by travelling sideways. The way back to the map lies after the chapter's own time, so a
chapter that is rendered alone ends on its last picture.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from manim import Mobject

from ...core.layout import Box
from ...story.words import term
from ..catalogue import CHAPTERS, FILM, scenes_in
from ..engine.cues import Span, Track, dissolve, ease
from ..engine.stage import Layer
from ..joins import LEAD_IN, LEAD_OUT
from ..panels import PhaseBar, StepCounter
from ..panels.panel import Panel
from ..props.network import STAGES, NetworkMap
from ..props.walls import CLOSE_UP, full_wall, wall_window
from ..storyboard import Storyboard

ZOOM, TRAVEL = 1.7, 1.2
"""Seconds that the camera takes."""
PHASES = {"circuit": "circuit formation", "cleanup": "cleanup"}
"""The chapters that take up the replay where the last one left it."""


class Journey(Storyboard):
    chapter: str
    """Its name in the catalogue."""
    room: Layer
    """Where the camera is, after the moves noted so far."""
    map: NetworkMap

    @property
    def lead_in(self) -> Span:
        return Span(-LEAD_IN, 0)

    @property
    def lead_out(self) -> Span:
        return Span(self.whole.end, self.whole.end + LEAD_OUT)

    def beat(self, name: str) -> Span | None:
        """A beat that the script leaves out for some runs."""
        return self.cues.beats.get(name)

    # The map.

    def open_on_map(self, colour: str | None = None) -> None:
        self.start_at(self._first_step(self.chapter))
        self.room, self.map = self.layer(), self.new_map()
        with self.inside(self.room):
            self.show_map(self.map)
        self.title = self.heading(term(CHAPTERS[self.chapter].title), self.lead_in, colour)

    def open_on_wall(self) -> None:
        """Start where the opening ends."""
        self.start_at(self._first_step(self.chapter))
        self.room = self.layer()
        with self.inside(self.room):
            wall = full_wall(self.analysis, self.theme, self.frame)
            window = wall_window(wall, self.frame, CLOSE_UP)
            scale = window.scale_to_fit(self.frame)
            self.add(wall, -window.centre * scale, scale)
        self.title = self.heading(term(CHAPTERS[self.chapter].title), self.lead_in)
        plate = Panel(self.analysis, self.theme)
        plate.shape(self.theme.background, opacity=0.9).boxes(*self.box(self.title).inset(-22).corners)
        with self.inside(self.room):
            self.reveal(self.lead_in, self.add(plate, 0))

    def dive(self, beat: Span, station: str, onto: Box | None = None) -> AbstractContextManager[Layer]:
        """Point out a station of the map, and end the beat in a room where it has grown into `onto`."""
        box, during = self.map.station(station), beat.last(ZOOM)
        outline = self.map.outline(box)
        self.reveal(Span(max(during.start - 0.9, 0), during.start).first(), outline)
        self.fade(during.part(0.05, 0.45), 0, *self.map.all_but(station))
        self.fade(during.part(0, 0.3), 0, self.title, *self.map.names, *self.map.numbers)
        self.fade(during.part(0.3, 0.6), 0, outline)
        return self.zoom(during, box, onto or self.safe)

    def return_to_map(self, during: Span, station: str, subject: Box, lit: Track | None = None) -> None:
        """Pull back until `subject` has shrunk into a station. The rest of the map then appears."""
        self.map = self.new_map()
        with self.zoom(during, subject, self.map.station(station)):
            self.show_map(self.map, lit)
            self.reveal(during.part(0.4, 0.85), *self.map.all_but(station))
            self.reveal(during.part(0.4, 0.85), *self.map.names, *self.map.numbers)

    def close(self, station: str | None, subject: Box | None = None) -> None:
        """Reach the next chapter's first picture. Give no station if the camera is on the map already."""
        film = scenes_in(FILM, self.analysis)
        for following in film[film.index(self.chapter) + 1 :][:1] if self.chapter in film else ():
            self.train_to(self._first_step(following), self.lead_out, ease)
        if station:
            self.return_to_map(self.lead_out, station, subject or self.safe)

    def new_map(self) -> NetworkMap:
        return NetworkMap(self.analysis, self.theme, self.safe.inset(top=84))

    def show_map(self, network: NetworkMap, lit: Track | None = None) -> None:
        self.follow(network, None, 0, lit or Track(float(STAGES)))

    def _first_step(self, chapter: str) -> float:
        run = self.analysis
        return run.steps[self.moments.phase(PHASES[chapter])[0] if chapter in PHASES else run.reference]

    # Rooms.

    @contextmanager
    def zoom(self, during: Span, here: Box, there: Box) -> Iterator[Layer]:
        """Go in or out to a new room, in which `there` is what `here` is in this one."""
        old = self.room
        with self._go(during, here, there) as room:
            # The pictures change places while the camera is close, where they look most alike.
            change = during.part(0.4, 0.85) if here.side < there.side else during.part(0.12, 0.55)
            self.reveal(change.part(0.15, 0.85), room)
            self.fade(change.part(0.15), 0, old)
            yield room

    @contextmanager
    def travel(self, beat: Span) -> Iterator[Layer]:
        """Start a beat by moving on to the room on the right."""
        beside = Box(self.frame.width + 1, self.frame.width, self.frame.height)
        old, during = self.room, beat.first(TRAVEL)
        with self._go(during, beside, self.frame) as room:
            self.reveal(during.first(1e-3), room)
            self.fade(during.last(1e-3), 0, old)
            yield room

    def travel_back(self, beat: Span, room: Layer) -> None:
        during = beat.first(TRAVEL)
        self.fade(during.first(1e-3), 1, room)
        self.fade(during.last(1e-3), 0, self.room)
        self.look_at(during, room, pace=dissolve)
        self.room = room

    @contextmanager
    def _go(self, during: Span, here: Box, there: Box) -> Iterator[Layer]:
        old = self.box(self.room)
        old_scale = old.width / self.frame.width
        # Going in and coming out again by the same two boxes must undo each other.
        scale = old_scale * (here.width * here.height / (there.width * there.height)) ** 0.5
        self.room = self.layer(old.centre + here.centre * old_scale - there.centre * scale, scale)
        self.look_at(during, self.room, pace=dissolve)
        with self.inside(self.room):
            yield self.room

    # What stays on the screen.

    def count_steps(self, during: Span, plate: bool = False) -> StepCounter:
        """A `plate` keeps the counter readable over a picture that fills the frame."""
        counter = StepCounter(self.analysis, self.theme)
        if plate:
            edge = self.box(counter).inset(-22)
            backing = counter.shape(self.theme.background, opacity=0.9)
            counter.add_to_back(backing.boxes(*edge.corners))
        self.follow(counter, None, self.counter_at)
        self.stay(during, counter)
        return counter

    def mark_phases(self, during: Span) -> PhaseBar:
        bar = PhaseBar(self.analysis, self.theme, self.safe.width - 16)
        self.follow(bar, None, (self.safe.bottom + 54) * 1j)
        self.stay(during, bar)
        return bar

    def stay(self, entrance: Span, mobject: Mobject) -> None:
        """Keep a mobject on the screen, wherever the camera goes, until the chapter ends."""
        self.pin(mobject)
        self.reveal(entrance, mobject)
        self.fade(self.lead_out.first(0.3), 0, mobject)
