"""Runs a few of a source's checkpoints on every pair, to weigh a split against what the source logged."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch

from ...training.fast.forward import forward
from ...training.fast.pairs import Pairs
from ...training.loss import losses
from ...training.task import Task
from ..layouts import sizes_of
from ..origin import LOSSES, Logged
from .saved import Checkpoint

MAX_PROBES = 5
PAIRS_PER_PASS = 16_384
# A float32 log-softmax cannot tell a loss from zero below about this.
FLOAT32_FLOOR, FLOAT64_FLOOR = 2e-7, 1e-14
LONE_VALUE_DRIFT = 10
"""At step s a loss may move by this share over s, where the log is too short to show how far."""


class Claim(NamedTuple):
    """What the log says that one loss was at one checkpoint."""

    name: str
    step: int
    value: float
    slack: float
    """The log may be a step out, or sparse, or rounded."""
    is_exact: bool
    """Logged at this very step, and well above the rounding."""


def claim(name: str, log: Logged, step: int) -> Claim | None:
    """None if the log does not reach the step."""
    nearest = int(np.abs(log.steps - step).argmin())
    around = slice(max(nearest - 1, 0), nearest + 2)
    steps, values = log.steps[around], log.values[around]
    distance = abs(int(log.steps[nearest]) - step)
    if distance > min(np.diff(steps).max(initial=1), 100):
        return None
    floor = FLOAT32_FLOOR if (values.astype(np.float32) == values).all() else FLOAT64_FLOOR
    logs = np.log(np.abs(values) + FLOAT64_FLOOR)
    slopes = np.abs(np.diff(logs) / np.diff(steps))
    drift = slopes.max() if len(slopes) else LONE_VALUE_DRIFT / max(step, 50)
    value = float(np.exp(np.interp(step, steps, logs)))
    slack = value * np.expm1(min(1.5 * drift * max(distance, 1), 2)) + floor
    return Claim(name, step, value, slack, distance == 0 and value > 1000 * floor)


def claims_at(step: int, logs: Mapping[str, Logged]) -> list[Claim]:
    return [found for name, log in logs.items() if (found := claim(name, log, step))]


def probes(steps: Sequence[int]) -> list[int]:
    """The last, and others spaced by ratio: a split shows best in the long wait before grokking."""
    if len(steps) <= MAX_PROBES:
        return list(steps)
    return [
        steps[place - 1] for place in np.unique(np.geomspace(1, len(steps), MAX_PROBES).round().astype(int))
    ]


@dataclass(frozen=True)
class Witness:
    """How some checkpoints do on every pair, for one table of answers."""

    losses: Mapping[int, np.ndarray]
    """By step: [with and without the output for `=`, pair]. Programs differ in which they log."""
    right: Mapping[int, np.ndarray]

    @classmethod
    def of(cls, checkpoints: Mapping[int, Checkpoint], task: Task) -> "Witness":
        p, by_step, right = task.modulus, {}, {}
        for step, read in checkpoints.items():
            w = {name: torch.tensor(array) for name, array in read().items()}
            parts, hits = [], []
            for indices in np.array_split(np.arange(p * p), p * p // PAIRS_PER_PASS + 1):
                logits = forward(w, Pairs(task, indices, sizes_of(w)["heads"]))[0].double()
                answers = torch.from_numpy(task.answers[indices])
                parts.append(torch.stack([losses(logits, answers), losses(logits[:, :p], answers)]))
                hits.append(logits[:, :p].argmax(1) == answers)
            by_step[step], right[step] = torch.cat(parts, 1).numpy(), torch.cat(hits).numpy()
        return cls(by_step, right)

    def recomputed(self, claims: Sequence[Claim], order: np.ndarray, cuts: np.ndarray) -> np.ndarray:
        """[claim, cut]: each claimed loss, had the first `cut` pairs of `order` been the training pairs."""
        rows = []
        for name, step, value, *_ in claims:
            in_order = self.losses[step][:, order]
            # Summed from its own end, since a sum near 1e-10 would drown in the other.
            is_train = name == LOSSES[0]
            counts = cuts if is_train else len(order) - cuts
            both = (in_order if is_train else in_order[:, ::-1]).cumsum(1)[:, counts - 1] / counts
            rows.append(np.where(abs(both[0] - value) <= abs(both[1] - value), *both))
        return np.array(rows)


def misses(claims: Sequence[Claim], recomputed: np.ndarray, tolerance: float) -> np.ndarray:
    """[claim, cut]: the differences, where 1 is the most that still counts as agreement."""
    values, slacks = np.array([(claim.value, claim.slack) for claim in claims]).T[..., None]
    return np.abs(recomputed - values) / (tolerance * values + slacks)


def doubt(claims: Sequence[Claim], missed: np.ndarray) -> np.ndarray:
    """[cut]: 1 where no split could agree better. Only an exact claim can reward a near-perfect match."""
    resolution = np.array([0.003 if claim.is_exact else 0.5 for claim in claims])[:, None]
    return np.maximum(missed / resolution, 1).prod(0)


def difference(claims: Sequence[Claim], recomputed: np.ndarray) -> str:
    """The worst of them, for one cut."""
    worst = int(misses(claims, recomputed, 0.01).argmax())
    name, step, value, *_ = claims[worst]
    return f"At step {step:,} the {name} is {recomputed[worst, 0]:.4g}, and the log says {value:.4g}."
