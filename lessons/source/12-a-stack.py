# %% [markdown]
r"""
# 12. Dyck-2 needs a stack

**A counter knows how many brackets are open. What if there are two kinds, and they have to nest?**
"""

# %%
import matplotlib.pyplot as plt
import numpy as np

import numrnn as nr
from numrnn.course import check, source

# %% [markdown]
r"""
## Why counting is not enough

In *Dyck-2*, a closer must match the *innermost* open bracket. So `([])` is a word, and `([)]` is
not.

After `([` only `]` may close, and after `[(` only `)`. The counts are the same, and the order
matters. At depth $d$ there are $2^d$ orders, and each needs a different continuation. Two counters
at that depth have only $d + 1$ states. What is needed is a *stack*: push each opener, and pop one
for each closer.

### Exercise 1: with a real stack
"""


# %% mistake=["stack[-1] if", "stack[0] if"]
def innermost(word):
    """A string of the closer that is legal after each symbol, or ".". "([])" gives ")])."."""
    # SOLUTION
    stack, answer = [], ""
    for symbol in word:
        if symbol in "([":
            stack.append({"(": ")", "[": "]"}[symbol])
        else:
            stack.pop()
        answer += stack[-1] if stack else "."
    return answer


check(innermost)

# %% [markdown]
r"""
**Predict:** we give an LSTM 10 units. How will its accuracy depend on the greatest depth in a word?
"""

# %%
task = nr.get_task("dyck2")
words = task.words("2-50")[:1500] + task.words("51-102")[:500]
deepest = np.array([sum(task.depths(word).values()).max() for word in words])


def plot_by_depth(model, label, colour):
    right, depths = nr.training.correct(model, words), range(2, 21)
    shares = [100 * right[:, deepest == depth].mean(axis=1) for depth in depths]
    plt.plot(depths, shares, color=colour, label=[label, None, None])
    plt.xticks(depths[::2])
    plt.xlabel("greatest depth in the word (a line for each seed)")
    plt.ylabel("words right (%)")
    plt.legend()


lstm = nr.train(task, "lstm", hidden=10, seeds=3, epochs=10, progress=False).model
plt.figure(figsize=(6.5, 3))
plot_by_depth(lstm, "lstm", "#0072B2")
plt.show()

# %% [markdown]
r"""
It holds the last few brackets, and fails when it has to dig deeper, even at depths that it was
trained on.

## A stack with a derivative

"Push or pop" is a choice, and a choice has no slope. So we do a little of both. The stack $s$ is a
vector with its top at $s_0$. The network outputs a number $p$ between 0 and 1, and a value $v$:

$$s' = p\,[v, s_0, s_1, \ldots] + (1 - p)\,[s_1, s_2, \ldots, 0]$$

With $p = 1$ this is a push, and with $p = 0$ a pop. The rest is the Elman cell of lesson 2, which
also reads the top:

$$h' = \tanh(Wx + Uh + P s_0 + b), \qquad p = \sigma(A h' + b_p), \qquad v = \sigma(N h' + b_v)$$

$P$, $A$ and $N$ are further learned weights.

### Exercise 2: the soft stack
"""


# %% mistake=["np.append(s[1:], 0)", "s"]
def soft_stack(s, push, value):
    """The new stack, of the same length as the old."""
    # SOLUTION
    return push * np.append(value, s[:-1]) + (1 - push) * np.append(s[1:], 0)


check(soft_stack)

# %% [markdown]
r"""
### Exercise 3 (harder): its adjoints

You are given $\partial L / \partial s'$, as `new_bar`. Ask of each input: which entries of $s'$
does it reach, and with what factor?
"""


# %% mistake=["push * up + (1 - push) * down", "push * down + (1 - push) * up"]
def soft_stack_pull(s, push, value, new_bar):
    """∂L/∂s, ∂L/∂push and ∂L/∂value."""
    # SOLUTION
    pushed, popped = np.append(value, s[:-1]), np.append(s[1:], 0)
    # What a push moved down gets its credit from below: the transpose of a shift is its opposite.
    up, down = np.append(new_bar[1:], 0), np.append(0, new_bar[:-1])
    return push * up + (1 - push) * down, new_bar @ (pushed - popped), push * new_bar[0]


check(soft_stack_pull)

# %% [markdown]
r"""
Here is the first of your three in the library, where `s_bar` is your `new_bar`. `_up` shifts a stack
as a pop does, and `_down` as a push does, here with a zero for the new top. `np.add(x, y, out)` is
`x + y`, written into the array `out`.
"""

# %%
source(nr.cells.stack.PushOrPop.pull)

# %% [markdown]
r"""
Nobody tells the network when to push, or what.

**Predict:** will it learn to push on openers? What will it store?
"""

# %%
stacked = nr.train(task, "stack-rnn", seeds=3, progress=False).model
plt.figure(figsize=(6.5, 3))
plot_by_depth(lstm, "lstm", "#0072B2")
plot_by_depth(stacked, "stack-rnn", "black")
plt.show()

nr.plots.stack(stacked[nr.accuracy(stacked, words).argmax()], "([[(([]))]])[([])]")
plt.show()

# %% [markdown]
r"""
Each column is the stack after one symbol. It grows with each opener and shrinks with each closer,
and items slide down and back up without fading. Compare the shades with the brackets. The readout
sees only $h$, which is computed before the stack moves, so the network has worked out its own code
for keeping the right bracket in view.

## What to take away

- Counters remember how many. Nesting needs the order, which takes exponentially many states.
- A mix of two discrete moves has a derivative, and training drives it back to one or the other.
- The right kind of memory matters more than the number of units.
"""
