"""Cross-entropy that stays accurate in float32 when the model is very sure."""

import torch
from torch import Tensor
from torch.nn.functional import softplus, threshold

# Odds this far under the likeliest wrong answer's are below float32's rounding, and a pair this sure has no
# gradient worth the name. Without these floors the gradients would be slow denormal floats.
FAINTEST_RIVAL, SUREST_PAIR = -30.0, 1e-17


class Odds:
    """The loss of each row of logits, as log1p of the summed odds of the wrong answers.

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
        self.losses = softplus(self._log_odds[:, 0]).clamp_(min=torch.finfo(torch.float32).tiny)

    def take_gradient(self) -> Tensor:
        """Of the mean loss with respect to the logits. It uses the odds up."""
        wrong = threshold(self._log_odds.sigmoid(), SUREST_PAIR, 0) / len(self.losses)
        return self._rivals.mul_(wrong / self._total).scatter_(1, self._right, -wrong)


def losses(logits: Tensor, answers: Tensor) -> Tensor:
    return Odds(logits, answers).losses
