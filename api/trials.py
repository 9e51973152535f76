"""One run of a sweep: doing it in a worker, and what it found."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Literal

from ..analysis.choices import Choices
from ..analysis.measures import measure_modules
from ..analysis.results import Analysis
from ..core.errors import UserError
from ..core.files import write_bytes
from ..core.freshness import code_key, key_of
from ..core.products import Product
from ..core.progress import Reporter
from ..core.receipts import CACHE
from ..runs.plan import Plan
from ..runs.run import Run
from ..training.settings import Settings
from .stages import analyse


@dataclass(frozen=True)
class Findings:
    """A step is None if the run did not reach it."""

    outcome: str
    last_step: int
    fitted_step: int | None
    grokking_step: int | None
    memorisation_end: int | None
    circuit_formation_end: int | None
    cleanup_end: int | None
    key_frequencies: list[int]
    train_accuracy: float
    test_accuracy: float
    train_loss: float
    test_loss: float

    @classmethod
    def of(cls, analysis: Analysis) -> "Findings":
        story, m = analysis.story, analysis.measures
        ends = {phase.name: phase.end for phase in story.phases if phase.finished}
        return cls(
            story.outcome.value,
            int(analysis.steps[-1]),
            story.fitted_step,
            story.grokking_step,
            ends.get("memorisation"),
            ends.get("circuit formation"),
            ends.get("cleanup"),
            list(analysis.key_frequencies),
            *(float(each[-1]) for each in (m.train_accuracy, m.test_accuracy, m.train_loss, m.test_loss)),
        )


@dataclass(frozen=True)
class Trial:
    folder: Path
    settings: Settings
    findings: Findings | None = None
    error: str | None = None

    @property
    def status(self) -> Literal["done", "failed", "unfinished"]:
        return "done" if self.findings else "failed" if self.error else "unfinished"


def recall(intended: Plan) -> Trial:
    """With its findings, if the run is trained and they are fresh."""
    trial = Trial(intended.folder, intended.settings)
    run = intended.existing
    is_as_asked = run and not intended.has_work and run.settings.method == intended.settings.method
    if run and is_as_asked and (stored := _stored(run)).is_fresh():
        return replace(trial, findings=Findings(**json.loads(stored.files[0].read_bytes())))
    return trial


def attempt(intended: Plan, reporter: Reporter) -> Findings | str:
    """Train and analyse. A failure comes back as its cause."""
    try:
        run = intended.existing
        if run is None or intended.has_work:
            run = intended.carry_out(reporter)
        elif run.settings.method != intended.settings.method:
            run = replace(run, settings=replace(run.settings, method=intended.settings.method)).commit()
        findings = Findings.of(analyse(run.folder, reporter=reporter))
        stored = _stored(run)
        stored.ensure(lambda: write_bytes(stored.files[0], json.dumps(asdict(findings)).encode()))
        return findings
    except UserError as error:
        return str(error)
    except Exception as error:  # Whatever ends one run, such as a full GPU, must not end the others.
        return f"{type(error).__name__}: {error}"


def science_version() -> str:
    """Stands for the code that trains and measures."""
    return code_key("runs.launch", "analysis.analyse", *measure_modules())


def _stored(run: Run) -> Product:
    code = science_version()
    key = key_of(run.identity, Choices.saved(run.folder), code)
    return Product(run.folder, [run.folder / CACHE / "findings.json"], key)
