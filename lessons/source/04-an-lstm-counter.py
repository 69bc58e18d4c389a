# %% [markdown]
r"""
# 4. An LSTM counter, built by hand and then learned

**What would a cell have to look like to hold a count for ever?**

It needs a state that is *added to*, and otherwise left alone. The *long short-term memory*, or
LSTM, has one.
"""

# %%
import matplotlib.pyplot as plt
import numpy as np

import numrnn as nr
from numrnn.course import check, source

# %% [markdown]
r"""
## The cell

Start from a counter, $c' = c + g$, and let the network choose the step $g$. Then give it three
*gates*. Each is a number between 0 and 1 for every unit, and each has its own weights: $a_k = W_k x
+ U_k h + b_k$.

| | | |
|---|---|---|
| candidate | $g = \tanh(a_g)$ | which way to step |
| input gate | $i = \sigma(a_i)$ | whether to step |
| forget gate | $f = \sigma(a_f)$ | how much of $c$ to keep |
| output gate | $o = \sigma(a_o)$ | how much to show |

$$c' = f \odot c + i \odot g, \qquad h' = o \odot \tanh(c')$$

The sign $\odot$ multiplies unit by unit. The state is now the pair $h$ and $c$. The readout and the
gates see only $h$, which stays between −1 and 1, while $c$ may grow without bound.

The point of it all is one derivative. Along the direct path, $\partial c' / \partial c = f$. With
$f = 1$, credit neither vanishes nor explodes.

### Exercise 1: the derivatives of c′

Treat $c$, $a_i$, $a_f$ and $a_g$ as separate inputs. The slope of $\sigma$ is $\sigma(1 - \sigma)$.
"""


# %% mistake=["c * f * (1 - f)", "c"]
def cell_partials(i, f, g, c):
    """∂c′/∂c, ∂c′/∂a_i, ∂c′/∂a_f and ∂c′/∂a_g, each with one entry per unit."""
    # SOLUTION
    # Each gate's derivative is what it multiplies, times its own slope.
    return f, g * i * (1 - i), c * f * (1 - f), i * (1 - g**2)


check(cell_partials)

# %% [markdown]
r"""
Here is the library's step. It receives its gates already squashed, because the class declares
`gates = {"i": sigmoid, "f": sigmoid, "g": tanh, "o": sigmoid}`. So its derivatives are by the gates
themselves: `"c'": {"f": c}` says that $\partial c' / \partial f = c$. Shared code multiplies that by
the gate's slope, $f(1 - f)$, which gives your $\partial c' / \partial a_f$. `tanh_slope(y)` is
$1 - y^2$.
"""

# %%
source(nr.cells.LSTM.step)

# %% [markdown]
r"""
## A counter by hand

One unit is enough for Dyck-1. Open all three gates with a large bias, and let $g$ be +1 for `(` and
−1 for `)`. Then $c$ is the depth. So $h = \tanh(c)$ is 0 at depth 0, and at least 0.76 at any
other, and the readout only has to tell those apart.
"""

# %%
counter = nr.Model("lstm", task="dyck1", hidden=1)
for weights in counter.params.values():
    weights[...] = 0
for gate in "ifo":
    counter.params[f"b_{gate}"][...] = 30
counter.params["W_g"][...] = [[30, -30]]  # a column for each symbol
counter.params["W_out"][...] = [[0], [20]]  # a row for each output: "(" is legal, ")" is legal
counter.params["b_out"][...] = [10, -8]

word = "((((()(()))))(()))"
nr.plots.states(counter, word)
plt.show()
print("reach:", nr.reach(counter), "(where the search stops)")

# %% [markdown]
r"""
For brackets, *reach* is the largest $n$ with no mistake found on words of up to $n$ pairs. It comes
from a search among deep, flat, zigzag and random words.

**Predict:** lower the forget bias to 5, so that $f = 0.993$. What is the reach now?
"""

# %%
leaky = counter[0]  # a copy
leaky.params["b_f"][...] = 5
nr.plots.states(leaky, "(" * 30 + ")" * 30)
plt.show()
print("reach:", nr.reach(leaky))

# %% [markdown]
r"""
A leak of less than 1% a step ruins it. To count, a gate has to be very nearly perfect.

### Exercise 2: how long a memory lasts
"""


# %% mistake=["np.log(0.5) / np.log(f)", "0.5 / (1 - f)"]
def half_life(b_f):
    """After how many steps is half of c left, if f = σ(b_f) and nothing is added? Do not round."""
    # SOLUTION
    f = 1 / (1 + np.exp(-b_f))
    # Solve f ** t = 1/2. Each 1 added to the bias makes it last about e times as long.
    return np.log(0.5) / np.log(f)


check(half_life)

# %% [markdown]
r"""
## Learning it

Can gradient descent find such a counter? We use *Adam*, which is momentum with one addition: it
divides each weight's step by the recent size of that weight's gradient. All weights then move at
about the same speed, the *rate*. `nr.Updater` does the update.
"""

# %%
network = nr.Model("lstm", task="dyck1", hidden=1, gate_bias=3, input_scale=3, seed=4)
updater = nr.Updater(network, "adam")
words = network.task.words("train")

for start in range(0, len(words), 20):
    loss, gradient = nr.gradient(network, network.task.batch(words[start : start + 20]))
    updater.update(gradient, rate=0.05)

_, (left, right) = plt.subplots(1, 2, figsize=(11, 3.2), layout="constrained")
nr.plots.states(network, word, ax=left)
nr.plots.gates(network, word, ax=right)
plt.show()
print("reach:", nr.reach(network))

# %% [markdown]
r"""
It has found our design: the three gates stay near 1, and $g$ follows the bracket. But only *near*
1, so its reach is modest.

## The tricks, one at a time

We gave that network a head start: `gate_bias` opened its gates, and `input_scale` enlarged $W$. We
also picked its *seed*, the number that chooses the random starting weights. Try a few others: with
a single unit, most get stuck on always saying that `)` is legal.

So we go to two units, and look for settings that work without luck. Settings make up a *recipe*,
and the library's default recipe has several tricks. Let us begin with none, and add them in turn.

| Trick | Why |
|---|---|
| gates start open | with $f \approx 0.95$ from the start, credit travels far |
| large input weights | $g$ starts near ±1, and differs between the symbols |
| a rate that falls to 0 | large steps search, and small ones finish |
| clip to a tiny norm, with a tiny $\varepsilon$ in Adam | steps stay large after the loss is small, so gates keep opening |
| decay on $U$ | $U$ is shrunk at each update, so gates come to depend on the symbol alone |

Adam's $\varepsilon$ is the small number that it adds before dividing. In that row we also lower
`beta2`, so that it forgets old gradients sooner. `seeds=10` trains ten networks at once: `model[k]`
is then a copy of network $k$, and `reach` gives a number for each. An *epoch* is one pass through
the training words.

**Predict:** which trick will matter most?
"""

# %%
settings = {"gate_bias": 0, "input_scale": 1, "schedule": "constant", "clip": None}
settings |= {"optimizer": "adam", "recurrent_decay": 0, "hidden": 2, "epochs": 5}
tricks = {
    "none": {},
    "+ open gates": {"gate_bias": 3},
    "+ large inputs": {"input_scale": 8},
    "+ falling rate": {"schedule": "cosine"},
    "+ tiny clip and ε": {"clip": 0.001, "optimizer": "adam:beta2=0.95,epsilon=1e-12"},
    "+ decay on U": {"recurrent_decay": 2},
}

plt.figure(figsize=(7, 3.2))
for row, trick in enumerate(tricks.values()):
    settings |= trick
    reach = nr.reach(nr.train("dyck1", seeds=10, progress=False, **settings).model)
    plt.plot(reach, row + np.linspace(-0.2, 0.2, 10), "o", color="C0", alpha=0.6)
    plt.plot(np.median(reach), row, "k|", markersize=22)
plt.yticks(range(len(tricks)), tricks)
plt.gca().invert_yaxis()
plt.xlabel("reach (dots are seeds, and bars are medians)")
plt.show()

# %% [markdown]
r"""
Not every trick helps on its own, but together they make every seed count. The cell and the gradient
were the same in every row. A correct gradient is not enough: where training starts, and how long it
keeps pushing, decide whether the gates end up perfect or only good.

### Exercise 3 (harder): build aⁿbⁿ by hand

You get a two-unit LSTM with all weights at zero. Its inputs and outputs are in the order `S`, `a`,
`b`. Let one unit count, and let the other remember the last symbol. What forget gate does each
need?
"""


# %% mistake=["[30, -30]", "[30, 30]"]
def build_anbn(network):
    """Set network.params so that the network is right on aⁿbⁿ, for every n up to 400."""
    # SOLUTION
    p = network.params
    p["b_i"][...] = p["b_o"][...] = 30
    p["b_f"][...] = [30, -30]  # unit 0 keeps everything, and unit 1 nothing
    p["W_g"][...] = [[0, 30, -30], [30, 30, -30]]  # c[0] = #a − #b; c[1] = −1 after b, else +1
    # S needs a count of 0 after a b; a needs no b yet; b needs a count above 0.
    p["W_out"][...] = [[-20, -20], [0, 20], [20, 0]]
    p["b_out"][...] = [-8, 0, -8]


check(build_anbn)

# %% [markdown]
r"""
## What to take away

- The LSTM's $c$ is added to, so with open gates it is a counter, and $\partial c'/\partial c = 1$.
- One unit is enough, and gradient descent can find it.
- How far it counts depends on how nearly perfect its gates are, and that depends on the recipe.
"""
