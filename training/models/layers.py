"""The parts that the settings choose."""

from torch import Tensor, nn

from ..settings import Settings


class Square(nn.Module):
    def forward(self, inputs: Tensor) -> Tensor:
        return inputs**2


ACTIVATIONS = {"relu": nn.ReLU, "gelu": nn.GELU, "silu": nn.SiLU, "quadratic": Square}


def activation(settings: Settings) -> nn.Module:
    return ACTIVATIONS[settings.activation]()


def norm(settings: Settings, width: int) -> nn.Module:
    return nn.LayerNorm(width) if settings.layer_norm else nn.Identity()
