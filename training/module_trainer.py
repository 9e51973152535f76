"""Trains any torch module by autograd, on any device."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor

from ..core.errors import UserError
from .arrays import Arrays
from .models.building import BuiltModel
from .settings import Settings
from .task import Task
from .trainer import Trainer, batch_at, unseen_sample
from .user_model import read_logits, users_code


class ModuleTrainer(Trainer):
    def __init__(self, settings: Settings, task: Task, model: BuiltModel, device: str) -> None:
        self.task, self.model, self.device = task, model, torch.device(device)
        self.module = model.module.to(device).train()
        weights = {name: w for name, w in self.module.named_parameters() if w.requires_grad}
        if not weights:
            raise UserError(f"{settings.model} has no parameters to train.")
        if narrow := [name for name, w in weights.items() if w.dtype not in (torch.float32, torch.float64)]:
            raise UserError(
                f"{narrow[0]} in {settings.model} is not in float32. Keep the weights in float32, and ask "
                "for faster products with --precision bfloat16."
            )
        super().__init__(settings, weights)

    def differentiate(self) -> Tensor:
        self.optimiser.zero_grad()
        is_narrow = self.settings.precision == "bfloat16"
        with users_code(f"Training {self.settings.model}"), torch.enable_grad(), self._dice_of_this_step():
            with torch.autocast(self.device.type, torch.bfloat16, enabled=is_narrow):
                outputs, answers = self._run(batch_at(self.step, self.settings, self.task))
            outputs = outputs.float()
            loss = self.loss_of(outputs.detach(), answers)
            outputs.backward(loss.take_gradient())
        return loss.losses.mean()

    def test_outputs(self) -> tuple[Tensor, Tensor]:
        self.module.eval()
        try:
            with self._dice_of_this_step():
                return self._run(unseen_sample(self.task))
        finally:
            self.module.train()

    def restore(self, step: int, states: Sequence[Arrays]) -> None:
        # The state was taken after this step's pass, which moves buffers such as BatchNorm's statistics.
        # The pass is made again for its gradient, and must not move them twice.
        super().restore(step, states)
        objective = self.objective()
        super().restore(step, states)
        self._objective = objective

    def _state(self) -> dict[str, Tensor]:
        frozen = {name: w for name, w in self.module.named_parameters() if not w.requires_grad}
        return super()._state() | frozen | dict(self.module.named_buffers())

    def _run(self, pairs: np.ndarray) -> tuple[Tensor, Tensor]:
        p = self.settings.modulus
        columns = np.stack([*np.divmod(pairs, p), self.task.answers[pairs]])
        a, b, answers = torch.from_numpy(columns).to(self.device)
        return read_logits(self.module, a, b, p, self.model.logits), answers

    @contextmanager
    def _dice_of_this_step(self) -> Iterator[None]:
        """Dropout depends on the seed and the step alone. The caller's generator is left as it was."""
        generator = _default_generator(self.device)
        before = generator.get_state()
        generator.manual_seed(
            int(np.random.SeedSequence([self.settings.seed, self.step]).generate_state(1)[0])
        )
        try:
            yield
        finally:
            generator.set_state(before)


def _default_generator(device: torch.device) -> torch.Generator:
    if device.type == "cuda":
        return torch.cuda.default_generators[
            torch.cuda.current_device() if device.index is None else device.index
        ]
    if device.type == "mps":
        return torch.mps._get_default_mps_generator()
    return torch.default_generator
