"""J and D as a matrix for each sequence, for the rules that multiply by them."""

import functools

import numpy as np

from numrnn.core.arrays import Array, by_sequence
from numrnn.core.chain import Step


def matrices(steps: Step) -> tuple[Array, list[Array]]:
    """``steps.dense()``, with the axes ``(time, seeds, batch)`` in front.

    In one layer of most cells, units meet only in the linear maps. Every D is then made of
    diagonal blocks, and J = (diagonal blocks) + Σ DU, where U = ∂z/∂s. The diagonals of all the
    units can be pulled back together, which takes a direction for each state and not for each unit.
    """
    net, wiring = steps.net, steps.net.wiring
    if wiring.within_units is None:
        return steps.dense(copy=by_sequence)
    states, n = len(wiring.cell.states), wiring.hidden
    time, size, seeds, batch = steps.state.shape
    ones = np.eye(states, dtype=net.dtype).repeat(n, axis=1)[:, None, :, None, None]
    walk = steps.walk(wiring.within_units, steps.unless_padding(ones, (states,)))

    def add_diagonals(matrix: Array, diagonals: Array) -> Array:
        blocks = matrix.reshape(time, seeds, batch, states, n, -1, n)
        places = np.einsum("tsbkimi->ktmisb", blocks)  # a view of the blocks' diagonals
        np.add(places, diagonals.reshape(places.shape), places, order="C")  # the longest runs
        return matrix

    through_maps, Ds = [], []
    for linear, theta in net.thetas.items():
        D = np.zeros((time, seeds, batch, size, linear.shape[0]), net.dtype)
        Ds.append(add_diagonals(D, walk[wiring.z_rows[linear]]))
        if linear.waits_for:
            U = np.zeros((seeds, linear.shape[0], size), net.dtype)
            for state in linear.waits_for:
                U[..., wiring.parts[0][state]] = linear.block(theta, state)
            through_maps.append(D.reshape(time, seeds, batch * size, -1) @ U)
    shape = time, seeds, batch * size, size
    J = functools.reduce(np.add, through_maps or [np.zeros(shape, net.dtype)])
    return add_diagonals(J.reshape(time, seeds, batch, size, size), walk.old), Ds
