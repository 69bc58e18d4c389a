# %% [markdown]
r"""
# 14. Your own cell under every rule

**Which parts of the LSTM does counting really need?**

This lesson is a small research project, from a guess to an answer with an error bar. Then you do
one of your own.
"""

# %%
import matplotlib.pyplot as plt
import numpy as np

import numrnn as nr
from numrnn.cells import sigmoid, sigmoid_slope, tanh, tanh_slope
from numrnn.course import check

# %% [markdown]
r"""
## 1. A hypothesis

In lesson 4 the best counters had all three gates wide open. So perhaps a cell with *no* gates
counts even better:

$$c' = c + \tanh(a_g), \qquad h' = \tanh(c')$$

It cannot leak. It also cannot ignore a symbol, except by holding $a_g$ at exactly 0.

**Predict:** will it beat the LSTM on Dyck-1? On Shuffle-2?

## 2. Write it

A cell lists its `gates`, each with its squashing: `sigmoid` or `tanh`. For each gate $k$, the library
computes $a_k = W_k x + U_k h + b_k$ and squashes it. `step` takes what it needs by name, here the
squashed $g = \tanh(a_g)$ and the old $c$. It returns its values, with a prime on each new state, and
a function that gives the derivatives as `{y: {x: ∂y/∂x}}`. Each is a *direct* derivative, with all
else held fixed. List each value after those that it depends on, and the library does the chain rule,
including each gate's own slope. `tanh_slope` and `sigmoid_slope` take the function's *output*.
"""


# %%
class Adder(nr.Cell):
    gates = {"g": tanh}
    states = ("h", "c")
    derived = ("h",)  # h is computed afresh from c, which DTP needs to know

    def step(self, g, c):
        c_new = c + g
        h_new = tanh(c_new)

        def derivatives():
            return {"c'": {"c": 1, "g": 1}, "h'": {"c'": tanh_slope(h_new)}}

        return {"c'": c_new, "h'": h_new}, derivatives


nr.check_cell(Adder)

# %% [markdown]
r"""
`check_cell` compares every derivative with finite differences. Try spoiling one, and see what it
says.

For any other function, give only the gates' names. Then `step` takes the raw `a_g`, applies the
function itself, and gives the derivative by `"a_g"`, slope included. Here is $h' = a_g \odot
\sigma(a_g)$, which is called *swish*:
"""


# %%
class Swish(nr.Cell):
    gates = ("g",)

    def step(self, a_g):
        s = sigmoid(a_g)
        return {"h'": a_g * s}, lambda: {"h'": {"a_g": s + a_g * sigmoid_slope(s)}}


nr.check_cell(Swish)

# %% [markdown]
r"""
### Exercise 1: a cell of your own

One state, with an input gate: $h' = h + i \odot g$, where $i = \sigma(a_i)$ and $g = \tanh(a_g)$. The
check looks at your derivatives after the library's chain rule, so it speaks of $\partial h' /
\partial a_i$ where you wrote `"i"`.
"""


# %% mistake=["\"i\": g", "\"i\": 1"]
class Accumulator(nr.Cell):
    gates = {"i": sigmoid, "g": tanh}

    def step(self, i, g, h):
        """Return {"h'": ...} and the function that gives its derivatives."""
        # SOLUTION
        return {"h'": h + i * g}, lambda: {"h'": {"h": 1, "i": g, "g": i}}


check(Accumulator)

# %% [markdown]
r"""
## 3. Try every rule

No rule knows about any cell, so all eight work at once. We give each the same settings and the same
five seeds. The grey band is the training range.
"""

# %%
settings = {"hidden": 3, "rate": 0.1, "input_scale": 3, "recurrent_decay": 2, "progress": False}

plt.figure(figsize=(7, 3.6))
for row, rule in enumerate(nr.rules.RULES):
    reach = nr.reach(nr.train("anbn", Adder, rule, seeds=5, epochs=600, **settings).model)
    plt.semilogx(np.maximum(reach, 1), row + np.linspace(-0.2, 0.2, 5), "C0o", alpha=0.6)
plt.axvspan(0.8, 10, color="0.9", zorder=0)
plt.yticks(range(8), nr.rules.RULES)
plt.gca().invert_yaxis()
plt.xlabel("reach on aⁿbⁿ (a dot for each seed)")
plt.show()

# %% [markdown]
r"""
## 4. Test the hypothesis

Now the comparison that we set out to make. The LSTM gets the library's tuned recipe, and the Adder
gets that same recipe. If that handicaps anyone, it is the newcomer. We score on words far longer
than any in training.
"""

# %%
scores = {}
for task in ("dyck1", "shuffle2"):
    recipe = nr.get_recipe(task, "lstm", epochs=5)
    for name, cell in {"lstm": "lstm", "Adder": Adder}.items():
        model = nr.train(task, cell, recipe=recipe, seeds=10, progress=False).model
        scores[f"{name} on {task}"] = 100 * nr.accuracy(model, "162-252")

plt.figure(figsize=(7, 2.8))
for row, values in enumerate(scores.values()):
    plt.plot(values, row + np.linspace(-0.2, 0.2, 10), "C0o", alpha=0.6)
    plt.plot(values.mean(), row, "k|", markersize=22)
plt.yticks(range(4), scores)
plt.gca().invert_yaxis()
plt.xlabel("words of length 162 to 252 right, in % (dots are seeds, and bars are means)")
plt.show()

# %% [markdown]
r"""
Was your prediction right? Before you believe a gap between two bars, ask whether ten other seeds
would show it too.

The *bootstrap* answers that. Draw as many seeds as you have, with replacement, and take the mean
gap. Do so thousands of times. The middle 95% of those means is a *confidence interval*. If it
contains 0, the experiment has not decided.

### Exercise 2: an error bar
"""


# %% mistake=["gaps[draws]", "(a[draws] - b[draws[::-1]])"]
def paired_interval(a, b):
    """The 95% bootstrap interval (low, high) of the mean of a − b, from 1,000 resamples or more.

    Entry k of each is seed k's.
    """
    # SOLUTION
    gaps = a - b
    draws = np.random.default_rng(0).integers(len(gaps), size=(10_000, len(gaps)))
    return np.percentile(gaps[draws].mean(axis=1), [2.5, 97.5])


check(paired_interval)

# %% [markdown]
r"""
### Exercise 3 (harder): two states and a learned vector

This cell can wipe its count, and it learns where "zero" is:

$$r = \sigma(a_r), \qquad g = \tanh(a_g), \qquad c' = r \odot c + g, \qquad h' = \tanh(c' + k)$$

A name in `vectors` is a weight with one entry per unit. It needs a derivative like any other input.
"""


# %% mistake=[", \"k\": slope", ""]
class Resettable(nr.Cell):
    gates = {"r": sigmoid, "g": tanh}
    states = ("h", "c")
    derived = ("h",)
    vectors = ("k",)

    def step(self, r, g, c, k):
        """Return both new states, and the function that gives their derivatives."""
        # SOLUTION
        c_new = r * c + g
        h_new = tanh(c_new + k)

        def derivatives():
            slope = tanh_slope(h_new)
            return {"c'": {"c": r, "r": c, "g": 1}, "h'": {"c'": slope, "k": slope}}

        return {"c'": c_new, "h'": h_new}, derivatives


check(Resettable)

# %% [markdown]
r"""
## 5. Your project

Pick a question, or bring your own.

- Give the Adder an input gate. Does it then count further on Shuffle-2?
- The Accumulator shows its gates the raw count. What does that do to its reach?
- Which rule suffers most as the copy task's delay grows?

Then write one page, with these parts:

1. The hypothesis, written down *before* the experiment.
2. The cell's equations, and the output of `check_cell`.
3. A fair rival: the same words, seeds and effort at tuning. Tune on `"validation"`, and look at the
  test words once.
4. One picture with every seed on it, and an interval.
5. What you would try next. A hypothesis that failed is a result.

For a grid of runs, `nr.sweep({"task": "dyck1", "cell": [Adder, "lstm"], "rate": [0.03, 0.1],
"seeds": 10}, "my-sweep")` uses all your cores, and carries on if it is stopped.
"""
