"""The verdict of a gradient check."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from numrnn._support.arguments import real_number
from numrnn.core.arrays import Array

TOLERANCE = 1e-6


def errors(claimed: Array, measured: Array, doubt: Array, tolerance: float) -> Array:
    """Each entry's relative error, which is at most ``tolerance`` exactly where::

    |claimed − measured| ≤ tolerance·|measured| + doubt
    """
    with np.errstate(all="ignore"):
        error = np.abs(claimed - measured) / (np.abs(measured) + doubt / tolerance + 1e-300)
    return np.where(np.isnan(error), np.inf, error)


def checked_tolerance(tolerance: float) -> float:
    """A user's ``tolerance``. At 1, a gradient of zero would always pass."""
    return real_number("tolerance", tolerance, least=1e-15, below=1)


@dataclass(frozen=True)
class Block:
    """One parameter or Jacobian block, by one entry: a wrong one, if there is any."""

    name: str
    entry: tuple[int, ...]
    claimed: float
    measured: float

    error: float
    """The entry's difference over its measured size, or over a floor that rounding sets."""

    tolerance: float = TOLERANCE

    remark: str = ""
    """Where the entry was measured, or what is amiss if it could not be."""

    @classmethod
    def worst(
        cls, name: str, claimed: Array, measured: Array, error: Array, tolerance: float
    ) -> "Block":
        """The block by its entry of largest ``error``."""
        entry = tuple(map(int, np.unravel_index(np.argmax(error), error.shape)))
        claim, slope = float(claimed[entry]), float(measured[entry])
        return cls(name, entry, claim, slope, float(error[entry]), tolerance)

    @classmethod
    def fault(cls, name: str, remark: str) -> "Block":
        """A failure that no one entry is to blame for."""
        return cls(name, (), np.nan, np.nan, np.inf, remark=remark)

    @property
    def is_fault(self) -> bool:
        """Whether nothing was measured, and the ``remark`` says why."""
        return bool(self.remark) and not self.entry

    def __str__(self) -> str:
        if self.is_fault:
            return f"{self.name} {self.remark}"
        return (
            f"{self.name} at entry {list(self.entry)}: claimed {self.claimed:.9g}, "
            f"measured {self.measured:.9g} (error {self.error:.1e}) {self.remark}"
        ).rstrip()


@dataclass(frozen=True, repr=False)
class Report:
    """True if every block agrees with finite differences. Printing it says which do not."""

    blocks: list[Block]
    note: str = ""

    @property
    def failures(self) -> list[Block]:
        """The blocks that disagree, with the likeliest cause of the others first."""
        return [block for block in self.blocks if not block.error <= block.tolerance]

    @property
    def error(self) -> float:
        """The largest error of any block."""
        return max(block.error for block in self.blocks)

    def as_dict(self) -> dict[str, Any]:
        """The verdict as plain values, for JSON."""
        return {
            "passed": bool(self),
            "blocks": len(self.blocks),
            "error": min(self.error, 1e300),  # JSON has no infinity
            "failures": [str(block) for block in self.failures],
        }

    def __bool__(self) -> bool:
        return not self.failures

    def __repr__(self) -> str:
        failures, total = self.failures, len(self.blocks)
        if not failures:
            lines = [
                f"Passed: {total} blocks agree with finite differences "
                f"(largest error {self.error:.1e})."
            ]
        elif all(block.is_fault for block in failures):
            lines = [f"FAILED: {block}" for block in dict.fromkeys(map(str, failures))]
        else:
            lines = [f"FAILED: {len(failures)} of {total} blocks differ from finite differences."]
            lines += [f"  {block}" for block in failures[:8]]
            if others := dict.fromkeys(block.name for block in failures[8:]):
                lines.append(
                    f"  and also {', '.join(list(others)[:40])}{', …' * (len(others) > 40)}"
                )
        return "\n".join([*lines, self.note]).rstrip()
