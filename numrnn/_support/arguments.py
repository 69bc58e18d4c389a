"""Checks on users' arguments, with errors that name the cause and the valid choices."""

import contextlib
import dataclasses
import difflib
import inspect
import math
import numbers
import re
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")


def simplify(name: str) -> str:
    """A name without case or punctuation, so that ``MI_LSTM`` finds ``mi-lstm``."""
    return re.sub(r"[-_\s]", "", name).lower()


def choose(kind: str, name: object, choices: Iterable[str]) -> str:
    """The one of ``choices`` that ``name`` spells."""
    known = {simplify(choice): choice for choice in choices}
    wanted = simplify(str(name))
    if wanted in known:
        return known[wanted]
    close = difflib.get_close_matches(wanted, known, n=1)
    hint = f" Did you mean {known[close[0]]!r}?" if close else ""
    raise ValueError(f"Unknown {kind} {name!r}.{hint} Choose from: {', '.join(known.values())}.")


def resolve(kind: str, given: object, base: type[T], registry: Mapping[str, Any]) -> T:
    """An instance of ``base``, from an instance, a subclass, or a name in ``registry``.

    A name may carry options, as in ``"adam:beta2=0.95,epsilon=1e-12"``.
    """
    if isinstance(given, base):
        return given
    if isinstance(given, type) and issubclass(given, base):
        try:
            inspect.signature(given).bind()
        except TypeError as error:
            raise TypeError(f"The {kind} {given.__name__} is {error}. Give an instance.") from None
        return given()
    name, _, text = str(given).partition(":")
    make = registry[choose(kind, name, registry)]
    options = parse_options(text)
    valid = list(inspect.signature(make).parameters)
    if options and not valid:
        raise ValueError(f"The {kind} {name!r} takes no options, but was given {text!r}.")
    return make(**{choose(f"{name} option", key, valid): value for key, value in options.items()})


def spell(thing: object, registry: Mapping[str, Any], defaults: bool = False) -> str:
    """The text from which :func:`resolve` would make ``thing``; a user's class goes by its name."""
    name = next(
        (name for name, kind in registry.items() if type(thing) is kind), type(thing).__name__
    )
    return with_options(name, options_of(thing, defaults))


def options_of(thing: Any, defaults: bool = False) -> dict[str, Any]:
    """An object's settings: its plain attributes, with or without those at their ``defaults``."""
    fields = dataclasses.fields(thing) if dataclasses.is_dataclass(thing) else ()
    usual = {field.name: field.default for field in fields}
    return {
        name: value
        for name, value in vars(thing).items()
        if name in usual or (isinstance(value, int | float | str) and not name.startswith("_"))
        if defaults or name not in usual or value != usual[name]
    }


def with_options(name: str, options: Mapping[str, Any]) -> str:
    """``name:key=value,…``, or the name alone."""
    return name + ":" * bool(options) + ",".join(f"{key}={value}" for key, value in options.items())


def parse_options(text: str) -> dict[str, Any]:
    """``"a=1,b=relu"`` as ``{"a": 1, "b": "relu"}``."""
    pairs = (option.partition("=") for option in text.split(",") if option.strip())
    return {key.strip(): parse_value(value.strip()) for key, _, value in pairs}


def parse_value(text: str) -> Any:
    """A number, True, False or None where the text spells one, and otherwise the text."""
    with contextlib.suppress(ValueError):
        return int(text)
    with contextlib.suppress(ValueError):
        return int(float(text)) if float(text).is_integer() else float(text)  # 1e6 is a count
    return {"true": True, "false": False, "none": None}.get(text.lower(), text)


def strings(words: Any) -> list[str]:
    """Any collection of strings, as a list that is not empty."""
    listed = list(words) if isinstance(words, Iterable) and not isinstance(words, str) else []
    if not listed or not all(isinstance(word, str) for word in listed):
        raise ValueError("Nothing to read: give a list with at least one string, and nothing else.")
    return listed


def several(name: str, values: Any) -> list[Any]:
    """A list that is not empty, from a collection or from one value."""
    listed = (
        list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    )
    if not listed:
        raise ValueError(f"{name} is empty. Give at least one.")
    return listed


def generator(rng: Any) -> np.random.Generator:
    """A source of random numbers: that given, one seeded by a number, or a fresh one for None."""
    is_seed = not (rng is None or isinstance(rng, np.random.Generator))
    return np.random.default_rng(whole_number("rng", rng, least=0) if is_seed else rng)


def flag(name: str, value: Any) -> bool:
    """``value``, which must be True or False."""
    if value not in (True, False):
        raise ValueError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


def whole_number(name: str, value: Any, least: int = 1) -> int:
    """``value`` as an int of at least ``least``."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or value < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    return int(value)


def real_number(name: str, value: Any, least: float = -math.inf, below: float = math.inf) -> float:
    """``value`` as a finite float with ``least <= value < below``."""
    if not (
        isinstance(value, numbers.Real) and least <= float(value) < below and math.isfinite(value)
    ) or isinstance(value, bool):
        bounds = [f" of at least {least:g}"] * (least > -math.inf)
        bounds += [f" below {below:g}"] * (below < math.inf)
        raise ValueError(f"{name} must be a finite number{' and'.join(bounds)}, not {value!r}.")
    return float(value)
