"""The baseline for the language models: a character n-gram model with interpolated Kneser–Ney."""

import numpy as np

LONGEST = 10  # 50¹¹, for the next order, still fits in an int64


def codes(ids: np.ndarray, n: int, base: int) -> np.ndarray:
    """Each run of ``n`` ids as one number, by the position at which it ends."""
    code = np.zeros(len(ids) - n + 1, np.int64)
    for k in range(n):
        code = code * base + ids[k : len(ids) - n + 1 + k]
    return code


def look_up(keys: np.ndarray, values: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The value of each of ``wanted`` among the sorted ``keys``, or 0."""
    at = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return values[at] * (keys[at] == wanted)


def interpolate(grams: np.ndarray, wanted: np.ndarray, lower: np.ndarray, base: int) -> np.ndarray:
    """Discount the counts of ``grams``, and share what that frees in proportion to ``lower``."""
    keys, counts = np.unique(grams, return_counts=True)
    ones, twos = np.sum(counts == 1), np.sum(counts == 2)
    discount = (ones + 1) / (ones + 2 * twos + 2)
    contexts, starts, kinds = np.unique(keys // base, return_index=True, return_counts=True)
    total = look_up(contexts, np.add.reduceat(counts, starts), wanted // base)
    kept = np.maximum(look_up(keys, counts, wanted) - discount, 0)
    freed = discount * look_up(contexts, kinds, wanted // base)
    return np.where(total > 0, (kept + freed * lower) / np.maximum(total, 1), lower)


def bits_by_order(train: np.ndarray, text: np.ndarray, base: int) -> dict[int, float]:
    """Bits per character on ``text`` after its first few, for each order n."""
    bits, lower = {}, np.full(len(text) - LONGEST + 1, 1 / base)
    for n in range(1, LONGEST + 1):
        wanted = codes(text, n, base)[LONGEST - n :]
        bits[n] = -np.log2(interpolate(codes(train, n, base), wanted, lower, base)).mean()
        # Below the top order, an n-gram counts once for each symbol that it has followed.
        lower = interpolate(np.unique(codes(train, n + 1, base)) % base**n, wanted, lower, base)
    return bits


def ngram_scores(
    ids: dict[str, np.ndarray], base: int, characters: int | None = None
) -> tuple[int, float, float]:
    """The order that is best on the validation text, and its validation and test scores."""
    validation, test = (
        bits_by_order(ids["train"][:characters], ids[part], base) for part in ("validation", "test")
    )
    order = min(validation, key=validation.get)
    return order, validation[order], test[order]
