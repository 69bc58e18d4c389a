from pathlib import Path

import pytest

nbclient = pytest.importorskip("nbclient")
nbformat = pytest.importorskip("nbformat")

LESSONS = Path(__file__).parents[1] / "lessons"


def test_the_lstm_lesson_runs_and_its_new_cell_passes_and_trains():
    notebook = nbformat.read(LESSONS / "05-lstm-against-gru.ipynb", as_version=4)
    nbclient.NotebookClient(notebook).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert not [output for output in outputs if output.get("name") == "stderr"]
    assert sum("image/png" in output.get("data", {}) for output in outputs) == 4
    check, trained = (output.data["text/plain"] for output in outputs[-2:])
    assert check.startswith("Passed")
    assert trained.startswith("Adder on anbn")
    assert "median  100.00%" in trained
