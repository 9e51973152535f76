"""Exports a module's forward pass as a float32 ONNX graph whose inputs are a, b and the weights."""

import io
import keyword
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout

import numpy as np
import onnx
import onnx.inliner
import torch
from onnx import TensorProto, numpy_helper
from torch import Tensor, nn
from torch.export import ExportedProgram

from ...training.user_model import users_code
from ..layouts import unwrapped_name
from .modules import SAVE_ARRAYS, OnPairs, buffers_of
from .onnx_graph import BUFFER, OUTPUT, WEIGHT, float_input, nodes_of, rename

OPSET = 20
# A model that fixes its batch size as it is traced is always run on this many pairs.
TRACED_PAIRS = 256
COARSE_TYPES = (TensorProto.FLOAT16, TensorProto.BFLOAT16)
OTHER_FLOATS = (*COARSE_TYPES, TensorProto.DOUBLE)


def trace(copy: OnPairs) -> tuple[onnx.ModelProto, bool]:
    """The graph, and whether the module itself computes in 16 bits, and so less exactly than the graph."""
    # Tracing may leave stand-ins for tensors in the module that it ran.
    copy = OnPairs(copy.model, copy.modulus, copy.logits)
    inputs = copy.inputs(np.arange(TRACED_PAIRS) % copy.modulus**2)
    cure = f"Its forward pass must use torch alone, and treat every batch alike. {SAVE_ARRAYS}"
    names = [name for name, _ in copy.named_modules(remove_duplicate=False)]
    has_keyword = any(keyword.iskeyword(name.rpartition(".")[2]) for name in names)
    traced = _Renamed(copy) if has_keyword else copy
    input_names = _input_names(traced, copy.model)
    with _exporting(), users_code("Exporting the model as an ONNX graph", cure):
        program = _program(traced, inputs)
        exported = torch.onnx.export(
            program,
            input_names=["a", "b"],
            output_names=[OUTPUT],
            opset_version=OPSET,
            dynamo=True,
            # The optimiser would fold the weights into constants.
            optimize=False,
            verbose=False,
        )
    assert exported
    model = onnx.inliner.inline_local_functions(exported.model_proto)
    is_coarse = _to_float32(model.graph)
    _make_weights_inputs(model.graph, input_names)
    if _has_fixed_batch(program):
        for numbers in model.graph.input[:2]:
            numbers.type.tensor_type.shape.dim[0].dim_value = TRACED_PAIRS
    return model, is_coarse


def strip_metadata(model: onnx.ModelProto) -> None:
    """The exporter notes the user's source lines and file paths, which a shared run must not hold."""
    graph = model.graph
    for part in (model, graph, *nodes_of(graph), *graph.input, *graph.output, *graph.initializer):
        part.ClearField("metadata_props")
        part.ClearField("doc_string")


class _Renamed(nn.Module):
    """The weights under plain names. torch cannot export a module called `in`, as in TransformerLens."""

    def __init__(self, copy: OnPairs) -> None:
        super().__init__()
        # In a list, torch does not take it for a part of this module.
        self._hidden = [copy]
        self._names = {}
        for number, (name, tensor) in enumerate([*copy.named_parameters(), *copy.named_buffers()]):
            self._names[name] = f"tensor{number}"
            register = self.register_parameter if isinstance(tensor, nn.Parameter) else self.register_buffer
            register(self._names[name], tensor)  # type: ignore[arg-type]

    def forward(self, a: Tensor, b: Tensor) -> Tensor:
        tensors = {name: getattr(self, plain) for name, plain in self._names.items()}
        return torch.func.functional_call(self._hidden[0], tensors, (a, b))


def _program(module: nn.Module, inputs: tuple[Tensor, Tensor]) -> ExportedProgram:
    any_batch = {0: torch.export.Dim.AUTO}
    try:
        return torch.export.export(module, inputs, dynamic_shapes=(any_batch, any_batch), strict=False)
    except Exception:  # torch has many errors for a branch on a tensor's value.
        # Most such branches always go the same way, as when nn.TransformerEncoder looks at its mask. A draft
        # follows the way that they take now, and comparing the graph with the module shows if that holds.
        return torch.export.draft_export(module, inputs, dynamic_shapes=(any_batch, any_batch), strict=False)


def _has_fixed_batch(program: ExportedProgram) -> bool:
    """As when the model calls len() on its input."""
    numbers = [node for node in program.graph.nodes if node.name in program.graph_signature.user_inputs]
    return any(str(node.meta["val"].shape[0]).isdecimal() for node in numbers)


@contextmanager
def _exporting() -> Iterator[None]:
    """The exporter prints much that is not for users. torch's fused attention layers cannot be exported."""
    level, fused = logging.root.manager.disable, torch.backends.mha.get_fastpath_enabled()
    logging.disable(logging.CRITICAL)
    torch.backends.mha.set_fastpath_enabled(False)
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            redirect_stdout(io.StringIO()),
            redirect_stderr(io.StringIO()),
        ):
            yield
    finally:
        logging.disable(level)
        torch.backends.mha.set_fastpath_enabled(fused)


def _to_float32(graph: onnx.GraphProto) -> bool:
    """onnxruntime has every operator in float32 alone. Returns whether anything was in 16 bits."""
    tensors, types = list(graph.initializer), set()
    for node in nodes_of(graph):
        for attribute in node.attribute:
            if attribute.HasField("t"):
                tensors.append(attribute.t)
            elif node.op_type == "Cast" and attribute.name == "to" and attribute.i in OTHER_FLOATS:
                types.add(attribute.i)
                attribute.i = TensorProto.FLOAT
    for tensor in tensors:
        if tensor.data_type in OTHER_FLOATS:
            types.add(tensor.data_type)
            with np.errstate(over="ignore"):  # Masks hold the most negative float64.
                values = numpy_helper.to_array(tensor).astype(np.float32)
            tensor.CopyFrom(numpy_helper.from_array(values, tensor.name))
    graph.ClearField("value_info")
    graph.output[0].CopyFrom(float_input(OUTPUT))
    return not types.isdisjoint(COARSE_TYPES)


def _input_names(traced: nn.Module, model: nn.Module) -> dict[str, str]:
    """For each name that the exporter may give a tensor, its name in the stored graph."""
    own_names = {id(weight): WEIGHT + unwrapped_name(name) for name, weight in model.named_parameters()}
    own_names |= {id(buffer): BUFFER + name for name, buffer in buffers_of(model).items()}
    tensors = [
        *traced.named_parameters(remove_duplicate=False),
        *traced.named_buffers(remove_duplicate=False),
    ]
    return {name: own_names[id(tensor)] for name, tensor in tensors if id(tensor) in own_names}


def _make_weights_inputs(graph: onnx.GraphProto, new_names: dict[str, str]) -> None:
    """Buffers keep their values in the graph, so that a checkpoint need hold only those that changed."""
    rename(graph, new_names)
    inputs = {}
    for tensor in list(graph.initializer):
        tensor.name = new_names.get(tensor.name, tensor.name)
        if tensor.name.startswith(WEIGHT):
            inputs[tensor.name] = float_input(tensor.name, tensor.dims)
            graph.initializer.remove(tensor)
    graph.input.extend(inputs.values())
