"""Trains the paper's model on a GPU, for one seed or for several at once.

A GPU spends most of so small a step on starting its operations. So every weight has a first axis over the
runs, which lets one operation serve them all, and CUDA replays the whole step as one recorded graph.

Look-ups are products with one-hot rows. Their gradients are then products too, and not scattered additions,
whose order, and so whose rounding, would differ from one time to the next.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..arrays import Arrays
from ..models.paper import initial_weights
from ..settings import Settings
from ..task import Task
from ..trainer import Trainer, batch_at, has_batches, unseen_sample

# CUDA's libraries set themselves up in their first calls, which a graph must not record.
REHEARSALS = 3


class Batch(NamedTuple):
    numbers: Tensor
    """[run, position of a or b, pair, number], one-hot."""
    answers: Tensor
    """[run × pair]"""

    @classmethod
    def of(cls, tasks: Sequence[Task], pairs: Sequence[np.ndarray], device: str) -> "Batch":
        p = tasks[0].modulus
        numbers = torch.from_numpy(np.stack([np.divmod(each, p) for each in pairs])).to(device)
        answers = np.concatenate([task.answers[each] for task, each in zip(tasks, pairs, strict=True)])
        one_hot = numbers[..., None] == torch.arange(p, device=device)
        return cls(one_hot.float(), torch.from_numpy(answers).to(device))


def outputs_of(w: Mapping[str, Tensor], numbers: Tensor, dtype: torch.dtype) -> Tensor:
    """[run × pair, output]. It is folded as `forward.py` explains; `dtype` is that of the neurons."""
    heads, d_head = w["W_Q"].shape[1:3]
    W_K, W_Q, W_V = (w[name].flatten(1, 2) for name in ("W_K", "W_Q", "W_V"))
    embedding, positions = w["W_E"].mT, w["W_pos"]
    equals = embedding[:, -1:] + positions[:, 2:]
    token_rows = (embedding[:, None, :-1] + (positions[:, :2] - equals)[:, :, None]).flatten(1, 2)
    query = equals @ W_Q.mT / math.sqrt(d_head)
    token_scores = (token_rows @ W_K.mT * query).unflatten(2, (heads, d_head)).sum(3)
    table = torch.cat([token_scores, token_rows @ W_V.mT], 2).unflatten(1, (2, -1))

    scores, values = (numbers @ table).split([heads, heads * d_head], 3)
    attention = torch.cat([scores, torch.zeros_like(scores[:, :1])], 1).softmax(1)[:, :2]
    mixed = (attention[..., None] * values.unflatten(3, (heads, d_head))).sum(1).flatten(2)
    stream = torch.baddbmm(equals, mixed + equals @ W_V.mT, w["W_O"].mT)

    W_in, b_in, W_out = (w[name].to(dtype) for name in ("W_in", "b_in", "W_out"))
    neurons = torch.baddbmm(b_in[:, None], stream.to(dtype), W_in.mT).relu()
    stream = stream + neurons @ W_out.mT + w["b_out"][:, None]
    return (stream @ w["W_U"]).flatten(0, 1)


class GpuTrainer(Trainer):
    """The runs differ in their seeds alone. It works on a CPU too, which is how its numbers are tested."""

    def __init__(self, runs: Sequence[tuple[Settings, Task]], device: str) -> None:
        starts = [initial_weights(settings) for settings, _ in runs]
        weights = {name: torch.stack([start[name] for start in starts]).to(device) for name in starts[0]}
        super().__init__(runs[0][0], {name: w.requires_grad_() for name, w in weights.items()})
        self.runs, self.device = runs, device
        self._tasks = [task for _, task in runs]
        self._batch = self._batch_at(0)
        self._unseen = Batch.of(self._tasks, [unseen_sample(task) for task in self._tasks], device)
        # A graph reads and writes the same memory each time.
        self._rate = torch.zeros((), device=device)
        self._losses = torch.zeros(len(runs), device=device)
        self._gradients = [torch.zeros_like(w) for w in self.weights.values()]
        for w, gradient in zip(self.weights.values(), self._gradients, strict=True):
            w.grad = gradient
        self._graph = self._record() if device.startswith("cuda") else None

    def differentiate(self) -> Tensor:
        self._load_batch(self.step)
        self._forward_and_back()
        return self._losses.clone()

    def update(self) -> None:
        if self._graph is None:
            super().update()
            return
        self.objective()
        self._rate.fill_(self.learning_rate)
        self.step += 1
        self._load_batch(self.step)
        with torch.cuda.device(self.device):
            self._graph.replay()
        self._objective = self._losses.clone()

    def test_outputs(self) -> tuple[Tensor, Tensor]:
        return outputs_of(self.weights, self._unseen.numbers, torch.float32), self._unseen.answers

    @torch.enable_grad()
    def _forward_and_back(self) -> None:
        outputs = outputs_of(self.weights, self._batch.numbers, getattr(torch, self.settings.precision))
        loss = self.loss_of(outputs.detach(), self._batch.answers)
        self._losses.copy_(loss.losses.view(len(self.runs), -1).mean(1))
        # The loss is a mean over every run's pairs, and each run needs the mean over its own.
        d_outputs = loss.take_gradient().mul_(len(self.runs))
        gradients = torch.autograd.grad(outputs, list(self.weights.values()), d_outputs)
        torch.ops.aten._foreach_copy_(self._gradients, list(gradients))

    def _whole_step(self) -> None:
        """Updates the weights by the gradient at hand, and works out the next."""
        self.optimiser.step()
        self._forward_and_back()

    def _record(self) -> torch.cuda.CUDAGraph:
        self.optimiser.param_groups[0]["lr"] = self._rate
        start = self.states()
        with torch.cuda.device(self.device):
            graph, aside = torch.cuda.CUDAGraph(), torch.cuda.Stream()
            aside.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(aside):
                for _ in range(REHEARSALS):
                    self._whole_step()
            torch.cuda.current_stream().wait_stream(aside)
            self.optimiser.param_groups[0]["capturable"] = True
            with torch.cuda.graph(graph, stream=aside):
                self._whole_step()
        self.restore(0, start)
        return graph

    def _batch_at(self, step: int) -> Batch:
        return Batch.of(self._tasks, [batch_at(step, *run) for run in self.runs], self.device)

    def _load_batch(self, step: int) -> None:
        if has_batches(*self.runs[0]):
            for held, new in zip(self._batch, self._batch_at(step), strict=True):
                held.copy_(new)

    def _copied(self, tensors: Mapping[str, Tensor]) -> list[Arrays]:
        [stacked] = super()._copied(tensors)
        return [{name: array[run] for name, array in stacked.items()} for run in range(len(self.runs))]
