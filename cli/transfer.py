"""The `import` and `export` commands."""

from pathlib import Path
from typing import Annotated

from ..api import transfer
from ..api.stages import DEFAULT_RUN
from ..runs.importers.options import NO_OPTIONS, ImportOptions
from .progress import Terminal
from .shared import FLAT, announce


def import_(
    source: str,
    run: Path = DEFAULT_RUN,
    /,
    *,
    options: Annotated[ImportOptions, FLAT] = NO_OPTIONS,
    overwrite: bool = False,
) -> None:
    """Turn weights or a log that another program saved into a run.

    Args:
        source: A .pth, .pt or .safetensors file, a folder of them, a CSV or JSON log, or hf://owner/repo/path.
        run: The run's folder.
        overwrite: Replace a different run in that folder.
    """
    announce([transfer.import_run(source, run, options, overwrite=overwrite, reporter=Terminal())])


def export(
    run: Path = DEFAULT_RUN, /, *, layout: str | None = None, step: int | None = None, out: Path | None = None
) -> None:
    """Write a checkpoint as a state dict for another program.

    Args:
        run: The run's folder.
        layout: paper, transformer-lens (2 and 3), transformer-lens-4, or own. [default: paper, if it fits]
        step: A stored step. [default: the last]
        out: A .pth, .pt or .safetensors file. [default: in RUN/exports]
    """
    announce([transfer.export(run, layout=layout, step=step, out=out)])
