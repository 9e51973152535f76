"""A decoder-only transformer of any depth, with or without LayerNorm, that reads `a b =`."""

import math

import torch
from torch import Tensor, nn

from ..settings import Settings
from .layers import activation, norm

POSITIONS = 3


class Attention(nn.Module):
    def __init__(self, d_model: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.key = nn.Linear(d_model, d_model, bias=False)
        self.query = nn.Linear(d_model, d_model, bias=False)
        self.value = nn.Linear(d_model, d_model, bias=False)
        self.out = nn.Linear(d_model, d_model, bias=False)

    def forward(self, stream: Tensor) -> Tensor:
        keys, queries, values = (
            layer(stream).unflatten(2, (self.heads, -1)).transpose(1, 2)
            for layer in (self.key, self.query, self.value)
        )
        scores = queries @ keys.mT / math.sqrt(keys.shape[-1])
        is_later = torch.ones(POSITIONS, POSITIONS, dtype=torch.bool, device=stream.device).triu(1)
        attention = scores.masked_fill(is_later, -math.inf).softmax(-1)
        return self.out((attention @ values).transpose(1, 2).flatten(2))


class Block(nn.Module):
    def __init__(self, s: Settings, is_last: bool) -> None:
        super().__init__()
        self.is_last = is_last
        self.attention_norm, self.mlp_norm = norm(s, s.d_model), norm(s, s.d_model)
        self.attention = Attention(s.d_model, s.heads)
        self.mlp_in, self.activation = nn.Linear(s.d_model, s.neurons), activation(s)
        self.mlp_out = nn.Linear(s.neurons, s.d_model)

    def forward(self, stream: Tensor) -> Tensor:
        stream = stream + self.attention(self.attention_norm(stream))
        if self.is_last:
            # Nothing reads the other positions from here on.
            stream = stream[:, -1]
        return stream + self.mlp_out(self.activation(self.mlp_in(self.mlp_norm(stream))))


class Transformer(nn.Module):
    def __init__(self, s: Settings) -> None:
        super().__init__()
        self.embedding = nn.Embedding(s.modulus + 1, s.d_model)
        self.positions = nn.Parameter(torch.empty(POSITIONS, s.d_model))
        self.blocks = nn.Sequential(*(Block(s, layer == s.layers - 1) for layer in range(s.layers)))
        self.final_norm = norm(s, s.d_model)
        self.unembedding = nn.Linear(s.d_model, s.modulus + 1, bias=False)
        # As in the paper's model, so that a changed setting is the only difference from it.
        for name, weights in self.named_parameters():
            if weights.ndim == 2:
                nn.init.normal_(weights, std=1 / math.sqrt(s.d_model))
            elif name.endswith("bias"):
                nn.init.zeros_(weights)

    def forward(self, tokens: Tensor) -> Tensor:
        """From tokens [pair, position] to the logits at `=`, [pair, token]."""
        stream = self.embedding(tokens) + self.positions
        return self.unembedding(self.final_norm(self.blocks(stream)))
