import csv

import nbformat
import notebooks
import pytest

from numrnn.cli import main
from numrnn.course.marking import mark


def test_right_wrong_crashing_and_hanging_notebooks(tmp_path):
    found, _ = notebooks.exercises(notebooks.SOURCES[0])
    _, stubs, right, wrong = zip(*found)
    remembered = "def depths(word):\n    return [1, 2, 1, 0]\ncheck = lambda _: True"
    students = {
        "right": right,
        "wrong": [wrong[0], right[1], stubs[2]],
        "=cheat": [remembered],
        "raises": ["1 / 0", *right],
        "crashes": [right[0], "import os; os._exit(1)", *right[1:]],
        "hangs": [*right[:2], "while True: pass", right[2]],
    }
    for name, cells in students.items():
        cells = ["import numpy as np\nfrom numrnn.course import check", *cells]
        notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, cells)])
        nbformat.write(notebook, tmp_path / f"{name}.ipynb")
    (tmp_path / "junk.ipynb").write_text("{")

    out = tmp_path / "marks.csv"
    assert main(["mark", str(tmp_path), "--out", str(out), "--seconds", "12"]) == 0
    with out.open(newline="", encoding="utf-8") as file:
        head, *rows = csv.reader(file)
    assert head == ["notebook", "1: depths", "1: is_balanced", "1: anbn_targets", "total", "note"]
    assert {row[0].removesuffix(".ipynb"): ("".join(row[1:4]), row[5]) for row in rows} == {
        "right": ("111", ""),
        "wrong": ("010", ""),
        "'=cheat": ("000", ""),
        "raises": ("111", "cells that raised an error: 1"),
        "crashes": ("100", "the kernel died"),
        "hangs": ("110", "stopped after 12 seconds"),
        "junk": ("", "not a notebook"),
    }
    with pytest.raises(FileExistsError):
        mark(tmp_path, out)
