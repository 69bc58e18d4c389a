"""A whole ten-seed LSTM experiment: ``python experiment.py numrnn|Torch|Jax TASK RULE``.

The peers take numrnn's data, batches, first weights and recipe. Each prints the median accuracy
on every set.
"""

import json
import sys

import numpy as np

import numrnn as nr

SEEDS = 10


def with_peer(framework, task, rule, multiple):
    """JAX compiles anew for each length, so it rounds lengths up to a ``multiple``."""
    import frameworks
    from peer_cells import FusedTorch, Peer, pack
    from peer_rules import forward_gradient, saturation_penalty

    from numrnn.training.plan import plan
    from numrnn.training.saturation import strength

    trainer = plan(task, "lstm", rule, seeds=SEEDS).trainer()
    model, recipe, feed, task = trainer.model, trainer.recipe, trainer.feed, trainer.model.task
    ops, adam = getattr(frameworks, framework)(), recipe.optimizer
    is_jax = framework == "Jax"
    peer, xp = Peer(ops, "lstm") if is_jax else FusedTorch(ops, "lstm"), ops.xp

    def arrays(batch, multiple):
        padding = [(0, 0), (0, -batch.inputs.shape[1] % multiple if is_jax else 0), (0, 0)]
        x = np.eye(model.inputs, dtype=np.float32)[batch.inputs]
        data = x, batch.targets, batch.mask[..., None] / batch.mask.sum()
        return [peer.sequence(np.pad(each, padding)) for each in data]

    def gradient(p, data, t, penalty):
        if not is_jax:
            return ops.gradient(peer.loss)(p, *data)
        jax = ops.jax
        if rule == "bptt":
            return jax.vmap(jax.grad(peer.loss), (0, None, None, None))(p, *data)
        shape = SEEDS, len(data[0]), 2 * model.hidden if rule == "uoro" else 1, data[0].shape[-1]
        signs = jax.random.rademacher(jax.random.key(t), shape, xp.float32)
        estimate = jax.vmap(forward_gradient(peer, rule), (0, None, None, None))
        grads = estimate(p | {"signs": signs}, *data)
        pushes = jax.vmap(jax.grad(saturation_penalty(peer)))(p)
        return {name: grads[name] + penalty * pushes[name] for name in p}

    def update(p, m, v, data, t, rate, penalty):
        grads = gradient(p, data, t, penalty)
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
    updates = recipe.epochs * feed.per_epoch
    for t in range(updates):
        rate = recipe.rate * recipe.schedule.factor(t / updates, None)
        data, penalty = (
            arrays(feed.batch(t, 1), multiple),
            recipe.saturation * strength(t / updates),
        )
        p, m, v = update(p, m, v, data, t + 1, rate, penalty)

    scores = {}
    for name in task.sets:
        words = sorted(task.words(name), key=len)
        size = min(len(words), 1000)
        batches = (task.batch(words[k : k + size]) for k in range(0, len(words), size))
        scores[name] = np.hstack([right(p, *arrays(each, 55)) for each in batches]).mean(axis=1)
    return scores


if __name__ == "__main__":
    contender, task, rule, *multiple = sys.argv[1:]
    if contender == "numrnn":
        scores = nr.train(task, "lstm", rule, seeds=SEEDS, progress=False).scores
    else:
        scores = with_peer(contender, task, rule, *map(int, multiple or [25]))
    print(json.dumps({name: float(np.median(each)) for name, each in scores.items()}))
