"""An exercise whose answer is a function, judged by what it returns."""

import copy
import functools
import inspect
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from numrnn.course.judging.calling import Wrong, show_arguments, students_code
from numrnn.course.judging.results import (
    Parts,
    Slack,
    alike,
    difference,
    read,
    require_shapes,
    rounding,
)

Rng = np.random.Generator
Function = Callable[..., Any]
Arguments = tuple[Any, ...]
Inputs = Callable[[Rng], Iterable[Arguments]]

LONGEST_RESULT = 10_000  # so that an endless generator ends


class Exercise(Protocol):
    """What ``check`` needs of any kind of exercise."""

    @property
    def name(self) -> str: ...

    def verify(self, answer: Any, rng: Rng) -> None:
        """Raise Wrong unless ``answer`` is right."""


@dataclass(frozen=True)
class Measure:
    """What to compare, where different results are equally right."""

    name: str

    of: Function
    """Takes a function that returns the answer's result as a tuple, and then one input."""


@dataclass(frozen=True)
class FunctionExercise:
    """An answer is right if it agrees with ``right`` on all of ``inputs``."""

    right: Function
    """A right answer, under the exercise's name and with its arguments."""

    inputs: Inputs
    """From small to large, so that the first on which an answer fails is easy to follow."""

    mistakes: Mapping[str, Function]
    """Wrong answers by their hints. An answer gets a hint if it agrees with one on every input."""

    returns: Sequence[str] = ("result",)
    measure: Measure | None = None
    slack: Slack = rounding

    also_right: Sequence[Function] = ()
    """Other right answers, which do not agree with the first."""

    @property
    def name(self) -> str:
        return self.right.__name__

    def verify(self, answer: Function, rng: Rng) -> None:
        inputs = list(self.inputs(rng))

        @functools.cache
        def outcome(k: int) -> Parts | Wrong:
            return self._outcome(answer, inputs[k])

        def behaves_like(other: Function) -> bool:
            return all(
                alike(outcome(k), self._outcome(other, arguments), self.slack)
                for k, arguments in enumerate(inputs)
            )

        faults = (self._fault(outcome(k), arguments) for k, arguments in enumerate(inputs))
        wrong = next(filter(None, faults), None)
        if wrong and not any(map(behaves_like, self.also_right)):
            wrong.hint = next((hint for hint, f in self.mistakes.items() if behaves_like(f)), "")
            raise wrong

    def _fault(self, got: Parts | Wrong, arguments: Arguments) -> Wrong | None:
        if isinstance(got, Wrong):
            return got
        expected = self._measured(self._expected, arguments)
        names = [self.measure.name] if self.measure else self.returns
        if wrong := difference(got, expected, names, self.slack):
            wrong.facts["with"] = self._show(arguments)
        return wrong

    def _outcome(self, function: Function, arguments: Arguments) -> Parts | Wrong:
        try:
            return self._measured(functools.partial(self._call, function), arguments)
        except Wrong as wrong:
            return wrong

    def _measured(self, call: Callable[..., Parts], arguments: Arguments) -> Parts:
        if self.measure:
            return (np.asarray(self.measure.of(call, *arguments)),)
        return call(*arguments)

    def _expected(self, *arguments: Any) -> Parts:
        result = self.right(*arguments)
        return tuple(map(np.asarray, result if len(self.returns) > 1 else [result]))

    def _call(self, function: Function, *arguments: Any) -> Parts:
        """The result of one call, in the right shapes. The function gets copies to spoil."""
        expected, copies = self._expected(*arguments), copy.deepcopy(arguments)
        try:
            with students_code():
                result = function(*copies)
                if isinstance(result, Iterator):
                    result = list(itertools.islice(result, LONGEST_RESULT))
            got = read(result, self.returns, text=expected[0].dtype.kind == "U")
            require_shapes(got, expected, self.returns)
        except Wrong as wrong:
            wrong.facts["with"] = self._show(arguments)
            raise
        return got

    def _show(self, arguments: Arguments) -> str:
        return show_arguments(dict(zip(inspect.signature(self.right).parameters, arguments)))


def reversed_parts(right: Function) -> dict[str, Function]:
    """The mistake of returning two right things in the wrong order, with its hint."""
    return {"Both parts are right, but in the wrong order.": lambda *given: right(*given)[::-1]}


def but(right: Function, part: int, wrong: Function) -> Function:
    """A mistake that is ``right`` but for one part of the result, which comes from ``wrong``."""
    return lambda *given: [wrong(*given) if k == part else x for k, x in enumerate(right(*given))]
