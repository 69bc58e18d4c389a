"""Every cell for PyTorch and JAX, with each kind of weight fused across the gates.

Vectors are columns, ``(…, features, batch)``, or rows, ``(…, batch, features)``. Columns are
faster for tiny networks. With rows, the input products are hoisted out of the time loop.
"""

import numpy as np

FUSED = ("W", "U", "b", "alpha", "beta1", "beta2")


def pack(model, named):
    """numrnn's parameters or gradients as the peers hold them, with an axis of seeds."""
    packed, named = {}, dict(named)
    for kind in FUSED:
        if f"{kind}_{next(iter(model.cell.gates))}" in named:
            packed[kind] = np.concatenate([named.pop(f"{kind}_{k}") for k in model.cell.gates], 1)
    return packed | named


class Peer:
    def __init__(self, ops, cell, loss="mse", columns=True):
        self.ops, self.cell, self.criterion, self.columns = ops, cell, loss, columns
        self.axis = -2 if columns else -1

    def sequence(self, values):
        """``(batch, time, features)`` in this layout, time first, with room for the seeds."""
        values = values.transpose((1, 2, 0) if self.columns else (1, 0, 2)).astype(np.float32)
        return self.ops.array(values if hasattr(self.ops, "jax") else values[:, None])

    def dot(self, matrix, v):
        return matrix @ v if self.columns else v @ matrix.mT

    def vector(self, b):
        return b[..., :, None] if self.columns else b[..., None, :]

    def start(self, p, x):
        batch = x.shape[-1 if self.columns else -2]
        zeros = self.ops.xp.zeros((batch,) if self.columns else (batch, 1))
        h = self.ops.detach(self.vector(p["U"][..., 0, :])) * zeros
        return (h, h) if "lstm" in self.cell else (h,)

    def inputs(self, p, x):
        """All that does not depend on the state: the term u, and the gain on Uh."""
        Wx, b = self.dot(p["W"], x), self.vector(p["b"])
        if "alpha" not in p:
            return (Wx + b,)
        alpha, beta1, beta2 = (self.vector(p[name]) for name in ("alpha", "beta1", "beta2"))
        return beta2 * Wx + b, alpha * Wx + beta1

    def step(self, p, state, u, gain=None):
        sigmoid, tanh, h = self.ops.sigmoid, self.ops.xp.tanh, state[0]

        def split(block):
            return self.ops.split(block, block.shape[self.axis] // h.shape[self.axis], self.axis)

        if self.cell in ("gru-reset-before", "decoupled-gru"):
            n, us = h.shape[self.axis], split(u)
            gates = [sigmoid(a + v) for a, v in zip(us, split(self.dot(p["U"][..., :-n, :], h)))]
            new = tanh(us[-1] + self.dot(p["U"][..., -n:, :], gates[0] * h))
            return (gates[1] * h + (gates[2] if len(gates) == 3 else 1 - gates[1]) * new,)
        v = self.dot(p["U"], h) if gain is None else gain * self.dot(p["U"], h)
        if "gru" in self.cell:
            (u_r, u_z, u_n), (v_r, v_z, v_n) = split(u), split(v)
            n = tanh(u_n + sigmoid(u_r + v_r) * (v_n + self.vector(p["b_hn"])))
            return (n + sigmoid(u_z + v_z) * (h - n),)
        if "lstm" not in self.cell:
            return (1.7159 * tanh((u + v) * (2 / 3)),)
        (i, f, g, o), c = split(u + v), state[1]
        if "p_i" in p:
            i, f = i + self.vector(p["p_i"]) * c, f + self.vector(p["p_f"]) * c
        c = sigmoid(f) * c + sigmoid(i) * tanh(g)
        if "p_o" in p:
            o = o + self.vector(p["p_o"]) * c
        return sigmoid(o) * tanh(c), c

    def logits(self, p, x):
        def step(state, each):
            state = self.step(p, state, *(self.inputs(p, *each) if self.columns else each))
            return state, state[0]

        _, h = self.ops.scan(step, self.start(p, x), (x,) if self.columns else self.inputs(p, x))
        return self.readout(p, h)

    def readout(self, p, h):
        return self.dot(p["W_out"], h) + self.vector(p["b_out"])

    def error(self, z, weights, targets):
        """The loss, summed over seeds. Cross-entropy takes one-hot targets."""
        if self.criterion == "mse":
            return (weights * (self.ops.sigmoid(z) - targets) ** 2).sum() / z.shape[self.axis]
        return -(weights * targets * self.ops.log_softmax(z, self.axis)).sum()

    def loss(self, p, x, targets, weights):
        return self.error(self.logits(p, x), weights, targets)


class FusedTorch(Peer):
    """The kernel behind ``nn.LSTM`` or ``nn.GRU``.

    It takes one network, so seeds run one by one, or ``together`` as one block-diagonal network.
    """

    def __init__(self, ops, cell, loss="mse", together=True):
        super().__init__(ops, cell, loss, columns=False)
        self.together = together

    def logits(self, p, x):
        if self.together:
            return self.readout(p, self.states(p, x[:, 0]))
        seeds = [dict(zip(p, one)) for one in zip(*(each.split(1) for each in p.values()))]
        return self.readout(p, self.ops.xp.cat([self.states(one, x[:, 0]) for one in seeds], 1))

    def states(self, p, x):
        torch = self.ops.xp
        seeds, rows, n = p["U"].shape

        def by_gate(weights):
            return weights.unflatten(1, (-1, n)).transpose(0, 1).flatten(0, 2)

        U = p["U"]
        if seeds > 1:
            U = (U[:, :, None] * torch.eye(seeds)[:, None, :, None]).flatten(2)
        inner = torch.zeros_like(p["b"])
        if "b_hn" in p:
            inner = torch.nn.functional.pad(p["b_hn"], (rows - n, 0))
        weights = [by_gate(each) for each in (p["W"], U, p["b"], inner)]
        zero = torch.zeros(1, x.shape[1], seeds * n)
        kernel, state = (torch.gru, zero) if self.cell == "gru" else (torch.lstm, (zero, zero))
        h = kernel(x, state, weights, True, 1, 0.0, torch.is_grad_enabled(), False, False)[0]
        return h.unflatten(2, (seeds, n)).transpose(1, 2)
