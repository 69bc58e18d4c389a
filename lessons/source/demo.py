# %% [markdown]
r"""
# Live demo: watch three networks count

Each was trained on $a^n b^n$ for $n \le 10$, and is the median of 15 seeds. The exact LSTM also had
a penalty that saturates its gates. Choose **Run ▸ Run All Cells**. Nothing is trained, so it takes
a few seconds.

Drag $n$, or type a string of `a` and `b` and press Enter. The top row is the unit that counts, with
a dotted line at the first wrong prediction. The bottom row is that unit's gates.
"""

# %%
# %matplotlib inline
import numrnn as nr
from numrnn.course import live, stored_networks

live()

# %% [markdown]
r"""
## Things to try

1. Start at $n = 5$. All three are right. Ask the room which will fail first, and where.
2. Drag to 11, 12 and 20. Whose steps shrink?
3. Type `aaabb`, and then `aaabbbb`. All three reject both.
4. Ask how anyone could know that a network *never* fails. Then run this:
"""

# %%
nr.prove(stored_networks()["Exact LSTM"])

# %% [markdown]
r"""
## Without a kernel

The widgets need a running kernel. This is what they show at $n = 16$:
"""

# %%
nr.plots.side_by_side(stored_networks(), "a" * 16 + "b" * 16)
