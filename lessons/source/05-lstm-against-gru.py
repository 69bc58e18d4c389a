# %% [markdown]
r"""
# 5. LSTM against GRU

**Two cells fit the same training words perfectly. Why does one of them count a hundred times as
far?**

Fun, Bokhnyak and Zuppichini asked this in *Counting in Language with RNNs*. We repeat their
experiment, and then test their explanation.
"""

# %%
import matplotlib.pyplot as plt
import numpy as np

import numrnn as nr
from numrnn.course import check, source

# %% [markdown]
r"""
## The GRU

The *gated recurrent unit* is a leaner cell, with one state. An update gate $z$ mixes the old state
with a candidate $g$, which comes from a tanh:

$$h' = z \odot h + (1 - z) \odot g$$

Compare the LSTM's $c' = f \odot c + i \odot g$. The GRU has $f = z$ and $i = 1 - z$: its gates are
*coupled*, so to add something it must forget something. It also has a reset gate $r$, which scales
how much of $h$ the candidate sees.

Suppose that it tries to count with a fixed $z$ and $g = 1$. Subtract both sides from 1:

$$1 - h' = z\,(1 - h)$$

The distance to 1 shrinks by the factor $z$ at each step, and so do the steps themselves.

### Exercise 1: the climb
"""


# %% mistake=["np.arange(1, n + 1)", "np.arange(n)"]
def gru_climb(z, n):
    """h after each of n steps, from h = 0, with a candidate of 1."""
    # SOLUTION
    # The distance to 1 starts at 1, and is multiplied by z at each step.
    return 1 - z ** np.arange(1, n + 1)


check(gru_climb)

# %% [markdown]
r"""
## The experiment

We train five two-unit networks of each kind on $a^n b^n$ for $n \le 10$. Each cell gets the best
recipe that an equal search over settings found for it.

**Predict:** sketch each cell's counting unit as it reads 20 `a`s and then 20 `b`s.
"""


# %%
def train(cell, **settings):
    return nr.train("anbn", cell, seeds=5, progress=False, **settings).model


def median_network(model):
    return model[np.argsort(nr.reach(model))[len(model) // 2]]


models = {"LSTM": train("lstm"), "GRU": train("gru")}
networks = {name: median_network(model) for name, model in models.items()}
word = "a" * 20 + "b" * 20

_, axes = plt.subplots(2, 2, figsize=(11, 6), layout="constrained")
for (name, network), (above, below) in zip(networks.items(), axes.T):
    nr.plots.states(network, word, units=[nr.analysis.counting_unit(network, word)], ax=above)
    nr.plots.steps(network, 20, ax=below)
    above.set_title(f"{name}, reach {nr.reach(network)}", pad=24)
plt.show()

# %% [markdown]
r"""
The LSTM takes even steps, and the GRU's dwindle to nothing, as the algebra said. They need not shrink
at every step, since a trained GRU's $z$ and $g$ are not fixed. But $h$ has only so much room.

## Both phases

With two units we can draw the whole state, as a path in the plane. The point `a3` is the state
after the third `a`. There is a way out, for the `a`s, and a way back, for the `b`s.
"""

# %%
_, axes = plt.subplots(1, 2, figsize=(11, 4.2), layout="constrained")
for (name, network), ax in zip(networks.items(), axes):
    nr.plots.path(network, "a" * 10 + "b" * 10, ax=ax).set_title(name, pad=24)
plt.show()

# %% [markdown]
r"""
To retrace its path, the GRU's steps must *grow* on the way back, by exactly the factor by which
they shrank. The LSTM only needs to flip a sign.

### Exercise 2 (harder): what the way back needs

The last step up was $h = z\,h_{before} + (1 - z)$. The step down has the same $z$. Which candidate
undoes that step exactly? Notice that it has to depend on $h$, and that a tanh will only approximate
it.
"""


# %% mistake=["(before - z * h) / (1 - z)", "-1"]
def undoing_candidate(z, h):
    """The g for which z·h + (1 − z)·g is the state before the last step up."""
    # SOLUTION
    before = (h - (1 - z)) / z
    # As h nears 1, so does g: the way down starts with a candidate that still points up.
    return (before - z * h) / (1 - z)


check(undoing_candidate)

# %% [markdown]
r"""
## The readout's margin

A network is right while each output is on its side of 0.5. The *margin* is how far it is on that
side.

### Exercise 3: the margin
"""


# %% mistake=[".min(axis=1)", ".mean(axis=1)"]
def margins(y, targets):
    """The worst output's margin at each step. Both arrays are (time, outputs)."""
    # SOLUTION
    return np.where(targets == 1, y - 0.5, 0.5 - y).min(axis=1)


check(margins)

# %% [markdown]
r"""
**Predict:** does the GRU's margin shrink gradually as $n$ grows, or all at once?
"""

# %%
plt.figure(figsize=(6.5, 3))
for (name, network), colour in zip(networks.items(), ["#0072B2", "#D55E00"]):
    words = [network.task.word(n) for n in range(1, 26)]
    errors = [abs(network.predict(w) - network.task.batch(w).targets[0]).max() for w in words]
    plt.plot(range(1, 26), 0.5 - np.array(errors), "o-", color=colour, label=name)
plt.axhline(0, color="black", linewidth=0.5)
plt.xlabel("n (training stops at 10)")
plt.ylabel("worst margin in the word")
plt.legend()
plt.show()

# %% [markdown]
r"""
There is almost no warning. On the training words both networks look perfect.

## Is the comparison fair?

The two cells had different recipes. The LSTM's has the decay on $U$ from lesson 4, and the GRU's
has none, since the GRU needs $U$ for its way back. Perhaps the recipe does all the work? Or the GRU
needs more units, or more to learn from? We try each of these, and two more cells from the paper:

- The *peephole* LSTM lets its gates see $c$ directly.
- The *decoupled* GRU has separate gates, $h' = f \odot h + i \odot g$. It can add without
  forgetting.

**Predict:** which of these will get well beyond its training words?
"""

# %%
models |= {
    "LSTM, the GRU's recipe": train("lstm", recipe=nr.get_recipe("anbn", "gru")),
    "GRU, the LSTM's recipe": train("gru", recipe=nr.get_recipe("anbn", "lstm")),
    "GRU, 8 units": train("gru", hidden=8),
    "GRU, 8 units, n ≤ 20": train("gru", hidden=8, max_n=20),
    "peephole LSTM": train("peephole-lstm"),
    "decoupled GRU": train("decoupled-gru"),
}

plt.figure(figsize=(7, 3.8))
for row, model in enumerate(models.values()):
    reach = np.maximum(nr.reach(model), 1)
    plt.semilogx(reach, row + np.linspace(-0.2, 0.2, 5), "o", color="C0", alpha=0.6)
    plt.plot(np.median(reach), row, "k|", markersize=20)
plt.axvline(10, color="grey", linestyle=":")
plt.yticks(range(len(models)), models)
plt.gca().invert_yaxis()
plt.xlabel("reach (dots are seeds, and bars are medians; the search stops at 1000)")
plt.show()

# %% [markdown]
r"""
Both the cell and the recipe matter. Under the GRU's recipe, most of the LSTM's lead is gone. But no
recipe or width takes the GRU far past the words that it was shown, and a longer training range only
moves the wall.

Decoupling helps, though less than you might hope. The decoupled GRU feeds its growing state
straight back into its gates, while the LSTM shows them only $\tanh(c)$, which looks the same at
every great height. `numrnn reproduce ablation` tests each difference on its own.

## A GRU counter by hand

Could a GRU count at all? Take $z = 1 - \epsilon$ for a tiny $\epsilon$, and $g = \pm 1$:

$$h' = (1 - \epsilon)\,h \pm \epsilon$$

In units of $\epsilon$ this is a counter that leaks $\epsilon$ a step. We can make the leak as small
as we like, if we accept equally tiny steps and a readout that magnifies them.

**Predict:** as the bias of $z$ grows, does the reach grow for ever?
"""

# %%
biases, depths = np.arange(4, 23), np.geomspace(2, 8000, 40).astype(int)
plt.figure(figsize=(6.5, 3.2))
for dtype, style in {"float64": "s--", "float32": "o-"}.items():
    built = nr.Model("gru", task="dyck1", hidden=1, seeds=len(biases), dtype=dtype)
    for weights in built.params.values():
        weights[...] = 0
    built.params["b_z"][:, 0] = biases
    built.params["W_n"][...] = [[30, -30]]  # the library calls the candidate n
    built.params["W_out"][:, 1, 0] = 20 * (1 + np.exp(biases))  # 20/ε
    built.params["b_out"][...] = [10, -10]
    right = nr.training.correct(built, ["(" * n + ")" * n for n in depths])
    reached = (np.cumprod(right, axis=1) * depths).max(axis=1, initial=1)
    plt.semilogy(biases, reached, style, label=dtype)
plt.xlabel("bias of z")
plt.ylabel("depth reached (the test stops at 8000)")
plt.legend()
plt.show()

# %% [markdown]
r"""
It works until the numbers run out. A `float32` has about seven digits, so at a bias near 18, $z$
rounds to exactly 1. The step $1 - z$ is then 0, and the counter stops dead. For the LSTM, a gate
that rounds to exactly 1 is the best thing that can happen.

In the library's GRU, the line that makes the difference is `h_new`. There the candidate is `n`, and
`ONE` is just 1, stored as an array for speed. The gates `r` and `z` arrive already squashed. The
candidate arrives as two terms, $u_n = W_n x + b_n$ and $v_n = U_n h$, since the reset gate scales
only the second, which has a bias `b_hn` of its own.
"""

# %%
source(nr.cells.GRU.step)

# %% [markdown]
r"""
## What to take away

- The GRU's state is bounded, so it must squeeze a count into ever smaller differences.
- The LSTM *can* count in even steps. Whether it does depends on the recipe.
- A fair comparison gives each side its best recipe, and reports every seed.
"""
