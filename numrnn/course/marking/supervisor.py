"""Running a notebook in a process of its own, and getting past whatever does not end.

A *step* is a top-level statement or a check. Code can ignore an interrupt, so a step that goes on
too long is killed with its process, and the notebook starts again without that step.
"""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pooch

from numrnn.course.marking import processes

GIGABYTES = 2
TICK = 0.1  # seconds between looks at the process
KERNEL = "from numrnn.course.marking.kernel import main; main()"


@dataclass(frozen=True)
class Outcome:
    """The exercises that are right, those that the notebook checks itself, and what went wrong."""

    right: list[str]
    checked: list[str]
    notes: list[str]


class Stopped(Exception):
    """Its arguments are a step, as ``(place, name)``, and what became of it."""


def run(cells: list[str], exercises: list[str], seconds: float) -> Outcome:
    """Run the cells. Answers to ``exercises`` are checked even where the cells do not do so."""
    stopped: dict[tuple[str, str], str] = {}
    while True:
        job = {"cells": cells, "exercises": exercises, "skip": [*stopped], "marker": os.getpid()}
        try:
            with _kernel(job) as (process, folder):
                result = _watch(process, folder, seconds)
        except Stopped as stop:
            step, fate = stop.args
            stopped[step] = f"{step[1]} {fate}"
        else:
            notes = dict.fromkeys([*stopped.values(), *result["notes"]])
            return Outcome(result["right"], result["checked"], list(notes))


@contextlib.contextmanager
def _kernel(job: dict[str, Any]) -> Iterator[tuple[subprocess.Popen[bytes], Path]]:
    """A process that does the job, and the temporary folder that holds all its files."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        work = folder / "home" / "work"
        work.mkdir(parents=True)
        (folder / "job").write_text(json.dumps(job))
        (folder / "log").touch()
        with (folder / "errors").open("wb") as errors:
            process = subprocess.Popen(
                [sys.executable, "-c", KERNEL, name],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=errors,
                cwd=work,
                env=_environment(home=work.parent),
                start_new_session=True,
            )
        try:
            yield process, folder
        finally:
            processes.end(process.pid)
            process.wait()


def _environment(home: Path) -> dict[str, str]:
    """The same for every notebook, with this very numrnn, and folders that no other one sees."""
    import matplotlib  # which is slow to import

    private = ["HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP", "IPYTHONDIR"]
    threads = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"]
    return {
        **os.environ,
        **dict.fromkeys(private, str(home)),
        **dict.fromkeys(threads, "1"),  # more would change the rounding, and the time counted
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "PYTHONIOENCODING": "utf-8",
        "MPLBACKEND": "agg",
        # These caches are slow to fill, so they stay outside the new home.
        "MPLCONFIGDIR": matplotlib.get_cachedir(),
        "NUMRNN_DATA": os.path.abspath(os.environ.get("NUMRNN_DATA") or pooch.os_cache("numrnn")),
    }


def _watch(process: subprocess.Popen[bytes], folder: Path, seconds: float) -> dict[str, Any]:
    """The kernel's result. Raises Stopped if a step has to be left out."""
    step = None
    used: dict[tuple[str, str], float] = defaultdict(float)
    taken: dict[tuple[str, str], int] = defaultdict(int)
    worked, ram = 0.0, 0
    unfinished = b""
    with (folder / "log").open("rb") as log:
        while True:
            time.sleep(TICK)
            dead = process.poll() is not None
            *lines, unfinished = (unfinished + log.read()).split(b"\n")
            if lines:
                news = json.loads(lines[-1])
                if "result" in news:
                    return news["result"]
                step = (news["place"], news["name"])
            if dead and step is None:
                said = (folder / "errors").read_text("utf-8", errors="replace")
                raise ChildProcessError(f"Cannot start {sys.executable} to run a notebook.\n{said}")
            if dead:
                raise Stopped(step, "killed the kernel")

            worked_before, ram_before = worked, ram
            worked, ram = processes.usage(process.pid)
            if step is None:
                continue
            # Processor time is the same on a busy machine. A step that sleeps uses the whole tick.
            used[step] += worked - worked_before if worked > worked_before else TICK
            taken[step] += ram - ram_before
            if used[step] > seconds:
                raise Stopped(step, f"stopped after {seconds:g} seconds")
            if taken[step] > GIGABYTES * 2**30:
                raise Stopped(step, f"stopped at {GIGABYTES} GB of memory")
