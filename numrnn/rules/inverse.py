"""DTP's learned inverse: a small network G with G(x, f(x, s)) ≈ s."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from numrnn.cells import tanh, tanh_slope
from numrnn.core.arrays import FEATURES, ONE, Array, Named, features, join, matvec, outer_sum
from numrnn.core.chain import Step
from numrnn.core.network import Network, Tape
from numrnn.core.optimizers import Adam


class Inverse:
    """G(x, y) = y + V₂·tanh(V₁[y; x; 1]), for each seed. V₂ starts at zero, and so G at y.

    The output is linear, since a squashed one could not give back a large count.
    """

    def __init__(self, seeds: Sequence[int], params: Named) -> None:
        self.seeds = list(seeds)
        self.params = params
        self.moments: dict[str, Named] = {name: {} for name in params}
        self._tape: Tape | None = None
        self.losses: list[Array] = []
        """Each seed's reconstruction error at each update, relative to that of G(x, y) = y."""

    @classmethod
    def untrained(cls, net: Network, seeds: Sequence[int]) -> "Inverse":
        """An inverse for ``net``, with two hidden units for each state variable, up to 128."""
        width, reads = min(2 * net.size, 128), net.size + net.wiring.inputs + 1
        V1 = [np.random.default_rng([k, 0, 2]).uniform(-1, 1, (width, reads)) for k in seeds]
        V2 = np.zeros((net.seeds, net.size, width), net.dtype)
        return cls(seeds, {"V1": np.array(V1, net.dtype) / reads**0.5, "V2": V2})

    def check(self, net: Network, seeds: Sequence[int]) -> None:
        """Check that this inverse was made for ``net``."""
        known, depths = set(seeds) <= set(self.seeds), net.wiring.depths
        if known and depths and self.params["V2"].shape[1] < net.size:
            raise ValueError(
                "DTP's inverse needs a stack of one size. Give the cell a depth= of at least the "
                f"longest training string, here {max(depths.values())} or more."
            )
        if not known or self.params["V1"].shape[2] != net.size + net.wiring.inputs + 1:
            raise ValueError("This DTP learned its inverse for another model. Use a new DTP().")

    def matching(self, net: Network, seeds: Sequence[int]) -> "Inverse":
        """The inverses of these ``seeds``, which may be only some of those trained."""
        self.check(net, seeds)
        chosen = [self.seeds.index(k) for k in seeds]
        return Inverse(seeds, {k: p[chosen].astype(net.dtype) for k, p in self.params.items()})

    def difference(self, x: Array, y: Array, delta: Array) -> Array:
        """G(x, y + δ) − G(x, y)."""
        return self.near(x, y)(..., delta)

    def near(self, x: Array, y: Array) -> Callable[[Any, Array], Array]:
        """The same as a function of t and δ, for the x and y of many steps t."""
        V1, V2 = self.params["V1"], self.params["V2"]
        a, V1_of_y = matvec(V1, _reads(x, y)), V1[..., : y.shape[FEATURES]]
        tanh_a = tanh(a)

        def difference(t: Any, delta: Array) -> Array:
            change = matvec(V1_of_y, delta)
            # tanh(a + change) − tanh(a), in a form that rounding cannot wipe out when δ is tiny.
            return delta + matvec(V2, tanh(change) * (ONE - tanh_a[t] * tanh(a[t] + change)))

        return difference

    def at(self, step: Step, delta: Array) -> Array:
        """G(x, s′ + δ) − G(x, s′), for this step's input and new state."""
        if step.tape is not self._tape:
            steps = Step(step.tape)
            self._tape, self._near = step.tape, self.near(steps.x, steps.state)
        return self._near(step.t, delta)

    def update(self, x: Array, y: Array, s: Array, weights: Array, rate: float) -> None:
        """One step of Adam on the squared error Σ weights·‖G(x, y) − s‖² / 2."""
        v = _reads(x, y)
        hidden = tanh(matvec(self.params["V1"], v))
        error = y + matvec(self.params["V2"], hidden) - s
        weighted = error * weights
        hidden_bar = matvec(self.params["V2"].swapaxes(1, 2), weighted) * tanh_slope(hidden)
        grads = {"V1": outer_sum(hidden_bar, v), "V2": outer_sum(weighted, hidden)}
        for name, g in grads.items():
            self.params[name] -= rate * Adam().direction(g, self.moments[name])
        baseline = np.einsum("ksb,ksb,b->s", y - s, y - s, weights)
        self.losses.append(np.einsum("ksb,ksb->s", weighted, error) / np.maximum(baseline, 1e-30))


def _reads(x: Array, y: Array) -> Array:
    return join([y, x, np.ones_like(y[features(slice(1))])])
