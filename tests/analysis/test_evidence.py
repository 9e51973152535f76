import numpy as np
import pytest

from grokfilm.analysis.evidence import evidence_at
from grokfilm.analysis.model import evidence as evidence_model
from grokfilm.runs.run import Run


def by_the_book(analysis, index):
    """Attention to a, [head, a, b], and logits, [a, b, answer], with nothing folded, in float64."""
    p, step = analysis.modulus, int(analysis.steps[index])
    w = {name: array.astype(float) for name, array in Run.open(analysis.folder).weights(step).items()}
    tokens = np.stack([*np.indices((p, p)), np.full((p, p), p)], axis=-1)
    x = w["W_E"].T[tokens] + w["W_pos"]
    q, k, v = (np.einsum("hed,abtd->habte", w[name], x, optimize=True) for name in ("W_Q", "W_K", "W_V"))
    odds = np.exp((k * q[..., 2:, :]).sum(-1) / np.sqrt(k.shape[-1]))
    attention = odds / odds.sum(-1, keepdims=True)
    stream = x[:, :, 2] + np.concatenate(list((attention[..., None] * v).sum(-2)), axis=-1) @ w["W_O"].T
    stream = stream + np.maximum(stream @ w["W_in"].T + w["b_in"], 0) @ w["W_out"].T + w["b_out"]
    return attention[..., 0], (stream @ w["W_U"])[..., :p]


def loss(logits):
    a, b = np.indices(logits.shape[:2])
    return (np.logaddexp.reduce(logits, axis=2) - logits[a, b, (a + b) % len(a)]).mean()


@pytest.mark.parametrize("step", [100, 1200])
def test_evidence_matches_a_plain_model_and_a_plain_fft(grokked, step):
    p, index = grokked.modulus, grokked.nearest(step)
    evidence, (attention, logits) = evidence_at(grokked, index), by_the_book(grokked, index)
    np.testing.assert_allclose(evidence.attention, attention, atol=1e-4)
    assert evidence.loss == pytest.approx(loss(logits), rel=1e-3)

    power = np.abs(np.fft.fft2(logits - logits.mean(2, keepdims=True), axes=(0, 1), norm="ortho")) ** 2
    size = np.minimum(np.arange(p), p - np.arange(p))
    folded = np.zeros_like(evidence.logit_spectrum)
    np.add.at(folded, (size[:, None], size), power.sum(2))
    np.testing.assert_allclose(evidence.logit_spectrum, np.sqrt(folded), rtol=1e-3, atol=1e-2)

    for k, measured in enumerate(evidence.loss_without, 1):
        spectrum = np.fft.fft2(logits, axes=(0, 1))
        spectrum[k, k] = spectrum[-k, -k] = 0
        assert measured == pytest.approx(loss(np.fft.ifft2(spectrum, axes=(0, 1)).real), rel=2e-3)


def test_each_step_is_measured_once(memorised, monkeypatch):
    steps, measure = [], evidence_model.measure_evidence
    monkeypatch.setattr(
        evidence_model, "measure_evidence", lambda *given: steps.append(given[1]) or measure(*given)
    )
    first, other, again = (evidence_at(memorised, index) for index in (3, 30, 3))
    assert steps == memorised.steps[[3, 30]].tolist()
    assert np.array_equal(first.attention, again.attention)
    assert first.loss != other.loss
