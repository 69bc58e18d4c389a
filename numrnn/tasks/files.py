"""Users' own files."""

import os
from collections.abc import Iterator

from numrnn.tasks.base import Task

FilePath = str | os.PathLike[str]
CHARACTERS_PER_CHUNK = 2**22


def read_chunks(path: FilePath, encoding: str | None = None) -> Iterator[str]:
    """A text file piece by piece, with no byte-order mark and with every line end as ``\\n``."""
    encoding = encoding or "utf-8"
    advice = "Name its encoding with --encoding or encoding=, such as cp1252 or utf-16."
    try:
        with open(path, encoding=encoding) as file:
            chunk = file.read(CHARACTERS_PER_CHUNK).removeprefix("\ufeff")
            while chunk:
                if "\0" in chunk:  # UTF-16 without its mark, or no text at all
                    raise UnicodeError
                yield chunk
                chunk = file.read(CHARACTERS_PER_CHUNK)
    except UnicodeError as error:
        raise ValueError(f"{path} is not {encoding.upper()} text. {advice}") from error
    except LookupError as error:
        raise ValueError(f"Unknown encoding {encoding!r} for {path}. {advice}") from error


def read_words(path: FilePath, task: Task, encoding: str | None = None) -> list[str]:
    """One string per line. Blank lines and trailing spaces are ignored."""
    words = [line.rstrip() for line in "".join(read_chunks(path, encoding)).split("\n")]
    for number, word in enumerate(words, 1):
        if complaint := task.complaint(word):
            raise ValueError(f"{path}, line {number}: {complaint}")
    if not any(words):
        raise ValueError(f"{path} holds no strings. Give one per line.")
    return [word for word in words if word]
