"""State dicts in the paper's and TransformerLens' layouts, to and from the weights that a run stores."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..core.errors import UserError
from ..training.arrays import Arrays
from ..training.models.transformer import POSITIONS
from ..training.settings import LIMITS, Settings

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
# TransformerLens 4 has torch's own layers. Its bridge and its native model name them differently.
LENS_4_LAYERS = {
    "E": ("embed", "tok_embed"),
    "pos": ("pos_embed", "pos"),
    **{letter: (f"blocks.0.attn.{letter.lower()}", f"layers.0.attn.{letter.lower()}") for letter in "QKVO"},
    "in": ("blocks.0.mlp.in", "layers.0.mlp.fc_in", "layers.0.mlp.in"),
    "out": ("blocks.0.mlp.out", "layers.0.mlp.fc_out", "layers.0.mlp.out"),
    "U": ("unembed", "head"),
}
LENS_4_NAMES = {
    f"{layer}.{kind}": f"{letter}_{role}"
    for role, layers in LENS_4_LAYERS.items()
    for layer in layers
    for letter, kind in (("W", "weight"), ("b", "bias"))
    if f"{letter}_{role}" in KEYS
}
PER_HEAD = ("W_Q", "W_K", "W_V", "b_Q", "b_K", "b_V")
# What torch.compile, DataParallel and TransformerLens 4's bridge add to names.
WRAPPERS = re.compile(r"^((module|_orig_mod)\.)+|(?<=\.)(_orig_mod|_original_component)\.")
GIVE_MODEL = "Name the model's class with --model model.py:Model."


def unwrapped_name(name: str) -> str:
    return WRAPPERS.sub("", name)


def from_state_dict(state: object, where: str, heads: int | None = None) -> Arrays:
    """Float32 weights in the paper's layout. Every tensor is used, or else refused by name.

    `heads` is needed only where the tensors hide them.
    """
    tensors = _by_name(state, where)
    if hides_heads(state):
        tensors = _from_lens_4(tensors, heads, where)
    mask = tensors.pop("mask", None)
    # Only the row of `=` is read. TransformerLens 3 stores an empty mask.
    if mask is not None and mask.numel() and not (mask.shape == (POSITIONS,) * 2 and mask[-1].all()):
        raise UserError(f"{where}: {KEYS['mask']} is not the causal mask over `a b =`. {GIVE_MODEL}")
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
                f"{where}: {KEYS[name]} has shape {as_saved[name]}, where the rest calls for {wanted}. "
                + GIVE_MODEL
            )
    if tensors["W_O"].ndim == 3:
        tensors["W_O"] = tensors["W_O"].flatten(0, 1).T
    weights = {name: _as_array(tensors[name], f"{where}: {KEYS[name]}") for name in shapes if name in tensors}
    check_finite(weights, where)
    return weights


def hides_heads(state: Any) -> bool:
    """Whether this is a state dict of TransformerLens 4, in which the heads' weights are one matrix."""
    return isinstance(state, Mapping) and any(
        LENS_4_NAMES.get(unwrapped_name(str(key))) == "W_Q" for key in state
    )


def possible_heads(weights: Arrays) -> Iterator[Arrays]:
    """The same weights, divided among each number of heads that suits their width."""
    width = len(weights["W_E"])
    for heads in range(1, int(LIMITS["heads"][1]) + 1):
        if width % heads == 0:
            per_head = {name: weights[name] for name in PER_HEAD if name in weights}
            yield weights | {
                name: array.reshape(heads, -1, *array.shape[2:]) for name, array in per_head.items()
            }


def tensors_of(state: object, where: str) -> dict[str, Tensor]:
    """By their names without wrappers."""
    if not isinstance(state, Mapping):
        raise UserError(f"{where} is a {type(state).__name__}, not a state dict.")
    tensors: dict[str, Tensor] = {}
    for saved_key, value in state.items():
        key = unwrapped_name(str(saved_key))
        if not isinstance(value, Tensor) or value.layout != torch.strided or value.is_meta:
            raise UserError(f"{where}: {saved_key} is not a plain tensor.")
        if key in tensors and not torch.equal(tensors[key], value):
            raise UserError(f"{where} has {key} twice, under two names. Keep one.")
        tensors[key] = value
    return tensors


def same_tensors(one: object, other: object, where: str) -> bool:
    ones, others = tensors_of(one, where), tensors_of(other, where)
    return ones.keys() == others.keys() and all(
        torch.equal(ones[key].float(), others[key].float()) for key in ones
    )


def is_copy(tensor: Tensor, known: Iterable[Tensor]) -> bool:
    """Whether it repeats a known tensor. Two that are all zeros, say, may be alike by chance."""
    twins = (other for other in known if (other.shape, other.dtype) == (tensor.shape, tensor.dtype))
    return any(torch.equal(tensor, twin) for twin in twins) and len(tensor.unique()) > 1


def check_finite(arrays: Arrays, where: str) -> None:
    for name, array in arrays.items():
        if not np.isfinite(array).all():
            raise UserError(
                f"{where}: {name} holds NaN or infinity. Leave out the checkpoints after training diverged."
            )


def sizes_of(weights: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that weights in the paper's layout fix."""
    d_model, tokens = weights["W_E"].shape
    heads, neurons = len(weights["W_Q"]), len(weights["W_in"])
    return {"modulus": tokens - 1, "d_model": d_model, "heads": heads, "neurons": neurons}


def settings_of(weights: Arrays) -> dict[str, Any]:
    """The sizes, and the settings that make a model the paper's."""
    kind = {name: getattr(Settings, name) for name in ("model", "layers", "layer_norm", "activation")}
    return sizes_of(weights) | kind


def shapes_of(weights: Arrays) -> dict[str, list[int]]:
    return {name: list(array.shape) for name, array in weights.items()}


def check_same_model(weights: Arrays, shapes: Mapping[str, Any], where: str) -> None:
    found = shapes_of(weights)
    for name in {*found, *shapes}:
        if found.get(name) != shapes.get(name):
            raise UserError(
                f"{where}: {KEYS.get(name, name)} does not match the other checkpoints' "
                f"({found.get(name, 'absent')} against {shapes.get(name, 'absent')}). A run holds one model."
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


def as_transformer_lens_4(weights: Arrays) -> dict[str, Tensor]:
    """With the names of `TransformerBridge.state_dict()`."""
    w = {name: torch.tensor(array) for name, array in weights.items()}
    w = {name: torch.zeros(shape) for name, shape in _bias_shapes(w["W_Q"].shape, w["W_U"].shape).items()} | w
    w |= {name: w[name].flatten(0, 1) for name in PER_HEAD} | {name: w[name].T for name in ("W_E", "W_U")}
    bridge_layers = [layers[0] for layers in LENS_4_LAYERS.values()]
    keys = {key: name for key, name in LENS_4_NAMES.items() if key.rpartition(".")[0] in bridge_layers}
    return {key: w[name].contiguous() for key, name in keys.items()}


def _from_lens_4(tensors: dict[str, Tensor], heads: int | None, where: str) -> dict[str, Tensor]:
    if not isinstance(heads, int):
        raise UserError(f"{where} does not show how many heads it has. Give the module, not its state dict.")
    changed = {name: tensors[name].mT for name in ("W_E", "W_U") if tensors[name].ndim > 1}
    for name in filter(tensors.__contains__, PER_HEAD):
        if heads < 1 or not tensors[name].ndim or len(tensors[name]) % heads:
            raise UserError(f"{where}: its width cannot be divided among {heads} heads. Set --heads.")
        changed[name] = tensors[name].unflatten(0, (heads, -1))
    return tensors | changed


def _keyed(tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {key: tensors[name].contiguous() for name, key in KEYS.items() if name in tensors}


def _by_name(state: object, where: str) -> dict[str, Tensor]:
    saved = tensors_of(state, where)
    names = LENS_4_NAMES if hides_heads(state) else NAMES
    tensors: dict[str, Tensor] = {}
    for key in filter(names.__contains__, saved):
        if names[key] in tensors and not torch.equal(tensors[names[key]], saved[key]):
            raise UserError(f"{where} has {key} twice, under two names. Keep one.")
        tensors[names[key]] = saved[key]
    for key, tensor in saved.items():
        if key not in names and not is_copy(tensor, tensors.values()):
            raise UserError(f"{where} has {key}: {_objection(key)}. {GIVE_MODEL}")
    if missing := [KEYS[name] for name in Settings().weight_shapes() if name not in tensors]:
        raise UserError(f"{where} lacks {', '.join(missing)}. {GIVE_MODEL}")
    return tensors


def _objection(key: str) -> str:
    if re.search(r"(^|[._])ln|norm", key, re.IGNORECASE):
        return "a LayerNorm, which the paper's model does not have"
    if re.match(r"(blocks|layers)\.[1-9]", key):
        return "a second layer, and the paper's model has one"
    return "no tensor of the paper's or TransformerLens' one-layer transformer has that name"


def _expected_shapes(tensors: Mapping[str, Tensor], where: str) -> dict[str, tuple[int, ...]]:
    for name, rank in {"W_E": 2, "W_Q": 3, "W_in": 2}.items():
        if tensors[name].ndim != rank:
            raise UserError(f"{where}: {KEYS[name]} has {tensors[name].ndim} axes, not {rank}.")
    try:
        settings = Settings(**sizes_of(tensors))
    except UserError as error:
        raise UserError(f"{where}: by the shapes of W_E, W_Q and W_in, {error} {GIVE_MODEL}") from None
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
    return np.ascontiguousarray(tensor.detach().to("cpu", torch.float32).numpy())
