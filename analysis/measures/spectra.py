"""How the embedding, the readout and the logits spread over the frequencies."""

from torch import Tensor

from .. import fourier
from ..model.measurer import Measurer
from ..model.reader import Reader, Reading
from ..series import Row


def _spectrum_and_gini(reader: Reader, name: str, by_number: Tensor) -> Row:
    norms = reader.basis_norms(by_number)
    return {
        f"spectrum_{name}": fourier.by_frequency(reader.ring, norms),  # [frequency]
        f"gini_{name}": fourier.gini(norms),
    }


class EmbeddingSpectrum(Measurer):
    needs = ("embedding", "ring")

    def __call__(self, reading: Reading) -> Row:
        return _spectrum_and_gini(self.reader, "embedding", reading.checkpoint.embedding)


class ReadoutSpectrum(Measurer):
    needs = ("readout", "ring")

    def __call__(self, reading: Reading) -> Row:
        return _spectrum_and_gini(self.reader, "neuron_logit", reading.readout)


class LogitSpectrum(Measurer):
    needs = ("logits", "ring")

    def __call__(self, reading: Reading) -> Row:
        return {"spectrum_logits": reading.logit_waves.spectrum}  # [frequency]
