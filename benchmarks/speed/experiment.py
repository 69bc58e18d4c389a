"""A whole ten-seed Dyck-1 experiment: ``python experiment.py numrnn|Torch|Jax``.

The peers take numrnn's data, batches, first weights and recipe. Each prints the median accuracy
on every set.
"""

import json
import sys

import numpy as np

import numrnn as nr

SEEDS = 10


def with_peer(framework):
    import frameworks
    from peer_cells import FusedTorch, Peer, pack

    from numrnn.training.feeds import Strings

    task, recipe = nr.get_task("dyck1"), nr.get_recipe("dyck1")
    model = nr.Model(
        "lstm", task=task, hidden=recipe.hidden, seeds=SEEDS, gate_bias=recipe.gate_bias,
        input_scale=recipe.input_scale,
    )  # fmt: skip
    ops, adam = getattr(frameworks, framework)(), recipe.optimizer
    is_jax = framework == "Jax"
    peer, xp = Peer(ops, "lstm") if is_jax else FusedTorch(ops, "lstm"), ops.xp

    def arrays(batch, multiple):
        """JAX compiles anew for each length, so lengths are rounded up to a few."""
        padding = [(0, 0), (0, -batch.inputs.shape[1] % multiple if is_jax else 0), (0, 0)]
        data = np.eye(2)[batch.inputs], batch.targets, batch.mask[..., None] / batch.mask.sum()
        return [peer.sequence(np.pad(each, padding)) for each in data]

    gradient = ops.jax.vmap(ops.jax.grad(peer.loss), (0, None, None, None)) if is_jax else None

    def update(p, m, v, data, t, rate):
        grads = (gradient or ops.gradient(peer.loss))(p, *data)
        g = xp.hstack([grads[name].reshape(SEEDS, -1) for name in p])
        g = g * xp.clip(recipe.clip / xp.sqrt((g * g).sum(1)), None, 1)[:, None]
        m, v = m + (1 - adam.beta1) * (g - m), v + (1 - adam.beta2) * (g * g - v)
        step = m * (rate / (1 - adam.beta1**t)) / (xp.sqrt(v / (1 - adam.beta2**t)) + adam.epsilon)
        new, start = {}, 0
        for name, old in p.items():
            stop = start + old[0].reshape(-1).shape[0]
            kept = ops.detach(old) * (1 - rate * recipe.recurrent_decay * (name == "U"))
            new[name], start = kept - step[:, start:stop].reshape(old.shape), stop
        return new, m, v

    def right(p, x, targets, weights):
        wrong = ((peer.logits(p, x) > 0) != (targets > 0)) & (weights > 0)
        return ~wrong.any(0).any(peer.axis)

    if is_jax:
        update, right = ops.jax.jit(update), ops.over_seeds(right)
    p = {name: ops.array(each) for name, each in pack(model, model.params).items()}
    m = v = ops.array(np.zeros((SEEDS, model.count_params()), np.float32))
    feed = Strings(task, recipe, 0)
    updates = recipe.epochs * feed.per_epoch
    for t in range(updates):
        rate = recipe.rate * recipe.schedule.factor(t / updates, None)
        p, m, v = update(p, m, v, arrays(feed.batch(t, 1), 25), t + 1, rate)

    scores = {}
    for name in task.sets:
        words = sorted(task.words(name), key=len)
        size = min(len(words), 1000)
        batches = (task.batch(words[k : k + size]) for k in range(0, len(words), size))
        scores[name] = np.hstack([right(p, *arrays(each, 55)) for each in batches]).mean(axis=1)
    return scores


if __name__ == "__main__":
    [contender] = sys.argv[1:]
    if contender == "numrnn":
        scores = nr.train("dyck1", seeds=SEEDS, progress=False).scores
    else:
        scores = with_peer(contender)
    print(json.dumps({name: float(np.median(each)) for name, each in scores.items()}))
