"""A tiny model trained by a loop that is not grokfilm's, and saved as other programs would save it."""

import sys
import types
from dataclasses import dataclass
from functools import cache
from unittest import mock

import numpy as np
import torch

from grokfilm.api.transfer import import_run
from grokfilm.core.progress import Reporter
from grokfilm.runs.importers.options import ImportOptions
from grokfilm.runs.run import Run
from grokfilm.training.models.paper import (
    PaperModel,
    initial_weights,
    textbook_loss,
    textbook_updates,
    tokens_of,
)
from grokfilm.training.settings import Settings
from grokfilm.training.task import Task

P, STEPS, SEED, FRACTION = 13, 100, 3, 0.4
EPOCHS = [0, 9, 20, 99]
MODULES = {"W_E": "embed", "W_pos": "pos_embed", "W_U": "unembed"}
MODULES |= dict.fromkeys(["W_in", "b_in", "W_out", "b_out"], "blocks.0.mlp")


@dataclass(frozen=True)
class History:
    task: Task
    weights: list
    """At every step from 0, as are the losses."""
    train_losses: list
    test_losses: list

    def paper(self, step):
        named = {f"{MODULES.get(name, 'blocks.0.attn')}.{name}": w for name, w in self.weights[step].items()}
        return named | {"blocks.0.attn.mask": torch.ones(3, 3).tril()}

    def lens(self, step):
        state = self.paper(step)
        for key, w in state.items():
            if key.endswith(("W_E", "W_Q", "W_K", "W_V", "W_in", "W_out")):
                state[key] = w.transpose(-1, -2).contiguous()
        return state | {
            "blocks.0.attn.W_O": state["blocks.0.attn.W_O"].T.reshape(4, 4, 16).contiguous(),
            "blocks.0.attn.IGNORE": torch.tensor(-torch.inf),
            "blocks.0.attn.b_O": torch.zeros(16),
            "unembed.b_U": torch.zeros(P + 1),
            **{f"blocks.0.attn.b_{letter}": torch.zeros(4, 4) for letter in "QKV"},
        }

    def full_run_data(self, **config):
        usual = {"p": P, "fn_name": self.task.operation, "frac_train": FRACTION, "seed": SEED, "lr": 0.02}
        return {
            "state_dicts": [self.paper(epoch + 1) for epoch in EPOCHS],
            "epochs": EPOCHS,
            "train_losses": self.train_losses[:STEPS],
            "test_losses": self.test_losses[:STEPS:10],
            "model": self.paper(STEPS),
            "config": usual | config,
        }


@cache
def history(operation="add", split="python"):
    task = Task.shuffled(P, FRACTION, SEED, operation)
    if operation == "random":
        task = Task(P, task.train, operation, np.random.default_rng(5).integers(0, P, (P, P)).ravel())
    if split != "python":
        order = torch.randperm(P * P, generator=torch.Generator().manual_seed(split))
        task = Task(P, order[: int(FRACTION * P * P)].numpy(), operation)
    settings = Settings(modulus=P, d_model=16, neurons=32, lr=0.02)
    model = PaperModel(initial_weights(settings))
    loop, made = textbook_updates(model, settings, task), History(task, [], [], [])
    for step in range(STEPS + 1):
        if step:
            next(loop)
        made.weights.append({name: w.detach().clone() for name, w in model.named_parameters()})
        with torch.no_grad():
            for pairs, log in ((task.train, made.train_losses), (task.test, made.test_losses)):
                log.append(
                    textbook_loss(model, tokens_of(pairs, P), torch.tensor(task.answers[pairs])).item()
                )
    return made


def save_with_lens_config(content, path, **config):
    """As a pickled object whose class is gone again by the time that the file is read."""
    package, name = "transformer_lens", "HookedTransformerConfig"
    module = types.ModuleType(f"{package}.{name}")
    setattr(module, name, type(name, (), {"__module__": module.__name__}))
    pickled = getattr(module, name)()
    usual = {"act_fn": "relu", "seed": 999, "d_head": 4, "attn_scale": np.sqrt(4), "dtype": torch.float32}
    vars(pickled).update(usual | config)
    with mock.patch.dict(sys.modules, {package: types.ModuleType(package), module.__name__: module}):
        torch.save(content | {"config": pickled}, path)


class Notes(Reporter):
    def __init__(self):
        self.text = ""

    def note(self, message):
        self.text += f"{message}\n"


def imported(source, folder, **options):
    """The run, and what the user was told."""
    notes = Notes()
    import_run(source, folder, ImportOptions(**options), reporter=notes)
    return Run.open(folder), notes.text


def assert_holds(run, made, steps):
    assert run.steps == steps
    assert sorted(run.task.train) == sorted(made.task.train)
    assert (run.task.answers == made.task.answers).all()
    for step in steps:
        stored = run.weights(step)
        for name, w in made.weights[step].items():
            assert (stored[name] == w.numpy()).all(), (step, name)
