"""The training loss with waves in a + b removed from the logits: those at K, or one frequency at a time."""

from ..model.ablation import Ablation
from ..model.measurer import Measurer
from ..model.reader import Reading
from ..model.reference import Reference
from ..series import Row


class ExcludedLoss(Measurer):
    needs = ("logits", "split", "keys")

    def __call__(self, reading: Reading) -> Row:
        reader, waves = self.reader, reading.logit_waves.kept(self.reference.keys).float()
        return {
            "excluded_loss": reader.scoring.mean_loss(reading.logits, reader.train, reader.answers, waves)
        }


class ExcludedLossByFrequency(Measurer):
    needs = ("logits", "split", "ring")

    def __init__(self, reference: Reference) -> None:
        super().__init__(reference)
        self.ablation = Ablation(self.reader, self.reader.train.numpy())

    def __call__(self, reading: Reading) -> Row:
        losses = self.ablation(reading.logits, reading.logit_waves)
        return {
            "excluded_loss_by_frequency": losses,  # [frequency]
            "worst_excluded_loss": losses.max(),
        }
