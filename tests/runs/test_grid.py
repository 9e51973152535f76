import numpy as np
import pytest

from grokfilm.core.errors import UserError
from grokfilm.runs.grid import Grid, GridOptions
from grokfilm.training.settings import Settings, TrainOptions


def runs(**asked):
    return Grid({}).changed(asked).runs


def test_every_training_setting_can_be_swept():
    assert GridOptions.__annotations__.keys() == TrainOptions.__annotations__.keys()


def test_text_lists_ranges_and_arrays_give_the_same_runs():
    typed = runs(seed=["0-2", "7", "1"], weight_decay=["0.3", "1", "1.0"], modulus=["31"])
    assert typed == runs(seed=np.array([0, 1, 2, 7]), weight_decay=[0.1 + 0.2, 1], modulus=31)
    assert list(typed)[3:5] == ["p31_wd0.3_seed7", "p31_seed0"]
    assert typed["p31_wd0.3_seed7"] == Settings(seed=7, modulus=31, weight_decay=0.3)


def test_names_are_distinct_and_outlast_any_widening():
    narrow = runs(seed=1, lr=0.01, operation="subtract", steps=100)
    wide = runs(
        seed=range(3), lr=[0.01, 0.0100001], operation=["add", "subtract"], steps=[50, 100], heads=[2, 4]
    )
    assert len(wide) == 48 and narrow.items() <= wide.items()
    assert runs(seed=1, lr=0.01, operation="subtract", steps=900).keys() == narrow.keys()


@pytest.mark.parametrize(
    "asked, message",
    [
        ({"seed": "0-999999999999"}, "at most 1,000 runs"),
        ({"seed": range(501), "lr": [0.1, 0.2]}, "this grid has 1,002"),
        ({"seed": "4-0"}, "runs backwards"),
        ({"seed": "0,1"}, "no commas"),
        ({"seed": [[0, 1]]}, "seed must be a whole number"),
        ({"lr": []}, "lr has no values"),
        ({"lr": ["0.1", "nan"]}, "lr must be a number"),
        ({"sed": 1}, "Did you mean 'seed'"),
        ({"modulus": [31, 32], "operation": "multiply"}, "With modulus 32: multiply needs a prime"),
    ],
)
def test_a_bad_grid_is_refused(asked, message):
    with pytest.raises(UserError, match=message):
        runs(**asked)
