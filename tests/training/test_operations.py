import itertools

import numpy as np
import pytest

from grokfilm import api
from grokfilm.runs.run import Run
from grokfilm.training.operations import HOLE, OPERATIONS, Arithmetic, is_prime
from grokfilm.training.settings import Settings
from grokfilm.training.tables import read_table
from grokfilm.training.task import Task

TINY = {"d_model": 8, "neurons": 8, "steps": 1}
RINGS = [Arithmetic(p, operation) for p in (7, 31, 113, 251) for operation in ("multiply", "divide")] + [
    Arithmetic(p, operation) for p in (7, 12, 113) for operation in ("add", "subtract")
]


@pytest.mark.parametrize("ring", RINGS, ids=lambda ring: ring.formula)
def test_an_operation_with_a_ring_is_a_rotation_of_it(ring):
    assert sorted(ring.order) == list(range(ring.modulus))
    assert (ring.order[ring.lines[2]] == ring.table).all()
    assert ring.pairs_on_ring.sum() == ring.period**2


@pytest.mark.parametrize(
    ("operation", "answer", "written", "wraps"),
    [
        ("add", 1, "5 + 7 = 1", True),
        ("subtract", 9, "5 − 7 = 9", True),
        ("multiply", 2, "5 × 7 = 2", True),
        ("divide", 7, "5 ÷ 7 = 7", True),
        ("squares", 8, "5² + 7² = 8", True),
        ("quadratic", 10, "5² + 5·7 + 7² = 10", True),
    ],
)
def test_answers_worked_by_hand(operation, answer, written, wraps):
    table = Arithmetic(11, operation)
    assert (table.answers[5, 7], table.written(5, 7, answer), table.wraps(5, 7)) == (answer, written, wraps)
    assert not table.wraps(2, 1)


def test_division_undoes_multiplication_and_has_no_zero_divisor():
    task = Task.shuffled(97, 0.5, 0, "divide")
    a, b = np.divmod(task.pairs, 97)
    assert (task.answers[task.pairs] * b % 97 == a).all()
    assert (len(task.train), len(task.test), b.min(), task.labels) == (4656, 4656, 1, None)


def test_s5_composes_permutations():
    permutations = list(itertools.permutations(range(5)))
    table = Arithmetic(Settings(operation="s5").modulus, "s5").answers
    for a, b in np.random.default_rng(0).integers(0, 120, (50, 2)):
        assert permutations[table[a, b]] == tuple(permutations[a][i] for i in permutations[b])
    with pytest.raises(api.UserError, match="s5 has 120 elements"):
        Settings(operation="s5", modulus=97)


@pytest.mark.parametrize("operation", [name for name, entry in OPERATIONS.items() if not entry.ring])
def test_a_task_with_no_ring_is_never_measured_as_addition(operation):
    table = Arithmetic(120, operation)
    for name in ("period", "direction", "lines", "line_names"):
        with pytest.raises(ValueError, match="has no ring"):
            getattr(table, name)


@pytest.mark.parametrize("operation", ["add", "divide", "random"])
def test_holes_are_neither_trained_nor_tested(tmp_path, operation):
    api.train(tmp_path, operation=operation, pairs="a-le-b", modulus=11, **TINY)
    task = Run.open(tmp_path).task
    kept = {11 * a + b for b in range(11) for a in range(b + 1) if b or operation != "divide"}
    assert sorted([*task.train, *task.test]) == sorted(kept) == np.flatnonzero(task.answers != HOLE).tolist()
    assert len(task.train) == int(0.3 * len(kept))
    assert task.arithmetic != Arithmetic(11, operation)


def test_multiplication_needs_a_prime(tmp_path):
    assert [n for n in range(20) if is_prime(n)] == [2, 3, 5, 7, 11, 13, 17, 19]
    with pytest.raises(api.UserError, match="such as 113, not 114"):
        api.train(tmp_path, operation="multiply", modulus=114)


def test_random_labels_are_stored_and_leave_the_split_alone(tmp_path):
    api.train(tmp_path, operation="random", modulus=11, **TINY)
    stored, adding = Run.open(tmp_path).task, Task.shuffled(11, 0.3, 0)
    assert (stored.train == adding.train).all()
    assert (stored.answers == Task.shuffled(11, 0.3, 0, "random").answers).all()
    assert (stored.answers == adding.answers).mean() < 0.2


def larger_of_two(path, row="{a},{b},{answer}", heading="a,b,answer", rule=max):
    rows = [row.format(a=a, b=b, answer=rule(a, b)) for a in range(8) for b in range(8) if a != b]
    path.write_text("\n".join([heading, *rows]), encoding="utf-8")
    return path


def test_a_users_table_is_stored_and_the_file_is_not_needed_again(tmp_path):
    file, folder = larger_of_two(tmp_path / "larger.csv"), tmp_path / "run"
    api.train(folder, table=str(file), **TINY)
    with pytest.raises(api.UserError, match=r"larger\.csv held other answers"):
        api.train(folder, table=str(larger_of_two(file, rule=min)))
    file.unlink()
    api.train(folder, steps=3)
    run = Run.open(folder)
    assert (run.step, run.settings.modulus, run.settings.table, len(run.task.pairs)) == (3, 8, file.name, 56)
    assert (run.task.answers[8 * 2 + 5], run.task.answers[0]) == (5, HOLE)


@pytest.mark.parametrize(
    ("heading", "row"),
    [("\ufeffMy table\n\nA; B; Answer", "{a}; {b}; {answer}\r"), (",answer,b,a", '0,{answer}.0,"{b}",{a}\n')],
)
def test_a_table_as_other_programs_save_it(tmp_path, heading, row):
    clean = read_table(larger_of_two(tmp_path / "clean.csv"))
    assert (read_table(larger_of_two(tmp_path / "saved.csv", row, heading)) == clean).all()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0,1,2\n", "exactly one column named a"),
        ("a,b,answer\n", "uses 0 numbers"),
        ("a,b,answer\n1,2,9\n1,2,8", "line 3: the pair 1, 2 already has another answer"),
        ("a,b,answer\n1,2,nan", "'nan' is not a whole number"),
        ("a,b,answer\n1,2,-1", "from 0 to 508"),
        ("a,b,answer\n1,2", "there are 2 cells, not 3"),
    ],
)
def test_a_bad_table_is_refused(tmp_path, text, message):
    (tmp_path / "bad.csv").write_text(text)
    with pytest.raises(api.UserError, match=message):
        read_table(tmp_path / "bad.csv")
