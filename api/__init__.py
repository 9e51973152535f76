"""The functions behind the commands, for notebooks and scripts."""

from ..analysis.choices import Choices
from ..core.errors import UserError
from ..render.figures.options import FigureOptions
from ..render.options import VideoOptions
from .checks import doctor
from .figures import figure, plot
from .make import make
from .stages import analyse, list_runs, render, script_facts, train, write_script

__all__ = [
    "Choices",
    "FigureOptions",
    "UserError",
    "VideoOptions",
    "analyse",
    "doctor",
    "figure",
    "list_runs",
    "make",
    "plot",
    "render",
    "script_facts",
    "train",
    "write_script",
]
