"""The groups of pairs over which measures are taken."""

import numpy as np

from ..training.task import Task


def trained_table(task: Task) -> np.ndarray:
    """[a, b]: true for the training pairs."""
    trained = np.zeros(task.modulus**2, bool)
    trained[task.train] = True
    return trained.reshape(task.modulus, task.modulus)


def unaided_table(present: np.ndarray, trained: np.ndarray) -> np.ndarray:
    """[a, b]: the test pairs whose mirror (b, a) is unseen too, or all test pairs if there are none such.

    Memory alone can answer the others.
    """
    unseen = present & ~trained
    unaided = unseen & ~trained.T
    return unaided if unaided.any() else unseen
