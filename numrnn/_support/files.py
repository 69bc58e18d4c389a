"""Writing files so that nothing is lost: checked beforehand, and whole or not at all."""

import csv
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

FilePath = str | os.PathLike[str]


def as_path(path: object) -> Path:
    """``path``, which has to be the name of a file or a folder."""
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"This needs the path of a file, not a {type(path).__name__}.")
    return Path(path)


def check_destination(path: FilePath, overwrite: bool = True) -> None:
    """Raise OSError now if writing to ``path`` would fail later, or would destroy a file."""
    path = as_path(path)
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder. Name a file inside it.")
    if path.exists() and not overwrite:
        raise FileExistsError(
            f"{path} exists. Choose another name, or use overwrite=True or --overwrite."
        )
    if not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        raise FileNotFoundError(
            f"Cannot write {path}: the folder {path.parent} is missing or read-only."
        )


def make_folder(path: FilePath) -> Path:
    """The folder at ``path``, made if it is missing, and checked for writing."""
    folder = as_path(path)
    if folder.is_file():
        raise NotADirectoryError(f"{folder} is a file. Name a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    check_destination(folder / "anything")
    return folder


@contextmanager
def replacing(path: FilePath) -> Iterator[Path]:
    """Gives a path to write to, which takes the place of ``path`` once it is complete."""
    partial = Path(f"{os.fspath(path)}.{os.getpid()}.partial")
    try:
        yield partial
        with partial.open("ab") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_csv(path: FilePath, rows: Iterable[Sequence[object]]) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""

    def defused(cell: object) -> object:
        return (
            f"'{cell}"
            if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@"))
            else cell
        )

    with replacing(path) as partial, partial.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows([*map(defused, row)] for row in rows)
