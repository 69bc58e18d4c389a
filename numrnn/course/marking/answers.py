"""Which of a notebook's definitions answers each exercise, and whether it is right."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass
class Answer:
    """A function or a class. ``right`` is None until it has been tried."""

    code: Any
    checked: bool  # by the notebook itself
    right: bool | None = None

    def gives_way_to(self, code: Any) -> bool:
        """Whether a later definition of the same name is a new answer, and not another use of it.

        A pass that the student saw stands until they check again.
        """
        return not (self.right and (self.checked or _parameters(code) != _parameters(self.code)))


class Answers(dict[str, Answer]):
    """By exercise. Each holds on to its code, so it outlives its name."""

    def __init__(self, exercises: list[str]) -> None:
        self._last_named: dict[str, Any] = dict.fromkeys(exercises)

    def notice(self, namespace: Mapping[str, Any]) -> None:
        """Take in what the notebook has defined under an exercise's name since the last call."""
        for name, last in self._last_named.items():
            code = namespace.get(name)
            origin = getattr(code, "__module__", None), getattr(code, "__name__", None)
            if origin == ("__main__", name) and code is not last:
                self._last_named[name] = code
                if name not in self or self[name].gives_way_to(code):
                    self[name] = Answer(code, checked=False)


def _parameters(code: Any) -> list[str]:
    try:
        return list(inspect.signature(code).parameters)
    except (TypeError, ValueError):  # a subclass of dict, for one, has no signature
        return []
