"""A stored network gives what the user's module gives, and its parts are found without names."""

import shutil
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import onnx
import pytest
import torch
from other_networks import NEURONS, WIDTH, Deep, Encoder, HeadByHead, P, Quadratic, Rotary, Tied, one_hots
from torch import nn

from grokfilm import api
from grokfilm.api import UserError
from grokfilm.core.freshness import digest
from grokfilm.runs.networks.capture import capture
from grokfilm.runs.run import GRAPH, Run
from grokfilm.training.models.paper import PaperModel, initial_weights, tokens_of
from grokfilm.training.settings import Settings
from grokfilm.training.user_model import read_logits

PAIRS = torch.arange(P * P)
A, B = PAIRS // P, PAIRS % P
FORMAT_3 = Path(__file__).with_name("format_3")


@cache
def captured(kind):
    """The module, and its checkpoint as a run would read it."""
    torch.manual_seed(0)
    module = kind().eval().requires_grad_(False)
    found = capture(module, P, kind.logits)
    return module, found.network.load(found.arrays(module)), found


def close(found, expected, tolerance=1e-4):
    torch.testing.assert_close(found, expected.float(), atol=tolerance * float(expected.abs().max()), rtol=0)


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        (Quadratic, ("mlp", "one-hot", 1, (NEURONS,), "square", None, True)),
        (Tied, ("mlp", "embedded", 1, (NEURONS,), "SiLU", None, True)),
        (Deep, ("mlp", "one-hot", 2, (NEURONS, 10), "ReLU", "BatchNorm", True)),
        (Encoder, ("transformer", "embedded", 2, (NEURONS, NEURONS), "GELU", "LayerNorm", False)),
        (Rotary, ("transformer", "embedded", 1, (NEURONS,), "SiLU", "RMSNorm", False)),
    ],
)
def test_a_graph_gives_the_modules_logits_and_describes_it(kind, expected):
    module, checkpoint, found = captured(kind)
    logits = read_logits(module, A, B, P, kind.logits)
    close(checkpoint.logits(), logits)
    close(checkpoint.logits(np.array([5])), logits[5:6])
    a = found.stored.architecture
    assert (a.family, a.inputs, a.layers, a.hidden, a.activation, a.norm, a.has("readout")) == expected
    assert __file__.encode()[:20] not in found.graph


def test_the_parts_of_an_mlp_whose_batch_comes_last():
    module, checkpoint, _ = captured(Quadratic)
    neurons = module.hidden(one_hots(A, B).double()).T
    done = checkpoint.forward(inputs=[3, 1])
    close(done.neurons, neurons)
    close(done.inputs.square(), neurons[:, [3, 1]])
    close(checkpoint.embedding, module.first[:, :P].T)
    close(checkpoint.readout, module.second / NEURONS)
    # Both halves of the first layer move, so the network reads every a and b as the next number.
    shifted = checkpoint.with_embedding(lambda table: table.roll(-1, 0)).logits()
    close(shifted, Quadratic.logits(module, (A + 1) % P, (B + 1) % P))


def test_the_parts_of_a_transformer_whose_tokens_come_first():
    module, checkpoint, found = captured(Encoder)
    seen = {}
    layers = module.encoder.layers
    with (
        layers[1].linear1.register_forward_hook(lambda _, x, y: seen.update(inputs=y)),
        layers[0].register_forward_pre_hook(lambda _, x: seen.update(stream=x[0])),
    ):
        Encoder.logits(module, A, B)
    stream = seen["stream"]
    attention = layers[0].self_attn(stream, stream, stream, average_attn_weights=False)[1][:, :, -1]
    close(checkpoint.neuron_inputs(), seen["inputs"][-1])
    close(checkpoint.attention(), attention.permute(1, 2, 0))
    close(checkpoint.embedding, module.tokens.weight[2:])
    assert (found.stored.architecture.tokens, found.stored.architecture.heads) == (4, 2)


def test_heads_that_are_computed_one_at_a_time_make_one_layer():
    module, checkpoint, found = captured(HeadByHead)
    module(tokens_of(PAIRS, P))
    close(checkpoint.attention(), torch.stack(module.patterns[:3])[:, :, -1].mT)
    assert (found.stored.architecture.layers, found.stored.architecture.heads) == (2, 3)


def test_a_changed_embedding_leaves_a_tied_output_layer_alone():
    module, checkpoint, _ = captured(Tied)
    vectors = module.embed(torch.stack([A, B], 1))
    close(checkpoint.with_embedding(lambda table: 2 * table).logits(), module.from_vectors(2 * vectors))


@pytest.mark.parametrize(("a", "b"), [(3, 7), (4, 4)])
def test_gradients_by_differences_equal_autograds(a, b):
    module, checkpoint, _ = captured(Tied)
    vectors = module.embed(torch.tensor([[a, b]])).requires_grad_()
    module.from_vectors(vectors)[0, 5].backward()
    close(checkpoint.embedding_gradients(a, b, 5), vectors.grad[0], 5e-3)


def test_the_layer_of_neurons_can_be_chosen_and_a_wrong_choice_lists_them():
    module = Deep().eval().requires_grad_(False)
    found = capture(module, P, Deep.logits, embedding="net.0", neurons="net.2")
    close(found.network.load(found.arrays(module)).forward().neurons, module.net[:3](one_hots(A, B).float()))
    assert not found.stored.architecture.has("readout")
    with pytest.raises(UserError, match=r"1 \(24 in net\.0\); 2 \(10 in net\.4\)"):
        capture(module, P, Deep.logits, neurons=3)


def test_the_papers_tensors_are_folded_only_if_they_compute_the_papers_model():
    class WithGelu(PaperModel):
        def neurons(self, stream):
            return nn.functional.gelu(stream @ self.W_in.T + self.b_in)

    weights = initial_weights(Settings(modulus=P, d_model=WIDTH, neurons=NEURONS))
    paper, gelu = (capture(kind(weights), P) for kind in (PaperModel, WithGelu))
    assert (paper.stored, gelu.stored.architecture.activation) == (None, "GELU")
    module = WithGelu(weights).requires_grad_(False)
    graph, folded = (each.network.load(each.arrays(module)) for each in (gelu, paper))
    close(graph.forward().outputs, module(tokens_of(PAIRS, P))[:, -1])
    close(graph.attention(), folded.attention())
    close(graph.readout, folded.readout)


def test_a_module_in_bfloat16_is_stored_in_float32():
    module = Rotary().bfloat16().eval().requires_grad_(False)
    found = capture(module, P)
    logits = found.network.load(found.arrays(module)).logits()
    module.angles = module.angles.float()
    close(logits, read_logits(module.float(), A, B, P))


OUTSIDE = nn.Linear(P, P)


@pytest.mark.parametrize(
    ("logits", "message"),
    [
        (None, r"on the tokens a, b, 13 failed with RuntimeError.*logits\(model, a, b\)"),
        (lambda m, a, b: Deep.logits(m, a, b)[:, :5], r"shape \(300, 5\), where modulus 13"),
        (lambda m, a, b: Deep.logits(m, a, b).cumsum(0), "depend on the rest of the batch"),
        (lambda m, a, b: OUTSIDE(Deep.logits(m, a, b)), "not the model's own parameters"),
        (lambda m, a, b: torch.tensor(Deep.logits(m, a, b).detach().numpy()), "Save arrays instead"),
    ],
)
def test_a_model_that_cannot_be_stored_is_refused_with_the_cure(logits, message):
    with pytest.raises(UserError, match=message):
        capture(Deep(), P, logits)


def test_a_stored_run_in_format_3_opens_whole(tmp_path):
    """Every later version must pass this with the folder unchanged."""
    run = Run.open(shutil.copytree(FORMAT_3, tmp_path / "run"))
    assert (run.method, run.marks, run.steps) == ("Warm start", ((5, "halfway"),), [0, 10])
    assert (run.architecture.hidden, run.architecture.norm) == ((NEURONS, 10), "BatchNorm")
    assert run.logged()["grad_norm"].steps.tolist() == list(range(5, 11))
    measures = api.analyse(run.folder).measures
    np.testing.assert_allclose(measures.test_loss, run.logged()["test_loss"].values[[0, -1]], rtol=1e-4)


def _custom_operator(model):
    model.graph.node[0].domain = "ai.onnx.contrib"


def _external_data(model):
    tensor = next(field.t for node in model.graph.node for field in node.attribute if field.HasField("t"))
    tensor.data_location = onnx.TensorProto.EXTERNAL
    tensor.external_data.add(key="location", value="run.json")


@pytest.mark.parametrize(
    ("change", "message"), [(_custom_operator, "custom operator"), (_external_data, "another file")]
)
def test_a_graph_that_is_more_than_arithmetic_is_never_run(tmp_path, change, message):
    run = Run.open(shutil.copytree(FORMAT_3, tmp_path / "run"))
    model = onnx.load(run.folder / GRAPH)
    change(model)
    content = model.SerializeToString()
    run.with_network(replace(run.stored, graph_digest=digest(content)), content).commit()
    with pytest.raises(UserError, match=message):
        api.analyse(run.folder)
