# %% [markdown]
r"""
# 11. Why counters drift, and how to prove that one never will

**A network is right on every word that you have tried. How could you know that it is right on all
of them?**

No test can tell you, since there is always a longer word. We first see how a trained counter goes
wrong, then train one that does not, and then prove it.
"""

# %%
import matplotlib.pyplot as plt
import numpy as np

import numrnn as nr
from numrnn.course import check

# %% [markdown]
r"""
## Two small faults

While it reads a run of one symbol, a counting unit follows $c' = f c + u$, with $f$ and the step
$u$ nearly constant. It can be off in two ways.

- **Imbalance.** If the step down is larger than the step up by $\epsilon$, then after $n$ up and
  $n$ down it misses zero by $n\epsilon$.
- **Leak.** If $f = 1 - \epsilon$, it loses $\epsilon c$ at each step. That is $2n$ steps at a mean
  height of $n/2$, so it misses by about $n^2\epsilon$.

The readout can forgive about half a step. So an imbalance fails near depth $1/(2\epsilon)$, and a
leak near $1/\sqrt{2\epsilon}$.

### Exercise 1: the round trip
"""


# %% mistake=["f**n * top", "top"]
def round_trip(n, f, up, down):
    """c after n steps of c′ = f·c + up, and then n of c′ = f·c + down, from c = 0. f may be 1."""
    # SOLUTION
    total = np.sum(f ** np.arange(n))  # each step has decayed for a different time
    top = up * total
    return f**n * top + down * total


check(round_trip)

# %% [markdown]
r"""
`diagnose` measures both faults in a trained network, on a word of depth 50, and works out where it
should first fail.

**Predict:** how near will that be to the truth?
"""

# %%
model = nr.train("dyck1", seeds=8, progress=False).model
nr.analysis.diagnose(model[0])

# %%
predicted = [nr.analysis.diagnose(network, search=False).predicted for network in model]
measured = nr.training.deep_reach(model) + 1  # on the words (ⁿ)ⁿ alone

_, (left, right) = plt.subplots(1, 2, figsize=(11, 3.5), layout="constrained")
depths = np.arange(5, 2 * measured[0], 5)
ends = np.array([model[0].trace("(" * n + ")" * n)["c"][-1] for n in depths])
for counting in nr.analysis.diagnose(model[0], search=False).units:
    left.plot(depths, ends[:, counting.unit], label=f"c[{counting.unit}]")
left.axvline(measured[0], color="black", linestyle=":", label="first mistake")
left.set(xlabel="depth of the word", ylabel="c at the end of the word")
left.legend()
right.axline((0, 0), slope=1, color="grey")
right.plot(measured, predicted, "o")
right.set(xlabel="measured first failing depth", ylabel="predicted")
plt.show()

# %% [markdown]
r"""
The failure is no mystery. The counter ends a little further from its start after each deeper word,
until the readout tips over. Training cannot mend this, because on short words the faults are too
small to cost anything.

## Removing the faults

Both faults are gone if $f = 1$, $i$ is 0 or 1, and $g = \pm 1$, *exactly*. In real numbers that
needs infinite weights. But a computer rounds, to about 7 digits in `float32` and 16 in `float64`:
"""

# %%
a = np.linspace(0, 45, 451)
plt.figure(figsize=(6.5, 3))
for dtype in ("float64", "float32"):
    leak = 1 - nr.cells.sigmoid(a.astype(dtype))
    plt.semilogy(a[leak > 0], leak[leak > 0], label=f"{dtype}: 0 from {a[leak == 0][0]:.1f} on")
plt.xlabel("a")
plt.ylabel("the leak, 1 − σ(a)")
plt.legend()
plt.show()

# %% [markdown]
r"""
Where each line ends, the leak is exactly zero. The recipe `"exact"` takes gates there in two moves.

1. It adds a penalty to the loss, $4i(1-i) + 4f(1-f) + i(1-g^2)$, which is zero only for saturated
  gates. It comes in gradually, after the network has learned to count.
2. At the end it *hardens* the network: the weights of $i$, $f$ and $g$ are multiplied by 4, which
  takes them well past the edge.

Neither move knows anything about the language. Each symbol now does one fixed thing to each unit,
so we can read the network as a small machine. In the table, `+1` adds, `·` does nothing, and `= 1`
resets.
"""

# %%
exact = nr.train("anbn", recipe="exact", progress=False).model
nr.plots.machine(exact)
plt.show()
nr.analysis.machine(exact)

# %% [markdown]
r"""
## The proof

**Step 1: the gates are saturated in every state.** We do not know $h$, but each entry lies in $[-1,
1]$. So for a given symbol, $a = Wx + Uh + b$ lies in an interval. If all of it is past the edge,
the table above holds for ever.

### Exercise 2: that interval
"""


# %% mistake=["abs(U).sum(axis=1)", "abs(U.sum(axis=1))"]
def gate_interval(w, U, b):
    """The least and the greatest w + U @ h + b for each unit, as two vectors. w stands for Wx."""
    # SOLUTION
    # For each unit, the worst h agrees in sign with every entry of that unit's row.
    radius = abs(U).sum(axis=1)
    return w + b - radius, w + b + radius


check(gate_interval)

# %% [markdown]
r"""
**Step 2: a unit equals the true count.** Suppose that $c$ is the count plus some constant. The
table says that the next symbol changes both by the same amount, so it is still true afterwards. By
induction it is always true. Such a fact is called an *invariant*.

**Step 3: the readout is right in every case.** There are infinitely many counts, but tanh makes all
the large ones look alike. So a few cases cover them: the count is 0, or 1, …, or "8 or more". In
each we put bounds on $h$, and check that every output is on its side.

### Exercise 3 (harder): prove a small one

A one-unit Dyck-1 network starts at $c = 0$. It adds `up` for `(` and `down` for `)`, each +1 or −1.
It says that `)` is legal when $w\tanh(c) + b > 0$. Decide, with no loop over words, whether it is
right on all of them.
"""


# %% mistake=["w * np.tanh(up) + b", "w * up + b"]
def counts_forever(up, down, w, b):
    """True if the network is right after every prefix of every word."""
    # SOLUTION
    # The invariant is c = up·depth. tanh is monotone, so depths 0 and 1 decide all the rest:
    # if the output rises from the first to the second, it goes on rising.
    return down == -up and b <= 0 < w * np.tanh(up) + b


check(counts_forever)

# %% [markdown]
r"""
`nr.prove` does all three steps, and allows for rounding in each.

In its report, a *logit* is an output before the $\sigma$, and ε is the size of one rounding.
"""

# %%
nr.prove(exact)

# %%
nr.prove(model[0])

# %% [markdown]
r"""
Read the small print. The proof has a bound, because a `float32` cannot tell $2^{24}$ from $2^{24} +
1$.

**Predict:** we weaken the forget gate until it leaks by less than a billionth at each step. What
can `prove` say then?
"""

# %%
nearly = exact.astype("float64")
for name in ("W_f", "U_f", "b_f"):
    nearly.params[name] *= 0.3
print(nr.prove(nearly).report)

# %% [markdown]
r"""
That is the third answer, "unknown". No test that we can afford would show this leak, and yet a deep enough word will.

## What to take away

- A trained counter fails by leak and imbalance, at a depth that its weights foretell.
- Rounding, for once, is a friend: a saturated gate is exactly 0 or 1.
- Tests can only refute. A proof needs an invariant, and says exactly what it covers.
"""
