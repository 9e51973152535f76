"""Turns a user's torch module into what a run stores, and checks the result against the module."""

from dataclasses import asdict, dataclass, field, replace

import numpy as np
from torch import nn

from ...core.errors import UserError
from ...core.freshness import digest
from ...training.arrays import Arrays
from ...training.user_model import HOW_TO_CALL, LogitsFunction, users_code
from ..architecture import StoredNetwork
from ..layouts import from_state_dict, hides_heads, possible_heads, shapes_of, sizes_of
from .modules import SAVE_ARRAYS, OnPairs, as_array, buffers_of, parameters_of, undisturbed
from .network import Network
from .paper import paper_network

CHECKED_PAIRS = 300
# As shares of the logits' spread.
TOLERANCE, TOLERANCE_IN_TF32, TOLERANCE_IN_16_BITS = 1e-3, 0.02, 0.1


@dataclass(frozen=True)
class Captured:
    stored: StoredNetwork | None
    """None if the module is the paper's model, which a run holds without a graph."""
    network: Network
    """Runs what `arrays` gives."""
    graph: bytes | None = None
    notes: list[str] = field(default_factory=list)
    """What was found, to tell the user."""
    logits: LogitsFunction | None = None

    def tolerance(self, copy: OnPairs) -> float:
        if self.stored and self.stored.is_coarse:
            return TOLERANCE_IN_16_BITS
        return TOLERANCE if copy.is_exact else TOLERANCE_IN_TF32

    def arrays(self, module: nn.Module, where: str = "The model") -> Arrays:
        """A checkpoint: the module's parameters, and those buffers that differ from the graph's."""
        if self.stored is None:
            return from_state_dict(module.state_dict(), where, self.network.architecture.heads)
        arrays, usual = parameters_of(module), self.network.buffers
        for name, buffer in buffers_of(module).items():
            if name in usual and not np.array_equal(as_array(buffer), usual[name]):
                arrays[name] = as_array(buffer)
        return arrays

    def check(self, module: nn.Module, where: str) -> None:
        """That the module still computes what it did when it was captured."""
        with undisturbed(module):
            copy = OnPairs(module, self.network.modulus, self.logits)
            error = self.error(copy)
        if not error < self.tolerance(copy):
            raise UserError(
                f"{where} no longer computes what it did at the first save (its logits differ by {error:.2%} "
                f"of their spread). Keep whatever changes in a parameter or a buffer. {SAVE_ARRAYS}"
            )

    def error(self, copy: OnPairs) -> float:
        pairs = _some_pairs(copy.modulus)
        expected = copy.outputs(pairs)[:, : copy.modulus]
        with users_code("Running the model's exported graph", SAVE_ARRAYS):
            found = self.network.load(self.arrays(copy.model)).logits(pairs)
        return _difference(found.numpy(), expected)


def capture(
    module: nn.Module,
    modulus: int,
    logits: LogitsFunction | None = None,
    embedding: str | None = None,
    neurons: str | int | None = None,
    as_graph: bool = False,
) -> Captured:
    """The module's mode, gradients, device and random states are left as they were.

    With `as_graph`, even the paper's model is stored as a graph.
    """
    with undisturbed(module):
        copy = OnPairs(module, modulus, logits)
        _check_pairs_are_apart(copy)
        scrambled = OnPairs(module, modulus, logits)
        scrambled.scramble()
        _check_weights_are_own(copy, scrambled)
        may_be_paper = not as_graph and embedding is None and neurons in (None, 1)
        for paper in _as_paper(copy) if may_be_paper else ():
            # The same tensors may serve another model, such as one with GELU.
            if all(paper.error(each) < paper.tolerance(each) for each in (copy, scrambled)):
                return replace(paper, logits=logits)
        captured = _as_graph(copy, scrambled, embedding, neurons)
        error = float(np.max([captured.error(copy), captured.error(scrambled)]))
    if not error < captured.tolerance(copy):
        raise UserError(
            f"The model's exported graph does not give its logits (they differ by {error:.2%} of their "
            f"spread). It may branch on its inputs, or be random. {SAVE_ARRAYS}"
        )
    return replace(captured, logits=logits)


def papers_modulus(module: nn.Module) -> int | None:
    """If the module has the tensors of the paper's model."""
    try:
        return sizes_of(from_state_dict(module.state_dict(), "The model", heads=1))["modulus"]
    except UserError:
        return None


def _as_paper(copy: OnPairs) -> list[Captured]:
    """Each way in which the module's tensors may be the paper's."""
    if papers_modulus(copy.model) != copy.modulus:
        return []
    state = copy.model.state_dict()
    weights = from_state_dict(state, "The model", heads=1)
    ways = possible_heads(weights) if hides_heads(state) else [weights]
    return [Captured(None, paper_network(way)) for way in ways]


def _as_graph(
    copy: OnPairs, scrambled: OnPairs, embedding: str | None, neurons: str | int | None
) -> Captured:
    from .graph import GraphNetwork
    from .onnx_graph import open_graph
    from .survey import Survey
    from .tracing import strip_metadata, trace
    from .wiring import Wiring

    shapes = shapes_of(parameters_of(copy.model))
    model, is_coarse = trace(copy)
    open_graph(model.SerializeToString(), "The model")
    Wiring(model.graph).separate_lookups()
    with users_code("Running the model's exported graph", SAVE_ARRAYS):
        survey = Survey(model, Wiring(model.graph), parameters_of(scrambled.model), copy.modulus)
        survey.find_all(embedding, neurons)
    strip_metadata(model)
    graph = model.SerializeToString()
    taps = asdict(survey.taps)
    stored = StoredNetwork("graph", survey.architecture, shapes, digest(graph), taps, is_coarse=is_coarse)
    network = GraphNetwork(survey.architecture, copy.modulus, model, survey.taps, list(shapes))
    return Captured(stored, network, graph, survey.notes)


def _some_pairs(modulus: int) -> np.ndarray:
    return np.random.default_rng(0).integers(modulus**2, size=CHECKED_PAIRS)


def _check_pairs_are_apart(copy: OnPairs) -> None:
    """A model that wants its tokens first and its batch second runs on the wrong shape without a fault."""
    pairs = _some_pairs(copy.modulus)
    together, fewer = copy.outputs(pairs), copy.outputs(pairs[::-2].copy())
    if not np.isfinite(together).all():
        raise UserError("The model's logits hold NaN or infinity.")
    if _difference(fewer, together[::-2]) > TOLERANCE_IN_16_BITS:
        raise UserError(
            "In eval mode, the model's logits for a pair depend on the rest of the batch, or on chance. "
            + HOW_TO_CALL
        )


def _check_weights_are_own(copy: OnPairs, scrambled: OnPairs) -> None:
    pairs = _some_pairs(copy.modulus)
    if not copy.uses_only_own_weights() or np.array_equal(copy.outputs(pairs), scrambled.outputs(pairs)):
        raise UserError(
            "The logits depend on weights that are not the model's own parameters. In `logits(model, a, b)`, "
            "use only that `model`, and gather all that is trained in it, as with nn.ModuleDict."
        )


def _difference(found: np.ndarray, expected: np.ndarray) -> float:
    """As a share of the logits' spread."""
    return float(np.abs(found - expected).max() / max(np.ptp(expected), 1e-30))
