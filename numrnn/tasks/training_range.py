"""The same language with another ``max_n``, whatever options its class has."""

import inspect
from functools import cached_property
from typing import Any

from numrnn._support.fingerprint import fingerprint
from numrnn._support.limits import limited
from numrnn.tasks.base import Task
from numrnn.tasks.language import CountedLanguage


def with_max_n(language: CountedLanguage, max_n: int) -> Task:
    """A copy that trains on n ≤ ``max_n``. Only what follows from ``max_n`` is made anew."""
    limited("max_n", max_n)
    other = language.without_data()
    attributes = vars(other)
    for name, member in inspect.getmembers(type(language)):
        if isinstance(member, cached_property):
            attributes.pop(name, None)

    # Building it with each max_n shows what the constructor derives, such as a table of words.
    old, again, new = (_built(language, n) for n in (language.max_n, language.max_n, max_n))
    for name in old.keys() & new.keys():
        before = fingerprint(old[name])
        if before == fingerprint(again[name]) != fingerprint(new[name]):
            if before != fingerprint(attributes.get(name)):
                raise ValueError(
                    f"{language.name} makes {name} from max_n and from options that it does not "
                    f"keep. Give max_n={max_n} to {type(language).__name__} itself."
                )
            attributes[name] = new[name]
    attributes["max_n"] = max_n
    return other


def _built(language: CountedLanguage, max_n: int) -> dict[str, Any]:
    """The attributes of a new instance, given each option k that is kept as ``k`` or ``_k``."""
    kept = {name.lstrip("_"): value for name, value in vars(language).items()}
    options = {k: kept[k] for k in inspect.signature(type(language)).parameters if k in kept}
    try:
        return vars(type(language)(**options | {"max_n": max_n}))
    except TypeError:  # it takes no max_n, or needs an option that it does not keep
        return {}
