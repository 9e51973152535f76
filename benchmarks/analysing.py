"""Times the analysis of other networks beside a plain forward pass, and finds its memory at the limits."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import torch
from timing import command, seconds, table

from grokfilm import api
from grokfilm.analysis import frequencies
from grokfilm.runs.run import Run
from grokfilm.training.models.building import build_model
from grokfilm.training.user_model import read_logits

CHECKPOINTS = 240
NETWORKS: dict[str, dict[str, Any]] = {
    "Two layers, LayerNorm, GELU": {"layers": 2, "layer_norm": True, "activation": "gelu"},
    "One layer, LayerNorm": {"layer_norm": True},
    "An MLP": {"model": "mlp", "activation": "quadratic"},
}
LARGE: dict[str, dict[str, Any]] = {
    "p = 509": {"modulus": 509},
    "p = 251, 4,096 neurons": {"modulus": 251, "neurons": 4096},
    "p = 251, two layers": {"modulus": 251, "layers": 2, "layer_norm": True, "batch_size": 64},
}


def plain_forward(run: Run) -> float:
    model, p = build_model(run.settings), run.settings.modulus
    a, b = torch.cartesian_prod(torch.arange(p), torch.arange(p)).T
    model.module.eval()
    with torch.no_grad():
        return median(seconds(lambda: read_logits(model.module, a, b, p, model.logits)) for _ in range(7))


def rows(scratch: Path) -> Iterator[tuple[str, str, str, str]]:
    for index, (name, settings) in enumerate(NETWORKS.items()):
        folder = scratch / f"network-{index}"
        api.train(folder, modulus=97, steps=CHECKPOINTS - 1, checkpoint_every=1, batch_size=64, **settings)
        # These networks have not learnt yet. Giving them key frequencies makes them pay for every measure.
        with patch.object(frequencies, "key_frequencies", return_value=[3, 14, 27, 35, 41]):
            each = seconds(lambda folder=folder: api.analyse(folder)) / CHECKPOINTS
        plain = plain_forward(Run.open(folder))
        measured = f"{each * 1e3:.0f} ms; a forward pass {plain * 1e3:.0f} ms"
        yield f"Analysing a checkpoint: {name}", measured, f"{each / plain:.2f} passes", "1.5"
    for index, (name, settings) in enumerate(LARGE.items()):
        folder = scratch / f"large-{index}"
        api.train(folder, steps=2, **settings)
        yield f"Memory to analyse: {name}", "", f"{command('analyse', folder).megabytes:.0f} MB", "2,000 MB"


def main() -> None:
    with TemporaryDirectory() as scratch:
        table(("Work", "Measured", "Result", "Goal"), rows(Path(scratch)))


if __name__ == "__main__":
    main()
