"""A neuron, or any table over (a, b), as a lit landscape."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ...analysis.results import Analysis
from ...assets.theme import Theme, ramp
from ...drawing.relief import FLOOR, Terrain, palette_of
from ...story.moments import Moments
from ..engine.marks import Label
from ..engine.pictures import Relief
from .panel import Panel

HIGHEST = 1.7
"""Early spikes are several times as tall as the finished hills. They are squeezed below this."""


class Landscape(Panel):
    """The input of a featured neuron over every (a, b), on a scale that is fixed over the run.

    `slot` is its place in `analysis.neurons`. The numbers are sorted by their place on its clock, unless
    `natural` is set. With `values`, it shows that [a, b] array instead, and needs no neurons.
    """

    def __init__(
        self,
        analysis: Analysis,
        theme: Theme | None = None,
        width: float = 1500,
        height: float = 860,
        slot: int | None = None,
        natural: bool = False,
        values: ArrayLike | None = None,
    ) -> None:
        super().__init__(analysis, theme)
        self.palette = palette_of(ramp(self.theme.negative), ramp(self.theme.positive))
        self.relief = Relief(Terrain(np.zeros((2, 2)), self.palette), width, height, self.anchor)
        self.add(self.relief)
        self.flooded = 0.0
        self.names: list[Label] = []
        self.slot, self.order = None, np.arange(analysis.modulus)
        if values is not None:
            values = np.asarray(values, float)
            self.put(values / (np.nanmax(np.abs(values)) or 1))
            return
        self.require("neurons")
        self.slot = Moments(analysis).lead_slot if slot is None else slot
        order = analysis.plaid_order(self.slot, natural)
        # A number that stands apart from the ring would be a cliff along two edges.
        self.order = order[analysis.arithmetic.on_ring[order]]
        self.limit = (
            float(np.nanmax(np.abs(self._sorted(analysis.neuron_inputs[analysis.reference, self.slot])))) or 1
        )
        self.show(analysis.steps[analysis.reference])

    def show(self, step: float) -> Self:
        return self if self.slot is None else self.put(self.heights(step))

    def heights(self, step: float) -> np.ndarray:
        """The neuron's input as it is drawn: sorted, and with its largest at the reference as 1."""
        assert self.slot is not None
        values = self._sorted(self.blend(self.analysis.neuron_inputs, step, self.slot)) / self.limit
        room = np.where(values > 0, HIGHEST - 1, -1 - FLOOR)
        beyond = np.maximum(np.abs(values) - 1, 0)
        return values.clip(-1, 1) + np.sign(values) * room * np.tanh(beyond / room)

    def put(self, values: np.ndarray) -> Self:
        """Show any [a, b] array, whose values run from about −1 to 1."""
        level = min(float(np.nanmin(values)), 0) * (1 - self.flooded) if self.flooded > 0 else FLOOR
        self.relief.terrain = Terrain(values, self.palette, level)
        return self

    def flood(self, share: float = 1) -> Self:
        """Raise water from the lowest ground. At 1 it stands at zero, which is what a ReLU leaves."""
        self.flooded = share
        return self.put(self.relief.terrain.values)

    def view(
        self,
        tilt: float | None = None,
        turn: float | None = None,
        zoom: float | None = None,
        focus: complex | tuple[float, float] | None = None,
        relief: float | None = None,
    ) -> Self:
        """Move the camera; `Viewpoint` says how. At a `tilt` and `turn` of 0, this is the flat plaid.

        `focus` may be a + bi, which a `Track` can move.
        """
        if focus is not None and not isinstance(focus, tuple):
            focus = (focus.real, focus.imag)
        self.relief.look(tilt=tilt, turn=turn, zoom=zoom, focus=focus, relief=relief)
        return self._place_names()

    def project(self, a: ArrayLike, b: ArrayLike, height: ArrayLike | None = None) -> np.ndarray:
        """Where shares of the way along a and b are seen: on the surface, or at this height."""
        height = self.relief.terrain.height_at(a, b) if height is None else height
        return self.relief.viewpoint.project(a, b, height) * self.relief.side

    def position(self, a: int, b: int) -> complex:
        """Where the pair (a, b) is seen on the surface."""
        across, down = ((np.flatnonzero(self.order == n)[0] + 0.5) / len(self.order) for n in (a, b))
        return complex(self.project(across, down))

    def name_axes(self, size: float = 44) -> list[Label]:
        """Add the letters a and b, which follow the two near edges as the camera moves."""
        colours = {"a": self.theme.first, "b": self.theme.second}
        self.names = [self.label(name, 0, colour, size, bold=True) for name, colour in colours.items()]
        self._place_names()
        return self.names

    def _place_names(self) -> Self:
        view = self.relief.viewpoint
        turn, out = np.radians(view.turn), 44 / (self.relief.side * view.zoom) * (1 + 0.7 * view.tilt)
        # An edge's name changes sides only once the edge is well out of sight.
        spots = (
            (0.5, 1 + out if np.cos(turn) > -0.1 else -out),
            (-out if np.sin(turn) > -0.1 else 1 + out, 0.5),
        )
        for name, spot in zip(self.names, spots, strict=False):
            name.write(name.text, complex(self.project(*spot, FLOOR)))
        return self

    def _sorted(self, values: np.ndarray) -> np.ndarray:
        return values[self.order][:, self.order].astype(np.float32)
