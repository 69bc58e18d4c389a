"""Strings of brackets that strain a network, for the search that measures reach.

They need not be balanced: ``Brackets.completed`` makes a word of any of them. An alphabet lists
each opener before its closer.
"""

import random
from collections.abc import Iterator

import numpy as np

MOST_HEIGHTS = 24
TEETH = (1, 2, 3)


def regular(n: int, outer: str, inner: str) -> Iterator[str]:
    """Zigzags and slopes of n pairs, for up to ``MOST_HEIGHTS`` heights h.

    ``outer`` is the pair that climbs, and ``inner`` the one that goes up and down.
    """
    heights = range(n) if n <= MOST_HEIGHTS else np.geomspace(1, n, MOST_HEIGHTS).astype(int) - 1
    for h in sorted(set(heights)):
        peak, zigzag = outer[0] * h + outer[1] * h, inner * (n - h)
        for tooth in TEETH:
            yield outer[0] * h + (inner[0] * tooth + inner[1] * tooth) * ((n - h) // tooth + 1)
        yield from (peak + zigzag, zigzag + peak)
        peak, zigzag = outer[0] * (n - h) + outer[1] * (n - h), inner * h
        yield from (peak + zigzag, zigzag + peak)
    yield (outer[0] + inner) * n
    yield outer[0] * (n // 2) + (inner + outer[1]) * n


def phases(n: int, alphabet: str, rng: random.Random) -> str:
    """A few stretches that share n openers. Each repeats a motif: some steps up, and some down."""
    pairs = [alphabet[k : k + 2] for k in range(0, len(alphabet), 2)]
    pairs = rng.choices(pairs, k=rng.choice([1, 2, 3, 4 * len(pairs)]))
    cuts = sorted(rng.choices(range(n + 1), k=rng.randrange(4)))
    text = ""
    for start, stop in zip([0, *cuts], [*cuts, n]):
        motif, ups = "", 0
        for _ in range(rng.choice([1, 1, 2, 3])):
            up = _scale_free(n, rng)
            down = rng.choice([up, up, up - 1, up + 1, 0, _scale_free(n, rng)])
            motif += rng.choice(pairs)[0] * up + rng.choice(pairs)[1] * down
            ups += up
        text += motif * ((stop - start) // ups) + motif[0] * ((stop - start) % ups)
        text += rng.choice(pairs)[1] * rng.choice([0, n, _scale_free(n, rng)])
    return text


def altered(word: str, alphabet: str, rng: random.Random) -> str:
    """``word`` with a few pieces removed, moved, repeated, or changed into another bracket."""
    for _ in range(rng.choice([1, 1, 2, 3])):
        size = _scale_free(len(word) // 2 + 1, rng)
        start = rng.randrange(len(word) + 1)
        piece, rest = word[start : start + size], word[:start] + word[start + size :]
        to = min(max(start + rng.choice([-1, 1]) * _scale_free(len(word) + 1, rng), 0), len(rest))
        word = rng.choice(
            [
                rest,
                rest[:to] + piece + rest[to:],
                rest[:to] + piece + rest[to:],
                word[:to] + piece + word[to:],
                rest[:start] + rng.choice(alphabet) * size + rest[start:],
            ]
        )
    return word


def _scale_free(most: int, rng: random.Random) -> int:
    """From 1 to ``most``: mostly small, but of every order of magnitude."""
    return int((most + 1) ** (rng.random() ** 2))
