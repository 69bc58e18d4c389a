"""Marking a folder of notebooks. This runs the students' code, with the marker's own rights."""

import contextlib
import re
import tempfile
import time
from pathlib import Path
from subprocess import DEVNULL
from typing import Any

from numrnn._support.arguments import real_number
from numrnn._support.files import FilePath, check_destination, write_csv
from numrnn._support.tables import Table
from numrnn.course.checking import EXERCISES

SECONDS = 300
_DEFINITION = re.compile(r"^(?:def|class) +(\w+)|^(\w+) *=", re.MULTILINE)


def mark(
    folder: FilePath, out: FilePath, seconds: float = SECONDS, overwrite: bool = False
) -> Table:
    """Run each notebook under ``folder``, and write 1 or 0 for each exercise to the CSV ``out``.

    Each runs in its own kernel and its own empty folder, for at most ``seconds``. The checks draw
    new inputs, and ignore stored outputs.
    """
    real_number("seconds", seconds, least=1)
    check_destination(out, overwrite)
    paths = sorted(p for p in Path(folder).rglob("*.ipynb") if ".ipynb_checkpoints" not in p.parts)
    if not paths:
        raise FileNotFoundError(
            f"There are no notebooks in {folder}. Name the folder that holds them."
        )
    try:
        import nbclient  # noqa: F401
    except ImportError as error:
        raise ValueError(
            'Marking needs Jupyter. Install numrnn with the extra "lessons".'
        ) from error

    marked = {path.relative_to(folder).as_posix(): _mark(path, seconds) for path in paths}
    names = [k for k in EXERCISES if any(k in marks for marks, _ in marked.values())]
    names.sort(key=lambda name: EXERCISES[name][0])
    head = ["notebook", *(f"{EXERCISES[name][0]}: {name}" for name in names), "total", "note"]
    rows = [
        [file, *(marks.get(name, "") for name in names), sum(marks.values()), note]
        for file, (marks, note) in marked.items()
    ]
    write_csv(out, [head, *rows])
    brief = [[file, f"{sum(m.values())} of {len(m)}", note] for file, (m, note) in marked.items()]
    return Table(["notebook", "passed", "note"], brief)


def _mark(path: Path, seconds: float) -> tuple[dict[str, int], str]:
    """Each answer is checked as soon as it is defined, so a later crash takes nothing away."""
    import nbclient
    import nbformat

    try:
        cells = [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    except Exception:
        return {}, "not a notebook"
    defined = [{a or b for a, b in _DEFINITION.findall(cell)} & EXERCISES.keys() for cell in cells]
    # An exercise that was deleted from a lesson counts as wrong.
    answered = {name for cell in cells for name in re.findall(r"^(?:def|class) +(\w+)", cell, re.M)}
    lessons = {EXERCISES[name][0] for name in answered & EXERCISES.keys()}
    marks = {name: 0 for name, (lesson, _) in EXERCISES.items() if lesson in lessons}

    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell()])
    deadline = seconds
    client = nbclient.NotebookClient(
        notebook, kernel_name="python3", allow_errors=True, shutdown_kernel="immediate",
        timeout_func=lambda _: max(1, int(deadline - time.monotonic())),
    )  # fmt: skip
    client.log.disabled = True  # what goes wrong is in the notes

    def run(code: str) -> Any:
        if time.monotonic() > deadline:
            raise TimeoutError
        return client.execute_cell(nbformat.v4.new_code_cell(code), 0, store_history=False).outputs

    def check(names: set[str]) -> None:
        for name in sorted(names & marks.keys()):
            said = run(f"__import__('numrnn.course').course.check({name}, rng=None).passed")
            marks[name] = int(
                any(each.get("data", {}).get("text/plain") == "True" for each in said)
            )

    errors = 0
    with contextlib.ExitStack() as stack:
        empty = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        stack.enter_context(client.setup_kernel(cwd=empty, stdout=DEVNULL, stderr=DEVNULL))
        deadline += time.monotonic()  # the clock starts once the kernel has
        try:
            for code, names in zip(cells, defined):
                errors += any(output.output_type == "error" for output in run(code))
                check(names)
            # An answer may use a helper from further down.
            check({name for name, passed in marks.items() if not passed})
        except TimeoutError:
            return marks, f"stopped after {seconds:g} seconds"
        except nbclient.exceptions.DeadKernelError:
            return marks, "the kernel died"
    return marks, f"cells that raised an error: {errors}" * bool(errors)
