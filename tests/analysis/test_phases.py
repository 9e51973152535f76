import numpy as np
import pytest
from curves_only import CurvesOnly, as_logs, cut, from_corners, hard_run, kept, textbook, thinned

from grokfilm.analysis.history import History
from grokfilm.analysis.phases import tell_story
from grokfilm.training.settling import has_settled


def story_of(columns, logged=None, **options):
    return CurvesOnly(columns, logged, **options).story


def names(story):
    return [phase.name for phase in story.phases]


def of_log(columns, *logged):
    return tell_story(History(np.zeros(0, int), {}, as_logs(columns, *logged)), has_keys=False)


def test_the_standard_rules():
    story = story_of(textbook())
    assert (story.outcome, story.rule) == ("grokked", "standard")
    assert (story.fitted_step, story.grokking_step) == (200, 9980)
    assert story.boundaries == pytest.approx((1500, 8900, 10_900), rel=0.005)
    assert names(story) == ["memorisation", "circuit formation", "cleanup", "stable"]


@pytest.mark.parametrize("start", [13_000, 16_000, 19_900])
def test_a_late_spike_moves_no_boundary(start):
    curves = textbook()
    spike = (curves["step"] >= start) & (curves["step"] < start + 200)
    spiked = curves | {
        "test_loss": np.where(spike, 30, curves["test_loss"]),
        "test_accuracy": np.where(spike, 0.2, curves["test_accuracy"]),
        "sum_squared_weights": curves["sum_squared_weights"] + 500 * spike,
    }
    assert story_of(spiked) == story_of(curves)


def test_a_fast_run_gets_the_scale_free_rule():
    fast = textbook(2000, pace=0.1, every=2)
    fast["train_loss"] = np.minimum(fast["train_loss"], 1) * np.exp(-fast["step"] / 100)
    story = story_of(fast)
    assert story.rule == "scale-free"
    assert story.boundaries == pytest.approx((150, 880, 1090), abs=10)


@pytest.mark.parametrize(
    ("last", "has_keys", "outcome", "phases"),
    [
        (100, False, "never fitted", ["training"]),
        (800, False, "memorised only", ["memorisation"]),
        (3000, False, "stopped part-way", ["memorisation", "plateau"]),
        (7000, True, "stopped part-way", ["memorisation", "circuit formation"]),
        (9500, False, "stopped part-way", ["memorisation", "plateau", "generalisation"]),
        (10_100, True, "grokked", ["memorisation", "circuit formation", "cleanup"]),
    ],
)
def test_no_boundary_that_the_run_did_not_reach(last, has_keys, outcome, phases):
    story = story_of(textbook(last), has_keys=has_keys)
    assert (story.outcome, names(story)) == (outcome, phases)
    assert len(story.boundaries) == len(phases) - 1
    assert not story.phases[-1].finished


def test_prompt_generalisation_has_no_phases():
    curves = textbook()
    story = story_of(curves | {"test_accuracy": curves["train_accuracy"], "test_loss": curves["train_loss"]})
    assert (story.outcome, story.boundaries) == ("generalised with no delay", ())


@pytest.mark.parametrize(
    ("every", "outcome"), [(2000, "grokked"), (20_000, "generalised between checkpoints")]
)
def test_sparse_checkpoints_never_deny_a_delay(every, outcome):
    dense = textbook()
    assert story_of(thinned(dense, every), as_logs(dense, "train_loss")).outcome == outcome


def test_a_delay_that_fits_between_two_checkpoints_cannot_be_told():
    dense = textbook(1200, pace=0.04, every=1)
    dense |= from_corners(1200, 1, train_loss=[(0, 4.7), (6, 1), (8, 0.03), (160, 0.007), (1200, 1e-7)])
    assert story_of(dense).outcome == "grokked"
    assert (
        story_of(thinned(dense, 400), as_logs(dense, "train_loss")).outcome
        == "generalised between checkpoints"
    )


@pytest.mark.parametrize("checkpoints", [[-1], [0, -1]])
def test_a_finished_model_alone_is_judged_by_its_logs(checkpoints):
    dense = textbook()
    sparse = kept(dense, checkpoints)
    assert story_of(sparse).outcome == "generalised between checkpoints"
    for test, outcome in (
        (dense["test_loss"], "grokked"),
        (1.5 * dense["train_loss"], "generalised with no delay"),
    ):
        story = story_of(sparse, as_logs(dense | {"test_loss": test}, "train_loss", "test_loss"))
        assert (story.outcome, story.replayable) == (outcome, outcome != "grokked" and len(checkpoints) > 1)


def test_a_checkpoint_with_no_step_dates_nothing():
    story = story_of(kept(textbook(), [-1]) | {"step": np.ones(1)}, dated=False)
    assert (story.fitted, story.generalised) == (True, True)
    assert (story.fitted_step, story.grokking_step) == (None, None)


def test_memorised_mirrors_are_not_half_of_the_rule():
    curves = textbook(800)
    mirrored = curves | {"test_accuracy": curves["test_accuracy"] + 0.5}
    assert story_of(mirrored).outcome == "stopped part-way"
    assert story_of(mirrored | {"unaided_accuracy": curves["test_accuracy"]}).outcome == "memorised only"


def test_a_falling_test_loss_is_no_progress_on_random_labels():
    assert story_of(textbook(3000), has_keys=False, has_rule=False).outcome == "memorised only"


def test_a_spike_that_lowers_the_test_loss_is_no_progress():
    curves = from_corners(
        2000,
        train_accuracy=[(0, 0), (50, 1)],
        train_loss=[(0, 3.5), (50, 0.05), (1400, 1e-7), (1450, 0.1), (2000, 3e-4)],
        test_accuracy=[(0, 0.02), (2000, 0.025)],
        test_loss=[(0, 3.5), (50, 13), (1400, 27), (1450, 8), (2000, 15)],
    )
    assert {story_of(cut(curves, last)).outcome for last in range(100, 2001, 50)} == {"memorised only"}


def test_no_memorisation_is_drawn_over_steps_at_which_the_test_was_known():
    """Minibatches keep the training accuracy a little short until long after the test has been learnt."""
    story = story_of(
        {
            "step": np.arange(0, 20_001, 5000),
            "train_accuracy": np.array([0.01, 0.56, 0.985, 1, 1]),
            "test_accuracy": np.array([0.01, 0.45, 0.93, 0.95, 0.95]),
            "train_loss": np.array([4.8, 67, 0.02, 0.003, 0.002]),
            "test_loss": np.array([4.7, 69, 3.1, 3.9, 3.8]),
        }
    )
    assert (story.outcome, names(story)) == ("stopped part-way", ["training"])


def test_one_lucky_minibatch_is_not_a_fit():
    curves = textbook(every=1)
    curves["train_accuracy"][100], curves["train_loss"][100] = 1, 1e-3
    story = of_log(curves, "train_accuracy", "test_accuracy", "train_loss", "test_loss")
    assert story.fitted_step == pytest.approx(198, abs=2)


def test_cleanup_does_not_end_before_the_model_generalises():
    curves = textbook()
    late = np.where(curves["step"] < 12_000, curves["test_accuracy"] / 2, 1)
    story = story_of(curves | {"test_accuracy": late, "test_loss": curves["test_loss"] + 0.01})
    assert story.boundaries[-1] == 12_000


def test_weights_that_never_fall_have_no_cleanup():
    curves = textbook()
    story = story_of(curves | {"sum_squared_weights": 1000 + curves["step"] / 10})
    assert names(story) == ["memorisation", "circuit formation", "generalisation", "afterwards"]


def test_squared_error_is_judged_by_accuracy():
    """Its logged value is low from the start, and the cross-entropy of such outputs never is."""
    curves = textbook()
    squared = {name: 0.01 * np.exp(-curves["step"] / 100) for name in ("train_loss", "test_loss")}
    measured = curves | {name: 4.6 - curves[name.replace("loss", "accuracy")] for name in squared}
    story = story_of(measured, as_logs(curves | squared, *squared))
    assert (story.outcome, story.rule, story.fitted_step, story.grokking_step) == (
        "grokked",
        "accuracy",
        200,
        9980,
    )
    assert story.boundaries[:2] == pytest.approx((200, 8790), abs=10)
    assert of_log(curves | squared, *squared).outcome == "could not be judged"


@pytest.mark.parametrize("logged", [("train_accuracy", "test_accuracy"), ("train_loss", "test_loss")])
def test_a_log_alone_has_an_outcome(logged):
    story = of_log(textbook(), *logged)
    assert (story.outcome, story.replayable, story.phases[-1].end) == ("grokked", False, 20_000)
    assert story.grokking_step == pytest.approx(10_000, rel=0.03)
    assert "circuit formation" not in names(story)


def test_a_run_with_no_split_has_no_outcome():
    story = story_of({"step": np.array([0, 100]), "all_pairs_accuracy": np.array([0, 1.0])})
    assert (story.outcome, story.fitted, story.generalised) == ("could not be judged", False, False)


@pytest.mark.parametrize("source", [textbook, lambda: hard_run("default")])
def test_a_run_that_ends_when_it_has_settled_keeps_its_boundaries(source):
    curves = source()
    watched = thinned(curves, 100)
    series = watched["step"], watched["test_accuracy"], watched["sum_squared_weights"]
    end = next(step for i, step in enumerate(series[0], 1) if has_settled(*(part[:i] for part in series)))
    assert end < 15_000
    assert story_of(cut(curves, end)).boundaries == pytest.approx(story_of(curves).boundaries, rel=0.02)


def test_a_run_that_has_not_generalised_has_not_settled():
    steps = np.arange(0, 9000, 100)
    assert not has_settled(steps, np.full(len(steps), 0.1), np.full(len(steps), 1000))


def test_the_default_run_cut_short():
    curves = hard_run("default")
    assert story_of(cut(curves, 10_000)).phases[-1].name == "cleanup"
    ends = [story_of(cut(curves, last)).boundaries[2:] for last in range(10_000, 20_001, 500)]
    drawn = [end[0] for end in ends if end]
    assert [bool(end) for end in ends] == sorted(bool(end) for end in ends)
    assert len(drawn) > 10 and drawn == pytest.approx([12_075] * len(drawn), rel=0.02)


def test_the_hard_runs():
    assert story_of(hard_run("errors_grow"), has_keys=False).outcome == "memorised only"
    assert "plateau" not in names(story_of(hard_run("clocks_denied"), has_keys=False))
    assert "stable" not in names(story_of(hard_run("weights_rise")))
    dense = hard_run("no_wait")
    assert (
        story_of(thinned(dense, 400), as_logs(dense, "train_loss")).outcome
        == "generalised between checkpoints"
    )


def test_phases_always_tile_the_run():
    rng = np.random.default_rng(0)
    for _ in range(200):
        curves = textbook(10 * int(rng.integers(1, 1500)), pace=10 ** rng.uniform(-1.5, 0.3))
        curves["test_loss"] *= rng.lognormal(0, 0.3, len(curves["step"]))
        story = story_of(curves, has_keys=bool(rng.integers(2)))
        edges = [story.phases[0].start, *(phase.end for phase in story.phases)]
        assert (edges[0], edges[-1]) == (0, curves["step"][-1])
        assert edges == sorted(set(edges))
        assert [phase.start for phase in story.phases] == edges[:-1]
