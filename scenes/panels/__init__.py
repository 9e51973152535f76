"""Manim mobjects that show a run at any step. They work in ordinary scenes too."""

from .clocks import Clock, Clocks
from .curves import Curves
from .phase_bar import PhaseBar, StepCounter
from .plaids import Plaids
from .scores import Scores
from .spectrum import Spectrum
from .table import Table

__all__ = ["Clock", "Clocks", "Curves", "PhaseBar", "Plaids", "Scores", "Spectrum", "StepCounter", "Table"]
