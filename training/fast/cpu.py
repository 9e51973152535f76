"""Trains the paper's model on a CPU, by the folded pass and its written-out gradient."""

import torch
from torch import Tensor

from ..models.paper import initial_weights
from ..settings import Settings
from ..task import Task
from ..trainer import Trainer, batch_at, has_batches, unseen_sample
from .forward import Pass, forward
from .gradient import gradients
from .pairs import Pairs


class CpuTrainer(Trainer):
    def __init__(self, settings: Settings, task: Task) -> None:
        super().__init__(settings, initial_weights(settings))
        self.task = task
        self._batch = Pairs(task, batch_at(0, settings, task), settings.heads)
        self._unseen = Pairs(task, unseen_sample(task), settings.heads)

    def differentiate(self) -> Tensor:
        s = self.settings
        if has_batches(s, self.task):
            self._batch = Pairs(self.task, batch_at(self.step, s, self.task), s.heads)
        done = Pass(self.weights, self._batch, getattr(torch, s.precision))
        loss = self.loss_of(done.logits, self._batch.answers)
        for name, gradient in gradients(self.weights, done, loss.take_gradient()).items():
            self.weights[name].grad = gradient.contiguous()
        return loss.losses.mean()

    def test_outputs(self) -> tuple[Tensor, Tensor]:
        return forward(self.weights, self._unseen)[0], self._unseen.answers
