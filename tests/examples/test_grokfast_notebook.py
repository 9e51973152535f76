"""The worked example runs from top to bottom in a real kernel, at a smaller size."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient

NOTEBOOK = Path(__file__).parents[2] / "examples" / "grokfast.ipynb"


def test_the_notebook_ends_with_the_figure_the_table_and_a_clip(tmp_path):
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    (sizes,) = [cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", ())]
    sizes.source += '\nSEEDS, STEPS, QUALITY = 2, 150, "draft"'
    NotebookClient(notebook, timeout=900, resources={"metadata": {"path": tmp_path}}).execute()

    def shown(cell, kind):
        return [output.data[kind] for output in cell.outputs if kind in output.get("data", {})]

    *_, own_axes, figure, table, clip = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert len(shown(own_axes, "image/png")) == len(shown(figure, "image/png")) == 1
    assert "AdamW (2 seeds) and Grokfast (2 seeds)" in shown(figure, "text/html")[-1]
    assert "<td>Grokfast" in shown(table, "text/html")[-1]
    assert "<video" in shown(clip, "text/html")[-1]
    written = {path.name for path in (tmp_path / "output" / "grokfast" / "figures").iterdir()}
    assert {"methods.pdf", "grad-norm.pdf", "results.tex", "results.csv"} <= written
