"""What a run's network looks like, for diagrams and sentences. Reading this needs no torch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..training.settings import Settings

PARTS = ("logits", "weights", "embedding", "neuron_inputs", "neurons", "readout", "attention", "rerun")
"""What a checkpoint may give. `rerun` means that the network can be run with a changed embedding."""


@dataclass(frozen=True)
class Architecture:
    """None, 0 and () stand for what the network lacks, or for what is not known of it."""

    family: str | None = None
    """transformer or mlp."""
    parts: tuple[str, ...] = ()
    """Those of `PARTS` that its checkpoints give."""
    is_papers: bool = False
    """Whether this is the one-layer transformer of Nanda et al., at any size."""
    inputs: str | None = None
    """embedded, or one-hot: then the embedding is the first layer's weights."""
    tokens: int = 0
    """How many a transformer reads: 2 for `a b`, 3 for `a b =`, 4 for `a op b =`."""
    width: int = 0
    """Of the embedding."""
    layers: int = 0
    """A transformer's blocks, or an MLP's hidden layers."""
    heads: int = 0
    constant_attention: bool = False
    """The heads weigh the tokens alike for every pair, so `attention` is not among the parts."""
    norm: str | None = None
    """LayerNorm, RMSNorm or BatchNorm."""
    hidden: tuple[int, ...] = ()
    """The size of each layer of neurons, from the input to the output."""
    neuron_layer: int = 0
    """Which of those is measured, counted from 1."""
    activation: str | None = None
    """Of that layer: ReLU, GELU, SiLU, square, tanh…"""
    outputs: int = 0
    """The first p are the answers' logits."""

    def __post_init__(self) -> None:
        # JSON gives lists.
        object.__setattr__(self, "parts", tuple(self.parts))
        object.__setattr__(self, "hidden", tuple(self.hidden))

    @classmethod
    def of_paper(cls, settings: Settings, outputs: int) -> "Architecture":
        return cls(
            family="transformer",
            parts=PARTS,
            is_papers=True,
            inputs="embedded",
            tokens=3,
            width=settings.d_model,
            layers=1,
            heads=settings.heads,
            hidden=(settings.neurons,),
            neuron_layer=1,
            activation="ReLU",
            outputs=outputs,
        )

    def has(self, part: str) -> bool:
        return part in self.parts

    @property
    def neurons(self) -> int:
        """In the layer that is measured."""
        return self.hidden[self.neuron_layer - 1] if self.neuron_layer else 0


@dataclass(frozen=True)
class StoredNetwork:
    """The manifest's entry for any network but the paper's."""

    form: str
    """graph: weights, and an ONNX graph that runs them. arrays: what the network gave. log: nothing."""
    architecture: Architecture = field(default_factory=Architecture)
    shapes: Mapping[str, Sequence[int]] = field(default_factory=dict)
    """Of every parameter."""
    graph_digest: str | None = None
    taps: Mapping[str, Any] = field(default_factory=dict)
    """Where in the graph the embedding, the neurons and the attention are."""
    source_digest: str | None = None
    """Stands for the code of a user's model that grokfilm trained."""
    is_coarse: bool = False
    """The module itself computed in 16 bits. Its graph computes in 32, so the two differ a little."""

    @classmethod
    def from_json(cls, entry: Mapping[str, Any]) -> "StoredNetwork":
        entry = {**entry, "architecture": Architecture(**entry["architecture"])}
        return cls(**entry)


LOG_ONLY = StoredNetwork("log")
