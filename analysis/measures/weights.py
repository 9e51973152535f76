"""The sum of the squared weights, which weight decay pushes down."""

import numpy as np

from ..model.measurer import Measurer
from ..model.reader import Reading
from ..series import Row


class SquaredWeights(Measurer):
    needs = ("weights",)

    def __call__(self, reading: Reading) -> Row:
        parameters = reading.checkpoint.parameters
        squares = np.array(
            [parameters[name].double().square().sum().item() for name in self.reader.run.shapes]
        )
        return {
            "sum_squared_weights": squares.sum(),
            "squared_weights_by_matrix": squares,  # [matrix], in the order of `Analysis.shapes`
        }
