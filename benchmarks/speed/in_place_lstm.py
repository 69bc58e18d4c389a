"""What readable cells cost: BPTT for one cell and one loss, written for speed alone.

Buffers are made once, every operation is in place, one tanh serves all gates, and the local
derivatives are computed for all steps together. It is here to be timed, and the library never
uses it.
"""

import functools

import numpy as np

GATES = "ifog"  # the sigmoid gates side by side
HALF, ONE = np.array(0.5, np.float32), np.array(1, np.float32)


@functools.lru_cache(maxsize=1)
def _buffers(steps, inputs, n, seeds, batch):
    def zeros(*shape):
        return np.zeros((*shape, seeds, batch), np.float32)

    v, a, d = zeros(steps + 1, inputs + 1 + n), zeros(steps, 4, n), zeros(steps, 4, n)
    c, tanh_c, dh_dc, q = zeros(steps + 1, n), zeros(steps, n), zeros(steps, n), zeros(steps, n)
    v[:, inputs] = 1
    h = v[1:, -n:]
    a_by_seed, d_by_seed = (each.reshape(steps, -1, seeds, batch).swapaxes(1, 2) for each in (a, d))
    gates = a.swapaxes(0, 1)
    forward = zip(v.swapaxes(1, 2), a_by_seed, a, a[:, :3], *gates, c, c[1:], tanh_c, h)
    backward = zip(q, dh_dc, gates[1], *d.swapaxes(0, 1), d_by_seed)
    return v, a, d, d_by_seed, c, tanh_c, dh_dc, q, list(forward), list(backward)[::-1]


def gradient(model, batch, rule):
    p, n, inputs = model.params, model.hidden, model.inputs
    size, steps = batch.inputs.shape
    v, a, d, d_by_seed, c, tanh_c, dh_dc, q, forward, backward = _buffers(
        steps, inputs, n, len(model), size
    )
    theta = np.hstack([np.dstack([p[f"{kind}_{k}"] for kind in "WbU"]) for k in GATES])
    U_T = theta[..., -n:].swapaxes(1, 2).copy()
    theta[:, : 3 * n] *= HALF
    v[:-1, :inputs] = (batch.inputs.T[:, None] == np.arange(inputs)[:, None])[:, :, None]
    for v_t, by_seed, a_t, sigmoids, i, f, o, g, old, new, squashed, h in forward:
        np.matmul(theta, v_t, by_seed)
        np.tanh(a_t, a_t)
        sigmoids *= HALF
        sigmoids += HALF
        np.multiply(f, old, new)
        new += np.multiply(i, g, h)
        np.multiply(o, np.tanh(new, squashed), h)

    seen = v[1:, inputs:].swapaxes(1, 2)
    y = np.dstack([p["b_out"], p["W_out"]]) * HALF @ seen
    np.tanh(y, y)
    dz = y + (1 - 2 * batch.targets.transpose(1, 2, 0).astype(np.float32, order="C"))[:, None]
    dz *= np.subtract(ONE, np.square(y, y), y)
    scale = np.float32(1 / (4 * batch.targets.size))
    np.matmul(p["W_out"].swapaxes(1, 2) * scale, dz, q.swapaxes(1, 2))

    i, f, o, g = a.swapaxes(0, 1)
    np.subtract(ONE, a[:, :3], d[:, :3])
    d[:, :3] *= a[:, :3]
    np.subtract(ONE, np.square(g, d[:, 3]), d[:, 3])
    for k, factor in enumerate([g, c[:-1], tanh_c, i]):
        d[:, k] *= factor
    np.subtract(ONE, np.square(tanh_c, dh_dc), dh_dc)
    dh_dc *= o
    dh, dc = np.zeros((2, *c.shape[1:]), np.float32)
    dh_by_seed = dh.swapaxes(0, 1)
    for q_t, slope, f, d_i, d_f, d_o, d_g, by_seed in backward:
        dh += q_t
        slope *= dh
        dc += slope
        d_i *= dc
        d_f *= dc
        d_o *= dh
        d_g *= dc
        dc *= f
        np.matmul(U_T, by_seed, dh_by_seed)

    total = (d_by_seed @ v[:-1].transpose(0, 2, 3, 1)).sum(axis=0)
    out = (dz @ seen.swapaxes(2, 3)).sum(axis=0) * scale
    grads = {"b_out": out[..., 0], "W_out": out[..., 1:]}
    for k, g in zip(GATES, np.split(total, 4, axis=1)):
        grads |= {f"W_{k}": g[..., :inputs], f"b_{k}": g[..., inputs], f"U_{k}": g[..., -n:]}
    return grads
