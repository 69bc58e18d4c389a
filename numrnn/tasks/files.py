"""Users' own files."""

from collections.abc import Iterator

from numrnn._support.files import FilePath, as_path
from numrnn.tasks.base import Task, abbreviate
from numrnn.tasks.language import Language

CHARACTERS_PER_CHUNK = 2**22


def read_chunks(path: FilePath, encoding: str | None = None) -> Iterator[str]:
    """A text file piece by piece, with every line end as ``\\n``.

    A byte-order mark and the line ends at the very end are left out, since editors differ in them.
    """
    encoding = encoding or "utf-8"
    advice = "Name its encoding with --encoding or encoding=, such as cp1252 or utf-16."
    try:
        with as_path(path).open(encoding=encoding) as file:
            chunk = file.read(CHARACTERS_PER_CHUNK + 1).removeprefix("\ufeff")
            line_ends = ""
            while chunk:
                if "\0" in chunk:  # UTF-16 without its mark, or no text at all
                    raise UnicodeError
                if text := chunk.rstrip("\n"):
                    yield line_ends + text
                    line_ends = ""
                line_ends += chunk[len(text) :]
                chunk = file.read(CHARACTERS_PER_CHUNK)
    except UnicodeError as error:
        raise ValueError(f"{path} is not {encoding.upper()} text. {advice}") from error
    except LookupError as error:
        raise ValueError(f"Unknown encoding {encoding!r} for {path}. {advice}") from error


def read_words(
    path: FilePath, task: Task, encoding: str | None = None, only_words: bool = False
) -> list[str]:
    """One string per line. Blank lines and trailing spaces are ignored.

    With ``only_words``, each has to be in the language, as strings to train on do.
    """
    lines = "".join(read_chunks(path, encoding)).split("\n")
    numbered = {number: word for number, line in enumerate(lines, 1) if (word := line.rstrip())}
    if not numbered:
        raise ValueError(f"{path} holds no strings. Give one per line.")
    for number, word in numbered.items():
        if complaint := task.complaint(word):
            raise ValueError(f"{path}, line {number}: {complaint}")
    words = list(numbered.values())
    if only_words and isinstance(task, Language) and not (inside := task.contains(words)).all():
        number = list(numbered)[inside.argmin()]
        raise ValueError(
            f"{path}, line {number}: {abbreviate(numbered[number])} is not a word of {task.name}. "
            "Remove it, or choose the language that it belongs to."
        )
    return words
