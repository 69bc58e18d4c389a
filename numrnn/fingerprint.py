"""A checksum of the code behind a result, so that an edit never reuses an old one."""

import functools
import hashlib
import sys
import types
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

_ONLY_SHOWS = ("cli", "course", "experiments", "plots")
_BOOKKEEPING = {
    "__abstractmethods__", "__annotate_func__", "__annotations__", "__annotations_cache__",
    "__dataclass_fields__", "__dataclass_params__", "__dict__", "__doc__", "__firstlineno__",
    "__module__", "__slotnames__", "__weakref__", "_abc_impl", "_made",
}  # fmt: skip


def _library() -> str:
    """A checksum of NumPy's version and of each file of numrnn that computes."""
    root = Path(__file__).parent
    files = [file for file in root.rglob("*.py") if file.parent.name not in _ONLY_SHOWS]
    texts = sorted(file.read_text(encoding="utf-8") for file in files)
    return _digest([np.__version__, *texts])


def fingerprint(*things: object) -> str:
    """A checksum of these objects' values and code, and of all that their code names.

    It reads compiled code, since a class in a notebook has no file. It stops at numrnn's own
    code, which ``LIBRARY`` covers, and at NumPy and the standard library.
    """
    return _digest(_describe(things, {}))


def _digest(texts: Any) -> str:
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
        seen[id(thing)] = thing  # kept alive, so that its id is not used again
        yield from _describe(_parts(thing), seen)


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
    if isinstance(thing, type) and not _is_settled(thing.__module__):
        return thing.__name__, thing.__bases__, _attributes(thing)
    if isinstance(thing, types.FunctionType) and not _is_settled(thing.__globals__.get("__name__")):
        return _function_parts(thing)
    if hasattr(thing, "__name__"):
        return thing.__name__, getattr(thing, "__wrapped__", None)
    if not hasattr(thing, "__dict__"):  # its text may hold an address, which errs on the safe side
        return type(thing), repr(thing)
    return type(thing), _attributes(thing)


def _function_parts(function: types.FunctionType) -> tuple[Any, ...]:
    names = sorted(_names_in(function.__code__))
    used = [function.__globals__[name] for name in names if name in function.__globals__]
    for found in used:  # helpers.squash(a) depends on what helpers.squash is; the list grows
        if isinstance(found, types.ModuleType) and not _is_settled(found.__name__):
            inner = [vars(found)[name] for name in names if name in vars(found)]
            used += [each for each in inner if not any(each is other for other in used)]
    enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
    return function.__code__, function.__defaults__, function.__kwdefaults__, used, enclosed


def _names_in(code: types.CodeType) -> set[str]:
    inner = (_names_in(each) for each in code.co_consts if isinstance(each, types.CodeType))
    return set(code.co_names).union(*inner)


def _attributes(thing: object) -> tuple[Any, ...]:
    found = getattr(thing, "__dict__", {})
    return tuple((name, found[name]) for name in sorted(found.keys() - _BOOKKEEPING))


def _is_settled(module: str | None) -> bool:
    package, _, rest = (module or "").partition(".")
    if package == "numrnn":
        return not rest.startswith(_ONLY_SHOWS)
    return package == "numpy" or package in sys.stdlib_module_names


LIBRARY = _library()
"""Taken on import, so that it describes the code that is running even if a file is then edited."""
