"""The progress bar, on stderr in a terminal and in a notebook alike."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from numrnn.arrays import Array
from numrnn.cells import cell_name
from numrnn.model import Model


@contextmanager
def progress_bar(model: Model, updates: int, shown: bool) -> Iterator[Callable[[Array], None]]:
    """Gives a function to call with the loss of each update."""
    from tqdm import tqdm  # slow to import, and only training needs it

    with tqdm(
        total=updates,
        desc=cell_name(model.cell),
        unit="update",
        disable=not shown,
        mininterval=0.25,
    ) as bar:

        def tick(loss: Array) -> None:
            if bar.update():
                bar.set_postfix_str(f"median loss {np.median(loss):.2g}", refresh=False)

        yield tick
