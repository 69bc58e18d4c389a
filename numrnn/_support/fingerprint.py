"""A checksum of the code behind a result, so that an edit never reuses an old one."""

import hashlib
import io
import platform
import random
import sys
import types
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import cloudpickle  # type: ignore[import-untyped]
import numpy as np

from numrnn._support.version import __version__

_ONLY_SHOWS = ("cli", "course", "experiments", "plots")
_CHANGE_IN_USE = (list, dict, set, np.random.Generator, np.random.RandomState, random.Random)


def fingerprint(*things: object, state: bool = True) -> str:
    """A checksum of these objects' values and code, and of the globals and closures that it uses.

    Without ``state``, it leaves out the variables that hold lists, dicts, sets and random
    generators, since caches and logs change while the code stays the same.
    """
    _Describer(file := io.BytesIO(), state).dump(things)
    return _digest(file.getvalue())


def is_users(thing: object) -> bool:
    """Whether this is an instance of a class that numrnn does not define."""
    return thing is not None and not type(thing).__module__.startswith("numrnn.")


def users_files_are_imported() -> bool:
    """Whether this process has read a module of a user's, other than its main program."""
    return any(
        getattr(module, "__file__", None) and _is_editable(name)
        for name, module in [*sys.modules.items()]
        if not name.startswith(("__", "numrnn"))
    )


class _Describer(cloudpickle.Pickler):  # type: ignore[misc]
    """Pickles a user's code by value, without what differs from one process to the next.

    That is line numbers, class ids, the order of sets, and which equal values are one object.
    The pickle is never loaded.
    """

    def __init__(self, file: io.BytesIO, state: bool) -> None:
        super().__init__(file)
        self.state = state

    def persistent_id(self, thing: Any) -> Any:
        if isinstance(thing, str | bytes | np.generic):
            return bytearray(ascii(thing), "ascii")
        if isinstance(thing, set | frozenset):
            return sorted(fingerprint(item, state=self.state) for item in thing)
        if type(thing) is np.ndarray and thing.dtype != object:
            return [str(thing.dtype), thing.shape, _digest(thing.tobytes())]
        if isinstance(thing, types.CodeType):
            return [thing.co_code, thing.co_consts, thing.co_names]
        return list(thing) if type(thing) is tuple else None

    def reducer_override(self, thing: Any) -> Any:
        # As the state of an empty object, the parts may refer back to the whole.
        return NotImplemented if thing is object else (object, (), self._parts(thing))

    def _parts(self, thing: Any) -> Any:
        if isinstance(thing, types.ModuleType):
            return self._variables(vars(thing)) if _is_editable(thing.__name__) else thing.__name__
        if isinstance(thing, types.FunctionType) and _is_editable(
            thing.__globals__.get("__name__")
        ):
            return self._function(thing)
        if isinstance(thing, type) and _is_editable(thing.__module__):
            names = {k: v for base in thing.__mro__[::-1] for k, v in vars(base).items()}
            return thing.__name__, thing.__bases__, self._variables(names)
        if isinstance(thing, type | types.FunctionType):  # a library's, perhaps around a user's
            return thing.__module__, thing.__qualname__, vars(thing).get("__wrapped__")
        attributes = getattr(thing, "__dict__", {})
        if _has_only_attributes(type(thing)):
            return type(thing), self._variables(attributes)
        try:
            reduce = self.dispatch_table.get(type(thing))
            parts = reduce(thing) if reduce else thing.__reduce_ex__(4)
        except Exception:  # such as a lock or an open file
            return type(thing)
        if isinstance(parts, str):  # a global, by name
            return parts, attributes.get("__wrapped__")
        return *parts[:3], *(list(items or ()) for items in parts[3:5])

    def _function(self, function: types.FunctionType) -> Any:
        code, cells = function.__code__, function.__closure__
        constants = [c for c in code.co_consts if c is not None and c != function.__doc__]
        nameless = types.FunctionType(code, function.__globals__, closure=cells)
        _, used = super().reducer_override(nameless)[2]  # cloudpickle finds the globals
        enclosed = zip(code.co_freevars, cells or ())
        variables = used["__globals__"] | {
            name: cell.cell_contents for name, cell in enclosed if cell != types.CellType()
        }
        defaults = function.__defaults__, function.__kwdefaults__, self._variables(vars(function))
        return code.co_code, constants, code.co_names, defaults, self._variables(variables)

    def _variables(self, variables: Mapping[str, Any]) -> list[tuple[str, Any]]:
        return [
            (name, value)
            for name, value in sorted(variables.items())
            if name not in ("_abc_impl", "_made") and not name.startswith("__annotat")
            if not name.endswith("__") or isinstance(value, types.FunctionType)
            if self.state or not isinstance(value, _CHANGE_IN_USE)
        ]


def _has_only_attributes(kind: type) -> bool:
    """Whether it is a user's class or ours, with no slots and no base such as list."""
    return (
        all(
            (base.__module__.startswith(("numrnn.", "abc")) or _is_editable(base.__module__))
            and not vars(base).get("__slots__")
            for base in kind.__mro__[:-1]
        )
        and kind is not object
    )


def _is_editable(module: str | None) -> bool:
    """Whether a module's code has to be read. Otherwise its name stands for it."""
    package, _, rest = (module or "").partition(".")
    if package == "numrnn":
        return rest.startswith(_ONLY_SHOWS)  # LIBRARY covers the rest
    file = Path(getattr(sys.modules.get(module or ""), "__file__", None) or "")
    is_installed = package == "numpy" or {"site-packages", "dist-packages"} & set(file.parts)
    is_standard = package in sys.stdlib_module_names or file.parent == Path(random.__file__).parent
    return package == "__main__" or not (is_installed or is_standard)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


_FILES = [f for f in Path(__file__).parents[1].rglob("*.py") if f.parent.name not in _ONLY_SHOWS]
LIBRARY = fingerprint(np.__version__, sorted(file.read_text(encoding="utf-8") for file in _FILES))
"""A checksum of NumPy's version and of each file of numrnn that computes. It is taken on import,
so that it describes the code that is running even if a file is then edited."""

INSTALLATION = fingerprint(sys.version, platform.node(), np.__version__, __version__)
"""Fingerprints are of compiled code, and can be compared only where this is the same."""
