# %% [markdown]
r"""
# 7. RTRL: the same gradient, forwards

**BPTT waits for the end of the input, and then goes back over it. What if the input never ends?**

*Real-time recurrent learning*, or RTRL, gets the very same gradient without ever looking back.
"""

# %%
import matplotlib.pyplot as plt
import numpy as np

import numrnn as nr
from numrnn.course import check, derivatives, flat, source

# %% [markdown]
r"""
## Carry the derivative along

Recall the three derivatives of lesson 3: $J_t$ by the old state, $F_t$ by the weights within one
step, and $q_t$ from the state to its own loss.

BPTT asks how all *future* losses depend on this state. RTRL asks how this state depends on all
*past* uses of the weights. That is the *influence* matrix $M_t = \mathrm{d}s_t / \mathrm{d}\theta$,
with a row for each state variable and a column for each weight.

1. Before any symbol is read, $M$ is zero.
2. A weight moves the new state directly, and also through the old state:

$$M_t = J_t M_{t-1} + F_t$$

3. Each loss sees the weights only through its own state:

$$\nabla L = \sum_t M_t^\top q_t$$

Everything on the right is known at step $t$. Nothing older has to be kept.

### Exercise 1: the influence
"""


# %% mistake=["J @ M", "J.T @ M"]
def influences(Js, Fs):
    """Every M, as an array (time, S, weights)."""
    # SOLUTION
    M, history = np.zeros_like(Fs[0]), []
    for J, F in zip(Js, Fs):
        M = J @ M + F
        history.append(M)
    return np.array(history)


check(influences)

# %% [markdown]
r"""
### Exercise 2: RTRL

Keep only the latest $M$.
"""


# %% mistake=["J @ M + F", "F"]
def rtrl(Js, Fs, qs):
    """The gradient, from one pass forwards."""
    # SOLUTION
    M, g = np.zeros_like(Fs[0]), 0
    for J, F, q in zip(Js, Fs, qs):
        M = J @ M + F
        g = g + M.T @ q
    return g


check(rtrl)

# %% [markdown]
r"""
Why must this equal BPTT? Unroll either one, and you get the same double sum:

$$\nabla L^\top = \sum_{k \le t} q_t^\top J_t J_{t-1} \cdots J_{k+1} F_k$$

BPTT multiplies each chain from the left, and RTRL from the right.
"""

# %%
network = nr.Model("lstm", task="dyck1", hidden=3, gate_bias=2, dtype="float64")
word = "(()((())))"
batch = network.task.batch(word)
backwards, forwards = (
    flat(network, nr.gradient(network, batch, rule)[1]) for rule in ("bptt", "rtrl")
)
print("largest difference:", abs(backwards - forwards).max())

# %% [markdown]
r"""
**Predict:** within one step, a weight moves only its own unit, so $F$ is mostly zeros. Is $M$?
"""

# %%
Js, Fs, qs = derivatives(network, word)
M = nr.analysis.influence(network, word)
last_M = np.hstack([M[name][-1].reshape(6, -1) for name in network.cell_params])

figure, axes = plt.subplots(2, figsize=(9, 3.4), sharex=True, layout="constrained")
for ax, title, matrix in zip(axes, ["F, last step", "M, last step"], [Fs[-1], last_M]):
    image = ax.imshow(np.log10(abs(matrix) + 1e-9), cmap="Blues", vmin=-5, vmax=0, aspect="auto")
    ax.set(title=title, yticks=[1, 4], yticklabels=["h", "c"])
axes[1].set_xlabel("weight")
figure.colorbar(image, ax=axes, label="log₁₀ of the size")
plt.show()

# %% [markdown]
r"""
Over time every weight comes to influence every unit, and that is the price. With $n$ units there
are about $n^2$ weights, so $M$ holds $n^3$ numbers and $JM$ takes $n^4$ operations, at every step.
BPTT takes $n^2$. At 1,000 units, RTRL is a million times the work.

Here is the heart of the library's rule. A *linear map* is $W$, $U$ and $b$ side by side, as one
matrix $\Theta$. `_outer` builds $F$ as the product of two small factors, $D$ and $v$, which lesson 8
will put to use. Since `q` is a row, `q @ M` is our $M^\top q$. Every array has two more axes in
front, so that it serves many seeds and words at once, and the `sum` is over the words.
"""

# %%
source(nr.rules.rtrl.update)

# %% [markdown]
r"""
## Where it matters

BPTT can also run on an endless input, if we *truncate* it to windows of a few steps. But then no
credit crosses from one window to the next.

We compare the two on the *copy* task. The network reads a few letters, waits through some blanks,
and must then repeat the letters when it sees `?`. No loss before the first `?` depends on the
letters.

**Predict:** with 10 blanks and windows of 3 steps, what can truncated BPTT learn?
"""

# %%
task = nr.get_task("copy:delay=10,length=2")
print("an input:", task.words()[0])

_, (left, right) = plt.subplots(1, 2, figsize=(11, 3.3), layout="constrained")
untrained = nr.Model("lstm", task=task, hidden=8, gate_bias=2)
nr.plots.credit(untrained, task.words()[0], ["rtrl", "tbptt:window=3"], ax=left)
for rule, colour in {"rtrl": "#D55E00", "tbptt:window=3": "#0072B2"}.items():
    run = nr.train(task, rule=rule, hidden=8, seeds=3, epochs=150, rate=0.05, progress=False)
    right.plot(run.history["loss"].T, color=colour, label=[rule, None, None])
    print(f"{rule}: share of training words right, by seed: {nr.accuracy(run.model, 'train')}")
right.set(xlabel="update", ylabel="loss")
right.legend()
plt.show()

# %% [markdown]
r"""
On the left, RTRL's credit reaches all the way back to the letters, while the truncated rule's stops
at the edge of its window. It can only learn to read whatever happens to survive in the state.

### Exercise 3 (harder): a cheaper RTRL

A weight's influence on its own unit is direct, and on the others second-hand. *SnAp-1* keeps only
the entries that can be non-zero in $F$, and treats the rest as zero for ever. It is no longer the
true gradient, so we say that it is *biased*, which has nothing to do with the bias $b$.
"""


# %% mistake=["mask * (J @ M + F)", "J @ M + mask * F"]
def masked_rtrl(Js, Fs, qs, mask):
    """As rtrl, but M is kept at zero wherever mask is False. It is any mask shaped like one F."""
    # SOLUTION
    M, g = np.zeros_like(Fs[0]), 0
    for J, F, q in zip(Js, Fs, qs):
        M = mask * (J @ M + F)
        g = g + M.T @ q
    return g


check(masked_rtrl)

# %% [markdown]
r"""
## What to take away

- RTRL is two lines: $M_t = J_t M_{t-1} + F_t$ and $\nabla L = \sum_t M_t^\top q_t$.
- It is exact, and its memory does not grow with time. `nr.Stream` runs it on an endless input.
- It costs $n^4$ a step. Lesson 8 cuts that without making it biased.
"""
