"""One function per stage. Heavy libraries load only when there is work."""

from pathlib import Path
from typing import Unpack

from ..analysis import analyse as cached
from ..analysis.choices import BY_RULE, Choices
from ..analysis.results import Analysis
from ..core.errors import UserError, check_choice
from ..core.files import write_bytes
from ..core.freshness import Result
from ..core.progress import SILENT, Reporter
from ..render import script
from ..render.facts import facts_of
from ..render.options import USUAL, VideoOptions
from ..render.video import Studio
from ..scenes.catalogue import FILM, NAMES, SCENES, scenes_in
from ..training.plan import plan
from ..training.run import MANIFEST, Run
from ..training.settings import TrainOptions

DEFAULT_RUN = Path("output/run")

Folder = str | Path


def train(
    run: Folder = DEFAULT_RUN,
    *,
    config: Folder | None = None,
    reporter: Reporter = SILENT,
    **settings: Unpack[TrainOptions],
) -> Result:
    """Train a new run, or resume or extend the one in `run`."""
    intended = plan(Path(run), Path(config) if config else None, settings)
    intended.carry_out(reporter)
    return Result(Path(run), intended.has_work)


def analyse(
    run: Folder = DEFAULT_RUN,
    choices: Choices = BY_RULE,
    *,
    remember: bool = False,
    reset: bool = False,
    reporter: Reporter = SILENT,
) -> Analysis:
    """Measure every checkpoint, or fetch the stored result.

    `choices` go on top of those that the run remembers, unless `reset` drops those. With `remember`,
    later calls start from the outcome.
    """
    opened = Run.open(Path(run))
    choices = choices if reset else choices.over(Choices.saved(opened.folder))
    analysis = cached.analyse(opened, choices, reporter)
    if remember and (reset or choices != Choices.saved(opened.folder)):
        choices.save(opened.folder)
    return analysis


def render(
    run: Folder = DEFAULT_RUN,
    *scenes: str,
    options: VideoOptions = USUAL,
    choices: Choices = BY_RULE,
    out: Folder | None = None,
    reporter: Reporter = SILENT,
) -> list[Result]:
    """Render the named scenes, or the film, into `out` or the run's `videos` folder."""
    names = scenes or (FILM,)
    for name in names:
        check_choice("scene", name, NAMES)
    loops = [name for name, entry in SCENES.items() if entry.loop_seconds]
    if (options.between or options.duration) and not set(names) & set(loops):
        raise UserError(f"between and duration apply only to the silent loops: {', '.join(loops)}.")
    analysis = analyse(run, choices, reporter=reporter)
    for name in names:
        scenes_in(name, analysis)
    studio = Studio(analysis, options, reporter)
    return [studio.render(name, Path(out) if out else Path(run) / "videos") for name in names]


def write_script(path: Folder) -> Path:
    """Write out the narration for editing. An existing file is never replaced."""
    path = Path(path)
    if path.exists():
        raise UserError(f"{path} already exists. Edit it, or choose another name with --out.")
    write_bytes(path, script.DEFAULT.read_bytes())
    return path


def script_facts(run: Folder = DEFAULT_RUN, *, reporter: Reporter = SILENT) -> dict[str, str | bool]:
    """Every placeholder that a script may use, with its value in this run."""
    return facts_of(analyse(run, reporter=reporter), USUAL.staging)


def list_runs(folder: Folder = DEFAULT_RUN.parent) -> list[Run]:
    return [Run.open(manifest.parent) for manifest in sorted(Path(folder).glob(f"*/{MANIFEST}"))]
