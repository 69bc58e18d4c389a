"""Models on disk: one ``.npz`` with a JSON header and an array for each parameter."""

import json
import math
import os
import tokenize
import zipfile
import zlib
from collections.abc import Mapping
from typing import Any, BinaryIO

import numpy as np

from numrnn.arguments import whole_number
from numrnn.arrays import Named
from numrnn.cells import Cell, cell_name, get_cell
from numrnn.files import FilePath, as_path, check_destination, replacing
from numrnn.initialization import param_shapes
from numrnn.limits import check_fits, limited
from numrnn.memory import get_memory
from numrnn.model import Model
from numrnn.tasks import Task, Text, generated_task, task_name

FORMAT_VERSION = 1
HEADER = "numrnn"
TRAINING = "training/"
"""What the names of a checkpoint's further arrays begin with."""
_SIZES = ("inputs", "hidden", "outputs", "layers")
MOST_EXPANSION = 20
"""Our files are not compressed. One that someone has zipped again grows by far less than this."""
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, tokenize.TokenError, EOFError, KeyError, OSError, RuntimeError,
    SyntaxError, TypeError, ValueError,
)  # fmt: skip


def save(model: Model, path: FilePath, overwrite: bool = False) -> None:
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
        "own": [part for part in ("cell", "task") if is_users(getattr(model, part))],
        "seeds": model.seeds if model.is_ensemble else None,
        "seed": None if model.is_ensemble else model.seeds[0],
        "data_seed": model.data_seed,
        "memory": model.memory and str(model.memory),
        "dtype": model.dtype.name,
        **{name: getattr(model, name) for name in (*_SIZES, "loss")},
    }


def load(
    path: FilePath,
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
        params = {name: p for name, p in params.items() if not name.startswith(TRAINING)}
        cell = get_cell(cell or header["cell"])
        _check_shapes(header, cell, params)
        model = Model(
            cell,
            task=task or _task_in(header),
            **{
                name: header[name] for name in (*_SIZES, "loss", "memory", "dtype", "seed", "seeds")
            },
        )
        if cell_name(model.cell) != header["cell"] or header["alphabet"] not in (
            None,
            model.alphabet,
        ):
            raise ValueError(
                f"it has the cell {header['cell']} and the alphabet {header['alphabet']!r}."
            )
        model.data_seed = whole_number("data_seed", header["data_seed"], least=0)
        model.params = {name: params[name].astype(model.dtype) for name in model.shapes}
    except (AttributeError, KeyError, TypeError, IndexError) as error:
        raise ValueError(f"Cannot load {path}: it is damaged ({error!r}).") from error
    except ValueError as error:
        raise ValueError(f"Cannot load {path}: {error}") from error
    return model


def write_archive(path: FilePath, header: Mapping[str, Any], arrays: Named) -> None:
    """Write the whole file, or leave ``path`` as it was."""
    contents: dict[str, Any] = {HEADER: np.array(json.dumps(header)), **arrays}
    with replacing(path) as partial, partial.open("wb") as file:
        np.savez(file, **contents)


def read_archive(path: FilePath) -> tuple[dict[str, Any], Named]:
    """The header and the arrays of a file that :func:`write_archive` wrote."""
    with as_path(path).open("rb") as file:
        try:
            declared = _declared_bytes(file)
            if declared > MOST_EXPANSION * os.path.getsize(path) + 2**20:
                raise ValueError("it declares more than it can hold")
            check_fits(2 * declared, f"Loading {path}", "Use a machine with more.")
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:  # type: ignore[arg-type]
                arrays = dict(archive)
            header = json.loads(str(arrays.pop(HEADER)))
            is_newer = header["version"] > FORMAT_VERSION
        except _DAMAGE as error:
            raise ValueError(
                f"{path} is not a numrnn model, or is damaged or cut short."
            ) from error
    if is_newer:
        raise ValueError(
            f"{path} has format {header['version']}, "
            f"and this numrnn reads up to {FORMAT_VERSION}. Upgrade numrnn."
        )
    return header, arrays


def _declared_bytes(file: BinaryIO) -> int:
    """The size of the arrays by their own headers, which NumPy would allocate without question."""
    total = 0
    with zipfile.ZipFile(file) as archive:
        for name in archive.namelist():
            with archive.open(name) as member:
                if np.lib.format.read_magic(member) != (1, 0):
                    raise ValueError("numrnn writes only version 1.0 of NumPy's format")
                shape, _, dtype = np.lib.format.read_array_header_1_0(member)
            total += abs(math.prod(shape)) * max(dtype.itemsize, 1)
    return total


def _check_shapes(header: Mapping[str, Any], cell: Cell, params: Named) -> None:
    """Before any model is built, so that a header cannot ask for more than the file holds."""
    inputs, hidden, outputs, layers = (limited(name, header[name]) for name in _SIZES)
    shapes = param_shapes(cell, inputs, hidden, outputs, layers, get_memory(header["memory"]))
    seeds = () if header["seeds"] is None else (len(header["seeds"]),)
    found = {name: p.shape for name, p in params.items() if p.dtype.kind == "f"}
    if found != {name: (*seeds, *shape) for name, shape in shapes.items()}:
        raise ValueError(
            f"its arrays do not match its header, which has the cell {header['cell']}."
        )


def _task_in(header: Mapping[str, Any]) -> Task | None:
    """Never a corpus or a file, so that loading reads and downloads nothing else."""
    if header["is_text"]:
        return Text(header["task"], header["alphabet"])
    return header["task"] and generated_task(header["task"])


def is_users(thing: object) -> bool:
    """Whether this is an instance of a class that numrnn does not define."""
    return thing is not None and not type(thing).__module__.startswith("numrnn.")
