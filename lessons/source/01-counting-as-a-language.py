# %% [markdown]
r"""
# 1. Counting as a language

**How could you tell whether a machine can count?**

You cannot ask it for a number, because it might have learned the answers by heart. But you can give
it a job that needs counting, teach it on small cases, and test it on large ones. This lesson sets
up that job.

Run each cell with Shift+Enter. Where the text says **Predict**, write down a guess before you run
the next cell.
"""

# %%
import matplotlib.pyplot as plt
import numpy as np

import numrnn as nr
from numrnn.course import check

# %% [markdown]
r"""
## Balanced brackets

A *language* is a set of strings, which are called its *words*. *Dyck-1* is the language of balanced
brackets: `(())()` is a word, and `())(` is not.

Read a string from left to right. Add 1 for each `(` and subtract 1 for each `)`. This running total
is the *depth*:

$$d_t = d_{t-1} + \begin{cases} +1 & \text{for (} \\ -1 & \text{for )} \end{cases}$$

A string is a word if its depth ends at 0 and is never negative on the way.
"""

# %%
dyck = nr.get_task("dyck1")
word = "(()(()))()"
depth = dyck.depths(word)["depth of ()"]

plt.figure(figsize=(6, 2.5))
plt.plot(depth, "o-")
plt.xticks(range(len(word)), word)
plt.ylabel("depth")
plt.show()

# %% [markdown]
r"""
### Exercise 1: the depth

Replace the `raise` line with your answer, and run the cell. `check` tries it on many inputs, and
shows the smallest that goes wrong. The lesson runs on whether or not you solve it.
"""


# %% mistake=["np.cumsum(steps)", "np.array(steps)"]
def depths(word):
    """The depth after each symbol. "(())" gives [1, 2, 1, 0], and ")(" gives [-1, 0]."""
    # SOLUTION
    steps = [1 if symbol == "(" else -1 for symbol in word]
    return np.cumsum(steps)


check(depths)

# %% [markdown]
r"""
### Exercise 2: is it a word?
"""


# %% mistake=["depth.min() >= 0 and ", ""]
def is_balanced(word):
    """True if the string, which is not empty, is a word of Dyck-1."""
    # SOLUTION
    depth = np.cumsum([1 if symbol == "(" else -1 for symbol in word])
    # The end alone is not enough: ")(" also ends at 0.
    return depth.min() >= 0 and depth[-1] == 0


check(is_balanced)

# %% [markdown]
r"""
## A question after every symbol

One yes or no for a whole string would be little to learn from. So after each symbol we ask: *which
symbols may come next?* An opener always may. A closer may only if the depth is above 0.

The answers are the *targets*: a row for each step, with a 1 for each symbol that is legal next.

**Predict:** in `(()(()))()`, after which steps is `)` not legal?
"""

# %%
targets = dyck.batch(word).targets[0]


def show_rows(rows, word, alphabet):
    plt.figure(figsize=(6.5, 1.6))
    plt.imshow(np.transpose(rows), cmap="Blues", vmin=0, vmax=1, aspect="auto")
    plt.xticks(range(len(word)), word)
    plt.yticks(range(len(alphabet)), [f"{symbol} is legal" for symbol in alphabet])
    plt.xlabel("after reading")
    plt.colorbar()
    plt.show()


show_rows(targets, word, dyck.alphabet)

# %% [markdown]
r"""
The two white squares are where the depth is back at 0. To place them, a machine has to know the
depth exactly, however high it went in between.

## A second language

The words of $a^n b^n$ are `ab`, `aabb`, `aaabbb` and so on. A start symbol `S` is read first, and
`S` is also "legal next" when the word is complete. After an `a`, either letter may follow. After
the first `b` there is no choice left, and only a count tells when to stop.
"""

# %%
anbn = nr.get_task("anbn")
show_rows(anbn.batch("aaaabbbb").targets[0], "Saaaabbbb", anbn.alphabet)

# %% [markdown]
r"""
### Exercise 3 (harder): those targets, for any n
"""


# %% mistake=["[b] * (n - 1) + [end]", "[b] * n"]
def anbn_targets(n):
    """An array (2n + 1, 3) of 0 and 1. Row 0 follows S, and the columns are S, a, b."""
    # SOLUTION
    end, a, b, either = [1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 1, 1]
    # The last b is the one that allows the end, so only n − 1 rows ask for another.
    return np.array([a] + [either] * n + [b] * (n - 1) + [end])


check(anbn_targets)

# %% [markdown]
r"""
## A network tries it

A *recurrent network* reads one symbol at a time. It keeps a few numbers, its *state*, and from them
it outputs a number between 0 and 1 for each symbol. *Training* adjusts its weights until the
outputs match the targets. For today it is a closed box, of a kind called an LSTM; lessons 2 to 4
open it.

We train it on 10,000 words of at most 50 symbols. An output above 0.5 means "legal", and a word
counts as right only if every output at every step is right.
"""

# %%
network = nr.train("dyck1", cell="lstm", epochs=3, progress=False).model
show_rows(network.predict(word), word, dyck.alphabet)

# %% [markdown]
r"""
Those are the network's outputs, and they look just like the targets. But this word is short.

**Predict:** it has never seen more than 50 symbols. Will it be right at 100? At 400?
"""

# %%
nr.plots.accuracy(network)
plt.show()

# %% [markdown]
r"""
It works well beyond the lengths that it was taught, so it has not merely learned by heart. Then it
fades, so it has not quite learned to count either.

## What to take away

- Predicting the legal next symbols of Dyck-1 or $a^n b^n$ needs an exact count.
- The test of counting is length: train on short words, and test on long ones.
- The rest of the course explains that curve. Lesson 11 trains a counter that provably never fades.
"""
