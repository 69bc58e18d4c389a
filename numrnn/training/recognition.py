"""Whether a user's classes are still those that a checkpoint was trained with.

A model needs only the cell's values. Training also depends on its derivatives, and on the rule,
the optimiser and the schedule.
"""

import contextlib
import inspect
import pickle
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import Any

import numpy as np

from numrnn._support.fingerprint import INSTALLATION, fingerprint, is_users
from numrnn.cells import Cell
from numrnn.core.arrays import Array, Named
from numrnn.core.optimizers import Optimizer
from numrnn.model import Model, inference
from numrnn.model.behaviour import (
    SCALES,
    Probe,
    cell_probes,
    difference,
    fixed,
    observe,
    set_fixed_weights,
    spare,
)
from numrnn.rules import Episode, Noise, Rule, gradient
from numrnn.tasks import Batch, Task
from numrnn.training.recipes.recipe import Recipe
from numrnn.training.schedules import Schedule


class OwnParts:
    """The parts of some training that are a user's, known by their code and by what they do."""

    def __init__(self, model: Model, rule: Rule, recipe: Recipe) -> None:
        self.model, self.recipe = model, recipe
        parts = {
            "cell": model.cell, "task": model.task, "rule": rule, "memory": recipe.memory,
            "optimizer": recipe.optimizer, "schedule": recipe.schedule,
        }  # fmt: skip
        self.parts: dict[str, Any] = {k: part for k, part in parts.items() if is_users(part)}
        self.first_code = self._code()

    def record(self) -> dict[str, Any]:
        """What a checkpoint keeps. A fingerprint that changes in use, by a counter, is left out."""
        behaviour = self._behaviour
        steady = dict(sorted(self._code().items() & self.first_code.items()))
        return {"behaviour": behaviour, "code": steady, "installation": INSTALLATION}

    def change_since(self, record: Mapping[str, Any]) -> str | None:
        """What differs from a ``record``, if anything does."""
        for kind, part in self.parts.items():
            if probe := difference(record["behaviour"].get(kind, {}), self._probes(kind)):
                return f"the {kind} {type(part).__name__} now gives other results for {probe}"
        if record["installation"] == INSTALLATION:
            for name, code in record["code"].items():
                if self.first_code.get(name) != code:
                    return f"{name}, or something that it uses, has been edited"
        return None

    def _code(self) -> dict[str, str]:
        code = {}
        with contextlib.suppress(pickle.PicklingError):  # nested too deeply, but fit to train
            for kind, part in self.parts.items():
                code[f"the class of the {kind}"] = fingerprint(type(part), state=False)
                code[f"an attribute of the {kind}"] = fingerprint(part, state=False)
        return code

    @cached_property
    def _behaviour(self) -> dict[str, Any]:
        return {kind: observe(self._probes(kind)) for kind in self.parts}

    def _probes(self, kind: str) -> dict[str, Probe]:
        part = self.parts[kind]
        if kind == "task":
            return _data_probes(part, self.model.data_seed)
        if kind == "rule":
            return _rule_probes(spare(part), self.model)
        if kind == "cell":
            return _derivative_probes(spare(part))
        if kind == "optimizer":
            return _optimizer_probes(spare(part))
        return _schedule_probes(spare(part)) if kind == "schedule" else {}


def _flat(named: Mapping[str, Any]) -> Array:
    return np.concatenate([np.ravel(named[name]) for name in sorted(named)])


def _derivative_probes(cell: Cell) -> dict[str, Probe]:
    def jacobians(*arguments: Any) -> Array:
        J, F = inference.jacobians(*arguments)
        return _flat(F | {"J": J})

    def penalty(saturation: Callable[..., Any], factor: float) -> Array:
        names = inspect.signature(saturation).parameters
        values, derivatives = saturation(*(factor * abs(fixed(k, 2, 8, 8)) for k in names))
        return _flat(values | {y: _flat(partials) for y, partials in derivatives().items()})

    steps = cell_probes(cell, jacobians)
    probes = {f"the derivatives at {name}": steps[name] for name in steps if "state" in name}
    return probes | ({"saturation": partial(penalty, cell.saturation)} if cell.saturation else {})


def _data_probes(task: Task, data_seed: int) -> dict[str, Probe]:
    def checksum(name: str, factor: float) -> list[int]:
        words = task.words(name, data_seed)
        targets = [task.batch([word]).targets for word in words[:200]]
        return list(bytes.fromhex(fingerprint(words, targets)))

    used = [name for name in ("train", "validation") if name in task.sets]
    return {f"the set {name!r}": partial(checksum, name) for name in used}


def _rule_probes(rule: Rule, like: Model) -> dict[str, Probe]:
    def estimate(steps: int, scale: float, factor: float) -> Array:
        model = Model(
            spare(like.cell), 2, 2, 2, layers=min(like.layers, 3), memory=like.memory,
            loss="cross-entropy", dtype="float64", seeds=2,
        )  # fmt: skip
        set_fixed_weights(model)
        model.params["W_out"] *= scale
        labels = (fixed("labels", 2, steps) > 0).astype(int)
        batch = Batch(factor * fixed("inputs", 2, steps, 2), labels, np.array([steps, steps - 2]))
        prepared = rule.prepare(model)
        prepared.learn(Episode(model, batch, Noise(model, 0)))
        return _flat(gradient(model, batch, prepared, rng=0)[1])

    return {
        f"{steps} steps with errors of size {scale:g}": partial(estimate, steps, scale)
        for steps, scale in [(6, 1e-3), (6, 1), (6, 1e4), (150, 1)]
    }


def _optimizer_probes(optimizer: Optimizer) -> dict[str, Probe]:
    def directions(steps: int, scale: float, factor: float) -> list[Array]:
        moments: Named = {}
        gradients = factor * scale * fixed("gradients", steps, 2, 8)
        return [np.array(optimizer.direction(g, moments)) for g in gradients]

    return {
        f"{steps} gradients of size {scale:g}": partial(directions, steps, scale)
        for steps, scale in [(10, 1e-10), (10, 1e-4), *((10, k) for k in SCALES), (1200, 1)]
    }


def _schedule_probes(schedule: Schedule) -> dict[str, Probe]:
    losses = 1.5 + fixed("losses", 200, 2) / 4 - np.linspace(0, 1, 200)[:, None]

    def factors(factor: float) -> list[Array]:
        return [np.ones(2) * schedule.factor(k / 200, factor * losses[:k]) for k in range(200)]

    return {"200 epochs": factors}
