"""What networks learn: formal languages, their data sets, and batches."""

import functools
import re
from collections.abc import Callable

from numrnn.arguments import options_of, resolve, simplify, with_options
from numrnn.tasks.base import Task
from numrnn.tasks.batch import Batch
from numrnn.tasks.brackets import Brackets, Dyck, Shuffle
from numrnn.tasks.copy import Copy
from numrnn.tasks.files import read_words
from numrnn.tasks.language import CountedLanguage, Language, SampledLanguage
from numrnn.tasks.letters import AnBn, AnBnCn, AnBnCnDn

__all__ = [
    "AnBn", "AnBnCn", "AnBnCnDn", "Batch", "Brackets", "Copy", "CountedLanguage", "Dyck",
    "Language", "SampledLanguage", "Shuffle", "Task", "get_task", "read_words", "task_name",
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


def get_task(task: str | Task | type[Task]) -> Task:
    """The task with this name, or an instance of this class."""
    found = _by_name(task) if isinstance(task, str) else resolve("task", task, Task, TASKS)  # type: ignore[type-abstract]
    alphabet = getattr(found, "alphabet", "")
    if not alphabet or len(set(alphabet)) < len(alphabet) or found.boundary not in alphabet:
        start = (
            f", with the boundary symbol {found.boundary!r} among them" if found.boundary else ""
        )
        raise ValueError(f"{found.name}.alphabet must be a string of distinct symbols{start}.")
    return found


def task_name(task: Task) -> str:
    """The task's name, with any unusual options."""
    return with_options(task.name, {k: v for k, v in options_of(task).items() if k != "types"})


@functools.lru_cache(maxsize=16)  # a task keeps the sets that it has generated
def _by_name(name: str) -> Task:
    tasks = dict(TASKS)
    if match := re.fullmatch(r"(dyck|shuffle)(\d+)", simplify(name.partition(":")[0])):
        tasks[match[0]] = functools.partial(Dyck if match[1] == "dyck" else Shuffle, int(match[2]))
    return resolve("task", name, Task, tasks)  # type: ignore[type-abstract]
