"""Runs are cut short and thinned at random. Whatever is then claimed must be true of the full curves."""

import numpy as np
import pytest
from curves_only import CurvesOnly, as_logs, cut, hard_run, kept, textbook

from grokfilm import api
from grokfilm.runs.run import Run
from grokfilm.story import claims, phase_claims
from grokfilm.story.entries import Claim
from grokfilm.story.facts import ENTRIES
from grokfilm.story.moments import Moments

CIRCUIT, CLEANUP = phase_claims.CIRCUIT, phase_claims.CLEANUP
HARD_RUNS = ["default", "clocks_denied", "errors_grow", "no_wait", "weights_rise"]


class Truth:
    """The full curves, beside the thinned run of which things are claimed."""

    def __init__(self, full, run):
        self.full, self.run, self.story = full, run, run.story
        self.fit, self.leap = self.first("train_accuracy", 0.99), self.first("test_accuracy", 0.99)
        self.last = full["step"][-1]

    def first(self, name, level):
        return min(self.full["step"][self.full[name] >= level], default=np.inf)

    def over(self, name, start, end=np.inf):
        return self.full[name][(self.full["step"] >= start) & (self.full["step"] <= end)]

    def at(self, name, step):
        return self.over(name, step)[0]

    def through(self, name, first_phase, last_phase=None):
        moments, steps = Moments(self.run), self.run.steps
        start, end = moments.phase(first_phase)[0], moments.phase(last_phase or first_phase)[1]
        return self.over(name, steps[start], steps[end])

    def when_fitted(self, name):
        return self.at(name, Moments(self.run).fitted_step)

    def level_for(self):
        """How many steps test accuracy stays within three tenths of its value at the fit."""
        return (
            min(self.first("test_accuracy", self.at("test_accuracy", self.fit) + 0.3), self.last) - self.fit
        )


def rebound(values):
    return (values / np.minimum.accumulate(values)).max()


def improves(t):
    loss = t.over("test_loss", 0.6 * t.last)
    return loss[-1] < loss[0] and np.median(loss[len(loss) // 2 :]) < np.median(loss[: len(loss) // 2])


# What the words under each claim assert, for every claim that speaks of more than single checkpoints.
MEANS = {
    "fitted": lambda t: t.fit <= t.story.fitted_step + 10,
    "generalised": lambda t: t.leap <= t.story.grokking_step,
    "grokked": lambda t: 3 * t.fit < t.leap < np.inf and t.at("test_accuracy", t.fit) < 0.8,
    "no_delay": lambda t: t.leap <= 3 * t.fit or t.at("test_accuracy", t.fit) >= 0.8,
    "delay_unseen": lambda t: t.leap < np.inf,
    "part_way": lambda t: t.fit <= t.last and t.at("test_accuracy", t.last) < 0.99,
    "only_memorised": lambda t: t.fit <= t.last and t.full["test_accuracy"].max() < 0.5,
    "never_fitted": lambda t: t.fit > t.last or t.at("train_accuracy", t.last) < 0.99,
    "unjudged": lambda t: False,
    "still_improving": improves,
    "mostly_right": lambda t: t.at("test_accuracy", t.last) >= 0.5,
    "relapses": lambda t: t.leap < t.last and t.at("test_accuracy", t.last) < 0.9,
    "fit_measured": lambda t: Moments(t.run).test_accuracy_when_fitted == t.when_fitted("test_accuracy"),
    "test_lags": lambda t: t.when_fitted("test_accuracy") < 0.8,
    "memorised_first": lambda t: t.at("test_accuracy", t.fit) < 0.5,
    "waits": lambda t: (
        t.level_for() >= 2 * t.fit and np.ptp(t.over("test_accuracy", t.fit, t.story.wait_end)) < 0.35
    ),
    "long_wait": lambda t: t.level_for() >= 2000,
    "sudden_leap": lambda t: t.first("test_accuracy", 0.9) - t.fit < 2 * t.level_for(),
    "test_loss_stays_high": lambda t: t.over("test_loss", 0, 3 * t.fit).min() > t.full["test_loss"][0] / 2,
    "hidden_progress": lambda t: (
        t.at("restricted_loss", t.story.wait_end) < t.at("restricted_loss", t.fit) / 1.5
    ),
    "has_memorisation": lambda t: t.through("test_accuracy", "memorisation").max() < 0.8,
    "worse_than_guessing": lambda t: t.through("test_loss", CIRCUIT)[0] > np.log(t.run.modulus),
    "restricted_falls": lambda t: rebound(t.through("restricted_loss", CIRCUIT)) < 5,
    "decay_all_along": lambda t: rebound(t.through("sum_squared_weights", CIRCUIT, CLEANUP)) < 1.15,
}
CLAIMS = {name: entry for name, entry in ENTRIES.items() if isinstance(entry, Claim)}


def falsehoods(full, run):
    truth = Truth(full, run)
    found = [name for name, means in MEANS.items() if CLAIMS[name](run) and not means(truth)]
    if stable := run.story.phase("stable"):
        squares = truth.over("sum_squared_weights", stable.start)
        found += [] if np.median(abs(squares / squares[0] - 1)) < 0.15 else ["stable"]
    return found


def some_of(rng, count):
    """Indices of checkpoints to keep: at a regular stride, or scattered. The last is always among them."""
    if rng.random() < 0.5:
        return np.arange(count)[:: -int(count ** rng.random())][::-1]
    return np.unique([*rng.choice(count, int(count ** rng.random())), count - 1])


def made_up(rng):
    curves = textbook(pace=10 ** rng.uniform(-1, 0.2), every=20)
    if rng.random() < 0.3:
        # No delay, or a short one.
        lagging = curves["step"] / rng.uniform(1, 6)
        curves |= {
            f"test_{kind}": np.interp(lagging, curves["step"], curves[f"train_{kind}"])
            for kind in ("accuracy", "loss")
        }
    return curves


@pytest.mark.parametrize("source", ["made up", *HARD_RUNS])
def test_every_claim_about_the_curves_holds_for_the_full_curves(source):
    rng, claimed = np.random.default_rng(0), set()
    whole = None if source == "made up" else hard_run(source)
    for _ in range(150):
        curves = whole or made_up(rng)
        full = cut(curves, rng.choice(curves["step"][5:]))
        logged = as_logs(full, *("train_loss", "test_loss")[: rng.integers(3)])
        run = CurvesOnly(kept(full, some_of(rng, len(full["step"]))), logged)
        assert falsehoods(full, run) == [], (run.steps, list(logged), run.story)
        claimed |= {name for name in MEANS if CLAIMS[name](run)}
    assert len(claimed) >= (20 if source == "made up" else 5)


@pytest.mark.parametrize("source", ["made up", *HARD_RUNS])
def test_a_boundary_once_drawn_stays_as_the_run_grows(source):
    curves = textbook() if source == "made up" else hard_run(source)
    drawn = ()
    for last in curves["step"][5 :: len(curves["step"]) // 100]:
        boundaries = CurvesOnly(cut(curves, last)).story.boundaries
        if boundaries:
            assert boundaries[: len(drawn)] == pytest.approx(drawn, rel=0.04), last
            drawn += boundaries[len(drawn) :]
    assert len(drawn) == {"errors_grow": 0, "clocks_denied": 2}.get(source, 3)


def test_every_claim_about_a_real_run_holds_for_all_its_checkpoints(grokked, tmp_path, monkeypatch):
    """The claims outside `MEANS` compare a few checkpoints, which must be the ones that the film shows."""
    rng, source = np.random.default_rng(0), Run.open(grokked.folder)
    choices = api.Choices(sum=grokked.pair, neurons=grokked.neurons)

    def analysed(name, steps):
        run = Run.create(tmp_path / name, source.settings, source.task)
        return api.analyse(
            run.with_weights({int(step): source.weights(step) for step in steps}).folder, choices
        )

    for last in (250, 1200):
        dense = analysed(str(last), grokked.steps[grokked.steps <= last])
        full = {"step": dense.steps, **dense.measures.curves}
        for trial in range(3):
            thin = analysed(f"{last}-{trial}", dense.steps[some_of(rng, len(dense.steps))])
            assert falsehoods(full, thin) == []
            made = [name for name, claim in CLAIMS.items() if claim(thin) and name not in MEANS]
            at = Moments(thin)
            shown = {
                p.name: tuple(map(dense.nearest, thin.steps[list(at.phase(p.name))]))
                for p in thin.story.phases
            }
            with monkeypatch.context() as patch:
                patch.setattr(Moments, "freeze", dense.nearest(thin.steps[at.freeze]))
                patch.setattr(Moments, "shown", lambda _, name, shown=shown: shown.get(name))
                assert [name for name in made if not CLAIMS[name](dense)] == []


def test_a_climb_is_never_called_a_wait():
    curves = textbook()
    climbing = curves | {"test_accuracy": np.interp(curves["step"], [0, 200, 10_000], [0, 0.1, 1])}
    for source, waits in ((curves, True), (climbing, False)):
        run = CurvesOnly(source)
        assert claims.grokked(run)
        assert {claims.waits(run), claims.long_wait(run), phase_claims.hidden_progress(run)} == {waits}


def test_weights_that_grow_back_are_not_said_to_have_shrunk_all_along():
    curves = textbook()
    regrown = curves["sum_squared_weights"] + np.interp(curves["step"], [13_000, 20_000], [0, 900])
    assert phase_claims.decay_all_along(CurvesOnly(curves))
    assert not phase_claims.decay_all_along(CurvesOnly(curves | {"sum_squared_weights": regrown}))


def test_the_hard_runs_get_words_that_fit():
    assert not claims.still_improving(CurvesOnly(hard_run("errors_grow"), has_keys=False))
    assert not phase_claims.decay_all_along(CurvesOnly(hard_run("weights_rise")))
    climbing = CurvesOnly(hard_run("no_wait"))
    assert claims.grokked(climbing) and phase_claims.leans_on_clocks(climbing)
    assert not any(claim(climbing) for claim in (claims.waits, claims.long_wait, claims.sudden_leap))


def test_a_network_that_leans_on_its_clocks_does_not_still_have_clouds(grokked, monkeypatch):
    monkeypatch.setattr(phase_claims, "_sharpness", lambda run: np.zeros(len(run.steps)))
    monkeypatch.setattr(phase_claims, "_neurons_untuned", lambda run: True)
    for leans in (True, False):
        monkeypatch.setattr(phase_claims, "leans_on_clocks", lambda run, leans=leans: leans)
        assert phase_claims.still_noise(grokked) != leans
