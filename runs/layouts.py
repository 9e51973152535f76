"""State dicts in the paper's and TransformerLens' layouts, to and from the weights that a run stores."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..core.errors import UserError
from ..training.settings import Settings
from .origin import Arrays

ATTENTION = "blocks.0.attn"
MODULES = {
    "embed": ("W_E",),
    "pos_embed": ("W_pos",),
    ATTENTION: ("W_K", "W_Q", "W_V", "W_O", "b_Q", "b_K", "b_V", "b_O", "mask", "IGNORE"),
    "blocks.0.mlp": ("W_in", "b_in", "W_out", "b_out"),
    "unembed": ("W_U", "b_U"),
}
KEYS = {name: f"{module}.{name}" for module, names in MODULES.items() for name in names}
NAMES = {key: name for name, key in KEYS.items()} | {name: name for name in KEYS}
EXTRA_BIASES = ("b_Q", "b_K", "b_V", "b_O", "b_U")
"""TransformerLens has these, and the paper's model does not."""
TRANSPOSED = ("W_E", "W_Q", "W_K", "W_V", "W_in", "W_out")
WRAPPERS = re.compile(r"^((module|_orig_mod)\.)+")
POSITIONS = 3


def from_state_dict(state: object, where: str) -> Arrays:
    """Float32 weights in the paper's layout. Every tensor is used, or else refused by name."""
    tensors = _by_name(state, where)
    mask = tensors.pop("mask", None)
    # Only the row of `=` is read. TransformerLens 3 stores an empty mask.
    if mask is not None and mask.numel() and not (mask.shape == (POSITIONS,) * 2 and mask[-1].all()):
        raise UserError(f"{where}: {KEYS['mask']} is not the causal mask over the three tokens `a b =`.")
    tensors.pop("IGNORE", None)
    as_saved = {name: tuple(tensor.shape) for name, tensor in tensors.items()}
    if tensors["W_O"].ndim == 3:
        tensors |= {name: tensors[name].mT for name in TRANSPOSED if tensors[name].ndim > 1}
    shapes = _expected_shapes(tensors, where)
    for name, tensor in tensors.items():
        if tuple(tensor.shape) != shapes[name]:
            wanted = shapes[name]
            if tensors["W_O"].ndim == 3 and name in TRANSPOSED:
                wanted = (*wanted[:-2], wanted[-1], wanted[-2])
            raise UserError(
                f"{where}: {KEYS[name]} has shape {as_saved[name]}, where the rest calls for {wanted}."
            )
    if tensors["W_O"].ndim == 3:
        tensors["W_O"] = tensors["W_O"].flatten(0, 1).T
    return {name: _as_array(tensors[name], f"{where}: {KEYS[name]}") for name in shapes if name in tensors}


def sizes_of(weights: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that weights in the paper's layout fix."""
    d_model, tokens = weights["W_E"].shape
    heads, neurons = len(weights["W_Q"]), len(weights["W_in"])
    return {"modulus": tokens - 1, "d_model": d_model, "heads": heads, "neurons": neurons}


def shapes_of(weights: Arrays) -> dict[str, list[int]]:
    return {name: list(array.shape) for name, array in weights.items()}


def check_same_model(weights: Arrays, shapes: Mapping[str, Any], where: str) -> None:
    found = shapes_of(weights)
    for name in {*found, *shapes}:
        if found.get(name) != shapes.get(name):
            raise UserError(
                f"{where}: {KEYS[name]} does not match the other checkpoints' ({found.get(name, 'absent')} "
                f"against {shapes.get(name, 'absent')}). A run holds one model."
            )


def as_paper(weights: Arrays) -> dict[str, Tensor]:
    """A missing output for `=` becomes a column of zeros, which leaves the answers' logits alone."""
    if trained := [name for name in EXTRA_BIASES if name in weights and weights[name].any()]:
        raise UserError(
            f"This model has {', '.join(trained)}, and the paper's has no place for them. "
            "Use --layout transformer-lens."
        )
    w = {name: torch.tensor(array) for name, array in weights.items() if name not in EXTRA_BIASES}
    w["W_U"] = torch.nn.functional.pad(w["W_U"], (0, w["W_E"].shape[1] - w["W_U"].shape[1]))
    return _keyed(w | {"mask": torch.ones(POSITIONS, POSITIONS).tril()})


def as_transformer_lens(weights: Arrays) -> dict[str, Tensor]:
    w = {name: torch.tensor(array) for name, array in weights.items()}
    zeros = {name: torch.zeros(shape) for name, shape in _bias_shapes(w["W_Q"].shape, w["W_U"].shape).items()}
    w["W_O"] = w["W_O"].T.unflatten(0, w["W_Q"].shape[:2])
    buffers = {"mask": torch.ones(POSITIONS, POSITIONS).tril().bool(), "IGNORE": torch.tensor(-torch.inf)}
    return _keyed(zeros | w | {name: w[name].mT for name in TRANSPOSED} | buffers)


def _keyed(tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {key: tensors[name].contiguous() for name, key in KEYS.items() if name in tensors}


def _by_name(state: object, where: str) -> dict[str, Tensor]:
    if not isinstance(state, Mapping):
        raise UserError(f"{where} is a {type(state).__name__}, not a state dict.")
    tensors: dict[str, Tensor] = {}
    for saved_key, value in state.items():
        key = WRAPPERS.sub("", str(saved_key))
        if key not in NAMES:
            raise UserError(f"{where} has {saved_key}: {_objection(key)}.")
        if NAMES[key] in tensors:
            raise UserError(f"{where} has {key} twice, under two names. Keep one.")
        if not isinstance(value, Tensor) or value.layout != torch.strided or value.is_meta:
            raise UserError(f"{where}: {saved_key} is not a plain tensor.")
        tensors[NAMES[key]] = value
    if missing := [KEYS[name] for name in Settings().weight_shapes() if name not in tensors]:
        raise UserError(f"{where} lacks {', '.join(missing)}.")
    return tensors


def _objection(key: str) -> str:
    if re.search(r"(^|[._])ln|norm", key, re.IGNORECASE):
        return "a LayerNorm, which grokfilm's model does not have"
    if re.match(r"blocks\.[1-9]", key):
        return "a second layer, and grokfilm's model has one"
    return "no tensor of the paper's or TransformerLens' one-layer transformer has that name"


def _expected_shapes(tensors: Mapping[str, Tensor], where: str) -> dict[str, tuple[int, ...]]:
    for name, rank in {"W_E": 2, "W_Q": 3, "W_in": 2}.items():
        if tensors[name].ndim != rank:
            raise UserError(f"{where}: {KEYS[name]} has {tensors[name].ndim} axes, not {rank}.")
    try:
        settings = Settings(**sizes_of(tensors))
    except UserError as error:
        raise UserError(f"{where}: by the shapes of W_E, W_Q and W_in, {error}") from None
    shapes = settings.weight_shapes()
    if tensors["W_U"].shape[-1:] == (settings.modulus,):
        shapes["W_U"] = (settings.d_model, settings.modulus)
    if tensors["W_O"].ndim == 3:
        shapes["W_O"] = shapes["W_Q"]
    return shapes | _bias_shapes(shapes["W_Q"], shapes["W_U"])


def _bias_shapes(W_Q: tuple[int, ...], W_U: tuple[int, ...]) -> dict[str, tuple[int, ...]]:
    return dict(zip(EXTRA_BIASES, [*[W_Q[:2]] * 3, W_U[:1], W_U[1:]], strict=True))


def _as_array(tensor: Tensor, where: str) -> np.ndarray:
    if not tensor.is_floating_point():
        raise UserError(f"{where} holds {tensor.dtype} values, not floating-point weights.")
    array = np.ascontiguousarray(tensor.detach().float().numpy(force=True))
    if not np.isfinite(array).all():
        raise UserError(f"{where} holds NaN or infinity. Leave out the checkpoints after training diverged.")
    return array
