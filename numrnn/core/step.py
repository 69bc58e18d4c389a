"""One step s′ = f(x, s; θ) of all layers, with its derivatives J = ∂s′/∂s and F = ∂s′/∂θ."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from numrnn._support.limits import check_fits
from numrnn.core.arrays import Array, Named, accumulate, constant, join
from numrnn.core.symbols import Symbols, written_out

if TYPE_CHECKING:
    from numrnn.core.network import Network
    from numrnn.memory import Recall


class Step:
    """A step that has been taken. Vectors are ``(…, S, seeds, batch)``, as states are.

    F is never formed. Each linear map z = Θv contributes F[k, (i, j)] = D[k, i]·v[j], where
    D = ∂s′/∂z, so rules work with the v in ``inputs`` and with D, or with δ = Dᵀλ.
    """

    recall: Recall | None = None
    """What the model's memory retrieved, if it has one."""

    def __init__(
        self,
        net: Network,
        x: Array | Symbols,
        previous: Array,
        records: list[list[Any]],
        state: Array,
    ) -> None:
        self.net = net
        self.records = records
        self._x = x
        self.previous = previous
        """The old state s."""
        self.state = state
        """The new state s′."""
        self.given: list[Array | Symbols] = [
            kept[k] for layer, kept in zip(net.layers, records) for k in layer.map_positions
        ]

    @property
    def x(self) -> Array:
        """The input."""
        return written_out(self._x)

    @property
    def inputs(self) -> list[Array]:
        """The vector v that each linear map was given."""
        return [written_out(v) for v in self.given]

    @property
    def outputs(self) -> list[Array]:
        """What the readout sees."""
        h = self.state[self.net.top]
        return [h] if self.recall is None else [h, self.recall.summary]

    def pull(self, adjoint: Array) -> tuple[Array, list[Array]]:
        """Jᵀλ for an adjoint λ of s′, and each linear map's δ, such that Fᵀλ = δvᵀ."""
        by_layer, deltas = self._pull_layers(adjoint)
        states = self.net.model.cell.states
        return join([found.get(name, found["0"]) for found in by_layer for name in states]), deltas

    def push(self, tangent: Array) -> Array:
        """Jv for a tangent v of s."""
        net = self.net
        zero = constant(0, tangent[net.top].shape, tangent.dtype)
        new: list[Array] = []
        from_below: Named = {}
        for layer, parts, records in zip(net.layers, net.parts, self.records):
            tangents = {name: tangent[index] for name, index in parts.items()} | from_below
            layer.push(records, tangents)
            new += [tangents.get(name, zero) for name in net.primed]
            from_below = {"x": tangents.get("h'", zero)}
        return join(new)

    def dense(self) -> tuple[Array, list[Array]]:
        """J, ``(S, S, seeds, batch)``, and each linear map's D, ``(S, rows, seeds, batch)``.

        Row k of each comes from pulling back the k-th unit vector. All go at once.
        """
        size = self.net.size
        per_row = 2 * size + 3 * sum(rows for rows, _ in self.net.map_shapes)
        check_fits(
            per_row * self.state.nbytes, "The dense Jacobian", "Use fewer units or a smaller batch."
        )
        unit_vectors = np.zeros((size, *self.state.shape), self.state.dtype)
        unit_vectors[range(size), range(size)] = 1
        return self.pull(unit_vectors)

    def fold(self, adjoint: Array) -> Array:
        """The same adjoint of s′, with each part moved to the states that it was computed from.

        An LSTM's h′ passes its share to c′, and each layer passes its share to the one below.
        Nothing leaves the step.
        """
        cell = self.net.model.cell
        by_layer, _ = self._pull_layers(adjoint)
        names = ["0" if name in cell.derived else f"{name}'" for name in cell.states]
        return join([found[name] for found in by_layer for name in names])

    def _pull_layers(self, adjoint: Array) -> tuple[list[Named], list[Array]]:
        """The adjoints of each layer's variables, and each linear map's δ."""
        net = self.net
        zero = constant(0, adjoint[net.top].shape, adjoint.dtype)
        by_layer: list[Named] = []
        deltas: list[Array] = []
        for layer, parts, records in zip(net.layers[::-1], net.parts[::-1], self.records[::-1]):
            adjoints = {"0": zero}
            for name, index in zip(net.primed, parts.values()):
                adjoints[name] = adjoint[index]
            if by_layer:
                accumulate(adjoints, "h'", by_layer[0]["x"])
            deltas[:0] = layer.pull(records, adjoints)
            by_layer.insert(0, adjoints)
        return by_layer, deltas
