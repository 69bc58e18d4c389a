# %% [markdown]
r"""
# 2. A recurrent cell, its Jacobian and a gradient check

**How does a small change in a network's state, or in a weight, change what comes next?**

All of learning is built from the answer. In this lesson you work it out for the simplest recurrent
network, and learn how to know that you got it right.
"""

# %%
import matplotlib.pyplot as plt
import numpy as np

import numrnn as nr
from numrnn.course import check, source

# %% [markdown]
r"""
## One step

A symbol enters as a *one-hot* vector $x$: `(` is $[1, 0]$ and `)` is $[0, 1]$. The state $h$ is a
vector with one number for each *unit*, and starts at zero. A *cell* is the function that gives the
new state $h'$ from $x$ and the old state. Elman's cell is

$$a = Wx + Uh + b, \qquad h' = \tanh(a)$$

The *weights* $W$, $U$ and $b$ are the same at every step, and $b$ is called the *bias*. A *readout*
turns each state into outputs between 0 and 1:

$$y = \sigma(W_{out}\,h' + b_{out}), \qquad \sigma(z) = \frac{1}{1 + e^{-z}}$$

Here is such a network with three units and random weights. Its weights are plain arrays in
`params`, and `trace` gives its state after each symbol.
"""

# %%
network = nr.Model("elman:activation=tanh", task="dyck1", hidden=3, dtype="float64")
print({name: weights.shape for name, weights in network.params.items()})

word = "((()))()"
plt.figure(figsize=(6, 2.8))
plt.plot(network.trace(word)["h"], "o-", label=["h[0]", "h[1]", "h[2]"])
plt.xticks(range(len(word)), word)
plt.ylabel("state")
plt.legend()
plt.show()

# %% [markdown]
r"""
### Exercise 1: the step
"""


# %% mistake=["U @ h", "h @ U"]
def elman_step(W, U, b, x, h):
    """The new state h′."""
    # SOLUTION
    return np.tanh(W @ x + U @ h + b)


check(elman_step)

# %% [markdown]
r"""
## The Jacobian

The *Jacobian* $J$ is the matrix of all the derivatives of the new state by the old: $J_{ij} =
\partial h'_i / \partial h_j$. Take the chain rule one link at a time.

1. $a_i = \sum_j U_{ij} h_j + \ldots$, so $\partial a_i / \partial h_j = U_{ij}$.
2. $h'_i = \tanh(a_i)$, so $\partial h'_i / \partial a_i = 1 - h_i'^2$. It depends on no other entry
  of $a$.
3. Multiply them: $J_{ij} = (1 - h_i'^2)\, U_{ij}$.

So $J$ is $U$ with each *row* scaled by the slope of that unit's tanh.

**Predict:** a large bias drives unit 0 to $h'_0 \approx 1$. What happens to $J$?
"""

# %%
h = np.array([0.3, -0.2, 0.5])
J, F = network.jacobians("(", h)

saturated = network[0]  # a copy
saturated.params["b_h"][0] = 5
pictures = {
    "U": network.params["U_h"],
    "J": J,
    "J, unit 0 saturated": saturated.jacobians("(", h)[0],
}

figure, axes = plt.subplots(1, 3, figsize=(9, 2.6), layout="constrained")
for ax, (title, matrix) in zip(axes, pictures.items()):
    image = ax.imshow(matrix, cmap="RdBu", vmin=-0.6, vmax=0.6)
    ax.set(title=title, xlabel="old unit j", ylabel="new unit i", xticks=range(3), yticks=range(3))
figure.colorbar(image)
plt.show()

# %% [markdown]
r"""
Row 0 vanishes. A unit on the flat part of tanh is called *saturated*, and no small change gets
through it.

### Exercise 2: the Jacobian
"""


# %% mistake=["[:, None]", ""]
def elman_jacobian(U, h_new):
    """J, with J[i, j] = ∂h′[i]/∂h[j]."""
    # SOLUTION
    # Without the new axis, NumPy would scale the columns.
    return (1 - h_new**2)[:, None] * U


check(elman_jacobian)

# %% [markdown]
r"""
## Checking a derivative

A wrong derivative rarely crashes. The network just learns badly, and you never find out why. So we
measure derivatives too, by nudging the input both ways:

$$\frac{\partial f}{\partial h_j} \approx \frac{f(h + \varepsilon e_j) - f(h - \varepsilon e_j)}{2\varepsilon}$$

where $e_j$ is 1 at entry $j$ and 0 elsewhere. This is a *finite difference*.

**Predict:** is a smaller $\varepsilon$ always better?
"""

# %%
sizes = np.logspace(-13, -1, 37)
e = np.array([1.0, 0, 0])
both_ways = [(network.step("(", h + s * e) - network.step("(", h - s * e)) / (2 * s) for s in sizes]
one_way = [(network.step("(", h + s * e) - network.step("(", h)) / s for s in sizes]

plt.figure(figsize=(6, 3))
for label, measured in {"both ways": both_ways, "one way": one_way}.items():
    plt.loglog(sizes, abs(measured - J[:, 0]).max(axis=1), ".-", label=label)
plt.xlabel("ε")
plt.ylabel("error")
plt.legend()
plt.show()

# %% [markdown]
r"""
On the right the function's curvature spoils the estimate. On the left we subtract two nearly equal
numbers, and rounding does. Nudging both ways by about $10^{-5}$ is good to ten digits.

### Exercise 3: measure a Jacobian
"""


# %% mistake=["f(h - e)) / 2e-5", "f(h)) / 1e-5"]
def measured_jacobian(f, h):
    """The matrix with ∂f(h)[i]/∂h[j] at [i, j], from nudging both ways by 1e-5."""
    # SOLUTION
    columns = [(f(h + e) - f(h - e)) / 2e-5 for e in 1e-5 * np.eye(len(h))]
    return np.transpose(columns)


check(measured_jacobian)

# %% [markdown]
r"""
## The derivative by the weights

We need one more derivative of a step: $F = \partial h' / \partial\theta$, where $\theta$ stands for
all of the cell's weights, and the old state is held fixed. `jacobians` returned it above, with one
array for each kind of weight.

### Exercise 4 (harder): the part of F that belongs to U

Follow the three steps that gave $J$. Which entries of $a$ does $U_{ij}$ touch?
"""


# %% mistake=["np.diag(1 - h_new**2)", "np.outer(1 - h_new**2, np.ones(len(h)))"]
def weight_jacobian(h, h_new):
    """An array (n, n, n) with ∂h′[k]/∂U[i, j] at [k, i, j]."""
    # SOLUTION
    # U[i, j] adds h[j] to a[i] alone, so only k = i is not zero.
    return np.diag(1 - h_new**2)[:, :, None] * h


check(weight_jacobian)

# %% [markdown]
r"""
The library's cell is this same step, with its derivative right beside it. Shared code supplies
the part that every cell has, $a = Wx + Uh + b$, as `a_h`. For us `phi` is tanh, and `phi_slope` is
$1 - h'^2$. The step returns the new state, and a function (`lambda`) that gives $\partial h' /
\partial a$ when it is needed. From that one slope the library gets both $J$ and $F$.
"""

# %%
source(nr.cells.Elman.step)

# %% [markdown]
r"""
## Learning, the slow way

The *loss* is the mean of $(y - \text{target})^2$ over all outputs and steps. Its *gradient* is its
derivative by every weight. *Gradient descent* moves each weight a little against that derivative,
again and again.

We can already do this with finite differences alone. A *batch* is a few words that are scored
together.
"""

# %%
words = ["()", "(())", "()()", "(())()", "(()())"]
batch = network.task.batch(words)


def loss():
    errors = network.predict(batch.inputs) - batch.targets
    return np.mean(errors[batch.mask] ** 2)  # the mask leaves out what pads the shorter words


def measured_slope(weights, at):
    weights[at] += 1e-5
    above = loss()
    weights[at] -= 2e-5
    below = loss()
    weights[at] += 1e-5
    return (above - below) / 2e-5


losses = []
for _ in range(150):
    for weights in network.params.values():
        slopes = [measured_slope(weights, at) for at in np.ndindex(weights.shape)]
        weights -= 3 * np.reshape(slopes, weights.shape)
    losses.append(loss())

plt.figure(figsize=(6, 2.8))
plt.semilogy(losses)
plt.xlabel("update")
plt.ylabel("loss")
plt.show()
print(f"{network.count_params()} weights. Share of the words right: {nr.accuracy(network, words)}")

# %% [markdown]
r"""
It learns, but each update ran the network twice for every weight. With a million weights that is
hopeless. Lesson 3 gets the whole gradient from one run, using $J$ and $F$. Finite differences keep
one job, which is to check that it is right:
"""

# %%
nr.gradcheck(network, batch)

# %% [markdown]
r"""
## What to take away

- A cell's step has two derivatives: $J$ by the old state, and $F$ by the weights.
- Both are short, because a cell is a linear map followed by a function of each unit alone.
- Never trust a derivative that finite differences have not confirmed.
"""
