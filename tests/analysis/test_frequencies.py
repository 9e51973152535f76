import numpy as np
import pytest

from grokfilm.analysis.frequencies import (
    READOUT_BAR,
    first_lasting_lead,
    key_frequencies,
    middling_frequencies,
)


def test_four_clocks_of_fifteen_frequencies_are_not_denied():
    spectrum = np.full(15, 0.1)
    spectrum[[0, 3, 8, 12]] = 1, 0.9, 0.8, 1
    for accuracy in (0.94, 0.4):
        assert key_frequencies(spectrum, READOUT_BAR, accuracy) == [1, 4, 9, 13]


@pytest.mark.parametrize("count", [3, 5, 11, 15, 56, 254])
def test_a_flat_spectrum_has_keys_only_if_the_network_is_right(count):
    for seed in range(50):
        spectrum = np.random.default_rng(seed).uniform(0.5, 1, count)
        spectrum[seed % count] = 0.1
        assert key_frequencies(spectrum, READOUT_BAR, accuracy=0.89) == []
        assert len(key_frequencies(spectrum, READOUT_BAR, accuracy=0.9)) == count - 1


def test_controls_are_the_others_of_median_strength():
    spectrum = np.array([9, 1, 2, 3, 4, 5, 6, 7, 9])
    assert middling_frequencies(spectrum, [1, 9], 3) == [4, 5, 6]
    assert middling_frequencies(spectrum, [1, 2, 3, 4, 9], 5) == []


def test_a_lead_counts_only_once_it_lasts():
    spectra = np.array([[1, 2, 3], [5, 1, 4], [5, 4.5, 4], [6, 2, 5], [9, 1, 8]])
    assert first_lasting_lead(spectra, [1, 3]) == 3
    assert first_lasting_lead(spectra[3:], [1, 3]) == 0
    assert first_lasting_lead(spectra, [1, 2]) is None
    assert first_lasting_lead(spectra, [1, 2, 3]) is None
