"""Opens, extends and runs a stored ONNX graph. Only arithmetic is allowed in one.

Its inputs are a, b and the weights, and its output is the logits.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from ...core.errors import UserError
from ...core.onnx_runtime import load_onnxruntime
from ...training.arrays import Arrays

OUTPUT = "logits"
WEIGHT, BUFFER = "weight/", "buffer/"
LOOKED_UP = "looked-up/"
"""A second input for a weight that the numbers are looked up in. Other uses of the weight keep the first."""
NUDGE = "nudge"
STANDARD_DOMAINS = ("", "ai.onnx")
# onnxruntime's level for fatal errors. The others come as exceptions anyway.
QUIET = 4


def open_graph(content: bytes, where: object) -> onnx.ModelProto:
    """Refuses whatever could read another file or run other code."""
    try:
        model = onnx.load_model_from_string(content)
    except Exception:  # protobuf's errors depend on its implementation.
        raise UserError(f"{where} is not an ONNX graph. Restore it from a copy.") from None
    custom = [node.op_type for node in nodes_of(model.graph) if node.domain not in STANDARD_DOMAINS]
    custom += [function.name for function in model.functions]
    if custom:
        raise UserError(f"{where} uses the custom operator {custom[0]}, and only ONNX's own are run.")
    if any(tensor.data_location == TensorProto.EXTERNAL for tensor in _tensors_in(model)):
        raise UserError(f"{where} refers to data in another file, which is never read.")
    return model


def nodes_of(graph: onnx.GraphProto) -> Iterator[onnx.NodeProto]:
    """Those inside branches and loops too."""
    for node in graph.node:
        yield node
        for attribute in node.attribute:
            for inner in (attribute.g, *attribute.graphs):
                yield from nodes_of(inner)


def rename(graph: onnx.GraphProto, new_names: Mapping[str, str]) -> None:
    """Wherever these values are used."""
    for node in nodes_of(graph):
        node.input[:] = [new_names.get(name, name) for name in node.input]


def float_input(name: str, shape: Sequence[int] | None = None) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)


class Session:
    """A graph made ready to give the values `wanted`. Threads may share one.

    With `nudged`, the input NUDGE is added to that value before anything uses it.
    """

    def __init__(self, model: onnx.ModelProto, wanted: Sequence[str], nudged: str | None = None) -> None:
        changed = onnx.ModelProto()
        changed.CopyFrom(model)
        graph = changed.graph
        if nudged:
            _add_nudge(graph, nudged)
        self._buffers = _make_buffers_inputs(graph)
        self._wanted = list(dict.fromkeys(wanted))
        graph.ClearField("output")
        graph.output.extend(helper.make_empty_tensor_value_info(name) for name in self._wanted)
        self._inputs = [value.name for value in graph.input]
        self.fixed_batch: int = graph.input[0].type.tensor_type.shape.dim[0].dim_value
        """0 if the graph takes any number of pairs."""
        onnxruntime = load_onnxruntime()
        options = onnxruntime.SessionOptions()
        # The analysis gives each of its threads a whole checkpoint.
        options.intra_op_num_threads = 1
        options.log_severity_level = QUIET
        self._session = onnxruntime.InferenceSession(
            changed.SerializeToString(), options, ["CPUExecutionProvider"]
        )

    def run(self, arrays: Arrays, a: np.ndarray, b: np.ndarray, more: Arrays | None = None) -> Arrays:
        """`arrays` is a checkpoint. `more` sets inputs by their names in the graph."""
        feed = {"a": a, "b": b, **(more or {})}
        for name in self._inputs:
            if name not in feed:
                own_name = name.partition("/")[2]
                feed[name] = arrays[own_name] if own_name in arrays else self._buffers[name]
        return dict(zip(self._wanted, self._session.run(self._wanted, feed), strict=True))


def stored_buffers(graph: onnx.GraphProto) -> Arrays:
    """As they were when the graph was made, by their names in the graph."""
    return {t.name: numpy_helper.to_array(t) for t in graph.initializer if t.name.startswith(BUFFER)}


def _make_buffers_inputs(graph: onnx.GraphProto) -> Arrays:
    buffers = stored_buffers(graph)
    for tensor in [tensor for tensor in graph.initializer if tensor.name in buffers]:
        graph.input.append(float_input(tensor.name, tensor.dims))
        graph.initializer.remove(tensor)
    return buffers


def _add_nudge(graph: onnx.GraphProto, value: str) -> None:
    rename(graph, {value: "nudge/sum"})
    graph.input.append(float_input(NUDGE))
    # onnxruntime sorts the nodes itself.
    graph.node.append(helper.make_node("Shape", [value], ["nudge/shape"]))
    graph.node.append(helper.make_node("Reshape", [NUDGE, "nudge/shape"], ["nudge/shaped"]))
    graph.node.append(helper.make_node("Add", [value, "nudge/shaped"], ["nudge/sum"]))


def _tensors_in(message: object) -> Iterator[TensorProto]:
    """At any depth, since tensors lie in initializers, attributes, sparse tensors and inner graphs."""
    if isinstance(message, TensorProto):
        yield message
        return
    for field, value in message.ListFields():  # type: ignore[attr-defined]
        if field.message_type:
            for item in [value] if hasattr(value, "ListFields") else value:
                yield from _tensors_in(item)
