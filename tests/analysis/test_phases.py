from dataclasses import replace

import numpy as np
import pytest

from grokfilm.analysis.phases import Curves, tell_story
from grokfilm.runs.origin import Logged

SERIES = ("steps", "train_accuracy", "test_accuracy", "test_loss", "sum_squared_weights")


def textbook_curves(last=20_000, pace=1.0):
    """Straight lines with known corners. `pace` stretches them all in time."""
    steps, every = np.arange(0, last + 1, 10), np.arange(last + 1)

    def line(at, *corners):
        return np.interp(at / pace, *zip(*corners, strict=True))

    return Curves(
        steps,
        train_accuracy=line(steps, (0, 0), (200, 1)),
        test_accuracy=line(steps, (8000, 0.1), (10_000, 1)),
        test_loss=line(steps, (0, 5), (1000, 25), (3500, 20), (7000, 14), (9400, 2), (10_000, 0)),
        sum_squared_weights=line(steps, (0, 3000), (9000, 2000), (11_000, 1000)),
        loss_log=10 ** line(every, (0, 0), (1500, -7)),
    )


def test_the_standard_rules():
    story = tell_story(textbook_curves(), has_keys=True)
    assert (story.outcome, story.rule, story.fitted_step, story.grokking_step) == (
        "grokked",
        "standard",
        200,
        9980,
    )
    assert story.boundaries == pytest.approx((1500, 8920, 10_900), abs=10)
    assert [phase.name for phase in story.phases] == [
        "memorisation",
        "circuit formation",
        "cleanup",
        "stable",
    ]


def test_a_late_spike_moves_no_boundary():
    curves, expected = textbook_curves(), tell_story(textbook_curves(), True)
    for start in (13_000, 16_000, 19_900):
        spike = (curves.steps >= start) & (curves.steps < start + 200)
        spiked = replace(
            curves,
            test_loss=np.where(spike, 30, curves.test_loss),
            test_accuracy=np.where(spike, 0.2, curves.test_accuracy),
            sum_squared_weights=curves.sum_squared_weights + 500 * spike,
        )
        assert tell_story(spiked, True) == expected


def test_a_fast_run_gets_the_scale_free_rule():
    fast = textbook_curves(2000, pace=0.1)
    story = tell_story(replace(fast, loss_log=textbook_curves(2000).loss_log), True)
    assert story.rule == "scale-free"
    assert story.boundaries == pytest.approx((100, 880, 1090), abs=10)


@pytest.mark.parametrize(
    ("last", "has_keys", "outcome", "names"),
    [
        (100, False, "never fitted", ["training"]),
        (800, False, "memorised only", ["memorisation"]),
        (3000, False, "stopped part-way", ["memorisation", "plateau"]),
        (7000, True, "stopped part-way", ["memorisation", "circuit formation"]),
        (10_500, True, "grokked", ["memorisation", "circuit formation", "cleanup"]),
    ],
)
def test_no_boundary_that_the_run_did_not_reach(last, has_keys, outcome, names):
    story = tell_story(textbook_curves(last), has_keys)
    assert (story.outcome, [phase.name for phase in story.phases]) == (outcome, names)
    assert len(story.boundaries) == len(names) - 1
    assert not story.phases[-1].finished


def test_prompt_generalisation_has_no_phases():
    curves = textbook_curves()
    story = tell_story(replace(curves, test_accuracy=curves.train_accuracy), True)
    assert (story.outcome, story.boundaries) == ("generalised with no delay", ())


@pytest.mark.parametrize(
    ("every", "outcome"), [(2000, "grokked"), (20_000, "generalised between checkpoints")]
)
def test_sparse_checkpoints_never_deny_a_delay(every, outcome):
    dense = textbook_curves()
    sparse = {name: values[:: every // 10] for name, values in vars(dense).items() if name in SERIES}
    assert tell_story(replace(dense, **sparse), True).outcome == outcome


@pytest.mark.parametrize("kept", [[-1], [0, -1]])
def test_a_finished_model_alone_is_judged_by_its_logs(kept):
    dense = textbook_curves()
    sparse = {name: values[kept] for name, values in vars(dense).items() if name in SERIES}
    bare = replace(dense, **sparse, loss_log=np.array([]))
    assert tell_story(bare, True).outcome == "generalised between checkpoints"
    train = Logged(dense.steps, dense.loss_log[::10])
    for test, outcome in ((dense.test_loss, "grokked"), (2 * train.values, "generalised with no delay")):
        logged = {"train_loss": train, "test_loss": Logged(dense.steps, test)}
        story = tell_story(replace(bare, logged=logged), True)
        assert (story.outcome, story.boundaries) == (outcome, ())


def test_memorised_mirrors_are_not_half_of_the_rule():
    curves = textbook_curves(800)
    mirrored = replace(curves, test_accuracy=curves.test_accuracy + 0.5)
    assert tell_story(mirrored, False).outcome == "stopped part-way"
    assert (
        tell_story(replace(mirrored, unaided_accuracy=curves.test_accuracy), False).outcome
        == "memorised only"
    )


def test_a_falling_test_loss_is_no_progress_on_random_labels():
    assert tell_story(textbook_curves(3000), False, has_rule=False).outcome == "memorised only"


def test_memorisation_does_not_end_after_the_test_loss_has_fallen():
    fast = textbook_curves(900, pace=0.1)
    story = tell_story(replace(fast, loss_log=10 ** -np.minimum(np.arange(901) / 100, 7.9)), True)
    assert (story.outcome, story.rule, story.boundaries[0]) == ("stopped part-way", "scale-free", 100)


def test_cleanup_does_not_end_before_the_model_generalises():
    curves = textbook_curves()
    late = replace(curves, test_accuracy=np.where(curves.steps < 12_000, curves.test_accuracy / 2, 1))
    assert tell_story(late, True).boundaries[-1] == 12_000


def test_phases_always_tile_the_run():
    rng = np.random.default_rng(0)
    for _ in range(200):
        curves = textbook_curves(10 * int(rng.integers(1, 1500)), pace=10 ** rng.uniform(-1.5, 0.3))
        noisy = replace(curves, test_loss=curves.test_loss * rng.lognormal(0, 0.3, len(curves.steps)))
        story = tell_story(noisy, bool(rng.integers(2)))
        edges = [story.phases[0].start, *(phase.end for phase in story.phases)]
        assert (edges[0], edges[-1]) == (0, curves.steps[-1])
        assert edges == sorted(set(edges))
        assert [phase.start for phase in story.phases] == edges[:-1]
