"""Models on disk: one ``.npz`` with a JSON header and an array for each parameter."""

import json
import os
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from numrnn.arrays import Named
from numrnn.cells import Cell, cell_name, get_cell
from numrnn.model import Model
from numrnn.tasks import Task, Text, generated_task, task_name

FORMAT_VERSION = 1
HEADER = "numrnn"
TRAINING = "training/"
"""What the names of a checkpoint's further arrays begin with."""
_SIZES = ("inputs", "hidden", "outputs", "layers", "loss")


def check_destination(path: str | os.PathLike[str], overwrite: bool = True) -> None:
    """Raise OSError now if writing to ``path`` would fail later, or would destroy a file."""
    path = Path(path)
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


def save(model: Model, path: str | os.PathLike[str], overwrite: bool = False) -> None:
    """Write ``model`` to exactly ``path``."""
    check_destination(path, overwrite)
    model.stacked_params()  # checks the names and shapes
    write_archive(path, describe(model), model.params)


def describe(model: Model) -> dict[str, Any]:
    """The header of a model's file."""
    return {
        "version": FORMAT_VERSION,
        "cell": cell_name(model.cell),
        "task": None if model.task is None else task_name(model.task),
        "is_text": isinstance(model.task, Text),
        "alphabet": model.alphabet,
        "own": [part for part in ("cell", "task") if _is_users(getattr(model, part))],
        "seeds": model.seeds if model.is_ensemble else None,
        "seed": None if model.is_ensemble else model.seeds[0],
        "data_seed": model.data_seed,
        "memory": model.memory and str(model.memory),
        "dtype": model.dtype.name,
        **{name: getattr(model, name) for name in _SIZES},
    }


def load(
    path: str | os.PathLike[str],
    cell: Cell | type[Cell] | None = None,
    task: Task | type[Task] | None = None,
) -> Model:
    """Read a saved model. A file holds no code, so pass any ``cell`` or ``task`` of your own."""
    header, params = read_archive(path)
    try:
        for part, given in {"cell": cell, "task": task}.items():
            if part in header["own"] and given is None:
                raise ValueError(
                    f"it needs its own {part}, {header[part]}. Pass that to nr.load as {part}=."
                )
        if (
            params["b_out"].shape[-1] != header["outputs"]
            or params["W_out"].shape[-1] != header["hidden"]
        ):
            raise ValueError("its header does not match its arrays.")
        model = Model(
            get_cell(cell or header["cell"]),
            task=task or _task_in(header),
            **{name: header[name] for name in (*_SIZES, "memory", "dtype", "seed", "seeds")},
        )
        if cell_name(model.cell) != header["cell"] or header["alphabet"] not in (
            None,
            model.alphabet,
        ):
            raise ValueError(
                f"it has the cell {header['cell']} and the alphabet {header['alphabet']!r}."
            )
        model.data_seed = header["data_seed"]
        model.params = {name: p for name, p in params.items() if not name.startswith(TRAINING)}
        model.stacked_params()  # checks the names and shapes
    except (KeyError, TypeError, IndexError) as error:
        raise ValueError(f"Cannot load {path}: it is damaged ({error!r}).") from error
    except ValueError as error:
        raise ValueError(f"Cannot load {path}: {error}") from error
    return model


def write_archive(path: str | os.PathLike[str], header: Mapping[str, Any], arrays: Named) -> None:
    """Write beside ``path`` and then rename, so that it is never left half-written."""
    partial = Path(f"{os.fspath(path)}.{os.getpid()}.partial")
    contents: dict[str, Any] = {HEADER: np.array(json.dumps(header)), **arrays}
    try:
        with partial.open("wb") as file:
            np.savez(file, **contents)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def read_archive(path: str | os.PathLike[str]) -> tuple[dict[str, Any], Named]:
    """The header and the arrays of a file that :func:`write_archive` wrote."""
    with open(path, "rb") as file:
        try:
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
                arrays = dict(archive)
            header = json.loads(str(arrays.pop(HEADER)))
            is_newer = header["version"] > FORMAT_VERSION
        except (zipfile.BadZipFile, KeyError, TypeError, ValueError, EOFError, OSError) as error:
            raise ValueError(
                f"{path} is not a numrnn model, or is damaged or cut short."
            ) from error
    if is_newer:
        raise ValueError(
            f"{path} has format {header['version']}, "
            f"and this numrnn reads up to {FORMAT_VERSION}. Upgrade numrnn."
        )
    return header, arrays


def _task_in(header: Mapping[str, Any]) -> Task | None:
    """Never a corpus or a file, so that loading reads and downloads nothing else."""
    if header["is_text"]:
        return Text(header["task"], header["alphabet"])
    return header["task"] and generated_task(header["task"])


def _is_users(thing: object) -> bool:
    return thing is not None and not type(thing).__module__.startswith("numrnn.")
