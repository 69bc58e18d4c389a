"""What the commands share in showing results."""

import io
import json
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from numrnn._support.files import FilePath


def keep_letters() -> None:
    """Write UTF-8 to files and pipes, where Python would use a code page that lacks letters."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def show(args: Namespace, for_people: object, for_programs: Any) -> None:
    """Print the one or, under --json, the other."""
    print(json.dumps(for_programs) if args.json else for_people, flush=True)


def picture_of(model: str) -> str:
    """The usual name for a model's picture. Only .npz is dropped: in lr0.1, .1 is no suffix."""
    return (model[:-4] if Path(model).suffix.lower() == ".npz" else model) + ".png"


def check_apart(option: str, out: FilePath, *others: FilePath | None) -> None:
    """Check that the output would not replace one of the command's other files."""
    for other in filter(None, others):
        if os.path.normcase(os.path.realpath(other)) == os.path.normcase(os.path.realpath(out)):
            raise ValueError(f"{option} would replace {other}. They must be different files.")


def write_each(writers: Mapping[str, Callable[[str], object]]) -> list[str]:
    """Write every file that can be written, and return what went wrong with the others."""
    failures = []
    for path, write in writers.items():
        try:
            write(path)
        except OSError as error:
            failures.append(str(error))
        else:
            print(f"Wrote {path}", file=sys.stderr)
    return failures
