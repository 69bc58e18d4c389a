"""The demo: an LSTM and a GRU learn aⁿbⁿ for n ≤ 10. How far does each then count?

Both get the same words, units, seeds and number of updates, and each the settings that the
same search found best for it (benchmarks/tune.py).
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from numrnn import plots
from numrnn.analysis import counting_unit
from numrnn.inference import language_of
from numrnn.plots.pages import median_network
from numrnn.plots.style import SHADE
from numrnn.training import Run, reach, train
from numrnn.training.scores import show_accuracy, show_reach

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CELLS = {"LSTM": "lstm", "GRU": "gru"}
SEEDS = 15  # odd, so that one network is the median
SHOWN_N = 30


@dataclass(repr=False)
class Demo:
    """The trained networks. It prints as the demo's report."""

    runs: dict[str, Run]

    def as_list(self) -> list[dict[str, Any]]:
        """Each cell's results as plain values, for JSON."""
        return [
            {"name": name, "parameters": run.model.count_params(readout=False), **run.as_dict()}
            for name, run in self.runs.items()
        ]

    def __repr__(self) -> str:
        first = next(iter(self.runs.values()))
        lines = [
            f"Trained on a^n b^n for n <= {first.recipe.max_n}: {len(first.model)} seeds, "
            f"{first.recipe.hidden} units and {first.history['loss'].shape[-1]} updates each.",
            "A network's reach is the largest n up to which it makes no mistake.",
        ]
        for name, run in self.runs.items():
            scores = run.scores
            lines += [
                f"\n{name} counts to {show_reach(scores.median('reach'))} (median reach)",
                f"  parameters         {run.model.count_params(readout=False)}, or "
                f"{run.model.count_params()} with the readout",
                f"  training accuracy  median {show_accuracy(scores.median('train'))}, "
                f"least {show_accuracy(np.min(scores['train']))}",
                f"  reach by seed      {' '.join(map(show_reach, scores['reach']))}",
            ]
        return "\n".join(lines)

    def figure(self) -> Figure:
        """The median network of each cell: its counting unit above, and that unit's steps below."""
        from matplotlib.figure import Figure

        figure = Figure(figsize=(5.6 * len(self.runs), 6.2), layout="constrained")
        grid = figure.subplots(2, len(self.runs), height_ratios=[3, 2], squeeze=False)
        for (name, run), (above, below) in zip(self.runs.items(), grid.T):
            network = median_network(run.model)
            word, max_n = language_of(network).deep_words(SHOWN_N)[0], run.recipe.max_n or 0
            plots.states(network, word, units=[counting_unit(network, word)], ax=above)
            plots.steps(network, SHOWN_N, ax=below)
            for ax in (above, below):
                ax.axvspan(0.5, max_n + 0.5, color=SHADE, zorder=0)
            below.margins(y=0.18)
            below.text(
                (max_n + 1) / 2,
                0.97,
                "depths in training",
                ha="center",
                va="top",
                transform=below.get_xaxis_transform(),
            )
            title = f"{name}: counts to {show_reach(reach(network))}"
            above.set_title(
                f"{title} (the median of {len(run.model)} seeds)", pad=24, fontweight="bold"
            )
        return figure


def demo(seeds: int = SEEDS, progress: bool = True, **settings: Any) -> Demo:
    """Train both cells. ``settings`` change both recipes alike."""
    return Demo(
        {
            name: train("anbn", cell, seeds=seeds, progress=progress, **settings)
            for name, cell in CELLS.items()
        }
    )
