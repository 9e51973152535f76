"""A checkpoint as a state dict that another program loads."""

import io
from pathlib import Path

from ..core.errors import UserError, check_choice
from ..core.files import remove_partials, write_bytes
from ..core.products import Result
from .run import Run

SUFFIXES = (".pt", ".pth", ".safetensors")
LAYOUTS = ("paper", "transformer-lens", "transformer-lens-4", "own")


def export(run: Run, layout: str | None, step: int | None, out: Path | None) -> Result:
    layout = layout or ("own" if run.stored else "paper")
    check_choice("layout", layout, LAYOUTS)
    if not run.checkpoints or not run.shapes:
        raise UserError(f"{run.folder} has no weights to export.")
    if run.stored and layout != "own":
        raise UserError(f"The network in {run.folder} is not the paper's. Leave out --layout {layout}.")
    step = run.steps[-1] if step is None else step
    if step not in run.checkpoints:
        nearest = min(run.steps, key=lambda stored: abs(stored - step))
        raise UserError(f"{run.folder} has no checkpoint at step {step:,}. The nearest is --step {nearest}.")
    name = f"{layout}-step{step:07d}.pth"
    path = out / name if out and out.is_dir() else out or run.folder / "exports" / name
    check_choice("file ending", path.suffix, SUFFIXES)
    content = _serialised(run, layout, step, path.suffix)
    if not path.exists():
        remove_partials(path.parent, path.name)
        write_bytes(path, content)
        return Result(path, made=True)
    if path.stat().st_size != len(content) or path.read_bytes() != content:
        raise UserError(f"{path} already exists and holds something else. Remove it, or set another --out.")
    return Result(path, made=False)


def _serialised(run: Run, layout: str, step: int, suffix: str) -> bytes:
    import safetensors.torch
    import torch

    from . import layouts
    from .networks.arrays import WEIGHTS

    converters = {
        "paper": layouts.as_paper,
        "transformer-lens": layouts.as_transformer_lens,
        "transformer-lens-4": layouts.as_transformer_lens_4,
    }
    weights = run.weights(step)
    if layout in converters:
        state = converters[layout](weights)
    else:
        if run.stored and run.stored.form == "arrays":
            weights = {name: weights[WEIGHTS + name] for name in run.shapes}
        state = {name: torch.tensor(array) for name, array in (run.network.buffers | weights).items()}
    if suffix == ".safetensors":
        return safetensors.torch.save(state)
    torch.save(state, buffer := io.BytesIO())
    return buffer.getvalue()
