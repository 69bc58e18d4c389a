# %% [markdown]
r"""
# 9. SAB: credit through memories

**When a smell reminds you of last summer, you do not replay every day in between. Could credit jump
like that?**

*Sparse attentive backtracking*, or SAB, gives a network a store of its own past states. Credit then
travels along whatever it retrieves.
"""

# %%
import matplotlib.pyplot as plt
import numpy as np

import numrnn as nr
from numrnn.course import check, source

# %% [markdown]
r"""
## Retrieval

Every few steps, the network stores its $h$ as a *memory* $m_i$. At each step the cell computes a
state $\hat h$ as usual, and then:

1. A small learned network gives each memory a score $e_i$, from $m_i$ and $\hat h$.
2. Only the best few survive. With $\tau$ the score of the best one that does not,

$$r_i = \max(e_i - \tau,\, 0), \qquad a_i = r_i \Big/ \sum_j r_j$$

3. The survivors are mixed into a *summary*, $u = \sum_i a_i m_i$.
4. The summary is added to $\hat h$, through a learned gate, and the readout sees it too.

Weighting things by learned scores is called *attention*, hence the letter $a$. Step 2 makes it
*sparse*.
"""

# %%
scores = np.array([0.2, 1.4, -0.5, 0.9, 2.0, 0.6, -0.1])
weights, _ = nr.memory.sparse_weights(scores, top=3)

_, (left, right) = plt.subplots(1, 2, figsize=(8, 2.5), layout="constrained")
left.bar(range(7), scores)
left.axhline(0.6, color="black", linestyle=":", label="τ")
left.set(xlabel="memory", ylabel="score e")
left.legend()
right.bar(range(7), weights)
right.set(xlabel="memory", ylabel="weight a")
plt.show()

# %% [markdown]
r"""
### Exercise 1: sparse weights
"""


# %% mistake=["[-top - 1]", "[-top]"]
def sparse_weights(e, top):
    """The weights a, of which exactly top are positive. There are more than top scores, no two equal."""
    # SOLUTION
    tau = np.sort(e)[-top - 1]  # the memory that sets τ gets nothing itself
    r = np.maximum(e - tau, 0)
    return r / r.sum()


check(sparse_weights)

# %% [markdown]
r"""
## Credit

Write $\bar u$ for the adjoint of the summary, $\partial L / \partial u$. Since $u = \sum_i a_i
m_i$, credit flows two ways. It goes to the weights $a_i$, which teaches the network *what to
retrieve*. And it goes to the memories, which teaches it *what to store*.

### Exercise 2: back through the summary
"""


# %% mistake=["np.outer(a, u_bar)", "np.outer(u_bar, a)"]
def summary_pull(a, m, u_bar):
    """∂L/∂a, with an entry for each memory, and ∂L/∂m, with a row for each."""
    # SOLUTION
    # A memory with no weight gets no credit, which is what keeps the sweep sparse.
    return m @ u_bar, np.outer(a, u_bar)


check(summary_pull)

# %% [markdown]
r"""
SAB is truncated BPTT with this one extra path. A memory *is* an earlier state, so its credit joins
the sweep at the step where it was stored. If step $k$ gave weight $A_{kt}$ to the state of step
$t$, then, leaving out the scores and the gate,

$$\lambda_t = q_t + \underbrace{J_{t+1}^\top\lambda_{t+1}}_{\text{unless a window ends at } t} + \sum_{k > t} A_{kt}\,\lambda_k$$

### Exercise 3 (harder): the sweep

As in lesson 3, with `window=3` the windows are steps 0 to 2, 3 to 5, and so on.
"""


# %% mistake=["@ lambdas[t + 1 :]", "@ qs[t + 1 :]"]
def sab_adjoints(Js, qs, A, window):
    """Every λ, as an array (time, S). A[k, t] is zero unless k > t."""
    # SOLUTION
    lambdas = qs.copy()
    for t in reversed(range(len(qs) - 1)):
        if (t + 1) % window:
            lambdas[t] += Js[t + 1].T @ lambdas[t + 1]
        # Later steps are complete, so credit that has leapt once can leap again.
        lambdas[t] += A[t + 1 :, t] @ lambdas[t + 1 :]
    return lambdas


check(sab_adjoints)

# %% [markdown]
r"""
The library's sweep has the same three terms. `recalls[t]` records what step $t$ retrieved, and
`net.top` picks the last layer's $h$ out of the state. The readout sees the summary too, so `q` has a
second part, $\bar u$, which is `summary_bar`. `of_stored` collects the credit that later steps gave
to this step's memory, and `pull` hands credit on to the memories that this step retrieved.
"""

# %%
source(nr.rules.SAB.estimate)

# %% [markdown]
r"""
## A task for it

We use the *copy* task. The network reads a few letters, waits through some blanks, and must then
repeat the letters when it sees `?`. Both rules get windows of 4 steps.

**Predict:** the letters are 15 blanks away. Which steps will SAB retrieve when it sees a `?`
"""

# %%
task = nr.get_task("copy:delay=15")
runs = {
    rule: nr.train(task, rule=rule, seeds=2, epochs=60, progress=False)
    for rule in ("sab:window=4", "tbptt:window=4")
}

plt.figure(figsize=(6.5, 3))
for (rule, run), colour in zip(runs.items(), ["#56B4E9", "#0072B2"]):
    plt.plot(run.history["loss"].T, color=colour, label=[rule, None])
plt.xlabel("update")
plt.ylabel("loss")
plt.legend()
plt.show()

# %%
model = runs["sab:window=4"].model
network, word = model[nr.accuracy(model, "train").argmax()], task.words()[0]

_, (left, right) = plt.subplots(1, 2, figsize=(11, 4), layout="constrained")
nr.plots.retrievals(network, word, ax=left)
nr.plots.credit(network, word, ["sab:window=4"], ax=right)
plt.show()

# %% [markdown]
r"""
On the left, each row is a step, and the dark squares are what it retrieves. The last three rows are
the requests, and each reaches back to the state that had just read its letter. On the right is the
credit from the last loss. It stops at the edge of its window, as a truncated rule's would, and then
turns up again further back, around steps whose memories were looked at, however faintly.

## What to take away

- SAB changes the *network*, and not only the rule. The attention stays at test time.
- Its credit is not the true gradient, since windows are cut. But it can cross any distance in one hop.
- It suits recall. A count depends on every step alike, so there it has nothing to skip.
"""
