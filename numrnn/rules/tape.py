"""The tape of steps that a backward sweep reads, in memory that is used again and again.

Cells make a new array with every operation. That is cheap while the allocator hands back
memory that it has just been given, and doubles the cost when the memory comes afresh from
the operating system. So the last tape is kept, and let go one step at a time, each just
before the step that takes its place. Nothing is ever overwritten, so no result can alias it.
"""

from collections.abc import Iterable

import numpy as np

from numrnn.core.network import Network
from numrnn.core.step import Step
from numrnn.core.symbols import MOST_ONE_HOT

MOST_STEPS_KEPT = 256

_last_tape: list[Step] = []

# glibc keeps freed memory up to twice the largest block that it has seen freed, which may
# be at most 32 MiB (see M_MMAP_THRESHOLD in mallopt(3)). This block is never touched.
np.empty(31 * 2**20, np.uint8)


def tape_bytes(net: Network, positions: int) -> int:
    """About what a sweep holds, for this many steps of all its sequences together."""
    model = net.model
    numbers = 4 * net.size + 2 * sum(rows for rows, _ in net.map_shapes) + 5 * model.outputs
    numbers += 2 * min(model.inputs, MOST_ONE_HOT) + 2 * model.hidden
    if model.memory:
        numbers += model.memory.capacity * (2 * model.hidden + 3)
    return positions * net.seeds * numbers * net.dtype.itemsize


def record(steps: Iterable[Step]) -> list[Step]:
    """The steps as a list."""
    tape = []
    for step in steps:
        tape.append(step)
        del _last_tape[:1]
    _last_tape[:] = tape[:MOST_STEPS_KEPT]
    return tape
