"""Small networks in the styles that public grokking code uses. Each comes with how it is called."""

import torch
from torch import nn
from torch.nn import functional as F

P, WIDTH, NEURONS = 13, 16, 24


def one_hots(a, b):
    return torch.cat([F.one_hot(a, P), F.one_hot(b, P)], dim=1)


class Quadratic(nn.Module):
    """Two one-hot vectors side by side, the batch on the last axis, and float64."""

    def __init__(self):
        super().__init__()
        self.first = nn.Parameter(torch.randn(NEURONS, 2 * P, dtype=torch.float64))
        self.second = nn.Parameter(torch.randn(P, NEURONS, dtype=torch.float64))

    def hidden(self, x):
        return (self.first @ x.T / 2) ** 2

    def forward(self, x):
        return (self.second @ self.hidden(x)).T / NEURONS

    @staticmethod
    def logits(model, a, b):
        return model(one_hots(a, b).double())


class Tied(nn.Module):
    """The output layer shares the embedding's weights, and the batch size is read as a plain number."""

    def __init__(self):
        super().__init__()
        self.embed, self.out = nn.Embedding(P, WIDTH), nn.Linear(WIDTH, P, bias=False)
        self.out.weight = self.embed.weight
        self.up, self.down = nn.Linear(2 * WIDTH, NEURONS), nn.Linear(NEURONS, WIDTH)

    def from_vectors(self, vectors):
        x = self.up(vectors.view(len(vectors), -1))
        return self.out(self.down(x * torch.sigmoid(x)))

    def forward(self, tokens):
        return self.from_vectors(self.embed(tokens[:, :2]))

    logits = None


class Deep(nn.Module):
    """Two hidden layers, dropout, and a BatchNorm whose buffers change in training."""

    def __init__(self):
        super().__init__()
        self.net = nn.Sequential(
            nn.Linear(2 * P, NEURONS),
            nn.BatchNorm1d(NEURONS),
            nn.Tanh(),
            nn.Dropout(0.2),
            nn.Linear(NEURONS, 10),
            nn.ReLU(),
            nn.Linear(10, P),
        )

    def forward(self, x):
        return self.net(x)

    @staticmethod
    def logits(model, a, b):
        return model(one_hots(a, b).float())


class Encoder(nn.Module):
    """torch's own layers on `a op b =`, tokens first, with the numbers after two other tokens."""

    def __init__(self):
        super().__init__()
        self.tokens, self.positions = nn.Embedding(P + 2, WIDTH), nn.Embedding(4, WIDTH)
        layer = nn.TransformerEncoderLayer(WIDTH, 2, NEURONS, dropout=0.1, activation="gelu")
        self.encoder = nn.TransformerEncoder(layer, 2, enable_nested_tensor=False)
        self.head = nn.Linear(WIDTH, P + 2)

    def forward(self, x):
        x = self.tokens(x) + self.positions(torch.arange(4))[:, None]
        return self.head(self.encoder(x, mask=torch.full((4, 4), -torch.inf).triu(1)))

    @staticmethod
    def logits(model, a, b):
        return model(torch.stack([a + 2, torch.zeros_like(a), b + 2, torch.ones_like(a)]))[-1, :, 2:]


class Rotary(nn.Module):
    """RMSNorm written by hand, rotary positions, torch's fused attention, and a gated MLP."""

    def __init__(self):
        super().__init__()
        self.embed, self.gain = nn.Embedding(P + 1, WIDTH), nn.Parameter(torch.ones(WIDTH))
        self.qkv, self.mix = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.gate, self.up = nn.Linear(WIDTH, NEURONS), nn.Linear(WIDTH, NEURONS)
        self.down, self.head = nn.Linear(NEURONS, WIDTH), nn.Linear(WIDTH, P)
        self.register_buffer("angles", torch.outer(torch.arange(3.0), 0.1 ** torch.arange(2.0)))

    def norm(self, x):
        return x * torch.rsqrt(x.pow(2).mean(-1, keepdim=True) + 1e-6) * self.gain

    def turned(self, x):
        u, v, cos, sin = *x.chunk(2, -1), self.angles.cos(), self.angles.sin()
        return torch.cat([u * cos - v * sin, u * sin + v * cos], -1)

    def forward(self, tokens):
        x = self.embed(tokens)
        q, k, v = self.qkv(self.norm(x)).unflatten(-1, (3, 4, 4)).permute(2, 0, 3, 1, 4)
        mixed = F.scaled_dot_product_attention(self.turned(q), self.turned(k), v, is_causal=True)
        x = x + self.mix(mixed.transpose(1, 2).flatten(2))
        x = x + self.down(F.silu(self.gate(self.norm(x))) * self.up(self.norm(x)))
        return self.head(self.norm(x))

    logits = None


class HeadByHead(nn.Module):
    """Two layers of attention alone, with a loop over the heads. It keeps their patterns as it goes.

    One of its modules has a keyword for a name, as in TransformerLens 4.
    """

    def __init__(self):
        super().__init__()
        self.embed, self.head = nn.Embedding(P + 1, WIDTH), nn.Linear(WIDTH, P)
        self.add_module("in", nn.Linear(WIDTH, WIDTH))
        self.scores = nn.Parameter(torch.randn(2, 3, WIDTH, WIDTH) / WIDTH)

    def forward(self, tokens):
        x, self.patterns = getattr(self, "in")(self.embed(tokens)), []
        for layer in self.scores:
            self.patterns += [(x @ head @ x.mT).softmax(-1) for head in layer]
            x = x + sum(pattern @ x for pattern in self.patterns[-3:])
        return self.head(x)

    logits = None
