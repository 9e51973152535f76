"""The functions behind the commands, for notebooks and scripts."""

from ..analysis.choices import Choices
from ..core.errors import UserError
from ..render.figures.options import FigureOptions
from ..render.page.options import PageOptions
from ..render.video.options import VideoOptions
from ..runs.importers.options import ImportOptions
from ..runs.recorder import Recorder
from .checks import doctor
from .compare import compare, compare_facts, write_compare_script
from .explore import explore
from .figures import figure, plot, results_table
from .make import make
from .measure import measure
from .project.builder import build
from .render import list_beats, render, script_facts, write_script
from .stages import analyse, clean, list_runs, train
from .sweep import Sweep, sweep
from .transfer import export, import_run
from .trials import Findings, Trial

__all__ = [
    "Choices",
    "FigureOptions",
    "Findings",
    "ImportOptions",
    "PageOptions",
    "Recorder",
    "Sweep",
    "Trial",
    "UserError",
    "VideoOptions",
    "analyse",
    "build",
    "clean",
    "compare",
    "compare_facts",
    "doctor",
    "explore",
    "export",
    "figure",
    "import_run",
    "list_beats",
    "list_runs",
    "make",
    "measure",
    "plot",
    "render",
    "results_table",
    "script_facts",
    "sweep",
    "train",
    "write_compare_script",
    "write_script",
]
