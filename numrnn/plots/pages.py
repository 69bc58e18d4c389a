"""Several plots of one model on one page."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from numrnn.arguments import choose
from numrnn.cells import cell_name
from numrnn.inference import language_of
from numrnn.model import Model
from numrnn.plots.performance import accuracy
from numrnn.plots.traces import gates, path, states
from numrnn.training import reach

if TYPE_CHECKING:
    from matplotlib.figure import Figure

KINDS = ("states", "gates", "path", "accuracy")


def median_network(model: Model) -> Model:
    """The network whose reach is the median; of two in the middle, the lower."""
    return model[int(np.argsort(np.atleast_1d(reach(model)), kind="stable")[(len(model) - 1) // 2])]


def sheet(
    model: Model, word: str | None = None, kind: str = "all", seed: int | None = None
) -> Figure:
    """A figure with one ``kind`` of plot, or all of them.

    Traces are those of the network of ``seed``, by default the median one, reading ``word``.
    """
    from matplotlib.figure import Figure

    kind = choose("kind of plot", kind, ["all", *KINDS])
    if seed is not None and seed not in model.seeds:
        raise ValueError(
            f"The model has no seed {seed}. Choose from: {', '.join(map(str, model.seeds))}."
        )
    network = median_network(model) if seed is None else model[model.seeds.index(seed)]
    word = language_of(model).deep_words(12)[-1] if word is None else word
    kinds = (
        [each for each in KINDS if each != "path" or model.hidden > 1] if kind == "all" else [kind]
    )

    side = 2 if kind == "all" else 1
    figure = Figure(figsize=(6.5 * side, 4.2 * side), layout="constrained")
    for position, each in enumerate(kinds, 1):
        ax = figure.add_subplot(side, side, position)
        if each == "accuracy":
            accuracy(model, ax=ax)
        else:
            draw = states if each == "states" else gates if each == "gates" else path
            draw(network, word, ax=ax)
    title = f"{cell_name(model.cell)} on {language_of(model).name}"
    figure.suptitle(
        title + f", traces of seed {network.seeds[0]}" * (kind != "accuracy"), parse_math=False
    )
    return figure
