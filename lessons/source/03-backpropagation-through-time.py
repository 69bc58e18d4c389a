# %% [markdown]
r"""
# 3. Backpropagation through time

**A mistake at step 40 may be due to what a weight did at step 3. How does the weight find out?**

This is the problem of *credit assignment*. Its usual answer is one sweep backwards through the
steps.
"""

# %%
import matplotlib.pyplot as plt
import numpy as np

import numrnn as nr
from numrnn.course import check, derivatives, flat, source

# %% [markdown]
r"""
## Three derivatives for each step

From here on we call the state $s_t$, since some cells keep more than $h$. The loss is a sum with
one term for each step, $L = \sum_t \ell_t$, where each term includes the mean's divisor. Each step
has

- $J_t = \partial s_t / \partial s_{t-1}$, how the state depends on the one before;
- $F_t = \partial s_t / \partial \theta$, how it depends on the cell's weights in this step alone;
- $q_t = \partial \ell_t / \partial s_t$, how this step's own loss depends on it, through the
  readout.

`derivatives` gives all three as plain arrays, with time first. We write S for the number of entries
in the state, which here is 3. The cell has 18 weights.
"""

# %%
network = nr.Model("elman:activation=tanh", task="dyck1", hidden=3, dtype="float64")
word = "(()(()))"
Js, Fs, qs = derivatives(network, word)
Js.shape, Fs.shape, qs.shape

# %% [markdown]
r"""
## The sweep

Let $\lambda_t = \partial L / \partial s_t$ be the derivative of the *whole* loss by one state. It
is called that state's *adjoint*, or its *credit*.

1. The last state affects only the last loss, so there $\lambda = q$.
2. Any other state affects its own loss, and the next state. The chain rule adds the two paths:

$$\lambda_t = q_t + J_{t+1}^\top \lambda_{t+1}$$

The transpose is there because entry $j$ of the old state reaches every entry $i$ of the new, which
gives $\sum_i J_{ij} \lambda_i$.

3. The weights act at every step, so their gradient has a term from each:

$$\nabla L = \sum_t F_t^\top \lambda_t$$

That is *backpropagation through time*, or BPTT. The readout's weights act on one loss at a time and
need no sweep, so we leave them aside.

### Exercise 1: the adjoints
"""


# %% mistake=["Js[t + 1].T", "Js[t].T"]
def adjoints(Js, qs):
    """Every λ, as an array (time, S)."""
    # SOLUTION
    lambdas = qs.copy()
    for t in reversed(range(len(qs) - 1)):
        lambdas[t] += Js[t + 1].T @ lambdas[t + 1]
    return lambdas


check(adjoints)

# %% [markdown]
r"""
### Exercise 2: BPTT
"""


# %% mistake=["g += ", "g = "]
def bptt(Js, Fs, qs):
    """The gradient, as a vector with an entry for each column of F."""
    # SOLUTION
    g = np.zeros(Fs.shape[2])
    from_later = 0
    for J, F, q in zip(Js[::-1], Fs[::-1], qs[::-1]):
        adjoint = q + from_later
        g += F.T @ adjoint
        from_later = J.T @ adjoint
    return g


check(bptt)

# %% [markdown]
r"""
`nr.gradient` returns the loss and the gradient by name, and `flat` makes that one vector like
yours. Now read the library's rule. It never builds $J$ or $F$: `backpropagate` adds $F^\top\lambda$
to the sum and returns $J^\top\lambda$, straight from the cell's derivatives. An `episode` is one
run of the network over a batch, and `unroll` gives all its steps, each with its $q$.
"""

# %%
loss, gradient = nr.gradient(network, network.task.batch(word))
print(flat(network, gradient).round(4))
source(nr.rules.BPTT)

# %% [markdown]
r"""
## Vanishing and exploding

Unroll the sweep. The loss at step $T$ reaches the state $k$ steps earlier as

$$J_{T-k+1}^\top \cdots J_{T-1}^\top J_T^\top \, q_T$$

This is a product of $k$ matrices, and products of many factors grow or shrink exponentially.

**Predict:** we scale $U$ by 1, 2 and 8, in a network of 30 units. What does the credit look like 40
steps back?
"""

# %%
long_word = "(()())" * 7
plt.figure(figsize=(6.5, 3.2))
for scale in (1, 2, 8):
    wide = nr.Model("elman:activation=tanh", task="dyck1", hidden=30, dtype="float64")
    wide.params["U_h"] *= scale
    Js, _, qs = derivatives(wide, long_word)
    credit, sizes = qs[-1], []
    for J in Js[::-1]:
        sizes.append(np.linalg.norm(credit))
        credit = J.T @ credit
    plt.semilogy(sizes, label=f"U × {scale}")
plt.xlabel("steps before the loss")
plt.ylabel("size of the credit")
plt.legend()
plt.show()

# %% [markdown]
r"""
On this scale a straight line is an exponential. Credit that *vanishes* leaves the network blind to
the distant past. Credit that *explodes* throws the weights far away in one update. Only a narrow
range of $U$ does neither.

Explosions have a simple cure, called *clipping*.

### Exercise 3: clipping
"""


# %% mistake=["g * min(1, limit / np.linalg.norm(g))", "np.clip(g, -limit, limit)"]
def clipped(g, limit):
    """g itself if its norm is at most limit, and otherwise g shortened to that norm."""
    # SOLUTION
    # Cutting each entry on its own would change the direction.
    return g * min(1, limit / np.linalg.norm(g))


check(clipped)

# %% [markdown]
r"""
## Training

Here is a whole training loop, on $a^n b^n$ for $n \le 5$. It uses *momentum*: the weights move
along a running sum of recent gradients, which carries them over flat ground.

**Predict:** once it has learned $n \le 5$, up to what $n$ will it be right? That number is its
*reach*.
"""

# %%
network = nr.Model("elman:activation=tanh", task="anbn", hidden=4)
batch = network.task.batch(["a" * n + "b" * n for n in range(1, 6)])
velocity = dict.fromkeys(network.params, 0)

losses = []
for _ in range(2000):
    loss, gradient = nr.gradient(network, batch)
    for name, weights in network.params.items():
        velocity[name] = 0.9 * velocity[name] + gradient[name]
        weights -= 0.2 * velocity[name]
    losses.append(loss)

_, (left, right) = plt.subplots(1, 2, figsize=(11, 3.2), layout="constrained")
left.semilogy(losses)
left.set(xlabel="update", ylabel="loss")
nr.plots.states(network, "a" * 12 + "b" * 12, ax=right)
plt.show()
print("reach:", nr.reach(network))

# %% [markdown]
r"""
It fits what it was shown, and hardly more. Look at the states while the `a`s come in: they settle,
and then one more `a` changes almost nothing. That is the vanishing product again, seen forwards. A
state that forgets small changes cannot hold a count.

### Exercise 4 (harder): truncated BPTT

A sweep has to keep every step in memory. On a long text we cut time into windows, and let no credit
cross from one into another. With `window=3`, the windows are steps 0 to 2, 3 to 5, and so on.
"""


# %% mistake=["t % window", "(t + 1) % window"]
def truncated_bptt(Js, Fs, qs, window):
    """As bptt, but the first step of a window passes nothing back."""
    # SOLUTION
    g = np.zeros(Fs.shape[2])
    from_later = 0
    for t in reversed(range(len(qs))):
        adjoint = qs[t] + from_later
        g += Fs[t].T @ adjoint
        from_later = Js[t].T @ adjoint if t % window else 0
    return g


check(truncated_bptt)

# %% [markdown]
r"""
## What to take away

- BPTT is two lines: $\lambda_t = q_t + J_{t+1}^\top\lambda_{t+1}$ and $\nabla L = \sum_t
  F_t^\top\lambda_t$.
- Credit travels through a product of Jacobians, and so tends to vanish or explode.
- To count, we want a cell in which part of $J$ is exactly 1. That is lesson 4.
"""
