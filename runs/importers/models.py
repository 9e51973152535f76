"""Works out which network a source's tensors belong to, and turns each state dict into a checkpoint."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from ...core.errors import UserError
from ...training.arrays import Arrays
from ...training.settings import Settings
from ...training.user_model import UserModel
from ..architecture import StoredNetwork
from ..layouts import (
    EXTRA_BIASES,
    check_finite,
    check_same_model,
    from_state_dict,
    hides_heads,
    is_copy,
    settings_of,
    shapes_of,
    tensors_of,
)
from ..networks.capture import capture, papers_modulus
from ..networks.network import Network
from ..networks.paper import paper_network
from .options import ImportOptions
from .recipe import check_is_papers_model
from .saved import Saved


@dataclass(frozen=True)
class ImportedModel:
    network: Network
    checkpoints: dict[int, Callable[[], Arrays]]
    shapes: Mapping[str, list[int]]
    settings: Mapping[str, Any]
    """Those that the network fixes."""
    stored: StoredNetwork | None = None
    graph: bytes | None = None


def model_of(saved: Saved, options: ImportOptions) -> ImportedModel:
    """Reads every checkpoint, so that a bad one is refused before anything is written."""
    model = _users_model(saved, options) if options.model else _papers_model(saved, options)
    for said, by in ((options.modulus, "--modulus"), (saved.stated.get("modulus"), saved.name)):
        if said not in (None, model.network.modulus):
            raise UserError(f"{by} says p = {said}, but the model is for p = {model.network.modulus}.")
    return model


def _papers_model(saved: Saved, options: ImportOptions) -> ImportedModel:
    for where, config in saved.configs.items():
        check_is_papers_model(config, where)
    last = saved.checkpoints[max(saved.checkpoints)]
    heads = options.heads or saved.stated.get("heads")
    if not heads and hides_heads(last.read()):
        # It cannot be guessed: a trained network may do as well with its heads cut in two.
        raise UserError(f"{saved.name} does not say how many heads its attention has. Set --heads.")
    return _folded(_converted(saved, partial(from_state_dict, heads=heads)), saved)


def _folded(checkpoints: Mapping[int, Callable[[], Arrays]], saved: Saved) -> ImportedModel:
    """Biases that are zero throughout are left out."""
    last = checkpoints[max(checkpoints)]()
    shapes, idle = shapes_of(last), set(EXTRA_BIASES)
    for step, read in checkpoints.items():
        weights = read()
        check_same_model(weights, shapes, f"{saved.name}, step {step:,}")
        idle -= {name for name in idle & weights.keys() if weights[name].any()}

    def kept(step: int) -> Arrays:
        return {name: array for name, array in checkpoints[step]().items() if name not in idle}

    shapes = {name: shape for name, shape in shapes.items() if name not in idle}
    readers: dict[int, Callable[[], Arrays]] = {step: partial(kept, step) for step in checkpoints}
    return ImportedModel(paper_network(last), readers, shapes, settings_of(last))


def _converted(saved: Saved, convert: Callable[[Any, str], Arrays]) -> dict[int, Callable[[], Arrays]]:
    def read(step: int) -> Arrays:
        return convert(saved.checkpoints[step].read(), saved.checkpoints[step].where)

    return {step: partial(read, step) for step in sorted(saved.checkpoints)}


def _users_model(saved: Saved, options: ImportOptions) -> ImportedModel:
    assert options.model
    users = UserModel.load(options.model)
    module, last = users.build(), saved.checkpoints[max(saved.checkpoints)]
    _load(module, last.read(), last.where)
    modulus = options.modulus or saved.stated.get("modulus") or papers_modulus(module)
    if not modulus:
        raise UserError(f"{saved.name} does not state its modulus. Set --modulus.")
    modulus = Settings(modulus=modulus).modulus
    captured = capture(module, modulus, users.logits, options.embedding, options.neurons)
    saved.notes += captured.notes

    def arrays(state: object, where: str) -> Arrays:
        _load(module, state, where)
        return captured.arrays(module, where)

    checkpoints = _converted(saved, arrays)
    if captured.stored is None:
        return _folded(checkpoints, saved)
    for step, read in checkpoints.items():
        check_finite(read(), saved.checkpoints[step].where)
    shapes = {name: list(shape) for name, shape in captured.stored.shapes.items()}
    settings = {"modulus": modulus, "model": users.name}
    return ImportedModel(captured.network, checkpoints, shapes, settings, captured.stored, captured.graph)


def _load(module: nn.Module, state: object, where: str) -> None:
    """Like `load_state_dict`. Every tensor must be used, and every weight set."""
    tensors, places = tensors_of(state, where), module.state_dict()
    tensors = _without_prefix(tensors, places)
    for name, tensor in tensors.items():
        if name not in places and not is_copy(tensor, [tensors[key] for key in places if key in tensors]):
            raise UserError(f"{where} has {name}, and the model has no place for it. Check --model.")
        if name in places and tensor.shape != places[name].shape:
            raise UserError(
                f"{where}: {name} has shape {tuple(tensor.shape)}, and the model's has "
                f"{tuple(places[name].shape)}. Give the model the sizes that it was trained with."
            )
    # A tied weight may be saved under one of its names, and a mask not at all.
    filled = {places[name].data_ptr() for name in places if name in tensors}
    for name, place in places.items():
        if place.is_floating_point() and place.data_ptr() not in filled:
            raise UserError(f"{where} lacks the model's {name}. Check --model.")
    with torch.no_grad():
        module.load_state_dict({name: tensors[name] for name in places if name in tensors}, strict=False)


def _without_prefix(tensors: dict[str, Tensor], places: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """A trainer such as Lightning's saves the model as one of its own attributes."""
    while tensors.keys().isdisjoint(places) and len({name.partition(".")[0] for name in tensors}) == 1:
        if not all("." in name for name in tensors):
            break
        tensors = {name.partition(".")[2]: tensor for name, tensor in tensors.items()}
    return tensors
