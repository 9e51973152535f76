"""Cross-entropy that stays accurate in float32 when the model is very sure."""

from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import softplus, threshold

# Odds this far under the likeliest wrong answer's are below float32's rounding, and a pair this sure has no
# gradient worth the name. Without these floors the gradients would be slow denormal floats.
FAINTEST_RIVAL, SUREST_PAIR = -30.0, 1e-17


def losses(logits: Tensor, answers: Tensor) -> Tensor:
    """The loss of each row, as log1p of the summed wrong-class odds.

    The loss sinks to 1e-7, where a float32 log-softmax is only rounding error.
    """
    result: Any = _Losses.apply(logits, answers[:, None])
    return result


class _Losses(torch.autograd.Function):
    """The gradient is the odds rescaled. Left to autograd, it takes three times as many passes."""

    @staticmethod
    def forward(ctx: Any, logits: Tensor, right: Tensor) -> Tensor:
        rivals = logits.scatter(1, right, -torch.inf)
        best = rivals.amax(1, keepdim=True)
        ctx.right, ctx.odds = right, rivals.sub_(best).clamp_(min=FAINTEST_RIVAL).exp_()
        ctx.total = ctx.odds.sum(1, keepdim=True)
        ctx.log_odds = best - logits.gather(1, right) + ctx.total.log()
        # A loss of exactly zero would have no place on a logarithmic axis.
        return softplus(ctx.log_odds[:, 0]).clamp_(min=torch.finfo(torch.float32).tiny)

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor, None]:
        wrong = threshold(ctx.log_odds.sigmoid(), SUREST_PAIR, 0) * grads[0][:, None]
        return (ctx.odds * (wrong / ctx.total)).scatter_(1, ctx.right, -wrong), None
