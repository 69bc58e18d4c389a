"""Several networks reading the same string, as a picture or as a film."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from numrnn._support.files import FilePath, replacing
from numrnn.analysis import counting_unit, first_mistake
from numrnn.model import Model
from numrnn.model.preconditions import language_of
from numrnn.plots.lettering import drawable
from numrnn.plots.saving import check_film
from numrnn.plots.traces import gates, states

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def side_by_side(networks: Mapping[str, Model], word: str) -> Figure:
    """A column for each network: its counting unit above, and that unit's gates below."""
    from matplotlib.figure import Figure

    if not (isinstance(networks, Mapping) and networks):
        raise ValueError('Give the networks by name, as in {"LSTM": lstm, "GRU": gru}.')
    figure = Figure(figsize=(4.6 * len(networks), 5.6), layout="constrained")
    grid = figure.subplots(2, len(networks), height_ratios=[3, 2], squeeze=False)
    for (name, network), (above, below) in zip(networks.items(), grid.T):
        unit = counting_unit(network, language_of(network).deep_words(10)[0])
        states(network, word, units=[unit], ax=above)
        gates(network, word, unit, ax=below)
        row = first_mistake(network, word)
        verdict = "no mistake" if row is None else f"first wrong at step {row}"
        title = drawable(figure, f"{name}: {verdict}")
        above.set_title(title, pad=24, fontweight="bold", parse_math=False)
    return figure


def animate(networks: Mapping[str, Model], word: str, path: FilePath) -> None:
    """Write a GIF in which the trajectories grow a symbol at a time."""
    from matplotlib.animation import PillowWriter

    check_film(path)
    figure = side_by_side(networks, word)
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    lines = {line: np.array(line.get_xydata()) for ax in figure.axes for line in ax.lines}
    for ax, name in zip(figure.axes, networks):
        ax.set_title(drawable(figure, str(name)), pad=24, fontweight="bold", parse_math=False)
    steps, writer = len(word) + 1, PillowWriter(fps=6)
    # The writer needs the suffix .gif, and finishes its file even when it is interrupted.
    with replacing(path) as partial, tempfile.TemporaryDirectory() as folder:
        film = Path(folder, "film.gif")
        with writer.saving(figure, film, dpi=70):
            for t in range(steps + 8):  # the last frames hold the end
                for line, points in lines.items():
                    line.set_data(*points[points[:, 0] <= t].T)
                writer.grab_frame()
        shutil.copyfile(film, partial)
