"""Recognising a user's cell or language by what it does on fixed inputs.

A file holds no code, but it can hold these few numbers. They are compared with a tolerance, so
they survive another machine, another Python, and any edit that leaves the results alone.

Saved files depend on every probe here. Never change one: add another, under a new name.
"""

import contextlib
import copy
import itertools
import time
import warnings
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from numrnn._support.fingerprint import is_users
from numrnn.cells import Cell
from numrnn.core.arrays import Array
from numrnn.model import inference
from numrnn.model.weights import Weights
from numrnn.tasks import CountedLanguage, SampledLanguage, Task

Probe = Callable[[float], Any]
"""Gives numbers from fixed inputs, which it first multiplies by its argument, a factor near 1."""

Behaviour = dict[str, float]
"""One number for each probe that gives a dependable one."""

TOLERANCE = 1e-6
SCALES = (0.3, 3.0, 30.0, 1e3, 1e6)
LONGEST_WORD = 4000
SECONDS_FOR_WORDS = 1.0
GROWING = [*range(1, 16), *(int(16 * 1.25**k) for k in range(21))]
"""The n to try. They grow slowly, since the n-th word may have 2ⁿ symbols."""


def observe(probes: Mapping[str, Probe]) -> Behaviour:
    """The probes' results, without those that fail, overflow or magnify rounding errors."""
    first, again, nudged = (
        {name: _summary(probe, factor) for name, probe in probes.items()}
        for factor in (1, 1, 1 + 1e-13)
    )
    if not np.allclose([*first.values()], [*again.values()], 0, TOLERANCE / 100, equal_nan=True):
        return {}  # it draws random numbers of its own, so no result would come twice
    return {k: value for k, value in first.items() if abs(value - nudged[k]) < TOLERANCE / 100}


def difference(saved: Behaviour, probes: Mapping[str, Probe]) -> str | None:
    """The name of the first probe that no longer gives what was ``saved``."""
    for name, value in saved.items():
        if name in probes and not abs(_summary(probes[name], 1) - value) <= TOLERANCE:
            return name
    return None


def _summary(probe: Probe, factor: float) -> float:
    """A fixed mixture of the results. Through arcsinh, large ones count by their relative error."""
    with np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            values = np.arcsinh(np.asarray(probe(factor), float)).ravel()
        except Exception:  # a user's code may refuse inputs that its own work never meets
            return np.nan
        return float(np.sum(values * fixed("mixture", len(values))) / np.sqrt(len(values)))


def fixed(name: str, *shape: int) -> Array:
    """Numbers in ±1 that depend on the name alone. NumPy never changes RandomState's stream."""
    return np.random.RandomState(zlib.crc32(name.encode())).uniform(-1, 1, shape)


def spare(thing: Any) -> Any:
    """A copy to probe, so that an object's own counters and random numbers are left alone."""
    try:
        return copy.deepcopy(thing)
    except TypeError:  # it holds something like an open file
        return copy.copy(thing)


def set_fixed_weights(model: Weights) -> None:
    """Every other seed has U = 0, so that a large state can meet small pre-activations."""
    for name, p in model.params.items():
        p[...] = fixed(name, *p.shape)
        if "U_" in name:
            p[1::2] = 0


def cell_probes(cell: Cell, step: Callable[..., Any] = inference.step) -> dict[str, Probe]:
    """One ``step`` from inputs and states of every size, and whole sequences from the start."""
    model = Weights(spare(cell), 2, 2, 2, dtype="float64", seeds=32)
    set_fixed_weights(model)

    def one_step(x_scale: float, state_scale: float, factor: float) -> Any:
        name, shape = f"{x_scale} {state_scale}", inference.step(model, 0, None).shape
        x, state = x_scale * fixed(f"x {name}", 2), state_scale * fixed(f"s {name}", *shape)
        return step(model, factor * x, factor * state)

    def sequence(scale: float, steps: int, seeds: slice, factor: float) -> Array:
        inputs = scale * (0.5 + fixed("inputs", 4, steps, 2))  # the offset lets counts build up
        return inference.predict(model[seeds], factor * inputs)

    probes: dict[str, Probe] = {
        f"8 inputs of size {scale:g}": partial(sequence, scale, 8, slice(None)) for scale in SCALES
    }
    for x, s in itertools.product(SCALES, SCALES):
        probes[f"an input of size {x:g} and a state of size {s:g}"] = partial(one_step, x, s)
    return probes | {"300 inputs": partial(sequence, 1.0, 300, slice(1, None, 2))}


def task_probes(task: Task, words: Sequence[str]) -> dict[str, Probe]:
    """The targets of each of ``words``, and the n-th word for as many n."""
    task = spare(task.without_data())

    def targets(word: str, factor: float) -> Array:
        return task.batch([word]).targets

    def nth_word(n: int, factor: float) -> list[int]:
        return [ord(symbol) for symbol in task.word(n)]

    probes: dict[str, Probe] = {}
    if isinstance(task, CountedLanguage):
        for n in GROWING[: len(words)]:
            probes[f"the word for n = {n}"] = partial(nth_word, n)
    for k, word in enumerate(words, 1):
        probes[f"the targets of string {k}, of length {len(word)}"] = partial(targets, word)
    return probes


def probe_words(task: Task) -> list[str]:
    """Strings from short to long. They are saved, since random ones may not be drawn again."""
    task, started = spare(task.without_data()), time.process_time()
    words: list[str] = []
    with contextlib.suppress(Exception):  # it has no more words, and those so far have to do
        for word in _growing_words(task):
            if len(word) > LONGEST_WORD or time.process_time() - started > SECONDS_FOR_WORDS:
                break
            task.batch([word])  # a parser may be too slow to go much further
            words.append(word)
    return words


def _growing_words(task: Task) -> Iterator[str]:
    if isinstance(task, CountedLanguage):
        yield from map(task.word, GROWING)
    elif isinstance(task, SampledLanguage):
        rng = np.random.default_rng(0)
        for _, shortest, longest in task.sizes.values():
            yield from task.sample(1 if longest > 200 else 4, shortest, longest, rng)
        for n in (3, 30, 300, 1000):
            yield from task.deep_words(n)[-1:]
    else:
        for name in task.sets:
            yield from task.words(name)[:8]


def own_behaviour(model: Weights) -> dict[str, Any]:
    """What a model's file keeps of a user's cell and task."""
    kept: dict[str, Any] = {}
    if is_users(model.cell):
        kept["cell"] = observe(cell_probes(model.cell))
    if model.task is not None and is_users(model.task):
        kept["words"] = probe_words(model.task)
        kept["task"] = observe(task_probes(model.task, kept["words"]))
    return kept


def change_since(kept: Mapping[str, Any], model: Weights) -> str | None:
    """How the model's cell or task differs from what :func:`own_behaviour` gave, if it does."""
    if "cell" in kept and (probe := difference(kept["cell"], cell_probes(model.cell))):
        return f"the cell {type(model.cell).__name__} now gives other results for {probe}"
    if "task" in kept and (task := model.task) is not None:
        probe = difference(kept["task"], task_probes(task, kept["words"]))
        return probe and f"the task {task.name} now differs in {probe}"
    return None
