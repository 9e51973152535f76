"""Times a hundred runs in one figure, and the example notebook. Run: python benchmarks/many_runs.py"""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbclient import NotebookClient
from timing import command, seconds, table

from grokfilm import api

NOTEBOOK = Path(__file__).parents[1] / "examples" / "grokfast.ipynb"
# Small, since the figure's cost depends on the number of runs and checkpoints, and not on the network.
SMALL = {"modulus": 23, "d_model": 32, "neurons": 64, "steps": 300, "checkpoint_every": 10}


def hundred_runs(folder: Path) -> Iterator[list[str]]:
    decays, rates = (0, 0.3, 1, 2, 3), (1e-3, 3e-3, 1e-2, 3e-2)
    api.sweep(folder, seed=range(5), weight_decay=decays, lr=rates, device="cpu", **SMALL)
    for work in ("100 runs in one figure", "The same with nothing to do"):
        yield [work, f"{command('figure', folder, 'test-accuracy').seconds:.1f} s", ""]
    yield ["All their figures and the table", f"{command('figure', folder).seconds:.1f} s", ""]
    yield [
        "Their phase diagram, from Python",
        f"{seconds(lambda: api.plot(folder, 'phase-diagram')):.1f} s",
        "",
    ]


def notebook(folder: Path) -> list[str]:
    client = NotebookClient(
        nbformat.read(NOTEBOOK, 4), timeout=1800, resources={"metadata": {"path": folder}}
    )
    return ["The Grokfast notebook", f"{seconds(client.execute):.0f} s", "under 300 s"]


def main() -> None:
    with TemporaryDirectory() as folder:
        table(["Work", "Time", "Goal"], [*hundred_runs(Path(folder, "sweep")), notebook(Path(folder))])


if __name__ == "__main__":
    main()
