"""A perceptron with no biases, on one-hot a and one-hot b side by side, as in Gromov (2023)."""

import torch
from torch import Tensor, nn

from ..settings import Settings
from .layers import activation, norm


class MLP(nn.Module):
    def __init__(self, s: Settings) -> None:
        super().__init__()
        self.modulus = s.modulus
        self.hidden = nn.Sequential()
        for inputs in (2 * s.modulus, *[s.neurons] * (s.layers - 1)):
            self.hidden.extend([nn.Linear(inputs, s.neurons, bias=False), norm(s, s.neurons), activation(s)])
        self.readout = nn.Linear(s.neurons, s.modulus, bias=False)

    def forward(self, tokens: Tensor) -> Tensor:
        """From tokens `a b =`, [pair, position], to logits [pair, answer]. It has no use for the `=`."""
        one_hot = tokens[:, :2, None] == torch.arange(self.modulus, device=tokens.device)
        return self.readout(self.hidden(one_hot.flatten(1).to(self.readout.weight.dtype)))
