# %% [markdown]
r"""
# 8. UORO and KF-RTRL: unbiased, and how noisy

**RTRL's matrix is too big to keep. Can we keep something small that equals it on average?**

An estimate that is right on average is called *unbiased*. Gradient descent forgives such noise,
because its many small steps do the averaging.
"""

# %%
import matplotlib.pyplot as plt
import numpy as np

import numrnn as nr
from numrnn.course import check, derivatives, flat, source

# %% [markdown]
r"""
## A matrix from two vectors

Let $\nu$ be a vector of independent random signs, ±1. Then $\nu_i \nu_j$ is always 1 if $i = j$,
and otherwise averages to 0. So the mean of $\nu\nu^\top$ is the identity, and for any matrix $F$

$$\mathbb{E}\left[\nu\,(F^\top\nu)^\top\right] = \mathbb{E}[\nu\nu^\top]\,F = F$$

Here $\mathbb{E}$ is the mean over all the signs. Two vectors stand in for the whole matrix.

**Predict:** how much will one such product look like $F$?
"""

# %%
rng = np.random.default_rng(0)
F = np.eye(6) + np.eye(6)[::-1] * np.linspace(-1, 1, 6)
draws = [np.outer(nu, F.T @ nu) for nu in rng.choice([-1, 1], (1000, 6))]
pictures = {f"mean of {k}": np.mean(draws[:k], axis=0) for k in (1, 10, 1000)} | {"F": F}

_, axes = plt.subplots(1, 4, figsize=(9, 2.4))
for ax, (title, matrix) in zip(axes, pictures.items()):
    ax.imshow(matrix, cmap="RdBu", vmin=-2, vmax=2)
    ax.set(title=title, xticks=[], yticks=[])
plt.show()

# %% [markdown]
r"""
### Exercise 1: the trick

The check needs no statistics. It averages over *every* pattern of signs.
"""


# %% mistake=["nu, F.T @ nu", "nu, F.sum(axis=0)"]
def rank_one(F, nu):
    """Two vectors whose outer product is F on average. nu has a sign for each row of F."""
    # SOLUTION
    return nu, F.T @ nu


check(rank_one)

# %% [markdown]
r"""
## UORO

*Unbiased online recurrent optimisation* keeps two vectors with $\tilde s\,\tilde\theta^\top = M$ on
average. Put them in RTRL's update, and use the trick on $F$:

$$JM + F \;\approx\; (J\tilde s)\,\tilde\theta^\top + \nu\,(F^\top\nu)^\top$$

That is two products, and we have room for one. Call the new factors $a = J\tilde s$ and $b =
F^\top\nu$ (this $b$ is not the bias). Then add the left factors together, and the right factors too,
each scaled by a number $\rho$. With $\lVert\cdot\rVert$ for length, one step is:

$$\begin{aligned}
b &= F^\top\nu && (1) \\
\rho_1 &= \sqrt{\lVert b\rVert / \lVert\nu\rVert} && (2) \\
a &= J\tilde s && (3) \\
g &= F^\top q + (q \cdot a)\,\tilde\theta && (4) \\
\rho_0 &= \sqrt{\lVert\tilde\theta\rVert / \lVert a\rVert} && (5) \\
\tilde s &\leftarrow \rho_0\,a + \rho_1\,\nu && (6) \\
\tilde\theta &\leftarrow \tilde\theta / \rho_0 + b / \rho_1 && (7)
\end{aligned}$$

Multiply (6) by (7). Two of the four terms are the ones that we want. The other two contain $\nu$
just once, so they average to zero, and they are the noise. The numbers $\rho$ cancel in the terms
that we want. Lines (2) and (5) make each term's two factors equally long, which keeps the noise
least. We draw a new $\nu$ at every step, or the unwanted terms would not cancel.

Line (4) is what this step adds to the gradient. It is RTRL's $(JM + F)^\top q$, with the *old*
$\tilde s\,\tilde\theta^\top$ in place of $M$. So the present step's share, $F^\top q$, has no noise.

### Exercise 2: one step of UORO

Write every line but (4).
"""


# %% mistake=["J @ s", "J.T @ s"]
def uoro_step(s, theta, J, F, nu):
    """The new s̃ and θ̃. No vector will be zero."""
    # SOLUTION
    b = F.T @ nu
    rho1 = np.sqrt(np.linalg.norm(b) / np.linalg.norm(nu))
    a = J @ s
    rho0 = np.sqrt(np.linalg.norm(theta) / np.linalg.norm(a))
    s = rho0 * a + rho1 * nu
    theta = theta / rho0 + b / rho1
    return s, theta


check(uoro_step)

# %% [markdown]
r"""
The library has the same lines in the same order, each with its equation beside it.

- It takes a few `steps` at once, with a $q$ and a $\nu$ for each in `qs` and `nus`. Whatever needs
  neither $\tilde s$ nor $\tilde\theta$ is done for all of them together, outside the loop: lines (1)
  and (2) before it, and the $F^\top q$ of line (4) after it.
- No $J$ or $F$ is ever built. `step.push` computes $J\tilde s$. `steps.deltas` and `steps.inputs` give
  two short vectors whose outer product is $F^\top\nu$, and `vectors` wraps them up as `b`. So a step
  costs $n^2$, as BPTT's does.
- `scale(x, y)` is $\sqrt{y/x}$, with a tiny number added to each, since both vectors start at zero.
"""

# %%
source(nr.rules.UORO.advance)

# %% [markdown]
r"""
## KF-RTRL

UORO adds noise twice: once to squeeze $F$, and once to merge. The first is needless. Put $W$, $U$
and $b$ side by side as one matrix $\Theta$. It acts as $z = \Theta v$, where $v$ holds the input,
the old state and a 1. So with $D = \partial s' / \partial z$,

$$F[k, i, j] = D[k, i]\; v[j]$$

$F$ is *already* a product, of a matrix and a vector. This is called a Kronecker product, hence
*Kronecker-factored* RTRL. Here is the part of an Elman cell's $F$ that belongs to $U$. Each block
of four is one number times the same old state.
"""

# %%
elman = nr.Model("elman", task="dyck1", hidden=4)
F_of_U = derivatives(elman, "(()")[1][-1][:, 8:24]  # the columns that belong to U

plt.figure(figsize=(7, 2))
plt.imshow(F_of_U, cmap="RdBu", vmin=-1, vmax=1)
plt.xticks([1.5, 5.5, 9.5, 13.5], [f"row {i} of U" for i in range(4)])
plt.yticks(range(4))
plt.ylabel("unit")
plt.show()

# %% [markdown]
r"""
KF-RTRL keeps $M$ in that form too, as a matrix $A$ and a vector $u$. One random sign merges the two
products. We call it $c$, as the library does, though it is not the LSTM's state. One step is:

$$\begin{aligned}
H &= JA && (1) \\
g &= F^\top q + (H^\top q)\,u^\top && (2) \\
p_1 &= \sqrt{\lVert H\rVert / \lVert u\rVert} && (3) \\
p_2 &= \sqrt{\lVert D\rVert / \lVert v\rVert} && (4) \\
A &\leftarrow H/p_1 + (c/p_2)\,D && (5) \\
u &\leftarrow p_1 u + c\,p_2 v && (6)
\end{aligned}$$

The norm of a matrix is here that of all its entries as one vector. As in UORO, the gradient $g$ uses
the old $u$, so the present step's share is exact. A step costs $n^3$.

### Exercise 3 (harder): the merge

Write lines (3) to (6). First show on paper that they are unbiased. Where do you use $c^2 = 1$?
"""


# %% mistake=["p1 * u + c * p2 * v", "p1 * u + p2 * v"]
def kronecker_merge(H, u, D, v, c):
    """The new A and u."""
    # SOLUTION
    p1 = np.sqrt(np.linalg.norm(H) / np.linalg.norm(u))
    p2 = np.sqrt(np.linalg.norm(D) / np.linalg.norm(v))
    # D·v gets c² = 1, and each cross term gets a single c.
    A = H / p1 + c / p2 * D
    u = p1 * u + c * p2 * v
    return A, u


check(kronecker_merge)

# %% [markdown]
r"""
Here is the library's step. `past` is the second term of line (2), summed over the words of the batch,
and the caller adds $F^\top q$. Vectors are rows here, and `.mT` transposes. The `if` is a shortcut
for weights whose $v$ is a single number, where the two products merge with no noise.
"""

# %%
source(nr.rules.kf_rtrl.update)

# %% [markdown]
r"""
## Unbiased, but how noisy?

We average more and more estimates of one gradient, and measure the distance to the true one. For
comparison we add BPTT truncated to 5 steps, which has no noise but is biased.

**Predict:** which is nearest after 1 estimate, and which after 64?
"""

# %%
network = nr.Model("lstm", task="dyck1", hidden=4, gate_bias=2, dtype="float64")
batch = network.task.batch("(()(()))" * 3)
exact = flat(network, nr.gradient(network, batch)[1])
colours = {"uoro": "#009E73", "kf-rtrl": "#CC79A7", "tbptt:window=5": "#0072B2"}

_, (left, right) = plt.subplots(1, 2, figsize=(11, 3.4), layout="constrained")
counts = [1, 2, 4, 8, 16, 32, 64]
for rule, colour in colours.items():
    estimates = [flat(network, nr.gradient(network, batch, rule, rng=k)[1]) for k in range(512)]
    means = [np.reshape(estimates, (-1, count, len(exact))).mean(axis=1) for count in counts]
    errors = [np.linalg.norm(each - exact, axis=1).mean() for each in means]
    left.loglog(counts, errors / np.linalg.norm(exact), "o-", color=colour, label=rule)
left.set(xlabel="estimates averaged", ylabel="error / ‖gradient‖")
left.legend()

found = nr.analysis.compare_rules(["uoro", "kf-rtrl"], widths=[2, 4, 8, 16], draws=100)
nr.plots.comparison(found, "variance", against="width", ax=right)
plt.show()

# %% [markdown]
r"""
Noise averages away, as one over the square root of the count, and bias stays. The right panel shows
the *variance*, the mean squared size of the noise. UORO's grows with the number of units, because
every unit adds a sign.

## Does the noise matter?

We return to the *copy* task. The network reads a few letters, waits through some blanks, and must
then repeat the letters when it sees `?`.
"""

# %%
plt.figure(figsize=(6.5, 3.2))
for rule, colour in {"bptt": "black", "kf-rtrl": "#CC79A7", "uoro": "#009E73"}.items():
    run = nr.train(
        "copy:delay=10,length=2",
        rule=rule,
        hidden=8,
        seeds=3,
        epochs=150,
        rate=0.05,
        progress=False,
    )
    plt.plot(run.history["loss"].T, color=colour, linewidth=1, label=[rule, None, None])
plt.xlabel("update")
plt.ylabel("loss")
plt.legend()
plt.show()

# %% [markdown]
r"""
Seeds differ, but on the whole less noise means faster learning. Unbiased means that the average is
right, and says nothing of how long you must wait for it.

## What to take away

- Random signs turn a sum of products into one product that is right on average.
- UORO costs $n^2$ a step and is very noisy. KF-RTRL costs $n^3$ and is much less so.
- Bias and noise are different faults: only noise is cured by patience.
"""
