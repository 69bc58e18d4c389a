"""The few operations in which PyTorch and JAX differ, so that each peer is written once.

Each framework is imported when it is first used, so that a timed process pays for one only.
"""

import numpy as np


class Jax:
    """One network at a time, under ``jit``, ``scan`` and ``vmap`` over seeds."""

    def __init__(self):
        import jax

        self.jax, self.xp = jax, jax.numpy
        self.array, self.scan, self.detach = jax.numpy.asarray, jax.lax.scan, jax.lax.stop_gradient
        self.sigmoid, self.log_softmax = jax.nn.sigmoid, jax.nn.log_softmax
        self.split, self.sort = jax.numpy.split, jax.numpy.sort

    def over_seeds(self, function):
        """``function(params, *data)`` for each seed's params, compiled."""
        mapped = self.jax.jit(lambda p, *data: self.jax.vmap(lambda p: function(p, *data))(p))
        return lambda *arguments: self.jax.block_until_ready(mapped(*arguments))

    def gradient(self, loss):
        return self.over_seeds(self.jax.grad(loss))


class Torch:
    """Eager code, with all seeds in each batched operation."""

    def __init__(self):
        import torch

        self.xp, self.detach = torch, torch.detach
        self.sigmoid, self.log_softmax, self.split = torch.sigmoid, torch.log_softmax, torch.chunk

    def array(self, values):
        return self.xp.from_numpy(np.ascontiguousarray(values))

    def sort(self, values, axis):
        return values.sort(axis).values

    def scan(self, step, carry, inputs):
        outputs = []
        for each in zip(*inputs):
            carry, output = step(carry, each)
            outputs.append(output)
        return carry, self.xp.stack(outputs)

    def gradient(self, loss):
        def gradient(params, *data):
            leaves = [p.requires_grad_() for p in params.values()]
            found = self.xp.autograd.grad(loss(params, *data), leaves, allow_unused=True)
            return dict(zip(params, found))

        return gradient
