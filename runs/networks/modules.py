"""Reads and copies a user's torch module without disturbing its training."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ...core.errors import UserError
from ...training.arrays import Arrays
from ...training.randomness import CPU, random_states_kept
from ...training.user_model import HOW_TO_CALL, LogitsFunction, read_logits, users_code
from ..layouts import unwrapped_name

SAVE_ARRAYS = "Save arrays instead: recorder.save(step, logits=…)."


def as_array(tensor: Tensor) -> np.ndarray:
    """A float32 copy on the CPU."""
    return tensor.detach().to("cpu", torch.float32, copy=True).contiguous().numpy()


def parameters_of(module: nn.Module) -> Arrays:
    """Tied weights come once."""
    if odd := [name for name, weight in module.named_parameters() if not weight.is_floating_point()]:
        raise UserError(f"The parameter {odd[0]} does not hold real numbers. {SAVE_ARRAYS}")
    return {unwrapped_name(name): as_array(weight) for name, weight in module.named_parameters()}


def buffers_of(module: nn.Module) -> dict[str, Tensor]:
    """Those that training may change, such as a BatchNorm's means."""
    return {
        unwrapped_name(name): value for name, value in module.named_buffers() if value.is_floating_point()
    }


class OnPairs(nn.Module):
    """A private copy of the user's module, in eval mode, as a function of a and b."""

    def __init__(self, module: nn.Module, modulus: int, logits: LogitsFunction | None) -> None:
        super().__init__()
        self.modulus, self.logits = modulus, logits
        self.model, self.device = _copy_of(module), _device_of(module)
        self.eval()
        if self.device.type != "cpu":
            self._move_to_cpu(module)

    @property
    def is_exact(self) -> bool:
        """A GPU may round float32 products to TF32, and a CPU may be told to round them to bfloat16."""
        on_cpu = torch.backends.mkldnn.matmul.fp32_precision  # type: ignore[attr-defined]
        return self.device.type == "cpu" and on_cpu != "bf16"

    def forward(self, a: Tensor, b: Tensor) -> Tensor:
        return read_logits(self.model, a, b, self.modulus, self.logits)

    def inputs(self, pairs: np.ndarray) -> tuple[Tensor, Tensor]:
        a, b = (torch.tensor(numbers, device=self.device) for numbers in np.divmod(pairs, self.modulus))
        return a, b

    def outputs(self, pairs: np.ndarray) -> np.ndarray:
        called = "through `logits`" if self.logits else f"on the tokens a, b, {self.modulus}"
        with torch.no_grad(), users_code(f"Calling the model {called}", HOW_TO_CALL):
            return as_array(self(*self.inputs(pairs)))

    def uses_only_own_weights(self) -> bool:
        """A weight from elsewhere would be frozen into the graph, and the run would stop following it."""
        own = {id(weight) for weight in self.parameters()}
        with torch.enable_grad():
            waiting: list[Any] = [self(*self.inputs(np.arange(2 * self.modulus))).grad_fn]
        seen = set()
        while waiting:
            if (step := waiting.pop()) is not None and step not in seen:
                seen.add(step)
                waiting += [earlier for earlier, _ in step.next_functions]
        return all(id(step.variable) in own for step in seen if hasattr(step, "variable"))

    def _move_to_cpu(self, module: nn.Module) -> None:
        """Where it is most exact and best exported. It stays where it was if its code names its device."""
        self.model, self.device = nn.Module.cpu(self.model), torch.device("cpu")
        try:
            self.outputs(np.arange(2 * self.modulus))
        except UserError:
            self.model, self.device = _copy_of(module).eval(), _device_of(module)

    def scramble(self) -> None:
        """Random weights leave no part idle, where a model's first weights may be all zeros."""
        dice = np.random.default_rng(0)
        with torch.no_grad():
            for weight in self.parameters():
                noise = torch.from_numpy(dice.standard_normal(weight.shape, np.float32))
                weight.copy_(noise / max(weight.shape) ** 0.5 if weight.ndim > 1 else 0.3 * noise + 0.2)


@contextmanager
def undisturbed(module: nn.Module | None = None) -> Iterator[None]:
    """Steps out of the loop's autocast and inference modes, and puts every random state back."""
    device = CPU if module is None else _device_of(module)
    with random_states_kept(device), torch.inference_mode(False), torch.autocast(device.type, enabled=False):
        yield


def _device_of(module: nn.Module) -> torch.device:
    return next((weight.device for weight in module.parameters()), CPU)


def _copy_of(module: nn.Module) -> nn.Module:
    with users_code("Copying the model", SAVE_ARRAYS):
        return _uncompiled(copy.deepcopy(_unwrapped(module), _detached_caches(module)))


def _unwrapped(module: nn.Module) -> nn.Module:
    while True:
        if isinstance(module, nn.DataParallel | nn.parallel.DistributedDataParallel):
            module = module.module
        elif "_orig_mod" in module._modules:
            module = module.get_submodule("_orig_mod")
        else:
            return module


def _uncompiled(module: nn.Module) -> nn.Module:
    """Also where only some of its parts were compiled."""
    for name, child in module.named_children():
        setattr(module, name, _uncompiled(_unwrapped(child)))
    return module


def _detached_caches(module: nn.Module) -> dict[int, Tensor]:
    """A module may keep its last activations, and torch refuses to copy a tensor that has a history."""
    copies = {}
    for part in module.modules():
        for value in vars(part).values():
            inside = value.values() if isinstance(value, dict) else value
            for item in inside if isinstance(value, dict | list | tuple) else [value]:
                if isinstance(item, Tensor) and not item.is_leaf:
                    copies[id(item)] = item.detach().clone()
    return copies
