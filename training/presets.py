"""Whole recipes, by name. Each lists only what differs from that of Nanda et al."""

from typing import Any

PRESETS: dict[str, dict[str, Any]] = {
    # The paper's model, small enough to train in seconds, with a plateau and all three phases.
    "classroom": {
        "modulus": 53,
        "train_fraction": 0.4,
        "d_model": 64,
        "neurons": 256,
        "lr": 3e-3,
        "weight_decay": 2,
        "steps": 3500,
    },
    # Power et al. (2022), with the weight decay that they found to generalise soonest.
    "power": {
        "operation": "divide",
        "modulus": 97,
        "train_fraction": 0.5,
        "layers": 2,
        "layer_norm": True,
        "batch_size": 512,
        "steps": 5000,
    },
    # Gromov (2023). AdamW needs fewer training pairs than that paper's plain gradient descent.
    "gromov": {
        "model": "mlp",
        "modulus": 97,
        "neurons": 500,
        "activation": "quadratic",
        "loss": "squared-error",
        "lr": 5e-3,
        "steps": 600,
    },
}
