"""Carrying an influence through a few steps in an order that suits the processor's cache.

Sequences do not interact. So a few of them are taken through all the steps while their influence
is in the cache, and then the next few. Every array here is a matrix for each sequence,
``(…, seeds, batch, m, n)``, and a vector is a matrix of one row.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from numrnn.core.arrays import Array, by_sequence
from numrnn.core.chain import Step
from numrnn.core.jacobians import matrices

INFLUENCE_BYTES = 2**19
JACOBIAN_BYTES = 2**23


def carry(
    update: Callable[..., tuple[Array, ...]],
    influence: Sequence[Sequence[Array]],
    steps: Step,
    qs: Array,
    signs: Array | None = None,
) -> list[Array]:
    """At each step, and for each linear map, do ``*arrays, g = update(*arrays, J, D, v, q)``.

    ``influence`` has those arrays for each map, and they are overwritten. A map's ``signs``, if
    there are any, are a last argument. Returns each map's sum of g, ``(seeds, rows, columns)``.
    """
    net = steps.net
    gradients = [np.zeros((net.seeds, *shape), net.dtype) for shape in net.map_shapes]
    jacobians = net.wiring.height * steps.state[0, :, 0].nbytes * net.among
    for some, now in steps.in_groups(max(1, JACOBIAN_BYTES // jacobians)):
        Js, Ds = matrices(some)
        q = by_sequence(qs[None, now])
        for k, (arrays, D, v) in enumerate(zip(influence, Ds, some.inputs)):
            series = [Js, D, by_sequence(v[None]), q, *([] if signs is None else [signs[now, k]])]
            for part in _few_sequences(arrays[0]):
                held, total = [each[part] for each in arrays], gradients[k][part[1]]
                for arguments in zip(*(each[part] for each in series)):
                    *held, g = update(*held, *arguments)
                    total += g.reshape(total.shape)
                for each, new in zip(arrays, held):
                    each[part] = new
    return gradients


def _few_sequences(influence: Array) -> Iterator[tuple[Any, ...]]:
    """Indices of parts of the axes ``(seeds, batch)``."""
    seeds, batch = influence.shape[-4:-2]
    sequences = max(1, INFLUENCE_BYTES * seeds * batch // influence.nbytes)
    together = max(1, sequences // batch)
    for s in range(0, seeds, together):
        for b in range(0, batch, sequences):
            yield ..., slice(s, s + together), slice(b, b + sequences), slice(None), slice(None)
