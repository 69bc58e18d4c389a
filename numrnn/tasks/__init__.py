"""What networks learn: formal languages, the copy task and running text."""

import functools
import os
import re
from collections.abc import Callable
from typing import TypeGuard

from numrnn.arguments import choose, options_of, resolve, simplify, with_options
from numrnn.tasks.base import Task
from numrnn.tasks.batch import Batch
from numrnn.tasks.brackets import Brackets, Dyck, Shuffle
from numrnn.tasks.copy import Copy
from numrnn.tasks.corpora import CORPORA, read_text, text_file
from numrnn.tasks.files import FilePath, read_words
from numrnn.tasks.language import CountedLanguage, Language, SampledLanguage
from numrnn.tasks.letters import AnBn, AnBnCn, AnBnCnDn
from numrnn.tasks.text import Corpus, Text

__all__ = [
    "AnBn", "AnBnCn", "AnBnCnDn", "Batch", "Brackets", "Copy", "Corpus", "CountedLanguage", "Dyck",
    "Language", "SampledLanguage", "Shuffle", "Task", "Text", "generated_task", "get_task",
    "read_text", "read_words", "task_name",
]  # fmt: skip

TASKS: dict[str, Callable[..., Task]] = {
    "dyck1": functools.partial(Dyck, 1),
    "dyck2": functools.partial(Dyck, 2),
    "shuffle2": functools.partial(Shuffle, 2),
    "shuffle6": functools.partial(Shuffle, 6),
    "anbn": AnBn,
    "anbncn": AnBnCn,
    "anbncndn": AnBnCnDn,
    "copy": Copy,
}
"""The usual tasks. ``dyckK`` and ``shuffleK`` take any other K too."""

_BRACKETS = r"(dyck|shuffle)(\d+)"


def get_task(
    task: FilePath | Task | type[Task], data: FilePath | None = None, encoding: str | None = None
) -> Task:
    """The task with this name, an instance of this class, or the text in this file.

    ``data`` is a local copy of "ptb" or "text8". ``encoding`` is that of a file, if not UTF-8.
    """
    if _is_file(task):
        if data is not None:
            raise ValueError(
                "data names a copy of ptb or text8. A file of your own is the task itself."
            )
        return text_file(task, encoding)
    if encoding is not None:
        raise ValueError("encoding applies only where the task is a file.")
    if isinstance(task, str) and simplify(task) in CORPORA:
        return CORPORA[simplify(task)](data)
    if data is not None:
        raise ValueError("data names a copy of ptb or text8, and applies to no other task.")
    found = generated_task(task) if isinstance(task, str) else resolve("task", task, Task, TASKS)  # type: ignore[type-abstract]
    alphabet = getattr(found, "alphabet", "")
    if not alphabet or len(set(alphabet)) < len(alphabet) or found.boundary not in alphabet:
        start = (
            f", with the boundary symbol {found.boundary!r} among them" if found.boundary else ""
        )
        raise ValueError(f"{found.name}.alphabet must be a string of distinct symbols{start}.")
    return found


def task_name(task: Task) -> str:
    """The task's name, with any unusual options."""
    return with_options(
        task.name, {k: v for k, v in options_of(task).items() if k not in ("types", "alphabet")}
    )


def _is_file(task: object) -> TypeGuard[FilePath]:
    """A task's name wins over a file of the same name, which can be given as ./name."""
    if not isinstance(task, str):
        return isinstance(task, os.PathLike)
    name = simplify(task.partition(":")[0])
    if name in TASKS | CORPORA or re.fullmatch(_BRACKETS, name):
        return False
    return os.path.exists(task) or bool(re.search(r"[./\\]", task))


@functools.lru_cache(maxsize=16)  # a task keeps the sets that it has generated
def generated_task(name: str) -> Task:
    """The task with this name, among those that need no data."""
    tasks = dict(TASKS)
    if match := re.fullmatch(_BRACKETS, simplify(name.partition(":")[0])):
        tasks[match[0]] = functools.partial(Dyck if match[1] == "dyck" else Shuffle, int(match[2]))
    if simplify(name.partition(":")[0]) not in tasks:
        choose("task", name, [*tasks, *CORPORA])  # raises, and lists every name
    return resolve("task", name, Task, tasks)  # type: ignore[type-abstract]
