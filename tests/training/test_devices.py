"""The GPU path, checked as far as can be without a GPU."""

import re
from contextlib import nullcontext
from importlib.resources import files
from types import SimpleNamespace

import pytest
import torch
import yaml
from hand_built import task_of
from torch.utils._python_dispatch import TorchDispatchMode

from grokfilm import api
from grokfilm.core.progress import SILENT
from grokfilm.runs import launch
from grokfilm.runs.resuming import read_state
from grokfilm.runs.run import Run
from grokfilm.training import devices
from grokfilm.training.fast.gpu import GpuTrainer
from grokfilm.training.models.building import build_model
from grokfilm.training.module_trainer import ModuleTrainer
from grokfilm.training.settings import Settings

TINY = {"modulus": 11, "d_model": 8, "neurons": 8, "lr": 0.01}
# These add into shared places, which a GPU does in a different order each time.
UNREPEATABLE = re.compile(r"index_add|scatter_add|index_put|scatter_reduce")


class Operations(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.names = set()

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        self.names.add(operation.name().removeprefix("aten::"))
        return operation(*args, **(kwargs or {}))


def operations_of(settings):
    task, model = task_of(settings), None if settings.is_papers_model else build_model(settings)
    with Operations() as seen:
        trainer = (
            ModuleTrainer(settings, task, model, "cpu") if model else GpuTrainer([(settings, task)], "cpu")
        )
        trainer.update()
        torch.stack([trainer.objective()], 1).tolist()
        trainer.test_scores()
        trainer.restore(1, trainer.states())
    return {name for name in seen.names if not name.startswith("profiler")}


@pytest.fixture(scope="module")
def runs_on():
    """From the table of kernels that torch itself is built from."""
    text = (files("torchgen") / "packaged/ATen/native/native_functions.yaml").read_text(encoding="utf-8")
    entries = {entry["func"].partition("(")[0]: entry for entry in yaml.load(text, yaml.CSafeLoader)}

    def has_kernel(name, backend):
        entry = entries[name]
        keys = {key.strip() for keys in entry.get("dispatch", {}) for key in keys.split(",")}
        if backend in keys or any(key.startswith("Composite") for key in keys):
            return True
        if "ufunc_inner_loop" in entry and backend in ("CPU", "CUDA"):
            return True
        if "structured_delegate" in entry:
            return has_kernel(entry["structured_delegate"], backend)
        # With no table of its own, it is written in terms of other operations.
        return not keys and not entry.get("structured")

    assert has_kernel("mm", "MPS") and has_kernel("take", "CUDA") and not has_kernel("take", "MPS")
    return has_kernel


@pytest.mark.parametrize("backend", ["MPS", "CUDA"])
@pytest.mark.parametrize(
    "change",
    [
        {},
        {"batch_size": 8, "loss": "squared-error", "precision": "bfloat16"},
        {"layers": 2, "layer_norm": True, "activation": "gelu"},
        {"model": "mlp", "activation": "silu"},
        {"model": "mlp", "activation": "quadratic"},
    ],
)
def test_every_operation_has_a_kernel(runs_on, change, backend):
    names = operations_of(Settings(**TINY, **change))
    assert "_fused_adamw_" in names
    assert [name for name in names if not runs_on(name, backend)] == []
    assert [name for name in names if UNREPEATABLE.search(name)] == []


@pytest.fixture
def recorded(monkeypatch):
    """Makes a trainer on the CPU use a stand-in for a CUDA graph, which replays the very operations."""

    class Graph(TorchDispatchMode):
        def __init__(self):
            super().__init__()
            self.calls = []

        def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
            result = operation(*args, **(kwargs or {}))
            if not operation.name().startswith("profiler"):
                self.calls.append((operation, args, kwargs or {}, result))
            return result

        @torch.no_grad()
        def replay(self):
            for operation, args, kwargs, held in self.calls:
                assert "_local_scalar_dense" not in operation.name(), "A graph cannot read a number back."
                result = operation(*args, **kwargs)
                for old, new in zip(*map(torch.utils._pytree.tree_leaves, (held, result)), strict=True):
                    if new is not None and old.data_ptr() != new.data_ptr():
                        old.data.copy_(new)

    stream = SimpleNamespace(wait_stream=lambda other: None)
    stand_ins = {"CUDAGraph": Graph, "Stream": lambda: stream, "current_stream": lambda: stream}
    stand_ins |= {"device": nullcontext, "stream": nullcontext, "graph": lambda graph, stream: graph}
    for name, stand_in in stand_ins.items():
        monkeypatch.setattr(torch.cuda, name, stand_in)

    def make(runs):
        trainer = GpuTrainer(runs, "cpu")
        trainer._graph = trainer._record()
        return trainer

    return make


@pytest.mark.parametrize("batch_size", [None, 8])
def test_replaying_one_recorded_step_trains_and_resumes(recorded, batch_size):
    runs = [(s, task_of(s)) for s in (Settings(**TINY, seed=seed, batch_size=batch_size) for seed in (0, 1))]
    plain, replayed, resumed = GpuTrainer(runs, "cpu"), recorded(runs), recorded(runs)
    for step in range(14):
        if step == 7:
            resumed.restore(step, replayed.states())
        for trainer in (plain, replayed, resumed):
            trainer.update()
    torch.testing.assert_close(replayed.states(), plain.states())
    torch.testing.assert_close(replayed.objective(), plain.objective())
    torch.testing.assert_close(resumed.states(), replayed.states(), atol=0, rtol=0)


@pytest.fixture
def pretend_gpu(monkeypatch):
    """An `mps` that is the GPU trainer on the CPU, with a fault if one is given."""

    def install(fault=None):
        def make_trainer(runs, model, device):
            trainer = real(runs, model, "cpu") if device == "cpu" else GpuTrainer(runs, "cpu")
            if fault and device != "cpu":
                fault(trainer)
            return trainer

        monkeypatch.setattr(devices, "gpus", lambda: ["mps"])
        monkeypatch.setattr(devices, "make_trainer", make_trainer)
        monkeypatch.setattr(launch, "make_trainer", make_trainer)

    real = devices.make_trainer
    return install


def no_kernel(trainer):
    raise RuntimeError("CUDA error: no kernel image is available.\nMore advice.")


def wrong_numbers(trainer):
    trainer.weights["W_U"].data.mul_(1.2)


def no_update(trainer):
    trainer.optimiser.step = lambda: None


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        (None, None),
        (no_kernel, "no kernel image is available"),
        (wrong_numbers, "differs"),
        (no_update, "update"),
    ],
)
def test_auto_takes_a_gpu_only_if_a_step_there_agrees(pretend_gpu, fault, said):
    pretend_gpu(fault)
    settings, notes = Settings(**TINY), []
    assert devices.pick_device("auto", settings, task_of(settings), None, notes.append) == (
        "cpu" if fault else "mps"
    )
    assert [said in note for note in notes] == ([True] if fault else [])
    if fault:
        with pytest.raises(api.UserError, match="Use --device cpu"):
            devices.pick_device("mps", settings, task_of(settings), None, notes.append)


def test_a_sweep_trains_its_seeds_together_on_a_gpu(tmp_path, pretend_gpu, monkeypatch):
    sizes = []
    pretend_gpu(lambda trainer: sizes.append(len(trainer.runs)))
    monkeypatch.setitem(
        api.sweep.__globals__,
        "work_locally",
        lambda work, jobs, _: ([(j, work(j, SILENT))] for j in jobs),
    )
    asked = TINY | {"checkpoint_every": 20, "lr": 1}
    api.sweep(tmp_path, **asked, seed="0-2", steps=20)
    done = api.sweep(tmp_path, steps=40, weight_decay=[1, 100], method="=mine")
    assert sizes.count(3) == 3
    assert [trial.status for trial in done.trials] == ["done"] * 3 + ["failed"] * 3
    assert "'=mine" in done.table.read_text()
    for trial in done.trials[:3]:
        run = Run.open(trial.folder)
        assert (run.steps, len(run.loss_log()), run.method) == ([0, 20, 40], 41, "=mine")
        assert run.trained_with[0].startswith("mps") and trial.settings == run.settings
        alone = devices.CpuTrainer(run.settings, run.task)
        alone.restore(40, [read_state(run)])
        assert alone.objective().item() == pytest.approx(run.loss_log()[40], rel=1e-4)
