"""Each fast measure against its definition, worked out the slow way on the plain model."""

import numpy as np
import pytest
import torch
from hand_built import analysed, ideal_clock, random_weights
from numpy.testing import assert_allclose
from scipy.special import log_softmax

from grokfilm.analysis import fourier
from grokfilm.analysis.evidence import evidence_at
from grokfilm.runs.run import Run
from grokfilm.training.models.paper import PaperModel, tokens_of
from grokfilm.training.operations import Arithmetic
from grokfilm.training.settings import Settings


class BruteForce:
    def __init__(self, folder, p, operation):
        settings = Settings(modulus=p, operation=operation, d_model=32, neurons=48, steps=1)
        # Frequency p // 2 has no sine when p is even.
        clock, noise = ideal_clock(settings, (3, 7, p // 2)), random_weights(settings)
        self.w = {name: clock[name] + noise[name] for name in clock}
        self.run = analysed(folder, settings, {0: self.w, 1: clock})
        self.p, self.m, self.train = p, self.run.measures, self.run.trained.ravel()
        self.a, self.b = np.divmod(np.arange(p * p), p)
        a, b = self.a, self.b
        self.answers = {"add": a + b, "subtract": a - b, "multiply": a * b}[operation] % p
        # 2 is a primitive root of 29.
        self.period = p - (operation == "multiply")
        self.log = (
            {pow(2, i, p): i for i in range(p - 1)} if operation == "multiply" else dict(enumerate(range(p)))
        )
        self.on_ring = np.isin(self.answers, list(self.log))
        outputs, self.activations = self.forward(self.w)
        self.logits = outputs[:, :p]

    def forward(self, weights):
        model = PaperModel({name: torch.from_numpy(w).double() for name, w in weights.items()})
        tokens = tokens_of(np.arange(self.p**2), self.p)
        stream = model.embed(tokens)
        return [
            x[:, -1].detach().numpy() for x in (model(tokens), model.neurons(stream + model.attend(stream)))
        ]

    def loss(self, logits, where=slice(None)):
        return -log_softmax(logits, axis=1)[np.arange(len(logits)), self.answers][where].mean()

    def waves(self, n, ks):
        places = np.array([self.log.get(number, np.nan) for number in n])
        return [np.nan_to_num(f(2 * np.pi * k * places / self.period)) for k in ks for f in (np.cos, np.sin)]

    def project(self, values, columns):
        basis = np.stack(columns, axis=1)
        return basis @ np.linalg.lstsq(basis, values, rcond=1e-8)[0]

    def kept(self, ks):
        return self.project(self.logits, self.waves(self.answers, ks))


@pytest.fixture(
    scope="module", params=[(29, "add"), (30, "add"), (30, "subtract"), (29, "multiply")], ids=str
)
def slow(request, tmp_path_factory):
    return BruteForce(tmp_path_factory.mktemp("slow"), *request.param)


def test_losses(slow):
    m, keys, train = slow.m, slow.run.key_frequencies, slow.train
    assert keys == (3, 7, slow.p // 2)
    restricted = slow.kept(keys) + slow.project(slow.logits, [1.0 * slow.on_ring, 1.0 * ~slow.on_ring])
    each = [slow.loss(slow.logits - slow.kept([k]), train) for k in range(1, slow.p // 2 + 1)]
    expected = {
        "train_loss": slow.loss(slow.logits, train),
        "test_loss": slow.loss(slow.logits, ~train),
        "test_accuracy": (slow.logits.argmax(1) == slow.answers)[~train].mean(),
        "restricted_loss": slow.loss(restricted),
        "restricted_loss_train": slow.loss(restricted, train),
        "restricted_loss_test": slow.loss(restricted, ~train),
        "excluded_loss": slow.loss(slow.logits - slow.kept(keys), train),
        "excluded_loss_by_frequency": each,
        "worst_excluded_loss": max(each),
        "lag": slow.loss(slow.logits, ~train) / slow.loss(restricted),
    }
    for name, value in expected.items():
        assert_allclose(getattr(m, name)[0], value, rtol=1e-4, err_msg=name)
    pair = slow.run.pair[0] * slow.p + slow.run.pair[1]
    assert_allclose(slow.run.circuit_logits(0), restricted[pair], atol=1e-3)
    assert_allclose(slow.run.logits[0], slow.logits[pair], atol=1e-3)


def test_neuron_frequencies_and_shares(slow):
    centred = (slow.activations - slow.activations[slow.on_ring].mean(0)) * slow.on_ring[:, None]

    def share(columns):
        return slow.project(centred, columns).var(0) / centred.var(0)

    def block(k):
        in_a, in_b = ([1.0 * slow.on_ring, *slow.waves(n, [k])] for n in (slow.a, slow.b))
        return [u * v for u in in_a for v in in_b]

    explained = np.array([share(block(k)) for k in range(1, slow.p // 2 + 1)])
    assert (slow.m.neuron_frequency[0] == explained.argmax(0) + 1).all()
    assert_allclose(slow.m.neuron_shares[0].sum(1), explained.max(0), atol=1e-4)
    ratios = np.square(explained / explained.sum(0)).sum(0)
    assert slow.m.neuron_ipr[0] == pytest.approx(ratios.mean(), abs=1e-4)
    for neuron, k in enumerate(slow.m.neuron_frequency[0]):
        alone, added = slow.waves(slow.a, [k]) + slow.waves(slow.b, [k]), slow.waves(slow.answers, [k])
        alone = [wave * slow.on_ring for wave in alone]
        assert_allclose(
            slow.m.neuron_shares[0, neuron, :2], [share(alone)[neuron], share(added)[neuron]], atol=1e-4
        )
        parts, shares = fourier.plaid_parts(slow.run.arithmetic, centred[:, neuron].reshape(slow.p, -1), k)
        assert_allclose(shares[2], share(added)[neuron], atol=1e-6)
        assert_allclose(parts.sum(0).ravel(), slow.project(centred[:, neuron], block(k)), atol=1e-8)


def test_plaids_are_the_featured_neurons_activations(slow):
    assert_allclose(slow.run.plaids(0).reshape(8, -1).T, slow.activations[:, slow.run.neurons], atol=0.02)


def test_the_twin_and_the_pooled_neurons(slow):
    run, (a, b) = slow.run, slow.run.twin
    assert run.trained[a, b]
    assert slow.answers[a * slow.p + b] == run.answer
    assert_allclose(run.twin_logits[0], slow.logits[a * slow.p + b], atol=1e-3)
    counts, pools = run.pools(3)
    assert (counts[0], counts[-1]) == (1, 12)
    clock = Run.open(run.folder).network.at(1)
    votes = (clock.readout[run.answer] - clock.readout.mean(0))[:12]
    added = (clock.forward().neurons[:, :12] @ votes).numpy()
    assert_allclose(pools[-1].ravel(), (added - added[slow.on_ring].mean()) * slow.on_ring, atol=1e-3)


def test_spectra_gini_and_squared_weights(slow):
    w, p = slow.w, slow.p
    for name, matrix in (("embedding", w["W_E"].T[:p]), ("neuron_logit", (w["W_U"].T @ w["W_out"])[:p])):
        by_frequency = [slow.project(matrix, slow.waves(np.arange(p), [k])) for k in range(1, p // 2 + 1)]
        spectrum = np.linalg.norm(by_frequency, axis=(1, 2))
        assert_allclose(getattr(slow.m, f"spectrum_{name}")[0], spectrum, rtol=1e-4)
        on_ring = np.isin(np.arange(p), list(slow.log))
        rows = [on_ring, *slow.waves(np.arange(p), range(1, p // 2 + 1))][: slow.period] + [~on_ring] * (
            p - slow.period
        )
        norms = np.array([np.linalg.norm(row @ matrix) / np.linalg.norm(row) for row in rows])
        mean_difference = np.abs(norms[:, None] - norms).mean()
        assert getattr(slow.m, f"gini_{name}")[0] == pytest.approx(
            mean_difference / norms.mean() / 2, abs=1e-5
        )
    assert_allclose(slow.m.squared_weights_by_matrix[0], [(x**2).sum() for x in w.values()], rtol=1e-5)


def test_sharpness(slow):
    for column, k in enumerate(slow.run.key_frequencies[:2]):
        turn = np.array([1, 1j]) @ slow.waves(np.arange(slow.p), [k])
        errors = np.angle(slow.logits @ turn * turn[slow.answers].conj())[~slow.train & slow.on_ring]
        assert slow.m.clock_sharpness[0, column] == pytest.approx(np.cos(errors).mean(), abs=1e-4)
        assert slow.m.clock_error_degrees[0, column] == pytest.approx(
            np.degrees(np.median(abs(errors))), abs=0.01
        )


def test_the_filtered_network_and_its_control(slow):
    p, run, numbers = slow.p, slow.run, np.arange(slow.p)
    on_ring = np.isin(numbers, list(slow.log))
    unaided = (~run.trained & ~run.trained.T).ravel()
    assert len(run.control_frequencies) == len(set(run.control_frequencies) - set(run.key_frequencies)) == 3
    for name, ks in (("filtered", run.key_frequencies), ("control", run.control_frequencies)):
        kept = [*slow.waves(numbers, ks), 1.0 * on_ring, 1.0 * ~on_ring]
        W_E = slow.w["W_E"].copy()
        W_E[:, :p] = slow.project(W_E[:, :p].T, kept).T
        logits = slow.project(slow.forward(slow.w | {"W_E": W_E})[0][:, :p].T, kept).T
        right = logits.argmax(1) == slow.answers
        assert getattr(slow.m, f"{name}_loss")[0] == pytest.approx(slow.loss(logits, unaided), rel=1e-4)
        assert getattr(slow.m, f"{name}_accuracy")[0] == pytest.approx(right[unaided].mean(), abs=0.005)
        assert (run.filtered_right(0, control=name == "control").ravel() != right).mean() < 0.005


def test_the_wall_holds_every_neuron_by_clock_and_phase(slow):
    wall, ring = slow.run.wall, slow.run.arithmetic
    assert sorted(wall.neurons) == list(range(48))
    assert wall.frequencies.tolist() == [*np.repeat(slow.run.key_frequencies, 12), *[0] * 12]
    # The hand-built neurons of a clock peak at twelve evenly spaced phases.
    assert_allclose(wall.phases[:12], 2 * np.pi * np.arange(12) / 12 + 0.1, atol=0.02)
    for tile in (0, 17):
        around = fourier.clock_order(ring, wall.frequencies[tile], periods=1)[: slow.period]
        numbers = around[((np.arange(28) + 0.5) * slow.period / 28).astype(int)]
        plaid = slow.activations[:, wall.neurons[tile]].reshape(slow.p, -1)[np.ix_(numbers, numbers)]
        assert_allclose(wall.activations(0)[tile], plaid, atol=np.ptp(plaid) / 400)
    assert_allclose(wall.activations(0.5), (wall.activations(0) + wall.activations(1)) / 2, atol=1e-4)
    assert all(0 <= wall.shades(step).min() < 0.5 < wall.shades(step).max() <= 1 for step in (0, 1))


def test_the_featured_sums_way_through_the_network(slow):
    flow, (a, b) = slow.run.flow, slow.run.pair
    assert_allclose(flow.embeddings[0], slow.w["W_E"].T[[a, b]])
    assert_allclose(flow.neurons[0], slow.activations[a * slow.p + b], atol=1e-3)
    assert_allclose(slow.run.activate(flow.neuron_inputs), flow.neurons, atol=1e-5)
    assert_allclose(flow.attention[0, :, 0], evidence_at(slow.run, 0).attention[:, a, b], atol=1e-5)


def test_clock_order_is_a_permutation_that_makes_three_waves():
    for p in (31, 47, 113):
        for k in range(1, p // 2 + 1):
            wave = np.cos(2 * np.pi * k * fourier.clock_order(Arithmetic(p), k) / p)
            assert np.abs(np.fft.rfft(wave))[3] == pytest.approx(p / 2)
    assert all(sorted(fourier.clock_order(Arithmetic(p), 4)) == list(range(p)) for p in range(7, 60))
