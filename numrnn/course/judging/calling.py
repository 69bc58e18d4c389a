"""Running a student's code, and the report of what went wrong."""

import contextlib
import linecache
import sys
import traceback
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from numrnn.core.arrays import Array

LIBRARIES = {"numrnn", "numpy", "scipy", *sys.stdlib_module_names}


class Unwritten(Exception):
    """The answer is still the lesson's stub."""


@dataclass(eq=False)
class Wrong(Exception):
    """What is wrong with an answer. Any other exception in a check is a fault of the check."""

    problem: str

    facts: dict[str, str] = field(default_factory=dict)
    """What to show under the problem, by label: the input, what was expected, and so on."""

    returned: tuple[Array, ...] = ()
    """The answer's result, if it could be read but has the wrong shape."""

    hint: str = ""

    def __str__(self) -> str:
        facts = sorted(self.facts.items(), key=lambda fact: fact[0] != "with")
        lines = [f"  {label:9}" + text.replace("\n", "\n" + " " * 11) for label, text in facts]
        return "\n".join([self.problem, *lines, *[f"  Hint: {self.hint}"] * bool(self.hint)])


@contextlib.contextmanager
def students_code() -> Iterator[None]:
    """Report an exception from this block as the student's, with the line that raised it."""
    try:
        yield
    except NotImplementedError:
        raise Unwritten from None
    except (Exception, SystemExit) as error:
        facts = {"in": _students_line(error), "saying": str(error)}
        known = {label: text for label, text in facts.items() if text}
        raise Wrong(f"it raised {type(error).__name__}.", known) from error


def _students_line(error: BaseException) -> str:
    """The last line on the way to the error that is in no library."""
    for frame, number in reversed(list(traceback.walk_tb(error.__traceback__))):
        if frame.f_globals.get("__name__", "").partition(".")[0] not in LIBRARIES:
            line = linecache.getline(frame.f_code.co_filename, number).strip()
            return f"{frame.f_code.co_name}, line {number}" + f": {line}" * bool(line)
    return ""


def show(value: Any) -> str:
    """A value as it would be typed, with the middle of a long array left out."""
    if not isinstance(value, np.ndarray | np.generic | float):
        return repr(value)
    formats: Any = {"float": lambda x: f"{x + 0:.7g}", "int": str, "bool": str}
    return np.array2string(
        np.asarray(value), 80, separator=", ", formatter=formats, threshold=100, edgeitems=3
    ).replace("\n\n", "\n")


def show_arguments(arguments: Mapping[str, Any]) -> str:
    """One ``name = value`` under another."""
    return "\n".join(
        f"{name} = " + show(value).replace("\n", "\n" + " " * len(f"{name} = "))
        for name, value in arguments.items()
    )
