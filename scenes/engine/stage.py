"""Mobjects whose place, size and opacity are functions of the time, seen through a moving camera.

Nothing here moves anything. Each method notes what happens during which span, so jumping to a time
equals playing to it, and any process can draw any stretch.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
from manim import Animation, Mobject
from manim.animation.animation import prepare_animation

from ...core.layout import Box
from .camera import Placed, leaves
from .cues import Span, Track, View, dissolve, ease, steady
from .marks import PIXEL, flat, origin_of

M = TypeVar("M", bound=Mobject)


class Layer(Mobject):
    """A whole frame's worth of mobjects, which moves, scales and fades as one."""

    def __init__(self, frame: Box) -> None:
        super().__init__()
        corners = [(-1, 1, 0), (1, -1, 0)]
        self.points = np.array(corners) * [frame.width, frame.height, 0] * PIXEL / 2


@dataclass
class _Driver:
    redraw: Callable[..., object]
    tracks: tuple[Callable[[float], Any], ...]
    drawn: list[Any] | None = None


@dataclass
class _Actor:
    home: complex
    """Where the mobject's origin really is. Its moves are applied only as it is drawn."""
    position: Track
    scale: Track
    layer: Layer | None
    pinned: bool = False
    drivers: list[_Driver] = field(default_factory=list)

    def placed(self, mobject: Mobject, time: float) -> Placed:
        """Within its layer."""
        scale = self.scale(time)
        return Placed(mobject, scale, (self.position(time) - self.home * scale) * PIXEL)


class Stage:
    """A place is a complex number x + iy from the centre, y up, in a frame whose short side is 1080."""

    def __init__(self, frame: Box) -> None:
        self.frame = frame
        self.safe = Box(0, 0.9 * frame.width, 0.9 * frame.height)
        """The frame less its 5% margins."""
        self.body = self.safe.inset(top=76, bottom=84)
        """What a heading and the phase bar leave free."""
        self.view = Track(View(), View.towards)
        self.redraws = 0
        """Rises whenever a mobject changes its look."""
        self._actors: dict[Mobject, _Actor] = {}
        self._layer: Layer | None = None
        self._opacity: dict[Mobject, Track] = defaultdict(lambda: Track(1.0))
        self._animations: dict[Mobject, list[tuple[Span, Animation]]] = defaultdict(list)

    def pose(self, time: float) -> list[Placed]:
        """Everything that is seen at `time`, back to front."""
        opacities = {mobject: track(time) for mobject, track in self._opacity.items()}
        view: View = self.view(time)
        # Each layer in sight has a scale, a shift and an opacity on the screen.
        layers: dict[Mobject | None, tuple[float, complex, float]] = {
            None: (view.zoom, -view.centre * view.zoom * PIXEL, 1)
        }
        scenery: list[Placed] = []
        pinned: list[Placed] = []
        for mobject, actor in self._actors.items():
            if opacities.get(mobject) == 0 or actor.layer not in layers:
                continue
            placed = actor.placed(mobject, time)
            if not actor.pinned:
                placed = placed.within(*layers[actor.layer])
            if isinstance(mobject, Layer):
                if self._is_in_sight(placed):
                    layers[mobject] = placed.scale, placed.shift, placed.opacity * opacities.get(mobject, 1)
                continue
            for driver in actor.drivers:
                values = [track(time) for track in driver.tracks]
                if values != driver.drawn:
                    driver.redraw(*values)
                    driver.drawn = values
                    self.redraws += 1
            (pinned if actor.pinned else scenery).extend(leaves(placed, opacities))
        return scenery + pinned

    def _is_in_sight(self, layer: Placed) -> bool:
        seen = _placed_bounds(layer)
        across, up = abs(seen.centre.real) - seen.width / 2, abs(seen.centre.imag) - seen.height / 2
        return across < self.frame.right and up < self.frame.top

    # Coming and going.

    def add(self, mobject: M, at: complex | None = None, scale: float = 1) -> M:
        """Put a panel's origin, or any other mobject's centre, at a place. Without one it stays put."""
        home = origin_of(mobject)
        if at is not None:
            mobject.shift(np.array([(at - home).real, (at - home).imag, 0]) * PIXEL)
            home = at
        self._actors[mobject] = _Actor(home, Track(home), Track(scale), self._layer)
        return mobject

    def enter(
        self, mobject: M, during: Span, at: complex | None = None, scale: float = 1, rise: complex = 24j
    ) -> M:
        """Add a mobject that fades in as it rises into place."""
        self.add(mobject, at, scale)
        actor = self._actors[mobject]
        actor.position = Track(actor.home - rise).to(actor.home, during)
        self.reveal(during, mobject)
        return mobject

    def reveal(self, during: Span, *mobjects: Mobject) -> None:
        """Keep mobjects, or parts of them, unseen until they fade in."""
        self.hide(*mobjects)
        self.fade(during, 1, *mobjects)

    def hide(self, *mobjects: Mobject) -> None:
        for mobject in mobjects:
            self._opacity[mobject].start = 0.0

    def fade(self, during: Span, opacity: float, *mobjects: Mobject) -> None:
        for mobject in mobjects:
            self._opacity[mobject].to(opacity, during, dissolve)

    def leave(self, before: Span, *mobjects: Mobject) -> None:
        """Fade out as a beat starts. Until then they are whole, since a slide ends on that frame."""
        self.fade(before.first(0.3), 0, *mobjects)

    # Moving and changing.

    def move(self, mobject: Mobject, during: Span, to: complex, scale: float | None = None) -> None:
        self._actors[mobject].position.to(to, during)
        if scale is not None:
            self._actors[mobject].scale.to(scale, during)

    def fit(self, mobject: Mobject, during: Span | None, box: Box) -> None:
        """Move and scale a mobject so that it just fits in `box`; from the start, with no `during`."""
        actor, own = self._actors[mobject], _bounds(mobject)
        scale = own.scale_to_fit(box)
        position = box.centre + (actor.home - own.centre) * scale
        if during is None:
            actor.position.start, actor.scale.start = position, scale
        else:
            self.move(mobject, during, position, scale)

    def become(self, during: Span, old: Mobject, new: Mobject) -> None:
        """`old` travels to where `new` was added, and turns into it on the way."""
        start, end = self.box(old, during.start), self.box(new, during.end)
        self.fit(old, during, end)
        self.fit(new, None, start)
        self.fit(new, during, end)
        self.reveal(during.part(0.2, 0.7), new)
        self.fade(during.part(0.3, 0.8), 0, old)

    def drive(self, mobject: Mobject, redraw: Callable[..., object], *tracks: Callable[[float], Any]) -> None:
        """Call `redraw` with the tracks' values whenever they change while `mobject` is seen."""
        self._actor_of(mobject).drivers.append(_Driver(redraw, tracks))

    def play(self, animation: Any, during: Span) -> None:
        """Play a Manim animation, such as `Create(square)` or `square.animate.rotate(1)`.

        Give one mobject's animations in the order in which they happen.
        """
        animation = prepare_animation(animation)
        mobject = animation.mobject
        if self._owner(mobject) is None:
            self.add(mobject)
        played = self._animations[mobject]
        if not played:
            if animation.is_introducer():
                self.reveal(during.first(1e-3), mobject)

            def progress(time: float) -> tuple[int, float]:
                latest = max(sum(span.start <= time for span, _ in played) - 1, 0)
                return latest, Track().to(1, played[latest][0], steady)(time)

            self.drive(mobject, lambda now: played[now[0]][1].interpolate(now[1]), progress)
        played.append((during, animation))
        # As in a Manim scene, the code that follows finds the mobject as the animation leaves it.
        animation.begin()
        animation.interpolate(1)

    # Places, and the camera.

    def box(self, mobject: Mobject, time: float | None = None) -> Box:
        """Where a mobject or a part of one lies at `time`, or after all its moves so far.

        Inside a layer, that is in the layer's own places.
        """
        return self._box(mobject, np.inf if time is None else time, self._layer)

    def _box(self, mobject: Mobject, time: float, within: Layer | None) -> Box:
        placed, owner = Placed(mobject), self._owner(mobject)
        while owner is not None and owner is not within:
            actor = self._actors[owner]
            _, scale, shift, _ = actor.placed(owner, time)
            placed, owner = placed.within(scale, shift), actor.layer
        return _placed_bounds(placed)

    def layer(self, at: complex = 0, scale: float = 1) -> Layer:
        """A frame within the frame, to fill with `inside` and to visit with `look_at`."""
        layer = Layer(self.frame)
        self._actors[layer] = _Actor(0, Track(at), Track(scale), self._layer)
        return layer

    @contextmanager
    def inside(self, layer: Layer) -> Iterator[Layer]:
        """What is added in this block belongs to `layer`, and is laid out as if that were the frame."""
        outer, self._layer = self._layer, layer
        try:
            yield layer
        finally:
            self._layer = outer

    def pin(self, *mobjects: Mobject) -> None:
        """Fix mobjects to the screen, in front of the rest, wherever the camera goes."""
        for mobject in mobjects:
            actor = self._actors[mobject]
            actor.pinned, actor.layer = True, None

    def look_at(
        self,
        during: Span | None,
        subject: Box | Mobject | None = None,
        into: Box | None = None,
        pace: Callable[[float], float] = ease,
    ) -> None:
        """Pan and zoom until `subject` fills `into`, by default the body, or for a layer the frame.

        With no subject the camera goes back home, and with no `during` it starts there.
        """
        view = View()
        if subject is not None:
            into = into or (self.frame if isinstance(subject, Layer) else self.body)
            box = self._in_scenery(subject, during.end if during else 0)
            zoom = box.scale_to_fit(into)
            view = View(box.centre - into.centre / zoom, zoom)
        if during is None:
            self.view.start = view
        else:
            self.view.to(view, during, pace)

    def _in_scenery(self, subject: Box | Mobject, time: float) -> Box:
        if isinstance(subject, Mobject):
            return self._box(subject, time, None)
        if self._layer is None:
            return subject
        layer = self._box(self._layer, time, None)
        scale = layer.width / self.frame.width
        return Box(layer.centre + subject.centre * scale, subject.width * scale, subject.height * scale)

    def _owner(self, part: Mobject) -> Mobject | None:
        """The added mobject that is `part`, or holds it."""
        if part in self._actors:
            return part
        members = part.family_members_with_points() or [part]
        return next((mobject for mobject in self._actors if members[0] in mobject.get_family()), None)

    def _actor_of(self, part: Mobject) -> _Actor:
        owner = self._owner(part)
        if owner is None:
            raise ValueError(f"Add the {type(part).__name__} to the storyboard first.")
        return self._actors[owner]


def _placed_bounds(placed: Placed) -> Box:
    own, scale = _bounds(placed.mobject), placed.scale
    return Box(own.centre * scale + placed.shift / PIXEL, own.width * scale, own.height * scale)


def _bounds(mobject: Mobject) -> Box:
    points = flat(mobject.get_all_points()) / PIXEL
    return Box.around(points if len(points) else origin_of(mobject))
