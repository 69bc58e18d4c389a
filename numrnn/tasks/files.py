"""Users' own files of strings."""

import os
from pathlib import Path

from numrnn.tasks.base import Task


def read_words(path: str | os.PathLike[str], task: Task) -> list[str]:
    """One string per line. Blank lines and trailing spaces are ignored."""
    try:
        lines = Path(path).read_text(encoding="utf-8-sig").split("\n")
    except UnicodeDecodeError as error:
        raise ValueError(
            f"{path} is not UTF-8 text. Save it as UTF-8, one string per line."
        ) from error
    words = [line.rstrip() for line in lines]
    for number, word in enumerate(words, 1):
        if complaint := task.complaint(word):
            raise ValueError(f"{path}, line {number}: {complaint}")
    if not any(words):
        raise ValueError(f"{path} holds no strings. Give one per line.")
    return [word for word in words if word]
