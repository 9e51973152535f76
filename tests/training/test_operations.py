import numpy as np
import pytest

from grokfilm import api
from grokfilm.runs.run import Run
from grokfilm.training.operations import Arithmetic, is_prime
from grokfilm.training.task import Task

RINGS = [Arithmetic(p, "multiply") for p in (7, 31, 113, 251)] + [
    Arithmetic(p, operation) for p in (7, 12, 113) for operation in ("add", "subtract")
]


@pytest.mark.parametrize("ring", RINGS, ids=lambda ring: ring.formula)
def test_every_operation_is_a_rotation_of_its_ring(ring):
    p, on_ring = ring.modulus, ring.pairs_on_ring
    a, b = np.indices((p, p))
    assert (ring.table == {"add": a + b, "subtract": a - b, "multiply": a * b}[ring.operation] % p).all()
    assert sorted(ring.order) == list(range(p))
    assert (ring.order[ring.lines[2]] == ring.table).all()
    assert on_ring.sum() == ring.period**2


def test_multiplication_needs_a_prime(tmp_path):
    assert [n for n in range(20) if is_prime(n)] == [2, 3, 5, 7, 11, 13, 17, 19]
    with pytest.raises(api.UserError, match="such as 113, not 114"):
        api.train(tmp_path, operation="multiply", modulus=114)


def test_random_labels_are_stored_and_leave_the_split_alone(tmp_path):
    api.train(tmp_path, operation="random", modulus=11, d_model=8, neurons=8, steps=1)
    stored, adding = Run.open(tmp_path).task, Task.shuffled(11, 0.3, 0)
    assert (stored.train == adding.train).all()
    assert (stored.answers == Task.shuffled(11, 0.3, 0, "random").answers).all()
    assert (stored.answers == adding.answers).mean() < 0.2
