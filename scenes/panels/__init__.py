"""Manim mobjects that show a run at any step. They work in ordinary scenes too."""

from .clocks import Clock, Clocks
from .curves import Curves
from .formula import Formula
from .landscape import Landscape
from .phase_bar import PhaseBar, StepCounter
from .plaids import Plaids
from .scores import Scores
from .spectrum import Spectrum
from .table import Table
from .wall import Wall

__all__ = [
    "Clock",
    "Clocks",
    "Curves",
    "Formula",
    "Landscape",
    "PhaseBar",
    "Plaids",
    "Scores",
    "Spectrum",
    "StepCounter",
    "Table",
    "Wall",
]
