"""The one-layer transformer of Nanda et al. (2023), written to be read.

It computes every position and every matrix. `training.fast` gives the same numbers many times sooner, and
the tests hold it to this module.
"""

import math
from collections.abc import Iterator, Mapping

import numpy as np
import torch
from torch import Tensor, nn

from ..settings import BETAS, WARM_UP_STEPS, Settings
from ..task import Task


class PaperModel(nn.Module):
    """Made from `initial_weights(settings)`, or from a checkpoint as `run.weights(step)` gives it."""

    def __init__(self, weights: Mapping[str, Tensor] | Mapping[str, np.ndarray]) -> None:
        super().__init__()

        def parameter(name: str) -> nn.Parameter:
            return nn.Parameter(torch.asarray(weights[name], copy=True, requires_grad=False))

        self.W_E = parameter("W_E")  # [d_model, token]
        self.W_pos = parameter("W_pos")  # [position, d_model]
        self.W_K = parameter("W_K")  # [head, d_head, d_model], as are the next two
        self.W_Q = parameter("W_Q")
        self.W_V = parameter("W_V")
        self.W_O = parameter("W_O")  # [d_model, head × d_head]
        self.W_in = parameter("W_in")  # [neuron, d_model]
        self.b_in = parameter("b_in")
        self.W_out = parameter("W_out")  # [d_model, neuron]
        self.b_out = parameter("b_out")
        self.W_U = parameter("W_U")  # [d_model, token]

    def forward(self, tokens: Tensor) -> Tensor:
        """From tokens [pair, position] to logits [pair, position, token]. The answer is at the last."""
        stream = self.embed(tokens)
        stream = stream + self.attend(stream)
        stream = stream + self.neurons(stream) @ self.W_out.T + self.b_out
        return stream @ self.W_U

    def embed(self, tokens: Tensor) -> Tensor:
        return self.W_E.T[tokens] + self.W_pos

    def attend(self, stream: Tensor) -> Tensor:
        """Each position takes a weighted mean of the values at itself and at the positions before it."""
        keys = torch.einsum("hed,npd->nhpe", self.W_K, stream)
        queries = torch.einsum("hed,npd->nhpe", self.W_Q, stream)
        values = torch.einsum("hed,npd->nhpe", self.W_V, stream)
        scores = queries @ keys.mT / math.sqrt(keys.shape[-1])
        is_later = torch.ones(3, 3, dtype=torch.bool, device=stream.device).triu(1)
        attention = scores.masked_fill(is_later, -math.inf).softmax(-1)
        heads_side_by_side = (attention @ values).transpose(1, 2).flatten(2)
        return heads_side_by_side @ self.W_O.T

    def neurons(self, stream: Tensor) -> Tensor:
        return (stream @ self.W_in.T + self.b_in).relu()


def initial_weights(settings: Settings) -> dict[str, Tensor]:
    """Drawn as the paper's code draws them, so that seed 0 starts where its run did."""
    generator = torch.Generator().manual_seed(settings.seed)
    weights = {}
    for name, shape in settings.weight_shapes().items():
        if name.startswith("b_"):
            weights[name] = torch.zeros(shape)
        else:
            fan = settings.modulus + 1 if name == "W_U" else settings.d_model
            weights[name] = torch.randn(shape, generator=generator) / math.sqrt(fan)
    return weights


def tokens_of(pairs: np.ndarray | Tensor, modulus: int) -> Tensor:
    """[pair, position]: `a b =` for each index p·a + b. The token for `=` is p."""
    pairs = torch.as_tensor(pairs)
    return torch.stack([pairs // modulus, pairs % modulus, torch.full_like(pairs, modulus)], dim=1)


def textbook_loss(model: nn.Module, tokens: Tensor, answers: Tensor) -> Tensor:
    """In float64, because the loss sinks to 1e-7, where float32 would give only rounding error."""
    return nn.functional.cross_entropy(model(tokens)[:, -1].double(), answers)


def textbook_updates(model: PaperModel, settings: Settings, task: Task) -> Iterator[float]:
    """The paper's training loop. It makes one update each time it is advanced, and gives the loss before."""
    optimiser = torch.optim.AdamW(
        model.parameters(), lr=settings.lr, betas=BETAS, weight_decay=settings.weight_decay
    )
    warm_up = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min(step / WARM_UP_STEPS, 1))
    tokens = tokens_of(task.train, task.modulus).to(model.W_E.device)
    answers = torch.as_tensor(task.answers[task.train], device=model.W_E.device)
    while True:
        loss = textbook_loss(model, tokens, answers)
        loss.backward()
        optimiser.step()
        warm_up.step()
        optimiser.zero_grad()
        yield loss.item()
