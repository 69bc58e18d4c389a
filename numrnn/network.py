"""A model's weights, assembled for computing: what every learning rule works with.

The state s stacks every state variable of every layer, as one array ``(S, seeds, batch)``.
One step is s′ = f(x, s; θ), with J = ∂s′/∂s and F = ∂s′/∂θ. Here θ is a list of matrices,
one for each linear map z = Θv of each layer.
"""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from numrnn.arrays import Array, Named, accumulate, join, rows
from numrnn.cells.layer import Layer

if TYPE_CHECKING:
    from numrnn.model import Model

STEPS_PER_CHUNK = 64
"""Long sequences are handled this many steps at a time, so that memory does not grow."""


class Network:
    """The recurrent layers of ``model``, with its weights as they are now."""

    def __init__(self, model: Model) -> None:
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
            layer.load(own, constants=["1", "x"] if layer is self.layers[0] else ["1"])
        self.maps = [linear for layer in self.layers for linear in layer.maps]

        n, states = model.hidden, model.cell.states
        self.size = n * len(states) * model.layers
        starts = iter(range(0, self.size, n))
        self.parts = [
            {name: rows(k, k + n) for name, k in zip(states, starts)} for _ in self.layers
        ]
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

    def step(self, x: Array, s: Array, trace: Named | None = None) -> Step:
        """One step from state ``s``. If given, ``trace`` receives every variable by name."""
        one = _constant(1, (1, *s.shape[1:]), s.dtype)
        records, new_states = [], []
        for layer, parts, prefix in zip(self.layers, self.parts, self.model.prefixes):
            values = {name: s[index] for name, index in parts.items()}
            values["x"], values["1"] = x, one
            records.append(layer.forward(values))
            new_states += [values[name] for name in self.primed]
            x = values["h'"]
            if trace is not None:
                trace.update({prefix + name: value for name, value in values.items()})
        return Step(self, records, join(new_states))

    def run(
        self,
        inputs: Array,
        lengths: Array | None = None,
        s: Array | None = None,
        trace: Named | None = None,
    ) -> Iterator[Step]:
        """Step through a batch of inputs, one step at a time and keeping nothing."""
        s = self.start(len(inputs)) if s is None else s
        lengths = np.array([inputs.shape[1]]) if lengths is None else lengths
        shortest = int(lengths.min())
        for first in range(0, inputs.shape[1], STEPS_PER_CHUNK):
            for t, x in enumerate(self.encode(inputs[:, first : first + STEPS_PER_CHUNK]), first):
                if t >= shortest:
                    # Left to run on padding, a state could overflow and spoil the gradient.
                    s = s * (t < lengths)
                step = self.step(x, s, trace)
                s = step.state
                yield step

    def unpack(self, gradients: Sequence[Array]) -> Named:
        """Turn one gradient ``(…, seeds, rows, columns)`` per linear map into named ones."""
        named: Named = {}
        remaining = iter(gradients)
        for layer, prefix in zip(self.layers, self.model.prefixes):
            for linear, gradient in zip(layer.maps, remaining):
                for name, part in linear.unpack(gradient).items():
                    accumulate(named, prefix + name, part)
        return named


class Step:
    """One step that has been taken, and its derivatives."""

    def __init__(self, net: Network, records: list[list[Any]], state: Array) -> None:
        self.net = net
        self.records = records
        self.state = state
        """The new state s′."""

    @property
    def output(self) -> Array:
        """What the readout sees."""
        return self.state[self.net.top]

    @property
    def inputs(self) -> list[Array]:
        """The vector v that each linear map z = Θv was given."""
        pairs = zip(self.net.layers, self.records)
        return [records[k] for layer, records in pairs for k in layer.map_positions]

    def pull(self, adjoint: Array) -> tuple[Array, list[Array]]:
        """Jᵀλ for an adjoint λ of s′, and each linear map's δ, such that Fᵀλ = δvᵀ."""
        net = self.net
        zero = _constant(0, adjoint[net.top].shape, adjoint.dtype)
        old: list[Array] = []
        deltas: list[Array] = []
        from_above = None
        for layer, parts, records in zip(net.layers[::-1], net.parts[::-1], self.records[::-1]):
            adjoints = {name: adjoint[index] for name, index in zip(net.primed, parts.values())}
            adjoints["0"] = zero
            if from_above is not None:
                accumulate(adjoints, "h'", from_above)
            deltas[:0] = layer.pull(records, adjoints)
            old[:0] = [adjoints.get(name, zero) for name in parts]
            from_above = adjoints.get("x")
        return join(old), deltas

    def push(self, tangent: Array) -> Array:
        """Jv for a tangent v of s."""
        net = self.net
        zero = _constant(0, tangent[net.top].shape, tangent.dtype)
        new: list[Array] = []
        from_below: Named = {}
        for layer, parts, records in zip(net.layers, net.parts, self.records):
            tangents = {name: tangent[index] for name, index in parts.items()} | from_below
            layer.push(records, tangents)
            new += [tangents.get(name, zero) for name in net.primed]
            from_below = {"x": tangents.get("h'", zero)}
        return join(new)

    def dense(self) -> tuple[Array, list[Array]]:
        """J, ``(seeds, batch, S, S)``, and each map's D = ∂s′/∂z, ``(seeds, batch, S, rows)``.

        Row k of each comes from pulling back the k-th unit vector. All go at once.
        """
        size = self.net.size
        unit_vectors = np.zeros((size, *self.state.shape), self.state.dtype)
        unit_vectors[range(size), range(size)] = 1
        J, Ds = self.pull(unit_vectors)
        return _by_sequence(J), [_by_sequence(D) for D in Ds]


def _by_sequence(matrix: Array) -> Array:
    return np.ascontiguousarray(matrix.transpose(2, 3, 0, 1))


@functools.lru_cache(maxsize=32)
def _constant(value: int, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    return np.broadcast_to(np.array(value, dtype), shape)
