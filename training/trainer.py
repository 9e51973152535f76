"""Full-batch AdamW on one device."""

import numpy as np
import torch
from torch import Tensor

from ..core.errors import UserError
from .fast.forward import Pass, forward, initial_weights
from .fast.gradient import gradients
from .fast.pairs import Pairs
from .loss import Odds, losses
from .settings import Settings
from .task import Task

WARM_UP_STEPS = 10
MOMENTS = ("exp_avg", "exp_avg_sq")


def pick_device(asked: str) -> str:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    usable = [name for name, found in present.items() if found]
    usable += [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    if asked == "auto":
        return usable[0]
    if asked not in usable:
        raise UserError(f"Device {asked!r} is not available here. Choose from: auto, {', '.join(usable)}.")
    return asked


class Trainer:
    def __init__(self, settings: Settings, task: Task, device: str = "cpu") -> None:
        self.settings = settings
        self.step = 0
        self.weights = {name: w.to(device) for name, w in initial_weights(settings).items()}
        # In order, neighbouring pairs find their rows for a already in the cache.
        self.train_pairs = Pairs(task, np.sort(task.train), settings.heads, device)
        self.test_pairs = Pairs(task, task.test, settings.heads, device)
        self.optimiser = torch.optim.AdamW(
            self.weights.values(), betas=(0.9, 0.98), eps=1e-8, weight_decay=settings.weight_decay, fused=True
        )
        self._latest: tuple[Pass, Odds] | None = None

    def objective(self) -> Tensor:
        """The training loss of the present weights."""
        return self._run()[1].losses.mean()

    def _run(self) -> tuple[Pass, Odds]:
        """One forward pass serves both the log and the update."""
        if self._latest is None:
            done = Pass(self.weights, self.train_pairs, getattr(torch, self.settings.precision))
            self._latest = done, Odds(done.logits, self.train_pairs.answers)
        return self._latest

    def update(self) -> None:
        self.optimiser.param_groups[0]["lr"] = self.settings.lr * min(self.step / WARM_UP_STEPS, 1)
        done, odds = self._run()
        for name, gradient in gradients(self.weights, done, odds.take_gradient()).items():
            self.weights[name].grad = gradient.contiguous()
        self.optimiser.step()
        self._latest = None
        self.step += 1

    def test_scores(self) -> tuple[float, float]:
        """Loss and accuracy on the unseen pairs."""
        logits, answers = forward(self.weights, self.test_pairs)[0][:, :-1], self.test_pairs.answers
        return losses(logits, answers).mean().item(), (logits.argmax(1) == answers).float().mean().item()

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: w.numpy(force=True) for name, w in self.weights.items()}

    def state(self) -> dict[str, np.ndarray]:
        """All that `restore` needs to go on bit for bit, as a copy."""
        tensors = self.weights | {
            f"{name}.{moment}": self.optimiser.state[w][moment]
            for name, w in self.weights.items()
            for moment in MOMENTS
        }
        return {name: tensor.to("cpu", copy=True).numpy() for name, tensor in tensors.items()}

    def restore(self, step: int, state: dict[str, np.ndarray]) -> None:
        self.step, self._latest = step, None
        for name, w in self.weights.items():
            w.copy_(torch.tensor(state[name]))
            self.optimiser.state[w] = {
                "step": torch.tensor(float(step), device=w.device),
                **{moment: torch.tensor(state[f"{name}.{moment}"], device=w.device) for moment in MOMENTS},
            }
