"""The one-layer transformer, folded around the fact that only the `=` position is read.

The query at `=` is then a constant, and keys and values are tables over the tokens. Training and
analysis both use this forward pass; the tests hold it to a textbook model. Imported
weights may also have b_Q, b_K and b_V ([head, d_head]), b_O and b_U, and may have no output for `=`.
"""

import math
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import pad

from .pairs import Pairs
from .settings import Settings

Weights = dict[str, Tensor]


def initial_weights(settings: Settings) -> Weights:
    generator = torch.Generator().manual_seed(settings.seed)
    weights: Weights = {}
    for name, shape in settings.weight_shapes().items():
        fan = settings.modulus + 1 if name == "W_U" else settings.d_model
        is_bias = name.startswith("b_")
        weights[name] = (
            torch.zeros(shape) if is_bias else torch.randn(shape, generator=generator) / math.sqrt(fan)
        )
    return weights


@dataclass(frozen=True)
class Attended:
    """The residual stream at `=` after attention, kept in factors."""

    pairs: Pairs
    attention: Tensor
    """[head, position of a or b, pair]; `=` has the rest."""
    shares: Tensor
    """The same as [pair, table row], with a 1 for the base."""
    values: Tensor
    """[head, token row, d_head], less the value of `=`."""
    base: Tensor
    """[d_model]: the stream if every head attended to `=` alone."""
    W_O: Tensor

    def read(self, matrix: Tensor, bias: Tensor, relu: bool = False) -> Tensor:
        """stream @ matrix.T + bias, as [pair, row of matrix]."""
        per_head = (self.W_O.T @ matrix.T).unflatten(0, (len(self.values), -1))
        table = torch.cat([(self.values @ per_head).flatten(0, 1), (matrix @ self.base + bias)[None]])
        return self.pairs.mix(table, self.shares, relu)


def attend(w: Weights, pairs: Pairs) -> Attended:
    heads, d_head, _ = w["W_Q"].shape
    numbers = w["W_E"].T[:-1]
    equals = w["W_E"].T[-1] + w["W_pos"][2]
    # Everything is taken relative to `=`, whose score is then 0 and whose value goes into the base.
    token_rows = (numbers + (w["W_pos"][:2, None] - equals)).flatten(0, 1)
    # b_K adds the same to every score, so it changes nothing.
    query = (w["W_Q"] @ equals + w.get("b_Q", 0)) / math.sqrt(d_head)
    row_scores = (query[:, None] @ w["W_K"]).squeeze(1) @ token_rows.T
    scores = row_scores.index_select(1, pairs.token_rows.flatten()).view(heads, 2, -1)
    attention = pad(scores, (0, 0, 0, 1)).softmax(1)[:, :2]
    base = equals + w["W_O"] @ (w["W_V"] @ equals + w.get("b_V", 0)).flatten() + w.get("b_O", 0)
    shares = pad(attention.flatten(0, 1).T, (0, 1), value=1.0)
    return Attended(pairs, attention, shares, (w["W_V"] @ token_rows.T).mT, base, w["W_O"])


def forward(w: Weights, pairs: Pairs, dtype: torch.dtype | None = None) -> tuple[Tensor, Tensor]:
    """Logits [pair, output] and activations [pair, neuron]. `dtype` is that of the one big product."""
    stream = attend(w, pairs)
    activations = stream.read(w["W_in"], w["b_in"], relu=True)
    direct = stream.read(w["W_U"].T, w["b_out"] @ w["W_U"] + w.get("b_U", 0))
    W_L = w["W_U"].T @ w["W_out"]
    if dtype in (None, activations.dtype):
        return direct.addmm_(activations, W_L.T), activations
    return direct + activations.to(dtype) @ W_L.to(dtype).T, activations
