"""Trying a student's answer on random inputs, and saying what is wrong with it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from numrnn._support.arguments import choose

Rng = np.random.Generator
Check = Callable[[Any, Rng], None]

TRIALS = 5

EXERCISES: dict[str, tuple[int, Check]] = {}
"""Each exercise's lesson and check, by the name of the function or class that answers it."""


class Wrong(Exception):
    """What a check raises, with a message for the student."""


@dataclass(frozen=True, repr=False)
class Verdict:
    """True if the answer passed."""

    passed: bool
    message: str

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return self.message


def exercise(lesson: int) -> Callable[[Check], Check]:
    """Make a function the check of the exercise of the same name."""

    def register(function: Check) -> Check:
        EXERCISES[function.__name__] = lesson, function
        return function

    return register


def check(answer: Any, rng: int | None = 0) -> Verdict:
    """Check the answer to an exercise. With ``rng=None`` the inputs are new each time.

    Examples
    --------
    >>> def depths(word):
    ...     return [word.count("(")] * len(word)
    >>> check(depths).passed
    False
    """
    name = choose("exercise", getattr(answer, "__name__", answer), EXERCISES)
    generator = np.random.default_rng(rng)
    try:
        with np.errstate(all="ignore"):
            for _ in range(TRIALS):
                EXERCISES[name][1](answer, generator)
    except NotImplementedError:
        return Verdict(False, f"{name}: not written yet.")
    except Wrong as wrong:
        return Verdict(False, f"✗ {name}: {wrong}")
    except Exception as error:
        return Verdict(False, f"✗ {name} raised {type(error).__name__}: {error}")
    return Verdict(True, f"✓ {name} is right.")


def call(answer: Callable[..., Any], *arguments: Any) -> Any:
    """The answer's result. It gets copies of the arrays, so that it cannot spoil the check."""
    result = answer(*(a.copy() if isinstance(a, np.ndarray) else a for a in arguments))
    if result is None:
        raise Wrong("it returned None. Is a return missing?")
    return result


def same(what: str, got: Any, expected: ArrayLike, hint: str = "", tolerance: float = 1e-7) -> None:
    """Raise an error that names the first entry in which ``got`` differs, if there is one."""
    found, wanted = np.asarray(got, float), np.asarray(expected, float)
    if found.shape != wanted.shape:
        raise Wrong(f"your {what} has shape {found.shape}, and should have {wanted.shape}.")
    off = ~(abs(found - wanted) <= tolerance * (1 + abs(wanted)))
    if off.any():
        at = tuple(np.argwhere(off)[0].tolist())
        place = f" at entry {list(at)}" * bool(at)
        raise Wrong(
            f"your {what} is off{place}: {found[at]:.9g}, not {wanted[at]:.9g}. {hint}".strip()
        )


def same_parts(got: Any, expected: Mapping[str, ArrayLike], hint: str = "") -> None:
    """The same for an answer that returns a tuple."""
    if not isinstance(got, tuple | list | np.ndarray) or len(got) != len(expected):
        raise Wrong(f"it should return {len(expected)} things: {', '.join(expected)}.")
    for part, (what, wanted) in zip(got, expected.items()):
        same(what, part, wanted, hint)


def slopes(function: Callable[[Any], Any], at: Any) -> Any:
    """The derivative of each output by each entry of ``at``, ``(*outputs, *at.shape)``.

    A step along the imaginary axis subtracts nothing, and so is exact to rounding.
    """
    steps = 1e-30j * np.eye(at.size).reshape(-1, *at.shape)
    found = np.stack([np.imag(function(at + step)) / 1e-30 for step in steps], axis=-1)
    return found.reshape(*found.shape[:-1], *at.shape)
