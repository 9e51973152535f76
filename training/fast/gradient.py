"""The folded forward pass, backwards.

Autograd spends a fifth of a step on bookkeeping and on copies that can be spared. The tests hold every
gradient here to autograd's on the plain module.
"""

import math
from typing import Any

import torch
from torch import Tensor

from .forward import Attended, Lookup, Pass, Weights, signed
from .products import add_product, product, uses_onednn

aten: Any = torch.ops.aten


def gradients(w: Weights, done: Pass, d_logits: Tensor) -> Weights:
    """A name that starts with d_ is the loss's gradient with respect to the rest of that name."""
    stream, narrow = done.stream, d_logits.to(done.W_L.dtype)
    d_W_L = _summed_over_pairs(narrow, done.activations).to(d_logits.dtype)
    d_inputs = product(narrow, done.W_L)
    # The ReLU, in place: a third array of this size would push the other two out of the cache.
    gated = signed(d_inputs)
    aten.threshold_backward.grad_input(gated, signed(done.activations), 0, grad_input=gated)

    d_W_in, d_b_in, through_neurons = _through_table(stream, done.neuron_table, d_inputs)
    d_unembed, d_b_U, direct = _through_table(stream, done.direct_table, d_logits)
    return {
        **_through_attention(w, stream, *map(Tensor.add_, through_neurons, direct)),
        "W_in": d_W_in,
        "b_in": d_b_in,
        "W_out": product(w["W_U"], d_W_L),
        "b_out": w["W_U"] @ d_b_U,
        "W_U": add_product(d_unembed.T.contiguous(), w["W_out"], d_W_L.T).addr_(w["b_out"], d_b_U),
    }


def _summed_over_pairs(left: Tensor, right: Tensor) -> Tensor:
    """left.T @ right."""
    if len(left) % 2 or left.dtype != torch.float32 or uses_onednn(left.T, right):
        return product(left.T, right)
    # The result is small, so MKL's threads share the work better with half the pairs each.
    return (left.unflatten(0, (2, -1)).mT @ right.unflatten(0, (2, -1))).sum(0)


def _through_table(stream: Attended, table: Lookup, d_mixed: Tensor) -> tuple[Tensor, Tensor, list[Tensor]]:
    """For the table's matrix, its bias, and the stream's shares, values, base and W_O."""
    narrow, wide = d_mixed.dtype, table.matrix.dtype
    d_rows = stream.pairs.spread(d_mixed, stream.shares)
    d_bias, d_heads = d_rows[-1].to(wide), d_rows[:-1].unflatten(0, stream.values.shape[:2])
    d_per_head = product(stream.values.mT.to(narrow), d_heads).flatten(0, 1).T.to(wide)
    d_stream = [
        stream.pairs.overlaps(d_mixed.to(wide), table.rows.to(wide)),
        product(d_heads, table.per_head.mT).to(wide),
        d_bias @ table.matrix,
        product(table.matrix.T, d_per_head),
    ]
    return product(d_per_head, stream.W_O.T).addr_(d_bias, stream.base), d_bias, d_stream


def _through_attention(
    w: Weights, s: Attended, d_shares: Tensor, d_values: Tensor, d_base: Tensor, d_W_O: Tensor
) -> Weights:
    heads, d_head, _ = w["W_Q"].shape
    weighted = d_shares.T.reshape(heads, 2, -1) * s.attention
    d_scores = (weighted - s.attention * weighted.sum(1, keepdim=True)).flatten(1)
    d_row_scores = d_scores.new_zeros(heads, len(s.token_rows))
    d_row_scores.index_add_(1, s.pairs.token_rows.flatten(), d_scores)
    d_probe = d_row_scores @ s.token_rows
    d_query = (w["W_K"] @ d_probe[..., None]).flatten() / math.sqrt(d_head)

    W_V, d_values, d_own_value = w["W_V"].flatten(0, 1), d_values.mT.flatten(0, 1), d_base @ s.W_O
    d_token_rows = (d_values.T @ W_V).addmm_(d_row_scores.T, s.probe).unflatten(0, (2, -1))
    d_positions = d_token_rows.sum(1)
    d_equals = (d_base + d_own_value @ W_V + d_query @ w["W_Q"].flatten(0, 1) - d_positions.sum(0))[None]
    return {
        "W_E": torch.cat([d_token_rows.sum(0), d_equals]).T,
        "W_pos": torch.cat([d_positions, d_equals]),
        "W_K": s.query[..., None] * d_probe[:, None],
        "W_Q": d_query.view(heads, d_head, 1) * s.equals,
        "W_V": (d_values @ s.token_rows).addr_(d_own_value, s.equals).view_as(w["W_V"]),
        "W_O": d_W_O.addr_(d_base, s.own_value),
    }
