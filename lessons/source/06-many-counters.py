# %% [markdown]
r"""
# 6. Many counters, and multiplicative integration

**Can a network keep several counts at once, and does it give each its own unit?**
"""

# %%
import matplotlib.pyplot as plt
import numpy as np

import numrnn as nr
from numrnn.course import check, source

# %% [markdown]
r"""
## The shuffle languages

Take a balanced word of `()` and one of `[]`, and riffle them together like two packs of cards. The
result is a word of *Shuffle-2*. The two kinds may cross, as in `([)]`. *Shuffle-k* has $k$ kinds.

A closer is legal whenever its own kind is open, whatever the others are doing. So the job is $k$
counters that must not disturb each other.
"""

# %%
shuffle = nr.get_task("shuffle2")
word = "([[(()])[)]](())[]"

plt.figure(figsize=(6.5, 2.6))
for label, depth in shuffle.depths(word).items():
    plt.plot(depth, "o-", label=label)
plt.xticks(range(len(word)), word)
plt.yticks(range(4))
plt.legend()
plt.show()

# %% [markdown]
r"""
### Exercise 1: the targets
"""


# %% mistake=["> 0", ">= 0"]
def may_close(word):
    """An array (time, 2): after each symbol, whether ) is legal, and whether ] is."""
    # SOLUTION
    change = {"(": [1, 0], ")": [-1, 0], "[": [0, 1], "]": [0, -1]}
    return np.cumsum([change[symbol] for symbol in word], axis=0) > 0


check(may_close)

# %% [markdown]
r"""
Each counter now has to *ignore* most symbols. That is what the input gate is for.

We use the recipe `"aided"`. It starts every unit with $f \approx 1$ and $i \approx 0$, as a perfect
memory that listens to nothing yet, and it rewards gates for being fully open or fully shut.

**Predict:** two units are enough in principle. Will training find that solution, with none to
spare?
"""

# %%
test_words = shuffle.words("51-102")[:500]
models = {
    units: nr.train(
        "shuffle2", recipe="aided", hidden=units, seeds=5, epochs=4, progress=False
    ).model
    for units in (1, 2, 3, 4)
}

plt.figure(figsize=(5.5, 2.8))
for units, model in models.items():
    plt.plot(units + np.linspace(-0.1, 0.1, 5), 100 * nr.accuracy(model, test_words), "C0o")
plt.xticks(list(models))
plt.xlabel("units (a dot for each seed)")
plt.ylabel("long words right (%)")
plt.show()

# %% [markdown]
r"""
One unit cannot hold two counts. Two are enough, so training must have given each a different job.
Look inside the best two-unit network:
"""

# %%
network = models[2][nr.accuracy(models[2], test_words).argmax()]
_, (left, right) = plt.subplots(1, 2, figsize=(11, 3.2), layout="constrained")
nr.plots.states(network, word, ax=left)
nr.plots.gates(network, word, unit=0, ax=right)
plt.show()

# %% [markdown]
r"""
Each unit follows one depth, perhaps upside down. Unit 0's input gate opens for its own kind of
bracket, and shuts for the other.

## Multiplicative integration

So far the symbol and the state have met in a sum. With $u = Wx$ and $v = Uh$, each gate gets $a = u
+ v + b$, and the symbol can only *shift* the effect of the state. *Multiplicative integration*, or
MI, adds their product, with learned vectors $\alpha$, $\beta_1$ and $\beta_2$:

$$a = \alpha \odot u \odot v + \beta_1 \odot v + \beta_2 \odot u + b$$

Collect the terms in $v$:

$$a = (\alpha \odot u + \beta_1) \odot v + (\beta_2 \odot u + b)$$

The symbol now sets the *gain* on the state as well. It can turn the recurrence up, off or upside
down.
"""

# %%
v = np.linspace(-1, 1, 2)
_, (left, right) = plt.subplots(1, 2, figsize=(8, 2.8), sharey=True, layout="constrained")
for u in (-2, -1, 1):
    left.plot(v, u + v)
    right.plot(v, u * v + v + u, label=f"a symbol with u = {u}")
left.set(title="sum", xlabel="v = Uh", ylabel="a")
right.set(title="multiplicative integration", xlabel="v = Uh")
right.legend(loc="center left", bbox_to_anchor=(1, 0.5))
plt.show()

# %% [markdown]
r"""
### Exercise 2: its derivatives
"""


# %% mistake=["alpha * v + beta2, alpha * u + beta1", "alpha * v + beta1, alpha * u + beta2"]
def mi_slopes(alpha, beta1, beta2, u, v):
    """∂a/∂u and ∂a/∂v, unit by unit."""
    # SOLUTION
    return alpha * v + beta2, alpha * u + beta1


check(mi_slopes)

# %% [markdown]
r"""
The library writes MI once, for any cell to inherit, so the MI-LSTM needs no code of its own:
"""

# %%
source(nr.cells.MILSTM)

# %% [markdown]
r"""
Mali and colleagues report that MI helps on these languages.

**Predict:** our hand-built counter had $U = 0$. How much can MI help a network that counts that
way? We try six kinds of bracket.
"""

# %%
_, ax = plt.subplots(figsize=(7, 3.2), layout="constrained")
for cell in ("lstm", "mi-lstm"):
    nr.plots.accuracy(nr.train("shuffle6", cell, seeds=5, epochs=10, progress=False).model, ax=ax)
plt.show()

# %% [markdown]
r"""
Thin lines are seeds. They spread widely, and we see no gain from MI. MI changes how the state is
used, and a clean counter does not use it. `numrnn reproduce mali-integration` makes the comparison
with more seeds.

### Exercise 3 (harder): k counters by hand

You get an LSTM with all weights at zero, and one unit for each kind of bracket. Kind $j$ opens with
input $2j$ and closes with input $2j + 1$, and the outputs are in the same order. The check tries
words of up to 200 symbols.
"""


# %% mistake=["[2 * j, 2 * j + 1]] = 30, -30", "[0, 1]] = 30, -30"]
def build_shuffle(network):
    """Set network.params so that it is right on Shuffle-k, where k is network.hidden."""
    # SOLUTION
    p = network.params
    p["b_i"][...] = p["b_f"][...] = p["b_o"][...] = 30
    for j in range(network.hidden):
        # For other symbols g = tanh(0) = 0. Training cannot hit 0 exactly, and shuts i instead.
        p["W_g"][j, [2 * j, 2 * j + 1]] = 30, -30
        p["W_out"][2 * j + 1, j] = 20
        p["b_out"][2 * j : 2 * j + 2] = 10, -8


check(build_shuffle)

# %% [markdown]
r"""
## What to take away

- Shuffle-$k$ needs $k$ counters, and a trained LSTM gives each a unit.
- The input gate keeps them apart.
- MI lets the symbol set a gain on the state. It is a richer cell, but counting does not need it.
"""
