"""The process in which a notebook runs, one statement at a time, and its answers are checked."""

import ast
import contextlib
import json
import os
import random
import sys
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from IPython.core.interactiveshell import InteractiveShell

from numrnn import course
from numrnn._support.arguments import choose
from numrnn.course import checking
from numrnn.course.checking import EXERCISES, Verdict, check
from numrnn.course.marking import processes
from numrnn.course.marking.answers import Answer, Answers
from numrnn.course.marking.notebook import CHECK


class Shell(InteractiveShell):
    """IPython with no windows and no shell commands: one ``%pip`` could change everyone's marks."""

    def system(self, cmd: str) -> None:  # type: ignore[override]
        pass

    def enable_matplotlib(self, gui: str | None = None) -> tuple[None, str]:
        return None, "agg"


@dataclass(frozen=True)
class Statement:
    cell: int
    file: str
    tree: ast.stmt
    text: str


class Kernel:
    """Reports each step to ``log`` as it begins, and leaves out the steps in ``skip``."""

    def __init__(self, exercises: list[str], skip: list[list[str]], log: TextIO) -> None:
        self.shell: Any = Shell.instance()
        self.skip, self.log = skip, log
        self.step = ["", ""]  # where in the notebook it is, and its name in a note
        self.answers = Answers(exercises)
        self.checked: set[str] = set()
        self.failed_cells: set[int] = set()
        self.notes: list[str] = []

    def run(self, cells: list[str]) -> None:
        statements = [each for k, cell in enumerate(cells, 1) for each in self._parse(cell, k)]
        last_check = {
            name: k for k, each in enumerate(statements) for name in CHECK.findall(each.text)
        }
        for k, statement in enumerate(statements):
            if self._begin([str(k), f"code cell {statement.cell}"]):
                self._execute(statement)
                self.answers.notice(self.shell.user_ns)
            for name, answer in list(self.answers.items()):
                # Where the notebook is going to check an answer, that check comes first.
                if answer.right is None and last_check.get(name, k) <= k:
                    self._try(name, f"after {k}")
        # An answer may use a helper from further down.
        for name in [name for name, answer in self.answers.items() if not answer.right]:
            self._try(name, "at the end")
        right = [name for name, answer in self.answers.items() if answer.right]
        if self.failed_cells:
            self.notes.append(f"cells that raised an error: {len(self.failed_cells)}")
        self._report(result={"right": right, "checked": [*self.checked], "notes": self.notes})

    def check(self, answer: Any, *_: Any, **__: Any) -> Verdict:
        """What the notebook gets as ``check``. The inputs are the usual ones, whatever it asks."""
        if not callable(answer):
            return check(answer)
        name = choose("exercise", getattr(answer, "__name__", answer), EXERCISES)
        self.answers.notice(self.shell.user_ns)  # one statement can both define and check
        self.answers[name] = Answer(answer, checked=True)
        self.checked.add(name)
        statement = self.step
        verdict = self._try(name, f"in {statement[0]}")
        self._begin(statement)
        return verdict

    def _parse(self, cell: str, number: int) -> list[Statement]:
        if self._begin(["reading", f"code cell {number}"]):
            with self._noting_errors(number):
                code = self.shell.input_transformer_manager.transform_cell(cell)
                file = self.shell.compile.cache(code, number)  # for inspect.getsource
                lines = code.split("\n")
                return [
                    Statement(
                        number, file, tree, "\n".join(lines[tree.lineno - 1 : tree.end_lineno])
                    )
                    for tree in ast.parse(code).body
                ]
        return []

    def _execute(self, statement: Statement) -> None:
        with self._noting_errors(statement.cell):
            module = ast.Module([statement.tree], type_ignores=[])
            exec(self.shell.compile(module, statement.file, "exec"), self.shell.user_ns)

    def _try(self, name: str, place: str) -> Verdict:
        verdict = Verdict(False, f"✗ {name} gave no result.")
        if self._begin([place, name]):
            answer = self.answers[name]
            _seed_everything()  # so that the cells before it make no difference
            try:
                verdict = check(answer.code)
            except BaseException as error:  # the checker may be at fault, so the teacher is told
                self.notes.append(f"the check of {name} broke off with {type(error).__name__}")
            answer.right = bool(verdict)
        else:
            del self.answers[name]  # so as not to wait for it again at the end
        return verdict

    @contextlib.contextmanager
    def _noting_errors(self, cell: int) -> Iterator[None]:
        try:
            yield
        except BaseException:  # exit() too
            self.failed_cells.add(cell)

    def _begin(self, step: list[str]) -> bool:
        """False if the step is to be left out."""
        if step in self.skip:
            return False
        self.step = step
        self._report(place=step[0], name=step[1])
        return True

    def _report(self, **news: Any) -> None:
        self.log.write(json.dumps(news) + "\n")
        self.log.flush()


def _seed_everything() -> None:
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002
    # A generator that is given no seed, as in default_rng(), takes one from here.
    vars(np.random.bit_generator)["randbits"] = random.Random(0).getrandbits


def main() -> None:
    """Do the job in the folder that the command line names, and wait to be ended."""
    folder = Path(sys.argv.pop())
    job = json.loads((folder / "job").read_text())
    guard = threading.Thread(target=processes.end_with, args=[job["marker"]], daemon=True)
    guard.start()
    with (folder / "log").open("a") as log:
        kernel = Kernel(job["exercises"], job["skip"], log)
        course.check = checking.check = kernel.check
        os.dup2(sys.stdout.fileno(), sys.stderr.fileno())  # so that both go nowhere
        _seed_everything()
        kernel.run(job["cells"])
    guard.join()
