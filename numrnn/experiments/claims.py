"""A paper's claim, put as a margin that is positive if the claim is true."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from numrnn.core.arrays import Array
from numrnn.experiments.results import Results

RESAMPLES = 10_000
HEAD = ["Claim", "Margin", "Under", "Value", "95% interval", "Verdict"]


class Claim(NamedTuple):
    text: str
    meaning: str

    margin: Callable[[Results], Array]
    """It reduces the last axis, that of the seeds."""

    under: tuple[str, ...] = ("recipe",)
    """The claim is judged once for each combination of these factors."""


def verdicts(claims: Iterable[Claim], results: Results) -> list[list[str]]:
    """A row for each judgement, with a percentile bootstrap interval over the seeds."""
    rows = []
    for claim in claims:
        words = [claim.text, claim.meaning]
        for key, group in results.groups(*claim.under).items():
            try:
                value = claim.margin(group)
            except LookupError:  # the claim is about other runs
                continue
            resampled = claim.margin(replace(group, resamples=RESAMPLES))
            low, high = np.percentile(resampled, [2.5, 97.5])
            verdict = "reproduced" if low > 0 else "not reproduced" if high < 0 else "not decidable"
            rows.append(
                [
                    *words,
                    ", ".join(key),
                    _signed(value),
                    f"{_signed(low)} to {_signed(high)}",
                    verdict,
                ]
            )
            words = ["", ""]
    return rows


def lead(results: Results, score: str, leaders: list[str]) -> Array:
    """By how much the worst of the ``leaders`` beats the best other rule, in the mean."""
    others = [rule for rule in results.levels("rule") if rule not in leaders]
    if not others:
        raise LookupError("There is no other rule.")
    return means(results, score, rule=leaders).min(axis=0) - means(results, score, rule=others).max(
        axis=0
    )


def means(results: Results, score: str, **factor: list[str]) -> Array:
    """The mean score over seeds at each of these values of one factor, along the first axis."""
    [(name, values)] = factor.items()
    return np.array([results.where(**{name: value})[score].mean(axis=-1) for value in values])


def _signed(number: Array | float) -> str:
    return f"{float(f'{number:.3g}'):+g}".replace("-", "−")
