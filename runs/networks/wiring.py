"""Reads from a graph's wiring where its look-ups, layers of neurons and attention are. Nothing is run."""

import ast
from collections import defaultdict
from typing import NamedTuple

import onnx

from .onnx_graph import LOOKED_UP, WEIGHT, float_input

PRODUCTS = {"MatMul", "Gemm", "Einsum", "Conv"}
LINEAR = {"Add", "Sub", "Mul", "Div", "Neg", "Cast", "CastLike", "Identity", "Dropout", "Where"}
NONLINEAR = {
    *("Relu", "Gelu", "Sigmoid", "Tanh", "Erf", "Elu", "Selu", "Celu", "LeakyRelu", "PRelu", "Softplus"),
    *("Mish", "HardSwish", "HardSigmoid", "Softsign", "Pow", "Abs", "Sin", "Cos", "Exp", "Log", "Sqrt"),
    *("Max", "Min", "Clip", "Greater", "GreaterOrEqual", "Less", "LessOrEqual", "IsNaN"),
}
ELEMENTWISE = LINEAR | NONLINEAR
RESHAPES = {"Reshape", "Transpose", "Squeeze", "Unsqueeze", "Flatten", "Expand"}
NORMS = {"LayerNormalization": "LayerNorm", "RMSNormalization": "RMSNorm", "BatchNormalization": "BatchNorm"}
SEQUENCE_LAYERS = {"LSTM", "GRU", "RNN", "Conv"}


class Layer(NamedTuple):
    """Neurons: an activation function between two layers of weights."""

    before: str
    after: str
    names: tuple[str, ...]
    """The user's modules that feed the activation and that apply it, the innermost first."""


class Wiring:
    """A value *varies* if it depends on a or b, and is *learned* if it depends on a weight."""

    def __init__(self, graph: onnx.GraphProto) -> None:
        self.graph = graph
        self.varying = {"a", "b"}
        self.learned = {value.name for value in graph.input} - self.varying
        self.maker: dict[str, onnx.NodeProto] = {}
        self.users: dict[str, list[onnx.NodeProto]] = defaultdict(list)
        for node in graph.node:
            self.maker |= dict.fromkeys(node.output, node)
            inputs = _data_inputs(node)
            for name in dict.fromkeys(inputs):
                self.users[name].append(node)
            for kind in (self.varying, self.learned):
                if not kind.isdisjoint(inputs):
                    kind.update(node.output)

    def lookups(self) -> list[onnx.NodeProto]:
        """Where the numbers first meet weights, as indices or as one-hot vectors."""
        return [
            node
            for node in self.graph.node
            if any(name in self.varying - self.learned for name in _data_inputs(node))
            and any(map(self._is_weight, _data_inputs(node)))
        ]

    def layers(self) -> list[Layer]:
        """An activation may be several operators that all start from one value, as in x · sigmoid(x)."""
        start: dict[str, str] = {}
        is_bent: set[str] = set()
        for node in self.graph.node:
            varying = [name for name in _data_inputs(node) if name in self.varying]
            starts = {start.get(name, name) for name in varying}
            has_weight = node.op_type != "PRelu" and any(map(self._is_weight, _data_inputs(node)))
            if node.op_type not in ELEMENTWISE or len(starts) != 1 or has_weight:
                continue
            if node.op_type in NONLINEAR or len(varying) > 1 or varying[0] in is_bent:
                is_bent.add(node.output[0])
            elif varying[0] not in start and len(self.users[varying[0]]) == 1:
                # Scaling on the way in belongs to the layer before.
                continue
            start[node.output[0]] = starts.pop()
        ends = [
            value
            for value in start
            if value in is_bent and not any(user.output[0] in start for user in self.users[value])
        ]
        return [
            Layer(start[end], end, self._names(end))
            for end in ends
            if self._follows_weights(start[end]) and self._feeds_weights(end)
        ]

    def attention(self) -> list[list[str]]:
        """By layer: the weights on the tokens as they are used, after any blending or masking.

        A layer has several if its heads are computed one at a time.
        """
        depths: dict[str, int] = {}
        layers: dict[int, list[str]] = defaultdict(list)
        for node in self.graph.node:
            depth = max((depths.get(name, 0) for name in _data_inputs(node)), default=0)
            if node.op_type == "Softmax" and node.output[0] in self.varying:
                value = node.output[0]
                while following := [user for user in self.users[value] if user.op_type in LINEAR]:
                    if self._weighs_values(following[0]):
                        break
                    value = following[0].output[0]
                if self._feeds_weights(value, through_products=True):
                    depth += 1
                    layers[depth].append(value)
            depths |= dict.fromkeys(node.output, depth)
        return [layers[depth] for depth in sorted(layers)]

    def norm(self) -> str | None:
        nodes = [node for node in self.graph.node if node.output[0] in self.varying]
        if named := [NORMS[node.op_type] for node in nodes if node.op_type in NORMS]:
            return named[0]
        roots = [node for node in nodes if node.op_type in ("Sqrt", "Pow") and self._is_mean(node.input[0])]
        if not roots:
            return None
        is_centred = any(node.op_type == "Sub" and self._is_mean(node.input[1]) for node in nodes)
        return "LayerNorm" if is_centred else "RMSNorm"

    def is_feed_forward(self) -> bool:
        """Whether every product is with weights, as in an MLP."""
        return not any(
            node.op_type in SEQUENCE_LAYERS or (node.op_type in PRODUCTS and self._mixes(node))
            for node in self.graph.node
        )

    def separate_lookups(self) -> None:
        """Gives the look-ups inputs of their own, so that an embedding can change and a tied output not.

        This changes the graph, so the wiring must be read again.
        """
        copies: dict[str, str] = {}
        added: list[onnx.NodeProto] = []
        shapes = {
            value.name: [axis.dim_value for axis in value.type.tensor_type.shape.dim]
            for value in self.graph.input
        }

        def copied(name: str) -> str:
            if not self._is_weight(name):
                return name
            if name not in copies and name in shapes:
                copies[name] = LOOKED_UP + name.removeprefix(WEIGHT)
                self.graph.input.append(float_input(copies[name], shapes[name]))
            elif name not in copies:
                twin = onnx.NodeProto()
                twin.CopyFrom(self.maker[name])
                twin.name = ""
                twin.input[:] = [copied(source) for source in twin.input]
                copies.update({output: f"{output}/copy" for output in twin.output})
                twin.output[:] = [copies[output] for output in twin.output]
                added.append(twin)
            return copies[name]

        lookups = {node.output[0] for node in self.lookups()}
        ordered: list[onnx.NodeProto] = []
        for node in self.graph.node:
            if node.output[0] in lookups:
                node.input[:] = [copied(name) for name in node.input]
            ordered += [*added, node]
            added.clear()
        nodes = onnx.GraphProto(node=ordered).node
        self.graph.ClearField("node")
        self.graph.node.extend(nodes)

    def _is_weight(self, name: str) -> bool:
        return name in self.learned and name not in self.varying

    def _mixes(self, node: onnx.NodeProto) -> bool:
        return len(node.input) > 1 and node.input[0] in self.varying and node.input[1] in self.varying

    def _weighs_values(self, node: onnx.NodeProto) -> bool:
        """Attention can be written as a product and a sum, with no matrix product."""
        return node.op_type == "Mul" and self._mixes(node)

    def _is_mean(self, name: str) -> bool:
        """Perhaps with a small number added, or reshaped."""
        node = self.maker.get(name)
        while node and node.op_type in (LINEAR | RESHAPES) and not self._mixes(node):
            node = self.maker.get(next((name for name in node.input if name in self.varying), ""))
        return node is not None and node.op_type in ("ReduceMean", "ReduceSum")

    def _follows_weights(self, value: str) -> bool:
        """Not so for attention's scores, or for a norm's mean square."""
        node = self.maker.get(value)
        if node is None or value not in self.learned or self._is_mean(value):
            return False
        if node.op_type in PRODUCTS:
            return not self._mixes(node)
        sources = [name for name in _data_inputs(node) if name in self.varying and name in self.learned]
        return not sources or self._follows_weights(sources[-1])

    def _feeds_weights(self, value: str, through_products: bool = False) -> bool:
        """Not so for a norm's squares, which are averaged, or for a last function of the logits."""
        for node in self.users[value]:
            if node.op_type in PRODUCTS and not self._mixes(node):
                return True
            stops = node.op_type in PRODUCTS | {"Softmax"} or self._is_spread(node)
            if (through_products or not stops) and self._feeds_weights(node.output[0], through_products):
                return True
        return False

    def _is_spread(self, node: onnx.NodeProto) -> bool:
        return node.op_type in ("Sqrt", "Pow", "Reciprocal") and self._is_mean(node.input[0])

    def _names(self, after: str) -> tuple[str, ...]:
        """Of every operator from the layer's product to the end of its activation."""
        nodes = [self.maker[after]]
        while nodes[0].op_type not in PRODUCTS:
            sources = [name for name in _data_inputs(nodes[0]) if name in self.varying & self.learned]
            if not sources:
                break
            nodes.insert(0, self.maker[sources[-1]])
        scopes = [scope for node in nodes for scope in _scopes(node)]
        return tuple(dict.fromkeys(sorted(scopes, key=lambda name: -name.count("."))))


def _data_inputs(node: onnx.NodeProto) -> list[str]:
    """Without those of which only the shape or the type is read."""
    if node.op_type in ("Shape", "Size"):
        return []
    return list(node.input[:1] if node.op_type == "CastLike" else node.input)


def _scopes(node: onnx.NodeProto) -> list[str]:
    """The modules that were running, by the exporter's note. Its last entry is the operation."""
    notes = {entry.key: entry.value for entry in node.metadata_props}
    scopes = ast.literal_eval(notes.get("pkg.torch.onnx.name_scopes", "[]"))[:-1]
    return [name.removeprefix("model.") for name in scopes if name.startswith("model.")]
