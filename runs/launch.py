"""Carries out plans to train. All that can fail early is tried before a folder is touched."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict, replace
from typing import TYPE_CHECKING

import torch

from ..core.errors import UserError
from ..core.progress import Reporter
from ..training.arrays import Arrays
from ..training.devices import make_trainer, pick_device
from ..training.models.building import BuiltModel, build_model
from ..training.task import Task
from .extras import CHOICES_FILE
from .folder import check_room_for_graph, check_space, claimed, unread
from .loop import train_to_end
from .networks.capture import TOLERANCE, Captured, capture
from .networks.modules import OnPairs, undisturbed
from .run import Run

if TYPE_CHECKING:
    from .plan import Plan


def launch(plans: Sequence["Plan"], reporter: Reporter) -> list[Run]:
    """Several plans train together. They are for the paper's model, at one step, and differ in seed alone."""
    first, tasks = plans[0], [plan.task() for plan in plans]
    address = first.files.model(first.settings)
    model = None if first.settings.is_papers_model else build_model(first.settings, address)
    captured = model and _captured(first, model, reporter)
    shapes = captured.stored.shapes if captured and captured.stored else None
    for plan in plans:
        check_space(plan.folder, plan.bytes_needed(shapes), "Make room, or raise checkpoint_every.")

    device = pick_device(first.device, first.settings, tasks[0], address, reporter.note)
    recipes = [(plan.settings, task) for plan, task in zip(plans, tasks, strict=True)]
    trainer = make_trainer(recipes, model, device)
    trainer.objective()

    def checkpoints() -> list[Arrays]:
        return [captured.arrays(model.module)] if captured and model else trainer.checkpoints()

    machine = f"{device}, torch {torch.__version__}"
    with ExitStack() as locks:
        runs = []
        for plan, task in zip(plans, tasks, strict=True):
            locks.enter_context(claimed(plan.folder))
            run = _opened(plan, task, captured, reporter)
            runs.append(replace(run, trained_with=list(dict.fromkeys([*run.trained_with, machine]))))
        if len({run.step for run in runs}) > 1:
            raise UserError("Another process has trained some of these runs meanwhile.")
        return train_to_end(runs, trainer, checkpoints, reporter)


def _captured(plan: "Plan", model: BuiltModel, reporter: Reporter) -> Captured:
    """The network as the run stores it, so that nothing but more training ever needs the model's code."""
    captured = capture(model.module, plan.settings.modulus, model.logits, as_graph=True)
    assert captured.stored
    if plan.existing and plan.existing.checkpoints:
        _check_same_network(plan.existing, captured, model)
    elif plan.files.model(plan.settings):
        for note in captured.notes:
            reporter.note(note)
    return replace(captured, stored=replace(captured.stored, source_digest=plan.files.digest(plan.settings)))


def _check_same_network(run: Run, captured: Captured, model: BuiltModel) -> None:
    """A model's file may be as it was, and import another that has changed."""
    assert captured.stored
    old, new = ({k: list(v) for k, v in each.items()} for each in (run.shapes, captured.stored.shapes))
    if old != new or not _gives_same_logits(replace(captured, network=run.network), model):
        raise UserError(
            f"{run.settings.model} is no longer the network that {run.folder} was trained with. "
            "Put it back as it was, or name a new folder."
        )


def _gives_same_logits(captured: Captured, model: BuiltModel) -> bool:
    with undisturbed(model.module):
        return captured.error(OnPairs(model.module, captured.network.modulus, model.logits)) < TOLERANCE


def _opened(plan: "Plan", task: Task, captured: Captured | None, reporter: Reporter) -> Run:
    """The caller holds the folder's lock."""
    # Another process may have trained between the plan and the lock.
    run = plan.renewed(asdict(plan.settings)).existing
    if run is None or not run.checkpoints:
        if captured:
            check_room_for_graph(plan.folder)
        with unread(plan.folder, reporter):
            (plan.folder / CHOICES_FILE).unlink(missing_ok=True)
            run = Run.create(plan.folder, plan.settings, task)
            run = run.with_network(captured.stored, captured.graph) if captured else run
    return replace(run, settings=plan.settings).commit()
