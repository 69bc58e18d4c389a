"""What readable cells cost a language model: one wide LSTM under BPTT, written for speed alone.

As in ``in_place_lstm.py``, buffers are made once and every operation is in place. Here a step's
arrays fill the cache, so its derivatives are found in the loop. The library never uses this.
"""

import functools

import numpy as np
from in_place_lstm import GATES, HALF, ONE

STEPS_PER_PRODUCT = 10


@functools.lru_cache(maxsize=1)
def _buffers(steps, inputs, n, batch):
    def zeros(*shape):
        return np.zeros((*shape, batch), np.float32)

    v, gates, c, tanh_c = (
        zeros(steps + 1, inputs + 1 + n),
        zeros(steps, 4, n),
        zeros(steps + 1, n),
        zeros(steps, n),
    )
    v[:, inputs] = 1
    return v, gates, c, tanh_c, zeros(4, n), zeros(4 * n, STEPS_PER_PRODUCT)


def gradient(model, batch, rule):
    p, n, inputs = (
        {name: each[0] for name, each in model.params.items()},
        model.hidden,
        model.inputs,
    )
    size, steps = batch.inputs.shape
    v, gates, c, tanh_c, d, held = _buffers(steps, inputs, n, size)
    theta = np.vstack([np.column_stack([p[f"{kind}_{k}"] for kind in "WbU"]) for k in GATES])
    U_T, out = theta[:, -n:].T.copy(), np.column_stack([p["b_out"], p["W_out"]])
    theta[: 3 * n] *= HALF
    v[:-1, :inputs] = batch.inputs.T[:, None] == np.arange(inputs)[:, None]
    for t, a in enumerate(gates):
        np.tanh(np.matmul(theta, v[t], a.reshape(-1, size)), a.reshape(-1, size))
        a[:3] *= HALF
        a[:3] += HALF
        (i, f, o, g), h = a, v[t + 1, -n:]
        np.multiply(f, c[t], c[t + 1])
        c[t + 1] += np.multiply(i, g, h)
        np.multiply(o, np.tanh(c[t + 1], tanh_c[t]), h)

    total, of_out = np.zeros_like(theta), np.zeros_like(out)
    dh, dc, slope = np.zeros((3, n, size), np.float32)
    for stop in range(steps, 0, -STEPS_PER_PRODUCT):
        first = max(stop - STEPS_PER_PRODUCT, 0)
        wide = v[first : stop + 1].swapaxes(0, 1).reshape(v.shape[1], -1)
        dz = np.exp((z := out @ wide[inputs:, size:]) - z.max(axis=0))
        dz /= dz.sum(axis=0) * batch.inputs.size
        dz[batch.targets[:, first:stop].T.ravel(), range(dz.shape[1])] -= 1 / batch.inputs.size
        of_out += dz @ wide[inputs:, size:].T
        q = (p["W_out"].T @ dz).reshape(n, -1, size)
        for t in reversed(range(first, stop)):
            i, f, o, g = a = gates[t]
            dh += q[:, t - first]
            np.subtract(ONE, np.square(tanh_c[t], slope), slope)
            dc += np.multiply(np.multiply(slope, o, slope), dh, slope)
            np.multiply(np.subtract(ONE, a[:3], d[:3]), a[:3], d[:3])
            np.subtract(ONE, np.square(g, d[3]), d[3])
            for part, partial, adjoint in zip(d, [g, c[t], tanh_c[t], i], [dc, dc, dh, dc]):
                part *= partial
                part *= adjoint
            dc *= f
            held[:, t - first] = d.reshape(-1, size)
            np.matmul(U_T, d.reshape(-1, size), dh)
        total += held[:, : stop - first].reshape(4 * n, -1) @ wide[:, :-size].T

    grads = {"b_out": of_out[:, 0], "W_out": of_out[:, 1:]}
    for k, g in zip(GATES, np.split(total, 4)):
        grads |= {f"W_{k}": g[:, :inputs], f"b_{k}": g[:, inputs], f"U_{k}": g[:, -n:]}
    return {name: g[None] for name, g in grads.items()}
