"""How each setting of a run is named."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from .labels import percent


class Setting(NamedTuple):
    noun: str
    named: Callable[[Any], str]


def _decimal(value: float) -> str:
    return np.format_float_positional(value, 4, fractional=False, trim="-")


PAIRS = {"all": "all pairs", "b-nonzero": "no b = 0", "a-le-b": "only a ≤ b"}
SETTINGS = {
    "operation": Setting("operation", str),
    "table": Setting("table", str),
    "pairs": Setting("set of pairs", PAIRS.__getitem__),
    "modulus": Setting("modulus", "modulus {}".format),
    "train_fraction": Setting("training share", lambda share: f"trained on {percent(share)}"),
    "weight_decay": Setting(
        "weight decay", lambda v: f"weight decay {_decimal(v)}" if v else "no weight decay"
    ),
    "lr": Setting("learning rate", lambda rate: f"learning rate {_decimal(rate)}"),
    "batch_size": Setting("batch size", lambda size: f"batches of {size:,}" if size else "full batch"),
    "loss": Setting("loss", str),
    "model": Setting("model", str),
    "layers": Setting("number of layers", lambda count: "1 layer" if count == 1 else f"{count} layers"),
    "layer_norm": Setting("LayerNorm", lambda has_norm: "LayerNorm" if has_norm else "no LayerNorm"),
    "activation": Setting("activation", str),
    "d_model": Setting("width", "width {:,}".format),
    "heads": Setting("number of heads", lambda count: f"{count} head{'s' * (count > 1)}"),
    "neurons": Setting("number of neurons", "{:,} neurons".format),
    "precision": Setting("precision", str),
    "seed": Setting("seed", "seed {}".format),
}
