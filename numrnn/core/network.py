"""A model's weights, assembled for computing: what every learning rule works with.

The state s stacks every state variable of every layer, as one array ``(S, seeds, batch)``.
One step is s′ = f(x, s; θ), with J = ∂s′/∂s and F = ∂s′/∂θ. Here θ is a list of matrices,
one for each linear map z = Θv of each layer.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from numrnn.core.arrays import Array, Named, accumulate, constant, join, rows
from numrnn.core.layer import Layer
from numrnn.core.step import Step
from numrnn.core.symbols import MOST_ONE_HOT, Symbols
from numrnn.memory import Attention, Bank

if TYPE_CHECKING:
    from numrnn.model.weights import Weights

STEPS_PER_CHUNK = 64
"""Long sequences are handled this many steps at a time, so that memory does not grow."""


@dataclass
class Cursor:
    """Where a run has got to. Given to another run, it makes that one carry on from there."""

    state: Array | None = None
    bank: Bank | None = None
    influence: Any = None
    """What an online rule knows of ∂s/∂θ."""
    steps: int = 0


class Network:
    """The recurrent layers of ``model``, with its weights as they are now.

    A cell with a stack gets one deep enough for a run of ``steps``.
    """

    def __init__(self, model: Weights, steps: int = 0) -> None:
        self.model = model
        self.params = model.stacked_params()
        self.seeds, self.dtype = len(model), model.dtype
        self.layers = [Layer(model.cell) for _ in model.prefixes]
        for layer, prefix in zip(self.layers, model.prefixes):
            own = {
                name.removeprefix(prefix): p
                for name, p in self.params.items()
                if name.startswith(prefix)
            }
            layer.load(
                own, model.hidden, constants=["1", "x"] if layer is self.layers[0] else ["1"]
            )
        self.maps = [linear for layer in self.layers for linear in layer.maps]
        self.map_shapes = [linear.matrix.shape[1:] for linear in self.maps]
        """The rows and columns of each linear map."""
        self.attention = Attention(model.memory, self.params) if model.memory else None

        states = model.cell.states
        self.depths = {name: n for name in states if (n := model.cell.size(name, steps))}
        """The size of each state variable that is a stack."""
        sizes = [self.depths.get(name, model.hidden) for name in states] * model.layers
        self.size = sum(sizes)
        spans = itertools.pairwise(itertools.accumulate(sizes, initial=0))
        self.parts = [{name: rows(*next(spans)) for name in states} for _ in self.layers]
        """For each layer, where each of its state variables lies in s."""
        self.top = self.parts[-1]["h"]
        """Where the h that the readout sees lies in s."""
        self.primed = [f"{name}'" for name in states]

    def zeros(self, batch: int) -> Array:
        """A zero vector of the state's shape."""
        return np.zeros((self.size, self.seeds, batch), self.dtype)

    def start(self, batch: int) -> Array:
        """The state before the first input."""
        s = self.zeros(batch)
        for parts in self.parts:
            for name, index in parts.items():
                s[index] = self.model.cell.start(name)
        return s

    def encode(self, inputs: Array) -> Array:
        """Ids ``(batch, time)`` or floats ``(batch, time, d)`` as ``(time, d, seeds, batch)``."""
        if inputs.ndim == 2:
            x = inputs.T[:, None] == np.arange(self.model.inputs)[:, None]
        else:
            x = inputs.transpose(1, 2, 0)
        return x.astype(self.dtype, order="C")[:, :, None].repeat(self.seeds, axis=2)

    def each_input(self, inputs: Array) -> Iterator[Array | Symbols]:
        """The x of each step in turn, encoded a few at a time."""
        if inputs.ndim == 2 and self.model.inputs > MOST_ONE_HOT:
            nothing = np.empty((0, self.seeds, len(inputs)), self.dtype)
            yield from (Symbols(ids, self.model.inputs, nothing) for ids in inputs.T)
        else:
            for first in range(0, inputs.shape[1], STEPS_PER_CHUNK):
                yield from self.encode(inputs[:, first : first + STEPS_PER_CHUNK])

    def step(self, x: Any, s: Array, trace: Named | None = None) -> Step:
        """One step from state ``s``. If given, ``trace`` receives every variable by name."""
        one = constant(1, (1, *s.shape[1:]), s.dtype)
        below, records = x, []
        new_states: list[Array] = []
        for layer, parts, prefix in zip(self.layers, self.parts, self.model.prefixes):
            values = {"x": below, "1": one}
            for name, index in parts.items():
                values[name] = s[index]
            records.append(layer.forward(values))
            new_states += map(values.__getitem__, self.primed)
            below = values["h'"]
            if trace is not None:
                trace.update({prefix + name: value for name, value in values.items()})
        return Step(self, x, s, records, join(new_states).astype(s.dtype, copy=False))

    def run(
        self,
        inputs: Array,
        lengths: Array | None = None,
        cursor: Cursor | None = None,
        trace: Named | None = None,
    ) -> Iterator[Step]:
        """Step through a batch of inputs, keeping nothing but the ``cursor``."""
        at = cursor or Cursor()
        s = self.start(len(inputs)) if at.state is None else at.state
        lengths = np.array([inputs.shape[1]]) if lengths is None else lengths
        shortest = int(lengths.min())
        at.steps += inputs.shape[1]
        if at.steps > min(self.depths.values(), default=at.steps):
            raise self._overflow()
        for t, x in enumerate(self.each_input(inputs)):
            if t >= shortest:
                # Left to run on padding, a state could overflow and spoil the gradient.
                s = s * (t < lengths)
            step = self.step(x, s, trace)
            if self.attention is not None:
                self._attend(self.attention, step, at, trace)
            s = at.state = step.state
            yield step

    def check_room(self, s: Array) -> None:
        """Check that a step from ``s`` would push nothing off the bottom of a stack."""
        if any(s[parts[name]][-1].any() for parts in self.parts for name in self.depths):
            raise self._overflow()

    def _overflow(self) -> ValueError:
        return ValueError(
            f"The stack has room for {min(self.depths.values())} steps, and would now lose "
            "what was pushed. Give the cell a greater depth=. An endless text needs another cell."
        )

    def _attend(self, attention: Attention, step: Step, at: Cursor, trace: Named | None) -> None:
        """Replace the top layer's h by its combination with what the memory retrieves."""
        h_cell = step.state[self.top]
        recall, at.bank = attention.recall(at.bank or attention.empty(h_cell), h_cell)
        step.recall, step.state = recall, step.state.copy()
        step.state[self.top] = recall.h
        if trace is not None:
            top = self.model.prefixes[-1]
            trace |= {f"{top}h'": recall.h, f"{top}h_cell": h_cell, "summary": recall.summary}

    def unpack(self, gradients: Sequence[Array]) -> Named:
        """Turn one gradient ``(…, seeds, rows, columns)`` per linear map into named ones."""
        named: Named = {}
        remaining = iter(gradients)
        for layer, prefix in zip(self.layers, self.model.prefixes):
            for linear, gradient in zip(layer.maps, remaining):
                for name, part in linear.unpack(gradient).items():
                    accumulate(named, prefix + name, part)
        return named
