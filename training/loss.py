"""The losses that training can use, each with its gradient."""

import torch
from torch import Tensor
from torch.nn.functional import threshold

# Odds this far under the likeliest wrong answer's are below float32's rounding, and a pair this sure has no
# gradient worth the name. Without these floors the gradients would be slow denormal floats.
FAINTEST_RIVAL, SUREST_PAIR = -30.0, 1e-17


class Odds:
    """The cross-entropy of each row of logits, as log1p of the summed odds of the wrong answers.

    The loss sinks to 1e-7, where a float32 log-softmax is only rounding error.
    """

    def __init__(self, logits: Tensor, answers: Tensor) -> None:
        self._right = answers[:, None]
        rivals = logits.scatter(1, self._right, -torch.inf)
        best = rivals.amax(1, keepdim=True)
        self._rivals = rivals.sub_(best).clamp_(min=FAINTEST_RIVAL).exp_()
        self._total = self._rivals.sum(1, keepdim=True)
        self._log_odds = best - logits.gather(1, self._right) + self._total.log()
        # A loss of exactly zero would have no place on a logarithmic axis.
        self.losses = _log1p_exp(self._log_odds[:, 0]).clamp_(min=torch.finfo(torch.float32).tiny)

    def take_gradient(self) -> Tensor:
        """Of the mean loss with respect to the logits. It uses the odds up."""
        wrong = threshold(self._log_odds.sigmoid(), SUREST_PAIR, 0) / len(self.losses)
        return self._rivals.mul_(wrong / self._total).scatter_(1, self._right, -wrong)


class SquaredErrors:
    """The mean squared difference between each row of outputs and a 1 at the answer with 0 elsewhere."""

    def __init__(self, outputs: Tensor, answers: Tensor) -> None:
        self._errors = outputs - torch.zeros_like(outputs).scatter_(1, answers[:, None], 1.0)
        self.losses = self._errors.square().mean(1)

    def take_gradient(self) -> Tensor:
        """Of the mean loss with respect to the outputs. It uses the errors up."""
        return self._errors.mul_(2 / self._errors.numel())


LOSS_CLASSES: dict[str, type[Odds | SquaredErrors]] = {"cross-entropy": Odds, "squared-error": SquaredErrors}


def losses(logits: Tensor, answers: Tensor) -> Tensor:
    """[row]: cross-entropy."""
    return Odds(logits, answers).losses


def _log1p_exp(values: Tensor) -> Tensor:
    """torch's softplus is log(1 + exp) on Apple's GPUs, which rounds a loss of 1e-7 away."""
    return values.relu() + (-values.abs()).exp().log1p()
