# %% [markdown]
r"""
# 10. DTP: targets in place of gradients

**Instead of telling a state which way is downhill, could we tell it where it should have been?**

*Difference target propagation*, or DTP, never multiplies Jacobians. It sends targets back through
time, with a learned inverse of the cell.
"""

# %%
import matplotlib.pyplot as plt
import numpy as np

import numrnn as nr
from numrnn.course import check, source

# %% [markdown]
r"""
## Running the cell backwards

Write one whole step of the cell as a function, $s' = f(s)$. Say that we would rather have had the
*target* $\hat s'$. If we had the inverse of $f$, the old state's target would be $f^{-1}(\hat s')$.

We have only an approximation $G$, and its error may be larger than the change that we want. Then
$G(\hat s')$ asks the old state to move even when the new one is perfect. The cure is to use only
the *difference* that the target makes to $G$:

$$\hat s = s + G(\hat s') - G(s')$$

**Predict:** below, $G$ is a poor inverse of $f$. We want the new state a little higher. Which way
does $G(\hat s')$ alone send the old state?
"""


# %%
def f(s):
    return np.tanh(1.5 * s)


def G(y):
    return 0.8 * y - 0.25


old, wanted = 0.3, f(0.3) + 0.1
choices = {"the old state": old, "G(target)": G(wanted), "difference": old + G(wanted) - G(f(old))}

grid = np.linspace(0, 0.7)
plt.figure(figsize=(6, 3.2))
plt.plot(grid, f(grid), color="grey")
plt.axhline(wanted, color="black", linestyle=":", label="target")
for label, s in choices.items():
    plt.plot(s, f(s), "o", markersize=9, label=label)
plt.xlabel("old state s")
plt.ylabel("new state f(s)")
plt.legend()
plt.show()

# %% [markdown]
r"""
$G$ alone goes the wrong way, and the difference lands almost on the target.

### Exercise 1: the difference target
"""


# %% mistake=["old + G(target) - G(new)", "G(target)"]
def difference_target(G, old, new, target):
    """The target for the old state, given that for the new."""
    # SOLUTION
    return old + G(target) - G(new)


check(difference_target)

# %% [markdown]
r"""
## Through time

Write each target as a *displacement*, $\delta_t = \hat s_t - s_t$. A state is asked to move a
little down the slope of its own loss, by $-\alpha q_t$, and also by what the next step wants:

$$\delta_t = -\alpha\,q_t + G_{t+1}(s_{t+1} + \delta_{t+1}) - G_{t+1}(s_{t+1})$$

$G_{t+1}$ inverts step $t + 1$, and is told that step's input. Each step then has a small problem of its own, which is to bring its state nearer to its target. Together they give

$$\text{in place of } \nabla L: \quad -\frac{1}{\alpha} \sum_t F_t^\top \delta_t$$

Set this beside BPTT. If the difference of $G$ were $J^\top\delta$, then $\delta$ would be
$-\alpha\lambda$, and the two rules would be the same.

### Exercise 2: the sweep
"""


# %% mistake=[" - G(t + 1, later)", ""]
def displacements(G, states, qs, alpha):
    """Every δ, as an array (time, S). G(t, y) is the inverse of step t."""
    # SOLUTION
    deltas = -alpha * qs
    for t in reversed(range(len(qs) - 1)):
        later = states[t + 1]
        deltas[t] += G(t + 1, later + deltas[t + 1]) - G(t + 1, later)
    return deltas


check(displacements)

# %% [markdown]
r"""
In the library, your sweep is the two loops. `episode.kept` holds the run in pieces of a few `steps`,
each with their $q$. So the outer loop goes back through the pieces, and the inner through the steps
of one. `invert` is the difference of $G$, and `add_local` adds $F^\top(-\delta/\alpha)$ to the sum
and sends nothing back. The lines above them fetch $G$, and scale $\alpha$ by the number of steps that
the loss is the mean of.
"""

# %%
source(nr.rules.DTP.estimate)

# %% [markdown]
r"""
## Learning the inverse

$G$ is a small network, which starts as $G(y) = y$. To train it, we add noise to an old state, take one step from there, and ask $G$ to recover where we began.

We try this with a GRU, on the *copy* task. The network reads a few letters, waits through some
blanks, and must then repeat the letters when it sees `?`. For comparison we freeze $G$ at its
start, so that displacements are passed back unchanged.

**Predict:** put BPTT, DTP and frozen DTP in order.
"""

# %%
task = nr.get_task("copy:delay=3")
styles = {"bptt": "black", "dtp": "#332288", "dtp:inverse_rate=0": "#999999"}
runs = {rule: nr.train(task, "gru", rule, seeds=2, epochs=100, progress=False) for rule in styles}

_, (left, right) = plt.subplots(1, 2, figsize=(11, 3.3), layout="constrained")
for rule, colour in styles.items():
    left.plot(runs[rule].history["validation_loss"].T, color=colour, label=[rule, None])
left.set(xlabel="epoch", ylabel="loss on new words")
left.legend()
right.plot(runs["dtp"].rule.inverse.losses, color=styles["dtp"], linewidth=0.7)
right.set(xlabel="update", ylabel="G's error, as a share of the frozen G's", ylim=(0, None))
plt.show()

# %% [markdown]
r"""
The learned inverse helps, and BPTT is better still. DTP's targets are not gradients, as we can see
by drawing both for one unit:
"""

# %%
nr.plots.targets(runs["dtp"].model[0], task.words("test")[0], runs["dtp"].rule)
plt.show()

# %% [markdown]
r"""
They agree at the last step, where there is nothing to pass back, and part ways before it.

Even a perfect inverse would not give BPTT. It would carry $J^{-1}$ where BPTT carries $J^\top$.
Where the cell squashes a direction, $J^\top$ says "this hardly matters", and $J^{-1}$ says "move a
very long way".

### Exercise 3 (harder): between the two

Ask for the move $x$ that minimises $\lVert Jx - \delta\rVert^2 + \mu\lVert x\rVert^2$. Set the
derivative to zero and solve. What does $x$ become when $\mu$ is 0, and what does $\mu x$ become
when $\mu$ is huge?
"""


# %% mistake=["J.T @ J + ", "J @ J.T + "]
def damped_inverse(J, delta, mu):
    """The x that minimises ‖Jx − δ‖² + μ‖x‖²."""
    # SOLUTION
    # With μ = 0 this is the inverse. For a huge μ, it is Jᵀδ/μ: BPTT, scaled down.
    return np.linalg.solve(J.T @ J + mu * np.eye(len(J)), J.T @ delta)


check(damped_inverse)

# %% [markdown]
r"""
## What to take away

- DTP gives every state a target, and every step learns from its own target alone.
- Taking a difference cancels the inverse's offset, though not the error in its slope.
- It does not give the true gradient, and over many steps the inverse's errors pile up.
"""
