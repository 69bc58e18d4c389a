"""A network's derivatives as plain matrices, and the library's source as a lesson shows it."""

import inspect
import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np

from numrnn.core.arrays import Array
from numrnn.model import Model
from numrnn.model.preconditions import check_single, task_of
from numrnn.rules import Episode


def derivatives(network: Model, word: str) -> tuple[Array, Array, Array]:
    """Each step's J ``(time, S, S)``, F ``(time, S, weights)`` and q ``(time, S)``, in float64.

    The weights are those of the recurrent layers, in the order of :func:`flat`.
    """
    check_single(network)
    network, batch = network[0].astype("float64"), task_of(network).batch(word)
    steps, q = Episode(network, batch).unroll()
    Js, Fs = zip(
        *(network.jacobians(x, step.previous.ravel()) for x, step in zip(batch.inputs[0], steps))
    )
    matrices = [
        np.hstack([F[name].reshape(len(Js[0]), -1) for name in network.cell_params]) for F in Fs
    ]
    return np.array(Js), np.array(matrices), q[..., 0, 0]


def flat(network: Model, gradient: Mapping[str, Array]) -> Array:
    """The recurrent layers' part of a gradient, as one vector."""
    return np.concatenate([gradient[name].ravel() for name in network.cell_params])


class Source(str):
    """Code, which a notebook shows in colour."""

    def _repr_markdown_(self) -> str:
        return f"```python\n{self}```"

    def __repr__(self) -> str:
        return str(self)


def source(thing: Any) -> Source:
    """The source of one of the library's functions or classes."""
    return Source(textwrap.dedent(inspect.getsource(thing)))
