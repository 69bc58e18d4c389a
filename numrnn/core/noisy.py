"""Steps that draw random numbers, and so cannot be called again for their derivatives."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from numrnn.core.stages import Elementwise, Values


class NoisyElementwise(Elementwise):
    """Keeps each step's own ``derivatives``, which saw the numbers that were drawn."""

    def forward(self, values: Values) -> Iterator[None]:
        drawn = values.notes.setdefault(self, [])
        for t, arguments in enumerate(zip(*[values[name] for name in self.reads])):
            results, derivatives = self.function(*arguments)
            drawn.append(derivatives)
            for name in self.writes:
                values[name][t] = results[name]
            yield

    def partials(self, values: Values) -> list[Any]:
        by_step, like = [derivatives() for derivatives in values.notes[self]], values[self.reads[0]]
        partials = []
        for y, x in self.pairs:
            each = [np.broadcast_to(found[y][x], like.shape[1:]) for found in by_step]
            slope = self.slopes[x](values[x]) if x in self.slopes else 1
            partials.append(np.array(each, like.dtype) * slope)
        return partials
