"""Writing files so that nothing is lost: checked beforehand, and whole or not at all."""

import csv
import errno
import os
import secrets
import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

FilePath = str | os.PathLike[str]

WAITS = [0.01 * 2**k for k in range(9)]
"""The seconds between attempts on a locked file, five in all. On Windows, virus scanners, indexers
and synchronised folders each hold a new file for a moment."""


def as_path(path: object) -> Path:
    """``path``, which has to be the name of a file or a folder."""
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"This needs the path of a file, not a {type(path).__name__}.")
    return Path(path)


def check_destination(path: FilePath, overwrite: bool = True) -> None:
    """Raise OSError now if writing to ``path`` would fail later, or would destroy a file."""
    file = as_path(path)
    if os.path.isdir(file) or not os.path.basename(path):
        raise IsADirectoryError(f"{file} is a folder. Name a file inside it.")
    if not os.path.isdir(file.parent):
        raise FileNotFoundError(
            f"Cannot write {file}: the folder {file.parent} is missing or read-only."
        )
    if os.path.exists(file) and not overwrite:
        raise FileExistsError(
            f"{file} exists. Choose another name, or use overwrite=True or --overwrite."
        )
    # Only an attempt tells: os.access knows nothing of Windows' locks and rights, or of quotas.
    with _naming(file):
        target = _target(file)
        if not os.access(target if target.exists() else target.parent, os.W_OK):
            raise PermissionError(errno.EACCES, "it is read-only, or its folder is")
        with suppress(FileNotFoundError):
            _patiently(lambda: target.open("r+b").close())
        with _beside(target) as probe:
            probe.write_bytes(b"\0")


def make_folder(path: FilePath) -> Path:
    """The folder at ``path``, made if it is missing, and checked for writing."""
    folder = as_path(path)
    if os.path.isfile(folder):
        raise NotADirectoryError(f"{folder} is a file. Name a folder.")
    with _naming(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with _beside(folder / "probe") as probe:
            probe.write_bytes(b"\0")
    return folder


@contextmanager
def replacing(path: FilePath) -> Iterator[Path]:
    """Gives a path to write to, which takes the place of ``path`` once it is complete."""
    with _naming(path), _beside(target := _target(path)) as partial:
        yield partial
        _patiently(lambda: _flush(partial))
        with suppress(OSError):  # there may be no old file, or no modes on this disk
            shutil.copymode(target, partial)
        _patiently(lambda: os.replace(partial, target))


def write_text(path: FilePath, text: str) -> None:
    """Write ``text`` as UTF-8, whole or not at all."""
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="\n")


def write_csv(path: FilePath, rows: Iterable[Sequence[object]]) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""

    def defused(cell: object) -> object:
        return (
            f"'{cell}"
            if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@"))
            else cell
        )

    with (
        replacing(path) as partial,
        partial.open("w", newline="", encoding="utf-8", errors="backslashreplace") as file,
    ):
        csv.writer(file, lineterminator="\n").writerows([*map(defused, row)] for row in rows)


def discard(path: FilePath) -> None:
    """Delete a file that is no longer needed. One that will not go is no reason to stop."""
    with suppress(OSError):
        if os.path.exists(path):
            _patiently(Path(path).unlink)


def _target(path: FilePath) -> Path:
    """The file that is to be replaced: a link stays a link, and a device stays a device."""
    if os.path.exists(path) and not os.path.isfile(path):
        raise OSError("it is not an ordinary file")
    return Path(os.path.realpath(path))


@contextmanager
def _beside(target: Path) -> Iterator[Path]:
    """A name for a passing file on the same disk, short enough even if the target's is long."""
    partial = target.with_name(f"{target.name[:40]}.{secrets.token_hex(4)}.partial")
    try:
        yield partial
    finally:
        discard(partial)


@contextmanager
def _naming(path: FilePath) -> Iterator[None]:
    """The system's errors name a passing file, or none. These name the user's."""
    try:
        yield
    except OSError as error:
        named = type(error)(f"Cannot write {os.fspath(path)}: {error.strerror or error}.")
        named.errno = error.errno
        raise named from error


def _flush(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def _patiently(action: Callable[[], object]) -> None:
    """Do ``action``, and try again for a while if another program holds the file."""
    for wait in [*WAITS, None]:
        try:
            action()
            return
        except OSError as error:
            is_locked = isinstance(error, PermissionError) or error.errno == errno.EBUSY
            if wait is None or not is_locked:
                raise
            time.sleep(wait)
