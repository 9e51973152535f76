"""The functions behind the commands, for notebooks and scripts."""

from ..analysis.choices import Choices
from ..core.errors import UserError
from ..render.options import VideoOptions
from .checks import doctor
from .stages import analyse, list_runs, make, render, script_facts, train, write_script

__all__ = [
    "Choices",
    "UserError",
    "VideoOptions",
    "analyse",
    "doctor",
    "list_runs",
    "make",
    "render",
    "script_facts",
    "train",
    "write_script",
]
