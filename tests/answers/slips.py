"""A right answer, with the small edits that make it wrong."""

import ast
import inspect
import sys

RIGHT = {}
"""Each exercise's right answer."""

SLIPS = {}
"""Each exercise's wrong answers: an edit to the right one, and words that a true hint holds."""


def slips(*edits):
    def register(answer):
        RIGHT[answer.__name__], SLIPS[answer.__name__] = answer, edits
        return answer

    return register


def edited(name, old, new):
    """The right answer to an exercise, with ``new`` wherever it had ``old``."""
    source = inspect.getsource(RIGHT[name])
    start = ast.parse(source).body[0].lineno - 1  # past the decorator
    code = "".join(source.splitlines(keepends=True)[start:])
    assert old in code, f"{name} has no {old!r}"
    names = dict(vars(sys.modules[RIGHT[name].__module__]))
    exec(code.replace(old, new), names)
    return names[name]
