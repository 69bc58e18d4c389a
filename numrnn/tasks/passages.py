"""What a user means by a text: the characters themselves, a file, or a part of the corpus."""

import os
import re

from numrnn._support.arguments import choose
from numrnn._support.files import FilePath
from numrnn.core.arrays import Array
from numrnn.tasks.corpora import CORPORA, read_text
from numrnn.tasks.text import Corpus, Text

_PART = r"(?i)train(ing)?|val|valid|validation|dev|test"
_FILE = r"(?i)\S+\.(txt|text|md|rst|csv)"


def passage(task: Text, text: FilePath, encoding: str | None = None) -> tuple[Array, int]:
    """The ids of the text's characters that are in the alphabet, and how many others it has.

    A string that reads as a name is never taken for a text of a few letters.
    """
    if isinstance(text, os.PathLike):
        return task.known([read_text(text, task, encoding)])
    if part := part_named(text):
        if not isinstance(task, Corpus):
            raise ValueError(
                f"A saved language model holds no text of its own, and so no part {part!r}. "
                "Give the text itself, or the Path of a file."
            )
        part = choose("part", part, task.ids)
        return task.ids[part], task.unseen[part]
    if isinstance(text, str):
        if text in CORPORA:
            raise ValueError(
                f"{text!r} names a corpus. Give a text, such as nr.get_task({text!r}).text('test')."
            )
        if os.path.isfile(text) or re.fullmatch(_FILE, text):
            raise ValueError(
                f"{text!r} names a file, but a string is read as the text itself. "
                f"Give pathlib.Path({text!r})."
            )
    return task.known([text])


def part_named(text: object) -> str:
    """``text`` in lower case if it is meant as the name of a part, and otherwise ""."""
    return text.lower() if isinstance(text, str) and re.fullmatch(_PART, text) else ""
