from pathlib import Path

import nbformat
from nbclient import NotebookClient

NOTEBOOK = Path(__file__).parents[1] / "examples" / "new_rule.ipynb"


def test_the_notebook_runs_to_a_certificate(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    NotebookClient(notebook, startup_timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [
        output.data["text/plain"]
        for cell in notebook.cells
        for output in cell.get("outputs", ())
        if "data" in output
    ]
    assert "improper" in shown[0] and shown[-1].startswith("PASS")
