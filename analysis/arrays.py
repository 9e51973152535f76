"""The arrays that measuring gives."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Measures:
    """The first axis of each array is the checkpoint. A `frequency` axis holds k at index k − 1.

    Losses that need key frequencies are NaN in a run that has none.
    """

    objective: np.ndarray
    train_loss: np.ndarray
    test_loss: np.ndarray
    train_accuracy: np.ndarray
    test_accuracy: np.ndarray
    unaided_accuracy: np.ndarray
    """On test pairs whose mirror (b, a) is unseen too. Memory alone can answer the others."""
    restricted_loss: np.ndarray
    restricted_loss_train: np.ndarray
    restricted_loss_test: np.ndarray
    excluded_loss: np.ndarray
    excluded_loss_by_frequency: np.ndarray
    """[frequency]"""
    gini_embedding: np.ndarray
    gini_neuron_logit: np.ndarray
    spectrum_embedding: np.ndarray
    """[frequency]"""
    spectrum_neuron_logit: np.ndarray
    """[frequency]"""
    sum_squared_weights: np.ndarray
    squared_weights_by_matrix: np.ndarray
    """[matrix], in the order of `Analysis.shapes`"""
    right: np.ndarray
    """[a, b]"""
    key_waves: np.ndarray
    """[key, cos or sin, output]: the strength in each logit of the wave in a + b"""
    mean_logits: np.ndarray
    """[output]"""
    clock_dots: np.ndarray
    """[frequency, number, x or y]"""
    clock_sharpness: np.ndarray
    """[each key, then the control]: mean cosine of the star's angle error over test pairs"""
    clock_error_degrees: np.ndarray
    """[each key, then the control]: median size of that error"""
    star_reach: np.ndarray
    """[each key, then the control]: the star's mean distance from the centre over test pairs"""
    single_frequency_neurons: np.ndarray
    neuron_frequency: np.ndarray
    """[neuron]; 0 for a dead one"""
    neuron_shares: np.ndarray
    """[neuron, 3]: shares of variance in that frequency's waves in a or b, in a + b and in a − b"""
    neuron_spread: np.ndarray
    """[neuron]: standard deviation of the activations"""
    neuron_readout: np.ndarray
    """[neuron]: norm of the neuron's centred column of W_L"""

    @property
    def lag(self) -> np.ndarray:
        return self.test_loss / self.restricted_loss

    @property
    def worst_excluded_loss(self) -> np.ndarray:
        """The most harm that removing any one frequency does. It needs no key frequencies."""
        return self.excluded_loss_by_frequency.max(1)


@dataclass(frozen=True)
class Evidence:
    """Measures of one checkpoint, made on request."""

    attention: np.ndarray
    """[head, a, b]: the share of the attention from `=` that goes to a"""
    logit_spectrum: np.ndarray
    """[frequency in a, frequency in b], both from 0: norms of the logits, less each pair's mean logit"""
    loss_without: np.ndarray
    """[frequency]: loss on all pairs with that frequency's wave in a + b removed from the logits"""
    loss: np.ndarray
    """A scalar: loss on all pairs with nothing removed."""
