"""The verdict of a gradient check."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from numrnn.core.arrays import Array

TOLERANCE = 1e-6


@dataclass(frozen=True)
class Block:
    """One parameter or Jacobian block, by the entry where it is furthest out."""

    name: str
    entry: tuple[int, ...]
    claimed: float
    measured: float

    error: float
    """The block's largest difference over its largest entry, or over a floor if that is larger."""

    @classmethod
    def compare(cls, name: str, claimed: Array, measured: Array, floor: float) -> "Block":
        """Entries that are masked in ``measured`` were not measured, and are left out."""
        taken = ~np.ma.getmaskarray(measured)
        measured = np.ma.getdata(measured)
        with np.errstate(invalid="ignore"):
            difference = np.where(taken, np.nan_to_num(np.abs(claimed - measured), nan=np.inf), -1)
        entry = tuple(map(int, np.unravel_index(np.argmax(difference), difference.shape)))
        largest = np.abs(measured[taken & np.isfinite(measured)]).max(initial=floor)
        return cls(
            name,
            entry,
            float(claimed[entry]),
            float(measured[entry]),
            float(difference[entry]) / float(largest),
        )

    def __str__(self) -> str:
        return (
            f"{self.name} at entry {list(self.entry)}: claimed {self.claimed:.9g}, "
            f"measured {self.measured:.9g} (error {self.error:.1e})"
        )


@dataclass(frozen=True, repr=False)
class Report:
    """True if every block agrees with finite differences. Printing it says which do not."""

    blocks: list[Block]
    note: str = ""

    @property
    def failures(self) -> list[Block]:
        """The blocks that disagree, with the likeliest cause of the others first."""
        return [block for block in self.blocks if not block.error <= TOLERANCE]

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
        else:
            lines = [f"FAILED: {len(failures)} of {total} blocks differ from finite differences."]
            lines += [f"  {block}" for block in failures[:8]]
            if others := dict.fromkeys(block.name for block in failures[8:]):
                lines.append(
                    f"  and also {', '.join(list(others)[:40])}{', …' * (len(others) > 40)}"
                )
        return "\n".join([*lines, self.note]).rstrip()
