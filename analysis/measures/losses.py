"""Loss and accuracy, and the table of right answers."""

from ..model.measurer import Measurer
from ..model.reader import Reading
from ..model.scoring import mean
from ..series import Row


class Losses(Measurer):
    needs = ("logits",)

    def __call__(self, reading: Reading) -> Row:
        reader, losses, right = self.reader, reading.losses, reading.right
        table = {"right": right.view(reader.modulus, reader.modulus)}  # [a, b]
        if "split" not in reader.parts:
            return {
                **table,
                "all_pairs_loss": mean(losses[reader.pairs]),
                "all_pairs_accuracy": mean(right[reader.pairs]),
            }
        return {
            **table,
            # Training also pushes down any outputs that are not answers, such as the one for `=`.
            "objective": reader.scoring.mean_loss(reading.outputs, reader.train, reader.answers),
            "train_loss": mean(losses[reader.train]),
            "test_loss": mean(losses[reader.test]),
            "train_accuracy": mean(right[reader.train]),
            "test_accuracy": mean(right[reader.test]),
            "unaided_accuracy": mean(right[reader.unaided]),
        }
