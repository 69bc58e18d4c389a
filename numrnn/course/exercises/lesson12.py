"""Lesson 12: a stack."""

from collections.abc import Iterator

import numpy as np

from numrnn.core.arrays import Array
from numrnn.course.exercises.inputs import arrays, shares, wide, words
from numrnn.course.judging.functions import FunctionExercise, but
from numrnn.tasks import Dyck

CLOSERS = {"(": ")", "[": "]"}


def stacks(word: str) -> Iterator[str]:
    """The closers that are owed after each symbol, with the innermost last."""
    stack = ""
    for symbol in word:
        stack = stack + CLOSERS[symbol] if symbol in CLOSERS else stack[:-1]
        yield stack


def innermost(word: str) -> str:
    return "".join(stack[-1:] or "." for stack in stacks(word))


def pushed(s: Array, value: Array | float = 0) -> Array:
    return np.append(value, s[:-1])


def popped(s: Array) -> Array:
    return np.append(s[1:], 0)


def soft_stack(s: Array, push: Array, value: Array) -> Array:
    return push * pushed(s, value) + (1 - push) * popped(s)


def soft_stack_pull(s: Array, push: Array, value: Array, new_bar: Array) -> tuple[Array, ...]:
    s_bar = push * popped(new_bar) + (1 - push) * pushed(new_bar)
    return s_bar, new_bar @ (pushed(s, value) - popped(s)), push * new_bar[0]


EXERCISES = [
    FunctionExercise(
        innermost,
        words(Dyck(2)),
        {
            "That closes the outermost bracket. The top of the stack is what was pushed last.": (
                lambda word: "".join(stack[:1] or "." for stack in stacks(word))
            ),
            "Those are the open brackets. Give the closer that matches each.": (
                lambda word: innermost(word).replace(")", "(").replace("]", "[")
            ),
            "Each answer is for the moment before its symbol. Push or pop first.": (
                lambda word: "." + innermost(word)[:-1]
            ),
            'The "." for an empty stack is missing.': lambda word: innermost(word).replace(".", ""),
        },
    ),
    FunctionExercise(
        soft_stack,
        arrays("m", ("", shares), ("", shares)),
        {
            "With push = 0 the stack stays as it is. It should pop.": (
                lambda s, push, value: push * pushed(s, value) + (1 - push) * s
            ),
            "push and 1 − push are swapped.": lambda s, push, value: soft_stack(s, 1 - push, value),
            "A pop brings the old top round to the bottom. The bottom should become 0.": (
                lambda s, push, value: push * pushed(s, value) + (1 - push) * np.roll(s, -1)
            ),
            "The stack is upside down: its top is entry 0.": (
                lambda s, push, value: soft_stack(s[::-1], push, value)[::-1]
            ),
        },
        returns=("s′",),
    ),
    FunctionExercise(
        soft_stack_pull,
        arrays("m", ("", shares), ("", shares), ("m", wide)),
        {
            "In ∂L/∂s the shifts go the same way as in the step. Credit goes the opposite way.": (
                but(soft_stack_pull, 0, lambda s, p, v, bar: soft_stack(bar, p, 0 * v))
            ),
            "In ∂L/∂s, credit wraps round the ends. What falls off the stack gets none.": but(
                soft_stack_pull,
                0,
                lambda s, p, v, bar: p * np.roll(bar, -1) + (1 - p) * np.roll(bar, 1),
            ),
            "∂L/∂push leaves out the pop, whose weight 1 − push depends on push too.": (
                but(soft_stack_pull, 1, lambda s, p, v, bar: bar @ pushed(s, v))
            ),
            "∂L/∂push is left as a vector. push reaches every entry, so add them up.": (
                but(soft_stack_pull, 1, lambda s, p, v, bar: bar * (pushed(s, v) - popped(s)))
            ),
            "∂L/∂value lacks the factor push.": (
                but(soft_stack_pull, 2, lambda s, p, v, bar: bar[0])
            ),
        },
        returns=("∂L/∂s", "∂L/∂push", "∂L/∂value"),
    ),
]
