"""The model as a textbook writes it: every position, every matrix, a float64 loss.

The tests hold the folded forward pass to it, and the benchmarks time it as their baseline.
"""

import math

import torch


class Textbook(torch.nn.Module):
    def __init__(self, weights):
        super().__init__()
        self.w = torch.nn.ParameterDict({name: w.detach().clone() for name, w in weights.items()})

    def forward(self, tokens):
        """Logits and activations at the last position."""
        w = self.w
        x = w["W_E"].T[tokens] + w["W_pos"]
        k, q, v = (torch.einsum("hed,npd->nhpe", w[name], x) for name in ("W_K", "W_Q", "W_V"))
        scores = q @ k.mT / math.sqrt(q.shape[-1])
        future = torch.ones(3, 3, dtype=torch.bool, device=x.device).triu(1)
        z = scores.masked_fill(future, -math.inf).softmax(-1) @ v
        x = x + z.transpose(1, 2).flatten(2) @ w["W_O"].T
        activations = (x @ w["W_in"].T + w["b_in"]).relu()
        x = x + activations @ w["W_out"].T + w["b_out"]
        return (x @ w["W_U"])[:, -1], activations[:, -1]

    def loss(self, tokens, answers):
        return torch.nn.functional.cross_entropy(self(tokens)[0].double(), answers)


def tokens_of(indices, p):
    indices = torch.as_tensor(indices)
    return torch.stack([indices // p, indices % p, torch.full_like(indices, p)], dim=1)


def updates(model, settings, task):
    """Yield the loss before each update."""
    optimiser = torch.optim.AdamW(
        model.parameters(), lr=settings.lr, betas=(0.9, 0.98), weight_decay=settings.weight_decay
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min(step / 10, 1))
    device = model.w["W_E"].device
    tokens = tokens_of(task.train, task.modulus).to(device)
    answers = torch.as_tensor(task.answers[task.train], device=device)
    while True:
        loss = model.loss(tokens, answers)
        loss.backward()
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        yield loss.item()
