"""Chooses where a run trains, and with which trainer."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import torch
from torch import Tensor

from ..core.errors import UserError
from .fast.cpu import CpuTrainer
from .fast.gpu import GpuTrainer
from .models.building import BuiltModel, build_model
from .module_trainer import ModuleTrainer
from .settings import Settings
from .task import Task
from .trainer import Trainer

# How far a GPU's numbers may be from the CPU's, as a share of their size.
TOLERANCE = 0.02
# The first update has a learning rate of zero.
TRIAL_UPDATES = 2


def gpus() -> list[str]:
    """The kinds that torch sees, which it may still be unable to use."""
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    return [name for name, found in present.items() if found]


def check_device(asked: str) -> None:
    present = [*gpus(), "cpu", *(f"cuda:{index}" for index in range(torch.cuda.device_count()))]
    if asked != "auto" and asked not in present:
        raise UserError(f"Device {asked!r} is not available here. Choose from: auto, {', '.join(present)}.")


def pick_device(
    asked: str, settings: Settings, task: Task, address: str | None, note: Callable[[str], None]
) -> str:
    """A GPU is taken only after a step of this very recipe agrees there with the CPU's."""
    check_device(asked)
    if asked == "cpu":
        return asked
    for device in gpus() if asked == "auto" else [asked]:
        fault = _fault_of(device, settings, task, address)
        if fault is None:
            return device
        if asked != "auto":
            raise UserError(f"Training does not work on {device}: {fault}. Use --device cpu.")
        note(f"Not training on {device}: {fault}.")
    return "cpu"


def make_trainer(runs: Sequence[tuple[Settings, Task]], model: BuiltModel | None, device: str) -> Trainer:
    """`model` is None for the paper's, which alone can train several runs at once."""
    if model:
        [(settings, task)] = runs
        return ModuleTrainer(settings, task, model, device)
    return CpuTrainer(*runs[0]) if device == "cpu" and len(runs) == 1 else GpuTrainer(runs, device)


def _fault_of(device: str, settings: Settings, task: Task, address: str | None) -> str | None:
    settings = replace(settings, precision="float32")
    expected = _trial(settings, task, address, "cpu")
    try:
        found = _trial(settings, task, address, device)
    except Exception as error:  # A missing operation or a card that torch has dropped may raise anything.
        return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
    for (name, right), value in zip(expected.items(), found.values(), strict=True):
        # Adam scales each gradient to the same size, rounding errors and all, so updates agree less well.
        tolerance = 10 * TOLERANCE if name == "update" else TOLERANCE
        if not (value - right).norm() <= tolerance * right.norm():
            return f"its {name} differs from the CPU's"
    return None


def _trial(settings: Settings, task: Task, address: str | None, device: str) -> dict[str, Tensor]:
    model = None if settings.is_papers_model else build_model(settings, address)
    trainer = make_trainer([(settings, task)], model, device)
    if model:
        # Dropout draws other numbers on each device.
        model.module.eval()

    def joined(tensors: Sequence[Tensor | None]) -> Tensor:
        return torch.cat([tensor.detach().cpu().flatten() for tensor in tensors if tensor is not None])

    weights = list(trainer.weights.values())
    start = joined(weights)
    found = {"loss": joined([trainer.objective()]), "gradient": joined([w.grad for w in weights])}
    for _ in range(TRIAL_UPDATES):
        trainer.update()
    # Training also needs these to work.
    trainer.test_scores()
    trainer.restore(trainer.step, trainer.states())
    return found | {"update": joined(weights) - start}
