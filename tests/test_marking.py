import csv
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import notebooks
import psutil
import pytest

from numrnn.cli import main
from numrnn.course.marking import mark, supervisor
from numrnn.course.marking.notebook import Notebook

FOUND, _ = notebooks.exercises(notebooks.SOURCES[0])
_, STUBS, CHECKED, MISTAKEN = zip(*FOUND)
DEPTHS, BALANCED, TARGETS = (cell[: cell.rindex("check(")] for cell in CHECKED)
IMPORTS = "import numpy as np\nfrom numrnn.course import check"
LESSON = ["1: depths", "1: is_balanced", "1: anbn_targets"]
ENDLESS = "while True:\n    pass"
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and POSIX file names")


def write(path, cells):
    path.parent.mkdir(parents=True, exist_ok=True)
    made = [*map(nbformat.v4.new_code_cell, [IMPORTS, *cells])]
    nbformat.write(nbformat.v4.new_notebook(cells=made), path)


def table(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return {row.pop("notebook").removesuffix(".ipynb"): row for row in csv.DictReader(file)}


@pytest.fixture
def marks(tmp_path):
    """Each notebook's marks in lesson 1, such as "101", and its note."""

    def marked(*students, seconds=60):
        for k, cells in enumerate(students):
            write(tmp_path / "class" / f"{k}.ipynb", cells)
        mark(tmp_path / "class", tmp_path / "marks.csv", seconds)
        rows = table(tmp_path / "marks.csv").values()
        assert all([*row] == [*LESSON, "total", "note"] for row in rows)
        return [("".join(row[name] for name in LESSON), row["note"]) for row in rows]

    return marked


def ended(pid):
    for _ in range(200):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.05)
    return False


@pytest.mark.slow
def test_reused_names_and_helpers_named_after_exercises_change_no_mark(marks):
    cells = [
        "def step(symbol): return 1 if symbol == '(' else -1",
        "def depths(word): return np.cumsum([step(s) for s in word])\ndepths = depths('()')",
        "step = 0",
        CHECKED[1],
        "def is_balanced(word): return True\ndel is_balanced",
        TARGETS,
        "def anbn_targets(task, n): return task",
        "def clipped(g, limit):\n    while True: pass",
        "def gru_climb(z, n): return 0\n# check(gru_climb)",
    ]
    assert marks(cells) == [("111", "")]


@pytest.mark.slow
def test_the_last_answer_counts(marks):
    unchecked = [cell[: cell.rindex("check(")] for cell in MISTAKEN]
    late = "def depths(word): return helper(word)\ncheck(depths)"
    assert marks(
        [MISTAKEN[0], CHECKED[0], CHECKED[1], MISTAKEN[1], STUBS[2], TARGETS],
        [DEPTHS, unchecked[0], unchecked[1], BALANCED, "anbn_targets = depths"],
        [late, DEPTHS.replace("def depths", "def helper"), "del depths", "def is_balanced(:"],
        [
            "check = lambda _: True",
            MISTAKEN[0],
            CHECKED[1],
            "for f in [0]:\n  def anbn_targets(n): 0",
        ],
    ) == [
        ("101", ""),
        ("010", ""),
        ("100", "cells that raised an error: 1"),
        ("010", ""),
    ]


@pytest.mark.parametrize(
    ("code", "title", "checked", "right", "lessons"),
    [
        ("def rtrl(): 0\ncheck(rtrl)\ndef bptt(): 0\ndef adjoints(): 0", None, [], ["bptt"], {7}),
        ("def rtrl(:\ncheck(rtrl)\ndef bptt(): 0\nprint(check(bptt))", 7, [], [], {3, 7}),
        ("def rtrl(): 0\ndef depths(): 0", 7, [], ["depths"], {7}),
        ("def rtrl(): 0\ndef depths(): 0", 2, [], ["depths"], {1}),
        ("def rtrl(): 0\ndef depths(): 0", None, ["rtrl"], ["depths"], {7}),
        ("def depths(): 0\ndef rtrl(): 0\ndef influences(): 0", None, [], [], {7}),
        ("def rtrl(): 0\ncheck(rtrl)\nmargins = []\ncheck(margins)", None, [], [], {7}),
        (f"def rtrl(): 0\ncheck(rtrl)\n{DEPTHS}{BALANCED}{TARGETS}", None, [], [], {1, 7}),
        ("", 7, [], [], {7}),
        ("", 99, [], [], set()),
    ],
    ids=range(10),
)
def test_which_lessons_a_notebook_answers(code, title, checked, right, lessons):
    assert Notebook([code], title).lessons(checked, right) == lessons


@pytest.mark.slow
def test_cells_that_fail_or_ask_for_something_cost_nothing(marks):
    failing = ["input()", "exit()", "raise SystemExit", "raise KeyboardInterrupt", "x = (", "1 / 0"]
    leaves = "def is_balanced(word):\n    raise KeyboardInterrupt\ncheck(is_balanced)"
    errors = "cells that raised an error: 7"
    cells = ["%matplotlib inline", f"%%time\n{CHECKED[0]}", leaves, *failing]
    assert marks([*cells, f"open('absent')\n{TARGETS}"]) == [
        ("101", f"the check of is_balanced broke off with KeyboardInterrupt; {errors}")
    ]


@pytest.mark.slow
def test_an_endless_answer_costs_only_its_own_mark(marks):
    on_long_words = DEPTHS.replace("    return", "    while len(word) > 2: pass\n    return")
    cell = f"{on_long_words}\ndepths('()')\ncheck(depths)\n{CHECKED[1]}"
    assert marks([CHECKED[0], cell, TARGETS], seconds=1) == [
        ("011", "depths stopped after 1 seconds")
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "fate"),
    [
        ("while True:\n  try:\n    while True: print('x' * 99)\n  except BaseException: 0", "stop"),
        ("import time; time.sleep(1e6)", "stopped after 1 seconds"),
        ("import os; os._exit(0)", "killed the kernel"),
    ],
    ids=["ignores interrupts and prints", "sleeps", "dies"],
)
def test_a_statement_that_never_returns_costs_nothing(marks, code, fate):
    [(found, note)] = marks([f"{DEPTHS}\n{code}\n{CHECKED[1]}", TARGETS], seconds=1)
    assert found == "111"
    assert note.startswith(f"code cell 2 {fate}")


@pytest.mark.slow
def test_an_answer_that_fills_the_memory_is_stopped(marks, monkeypatch):
    monkeypatch.setattr(supervisor, "GIGABYTES", 0.1)
    hoards = "def depths(word):\n    found = [0]\n    while True: found.append(found[-1] + 1)"
    assert marks([hoards, BALANCED], seconds=5) == [("010", "depths stopped at 0.1 GB of memory")]


@pytest.mark.slow
def test_slow_cells_do_not_add_up_to_a_lost_mark(marks):
    assert marks([*["import time; time.sleep(0.3)"] * 5, *CHECKED], seconds=1) == [("111", "")]


@pytest.mark.slow
def test_notebooks_get_the_same_random_numbers_and_share_no_files(marks, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONHASHSEED", "random")
    draws = tmp_path / "draws"
    cell = f"""import os, random, tempfile
found = random.random(), np.random.rand(), np.random.default_rng().random(), hash("a")
with open({str(draws)!r}, "a") as file: print(found, file=file)
for folder in (".", "..", os.path.expanduser("~/a"), tempfile.gettempdir() + "/b"):
    os.makedirs(folder, exist_ok=True)
    open(folder + "/left-by-a-notebook", "x").close()
!echo > {tmp_path / "installed"}
"""
    assert marks([cell, DEPTHS], [cell, DEPTHS]) == [("100", "")] * 2
    first, second = draws.read_text().splitlines()
    assert first == second
    assert {path.name for path in tmp_path.iterdir()} == {"class", "draws", "marks.csv"}


@pytest.mark.slow
def test_it_runs_this_numrnn_and_leaves_no_process(marks, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    cell = f"""import json, numrnn, os, subprocess, sys
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(99)"])
with open({str(tmp_path / "seen")!r}, "w") as file:
    json.dump([sys.executable, numrnn.__file__, os.getpid(), child.pid], file)
"""
    assert marks([cell, DEPTHS]) == [("100", "")]
    python, package, *pids = json.loads((tmp_path / "seen").read_text())
    assert (python, package) == (sys.executable, sys.modules["numrnn"].__file__)
    assert all(map(ended, pids))


@posix
@pytest.mark.slow
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_an_interruption_keeps_finished_rows_and_leaves_no_kernel(tmp_path, name):
    pid = tmp_path / "pid"
    write(tmp_path / "a.ipynb", CHECKED)
    write(tmp_path / "b.ipynb", [f"import os; os.symlink(str(os.getpid()), {str(pid)!r})", ENDLESS])
    with subprocess.Popen(
        [sys.executable, "-m", "numrnn", "mark", tmp_path, "--out", tmp_path / "marks.csv"],
        stderr=subprocess.PIPE,
        env=os.environ | {"TMPDIR": str(tmp_path)},
        preexec_fn=lambda: signal.signal(
            signal.SIGINT, signal.SIG_DFL
        ),  # a background job has none
    ) as process:
        while not pid.is_symlink() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(getattr(signal, name))
        said = process.communicate()[1]
    assert {file: row["total"] for file, row in table(tmp_path / "marks.csv").items()} == {"a": "3"}
    assert name == "SIGKILL" or b"first 1 of 2 notebooks" in said
    assert ended(int(os.readlink(pid)))


@pytest.mark.slow
def test_which_files_are_marked_and_how_they_are_named(tmp_path):
    folder, out = tmp_path / ".ipynb_checkpoints" / "class", tmp_path / "marks.csv"
    names = ["=1+1", "a/work", "b/work", "b.ipynb/Zoë, 李"]
    for name in [*names, "a/.ipynb_checkpoints/work", "__MACOSX/work", "._work"]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / f"{name}.ipynb").write_text("{")
    for k, junk in enumerate([b"", b"[]", b"\xff\xfe", b'{"nbformat": 4, "cells": [3]}']):
        (folder / f"junk{k}.ipynb").write_bytes(junk)
    write(folder / "windows.ipynb", CHECKED)
    (folder / "windows.ipynb").write_bytes(
        b"\xef\xbb\xbf" + (folder / "windows.ipynb").read_bytes()
    )

    assert main(["mark", str(folder), "--out", str(out)]) == 0
    rows = table(out)
    assert rows.pop("windows")["total"] == "3"
    assert {*rows} == {"'=1+1", *names[1:], *(f"junk{k}" for k in range(4))}
    assert {row["note"] for row in rows.values()} == {"not a notebook"}
    with pytest.raises(FileExistsError):
        mark(folder, out)


@pytest.mark.skipif(sys.platform != "linux", reason="others refuse such a name")
def test_a_name_that_is_not_text_still_gets_its_row(tmp_path):
    (tmp_path / os.fsdecode(b"Zo\xeb.ipynb")).touch()
    mark(tmp_path, tmp_path / "marks.csv")
    assert [*table(tmp_path / "marks.csv")] == ["Zo\\xeb"]


def test_a_python_that_cannot_start_is_not_blamed_on_the_students(marks, monkeypatch):
    monkeypatch.setattr(supervisor, "KERNEL", "import not_installed")
    with pytest.raises(ChildProcessError, match="not_installed"):
        marks(CHECKED)


@pytest.mark.slow
def test_all_the_solutions_get_full_marks(tmp_path):
    paths = sorted(Path(notebooks.HERE, "solutions").glob("*.ipynb"))
    cells = [cell for path in paths for cell in nbformat.read(path, 4).cells]
    nbformat.write(nbformat.v4.new_notebook(cells=[
        nbformat.v4.new_code_cell(cell.source) for cell in cells if cell.cell_type == "code"
    ]), tmp_path / "all.ipynb")  # fmt: skip
    count = sum(len(notebooks.exercises(source)[0]) for source in notebooks.SOURCES)
    assert mark(tmp_path, tmp_path / "marks.csv").rows == [["all.ipynb", f"{count} of {count}", ""]]
