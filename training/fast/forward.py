"""The one-layer transformer, folded around the fact that only the `=` position is read.

The query at `=` is then a constant, and keys and values are tables over the tokens. Training and
analysis both use this forward pass; the tests hold it to `models.paper`. Imported
weights may also have b_Q, b_K and b_V ([head, d_head]), b_O and b_U, and may have no output for `=`.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad

from .pairs import Pairs
from .products import add_product, product

Weights = dict[str, Tensor]


class Lookup(NamedTuple):
    """One matrix applied to everything that the stream can be made of."""

    matrix: Tensor
    per_head: Tensor
    """[head, d_head, row of matrix]"""
    rows: Tensor
    """[table row, row of matrix]"""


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
    # Steps on the way, which the gradient needs.
    equals: Tensor
    token_rows: Tensor
    query: Tensor
    probe: Tensor
    own_value: Tensor

    def table(self, matrix: Tensor, bias: Tensor, dtype: torch.dtype | None = None) -> Lookup:
        per_head = product(self.W_O.T, matrix.T).unflatten(0, (len(self.values), -1)).to(dtype)
        token_rows = product(self.values.to(dtype), per_head).flatten(0, 1)
        base_row = torch.addmv(bias, matrix, self.base).to(dtype)
        return Lookup(matrix, per_head, torch.cat([token_rows, base_row[None]]))

    def read(self, table: Lookup) -> Tensor:
        """stream @ matrix.T + bias, as [pair, row of matrix]."""
        return self.pairs.mix(table.rows, self.shares.to(table.rows.dtype))


def attend(w: Weights, pairs: Pairs) -> Attended:
    heads, d_head, _ = w["W_Q"].shape
    numbers = w["W_E"].T[:-1]
    equals = w["W_E"].T[-1] + w["W_pos"][2]
    # Everything is taken relative to `=`, whose score is then 0 and whose value goes into the base.
    token_rows = (numbers + (w["W_pos"][:2, None] - equals)).flatten(0, 1)
    # b_K adds the same to every score, so it changes nothing.
    query = (w["W_Q"] @ equals + w.get("b_Q", 0)) / math.sqrt(d_head)
    probe = (query[:, None] @ w["W_K"]).squeeze(1)
    scores = (probe @ token_rows.T).index_select(1, pairs.token_rows.flatten()).view(heads, 2, -1)
    attention = pad(scores, (0, 0, 0, 1)).softmax(1)[:, :2]
    shares = pad(attention.flatten(0, 1).T, (0, 1), value=1.0)
    values = (w["W_V"].flatten(0, 1) @ token_rows.T).unflatten(0, (heads, -1)).mT
    own_value = (w["W_V"] @ equals + w.get("b_V", 0)).flatten()
    base = equals + w["W_O"] @ own_value + w.get("b_O", 0)
    return Attended(
        pairs, attention, shares, values, base, w["W_O"], equals, token_rows, query, probe, own_value
    )


def signed(values: Tensor) -> Tensor:
    """The same memory, in the form in which a ReLU is quickest.

    torch widens bfloat16 to compare it. Read as whole numbers, the same bits have the same signs and zero.
    """
    return values.view(torch.int16) if values.dtype == torch.bfloat16 else values


class Pass:
    """The model run on some pairs. `dtype` is that of the neurons, and of the products that they are in."""

    def __init__(self, w: Weights, pairs: Pairs, dtype: torch.dtype | None = None) -> None:
        stream = self.stream = attend(w, pairs)
        self.neuron_table = stream.table(w["W_in"], w["b_in"], dtype)
        self.activations = stream.read(self.neuron_table)
        signed(self.activations).relu_()
        self.direct_table = stream.table(w["W_U"].T, w["b_out"] @ w["W_U"] + w.get("b_U", 0))
        self.logits = stream.read(self.direct_table)
        self.W_L = product(w["W_U"].T, w["W_out"]).to(dtype)
        add_product(self.logits, self.activations, self.W_L.T)


def forward(w: Weights, pairs: Pairs) -> tuple[Tensor, Tensor]:
    """Logits [pair, output] and activations [pair, neuron]."""
    done = Pass(w, pairs)
    return done.logits, done.activations
