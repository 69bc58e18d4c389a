"""A checksum of the code behind a result, so that an edit never reuses an old one."""

import contextlib
import dis
import functools
import hashlib
import importlib
import pickle
import sys
import types
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

_ONLY_SHOWS = ("cli", "course", "experiments", "plots")
_BOOKKEEPING = {
    "__abstractmethods__", "__annotate_func__", "__annotations__", "__annotations_cache__",
    "__dataclass_fields__", "__dataclass_params__", "__dict__", "__doc__", "__firstlineno__",
    "__module__", "__slotnames__", "__static_attributes__", "__weakref__", "_abc_impl", "_made",
}  # fmt: skip


def fingerprint(*things: object) -> str:
    """A checksum of these objects' values and code, and of all that their code names.

    It reads compiled code, since a class in a notebook has no file. It stops at numrnn's own
    code, which ``LIBRARY`` covers, and at the first file of any other installed package.
    """
    return _digest(_describe(things, {}))


def _digest(texts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode(errors="replace")).hexdigest()[:16]


def _describe(thing: Any, seen: dict[int, object]) -> Iterator[str]:
    if thing is None or isinstance(thing, str | bytes | int | float | complex | range | np.generic):
        yield repr(thing)
    elif isinstance(thing, np.ndarray):
        yield f"{thing.dtype}{thing.shape}{hashlib.sha256(thing.tobytes()).hexdigest()}"
    elif isinstance(thing, set | frozenset):
        yield from sorted(map(fingerprint, thing))
    elif isinstance(thing, tuple):
        yield f"{len(thing)} items"
        for item in thing:
            yield from _describe(item, seen)
    elif id(thing) in seen:
        yield f"as {list(seen).index(id(thing))}"
    else:
        seen[id(thing)] = thing
        yield from _describe(_parts(thing), seen)
        if not isinstance(thing, type | types.FunctionType):
            del seen[id(thing)]  # two equal values count the same as one that is used twice


def _parts(thing: Any) -> tuple[Any, ...]:
    if isinstance(thing, list | Mapping):
        return tuple(thing.items() if isinstance(thing, Mapping) else thing)
    if isinstance(thing, types.CodeType):
        return thing.co_code, thing.co_consts, thing.co_names, thing.co_varnames
    if isinstance(thing, staticmethod | classmethod | types.MethodType):
        return thing.__func__, getattr(thing, "__self__", None)
    if isinstance(thing, property):
        return (thing.fget,)
    if isinstance(thing, functools.partial):
        return thing.func, thing.args, thing.keywords
    if isinstance(thing, types.ModuleType):
        return (thing.__name__,)
    if isinstance(thing, type | types.FunctionType):
        if (stamp := _stamp(thing.__module__)) is not None:
            return thing.__name__, stamp
        inside = thing.__bases__ if isinstance(thing, type) else _function_parts(thing)
        return thing.__name__, inside, _attributes(thing)
    if hasattr(thing, "__name__"):
        return thing.__name__, getattr(thing, "__wrapped__", None)
    if not hasattr(thing, "__dict__"):  # its state is out of sight, as a random generator's is
        with contextlib.suppress(TypeError, pickle.PicklingError):
            return type(thing), thing.__reduce_ex__(2)[1:3]
    return type(thing), _attributes(thing)


def _function_parts(function: types.FunctionType) -> tuple[Any, ...]:
    steps = list(_instructions(function.__code__))
    named = sorted({step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")})
    used = [function.__globals__[name] for name in named if name in function.__globals__]
    for step in steps:
        if step.opname == "IMPORT_NAME" and step.argval:
            with contextlib.suppress(ImportError):
                used.append(importlib.import_module(step.argval))
    attributes = sorted({step.argval for step in steps if step.opcode in dis.hasname})
    for found in used:  # helpers.squash(a) depends on what helpers.squash is; the list grows
        if isinstance(found, types.ModuleType) and _stamp(found.__name__) != "":
            inner = [vars(found)[name] for name in attributes if name in vars(found)]
            used += [each for each in inner if not any(each is other for other in used)]
    enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
    return function.__code__, function.__defaults__, function.__kwdefaults__, used, enclosed


def _instructions(code: types.CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, types.CodeType):
            yield from _instructions(inner)


def _attributes(thing: object) -> tuple[Any, ...]:
    found = getattr(thing, "__dict__", {})
    names = sorted(found.keys() - _BOOKKEEPING)
    if isinstance(
        thing, type
    ):  # what it would inherit anyway may be dropped on the way to a worker
        inherited = {k: v for base in thing.__mro__[:0:-1] for k, v in vars(base).items()}
        names = [name for name in names if not _same(found[name], inherited.get(name, thing))]
    return tuple((name, found[name]) for name in names)


def _same(a: object, b: object) -> bool:
    return a is b or (isinstance(a, tuple | list | dict | str | int | float) and repr(a) == repr(b))


def _stamp(module: str | None) -> str | None:
    """What stands for an installed module's code, or None if it is the user's and must be read."""
    package, _, rest = (module or "").partition(".")
    if package == "numrnn":
        return None if rest.startswith(_ONLY_SHOWS) else ""
    if package == "numpy" or package in sys.stdlib_module_names:
        return ""
    file = Path(getattr(sys.modules.get(module or ""), "__file__", None) or "")
    is_installed = package != "__main__" and {"site-packages", "dist-packages"} & set(file.parts)
    return hashlib.sha256(file.read_bytes()).hexdigest() if is_installed else None


_FILES = [f for f in Path(__file__).parents[1].rglob("*.py") if f.parent.name not in _ONLY_SHOWS]
LIBRARY = _digest([np.__version__, *sorted(file.read_text(encoding="utf-8") for file in _FILES)])
"""A checksum of NumPy's version and of each file of numrnn that computes. It is taken on import,
so that it describes the code that is running even if a file is then edited."""
