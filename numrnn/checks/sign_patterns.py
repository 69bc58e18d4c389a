"""A noisy rule's exact mean, where its only noise is so few signs that all patterns can be tried.

Random draws show a bias of a few per cent. This shows any bias that three steps have.
"""

import math
from collections.abc import Sequence

import numpy as np

from numrnn.checks.comparison import ROUNDING
from numrnn.checks.draws import copies, flatten
from numrnn.core.arrays import Array
from numrnn.model import Model
from numrnn.rules import Noise, Rule, exact_rule, gradient
from numrnn.tasks import Batch

MOST_SIGNS = 13
REPEATS = 100


class _Patterns(Noise):
    """Gives the network of seed k the binary digits of k as its signs."""

    used = 0

    def signs(self, shape: Sequence[int], batch: int) -> Array:
        places = self.used + np.arange(math.prod(shape) * batch).reshape(*shape, 1, batch)
        self.used += places.size
        return 1.0 - 2 * ((np.array(self.seeds)[:, None] >> np.minimum(places, 62)) & 1)


def bias_over_all_signs(model: Model, batch: Batch, rule: Rule) -> float | None:
    """‖E ĝ − g‖ / ‖g‖, or None if the rule draws too many signs, or anything but signs."""

    def run(patterns: int, key: int = 0) -> tuple[Array, int]:
        ensemble = copies(model, range(patterns))
        noise = _Patterns(ensemble, key)
        return flatten(gradient(ensemble, batch, rule, noise)[1]), noise.used

    first, signs = run(1)
    if not 0 < signs <= MOST_SIGNS:
        return None
    estimates, used = run(2**signs)
    if used != signs or not np.allclose(estimates[0], first, rtol=1e-9, atol=1e-15):
        return None
    g = flatten(gradient(copies(model, [0]), batch, exact_rule(model))[1])[0]
    bias = float(np.linalg.norm(estimates.mean(axis=0) - g) / np.linalg.norm(g))
    if bias < ROUNDING:
        return 0.0
    has_other_noise = any((run(1, key)[0] != first).any() for key in range(1, REPEATS))
    return None if has_other_noise else bias
