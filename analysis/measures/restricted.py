"""The loss of the logits' waves in a + b at the key frequencies, with everything else removed."""

import numpy as np
import torch

from ..model.measurer import Measurer
from ..model.reader import Reading
from ..model.scoring import mean
from ..series import Row


class RestrictedLoss(Measurer):
    needs = ("logits", "ring")

    def __call__(self, reading: Reading) -> Row:
        reader, keys, waves = self.reader, self.reference.keys, reading.logit_waves
        on_ring = torch.from_numpy(self.ring.on_ring)
        mean_logits = waves.averaged[on_ring].mean(0)
        row: dict[str, object] = {
            "key_waves": waves.strengths[[k - 1 for k in keys]].float(),  # [key, cos or sin, output]
            "mean_logits": mean_logits.float(),  # [output]
        }
        if not keys:
            return row
        # No wave reaches a product of zero, so those pairs keep their own mean.
        restricted = (waves.kept(keys) + mean_logits).where(on_ring[:, None], waves.averaged)
        losses = reader.scoring.losses(restricted, torch.arange(reader.modulus))[reader.answers]
        row["restricted_loss"] = overall = mean(losses[reader.pairs])
        if "split" in reader.parts:
            row["restricted_loss_train"] = mean(losses[reader.train])
            row["restricted_loss_test"] = mean(losses[reader.test])
            row["lag"] = mean(reading.losses[reader.test]) / overall if overall else np.nan
        return row
