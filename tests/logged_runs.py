"""Runs that are only a log, with made-up curves. They take no training, so a test can have many."""

import numpy as np

from grokfilm.api import Recorder


def logged_run(folder, groks, last=2000, fits=100, marks=(), **recipe):
    """Its accuracies first reach 99% at the steps `fits` and `groks`, or never if that is None."""

    def accuracy(step, reached, floor):
        if reached is None:
            return floor
        return 1.0 if step >= reached else floor + (0.98 - floor) * (step / reached) ** 8

    with Recorder(folder, **recipe) as recorder:
        for step in range(0, last + 1, 20):
            train, test = accuracy(step, fits, 0.02), accuracy(step, groks, 0.02)
            losses = {"train_loss": 1e-4 - np.log(train), "test_loss": 1e-3 - np.log(test)}
            recorder.log(step, **losses, train_accuracy=train, test_accuracy=test, grad_norm=3 / (1 + step))
        for step, text in marks:
            recorder.mark(step, text)
    return folder
