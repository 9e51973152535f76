"""AdamW, batches and the state to resume from. Each way of computing the gradient is a subclass."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor

from .arrays import Arrays
from .loss import LOSS_CLASSES
from .settings import BETAS, WARM_UP_STEPS, Settings
from .task import Task

MOMENTS = ("exp_avg", "exp_avg_sq")
TEST_PAIRS = 2500


class Trainer(ABC):
    """Trains one run, or several side by side. Its lists and its losses have an entry for each run."""

    def __init__(self, settings: Settings, weights: Mapping[str, Tensor]) -> None:
        self.settings, self.weights, self.step = settings, dict(weights), 0
        self.loss_of = LOSS_CLASSES[settings.loss]
        self.optimiser = torch.optim.AdamW(
            self.weights.values(), betas=BETAS, eps=1e-8, weight_decay=settings.weight_decay, fused=True
        )
        # Made now and only ever changed in place, since a CUDA graph holds their addresses.
        for w in self.weights.values():
            moments = {moment: torch.zeros_like(w) for moment in MOMENTS}
            self.optimiser.state[w] = {"step": torch.zeros((), device=w.device), **moments}
        self._objective: Tensor | None = None

    @abstractmethod
    def differentiate(self) -> Tensor:
        """Set the weights' gradients for this step's batch, and give its loss."""

    @abstractmethod
    def test_outputs(self) -> tuple[Tensor, Tensor]:
        """The outputs for some unseen pairs, and their answers."""

    def objective(self) -> Tensor:
        """[run]: the present weights' loss on this step's batch. One pass serves the log and the update."""
        if self._objective is None:
            self._objective = self.differentiate().view(-1)
        return self._objective

    @property
    def learning_rate(self) -> float:
        return self.settings.lr * min(self.step / WARM_UP_STEPS, 1)

    def update(self) -> None:
        self.objective()
        self.optimiser.param_groups[0]["lr"] = self.learning_rate
        self.optimiser.step()
        self.step, self._objective = self.step + 1, None

    def test_scores(self) -> tuple[float, float]:
        """Loss and accuracy on unseen pairs, from a sample of them."""
        with torch.no_grad():
            outputs, answers = self.test_outputs()
        logits = outputs[:, : self.settings.modulus].float()
        is_right = logits.argmax(1) == answers
        return self.loss_of(logits, answers).losses.mean().item(), is_right.float().mean().item()

    def checkpoints(self) -> list[Arrays]:
        return self._copied(self.weights)

    def snapshot(self) -> dict[str, Tensor]:
        """A copy of the state that stays on the device, which is much quicker than `states`."""
        return {name: tensor.detach().clone() for name, tensor in self._state().items()}

    def states(self, snapshot: Mapping[str, Tensor] | None = None) -> list[Arrays]:
        """All that `restore` needs to go on from now, or from a snapshot, as if training had not stopped."""
        return self._copied(snapshot or self._state())

    def restore(self, step: int, states: Sequence[Arrays]) -> None:
        self.step, self._objective = step, None
        with torch.no_grad():
            for name, tensor in self._state().items():
                saved = np.stack([state[name] for state in states])
                tensor.copy_(torch.from_numpy(saved).view_as(tensor))
        for w in self.weights.values():
            self.optimiser.state[w]["step"].fill_(step)

    def _state(self) -> dict[str, Tensor]:
        return self.weights | {
            f"{name}.{moment}": self.optimiser.state[w][moment]
            for name, w in self.weights.items()
            for moment in MOMENTS
        }

    def _copied(self, tensors: Mapping[str, Tensor]) -> list[Arrays]:
        return [{name: tensor.detach().to("cpu", copy=True).numpy() for name, tensor in tensors.items()}]


def has_batches(settings: Settings, task: Task) -> bool:
    return settings.batch_size is not None and settings.batch_size < len(task.train)


def batch_at(step: int, settings: Settings, task: Task) -> np.ndarray:
    """The pairs of one update, in order. They depend on the seed and the step alone, so a run can resume.

    Each epoch is a new shuffle. Pairs left over at its end, too few for a batch, sit that epoch out.
    """
    size = min(settings.batch_size or len(task.train), len(task.train))
    epoch, place = divmod(step, len(task.train) // size)
    shuffled = np.random.default_rng([settings.seed, epoch]).permutation(task.train)
    return np.sort(shuffled[place * size : (place + 1) * size])


def unseen_sample(task: Task) -> np.ndarray:
    """Enough of the unseen pairs for a progress bar, and to tell when a run has settled."""
    return task.test[:: math.ceil(len(task.test) / TEST_PAIRS)]
