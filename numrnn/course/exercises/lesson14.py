"""Lesson 14: your own cell."""

from collections.abc import Iterator, Sequence

import numpy as np

from numrnn.cells import sigmoid, sigmoid_slope, tanh, tanh_slope
from numrnn.core.arrays import Array
from numrnn.course.exercises.inputs import arrays, one_after_another, wide
from numrnn.course.judging.cells import CellExercise
from numrnn.course.judging.functions import (
    Arguments,
    Exercise,
    Function,
    FunctionExercise,
    Measure,
    Rng,
    but,
)

Arrays = tuple[Array, ...]

SLOPE_TWICE = "A slope is counted twice. The library multiplies by that of a gate that it squashes."


def Accumulator(a_i: Array, a_g: Array, h: Array) -> Arrays:
    i, g = sigmoid(a_i), tanh(a_g)
    return h + i * g, h**0, g * sigmoid_slope(i), i * tanh_slope(g)


def Resettable(a_r: Array, a_g: Array, c: Array, k: Array) -> Arrays:
    r, g = sigmoid(a_r), tanh(a_g)
    c_new = r * c + g
    h_new = tanh(c_new + k)
    slope = tanh_slope(h_new)
    return c_new, h_new, r, c * sigmoid_slope(r), tanh_slope(g), slope, slope * r


def middle_of_means(values: Array, draws: int, share: float = 0.95) -> Array:
    """The middle ``share`` of the means of ``draws`` of ``values``, over every possible resample.

    The values are whole tenths, so the chances of each sum are a convolution of those of one.
    """
    tenths = np.rint(10 * (values - values.min())).astype(int)
    chances, size = np.bincount(tenths) / len(values), 2 ** int(draws * tenths.max()).bit_length()
    below = np.fft.irfft(np.fft.rfft(chances, size) ** draws, size).cumsum()
    return values.min() + below.searchsorted([(1 - share) / 2, (1 + share) / 2]) / (10 * draws)


def paired_interval(a: Array, b: Array) -> Array:
    return middle_of_means(a - b, len(a))


def typical_interval(answer: Function, a: Array, b: Array) -> Array:
    """The mean of the answer's intervals over orders of the seeds, which should not matter.

    A bootstrap is random. This goes on until its noise is far below what the check allows.
    """
    rng = np.random.default_rng(0)
    intervals: list[Arrays] = []
    while len(intervals) < 200:
        order = rng.permutation(len(a))
        intervals.append(answer(a[order], b[order]))
        mean, noise = np.mean(intervals, axis=0), np.std(intervals, axis=0) / len(intervals) ** 0.5
        if len(intervals) >= 8 and not noise.max() > interval_slack(mean) / 10:
            break
    return mean


def interval_slack(interval: Array) -> Array:
    """Enough for a bootstrap of 1,000 draws, and too little for an interval of 93%."""
    return 0.03 * abs(interval[1] - interval[0]) + 1e-6


def scores(rng: Rng) -> Iterator[Arguments]:
    """Mostly, seeds differ far more than the gaps do. A score may be below zero."""
    one_apart = [0.0, 0, 0, 0, 0, 6]  # shows a resample of the wrong size
    even = [-2.3, -1.1, -0.4, 0.5, 0.9, 1.6, 2.2, 3.7]
    lopsided = [-1.9, -1.8, -1.7, -1.5, -1.4, -1.2, -0.9, -0.6, 0.1, 1.3, 3.6, 8.8]
    yield np.array([2.0, 3.0]), np.array([1.0, 0.0])  # shows a seed that is never drawn
    for gaps in [one_apart, even, lopsided]:
        b = rng.permutation(np.arange(len(gaps)) * 7.0 - 10)
        yield b + gaps, b


def vast(rng: Rng, shape: Sequence[int]) -> Array:
    """A count has no bound."""
    return wide(rng, shape) * rng.choice([1, 1, 100], shape)


EXERCISES: list[Exercise] = [
    CellExercise(
        Accumulator,
        arrays(("n", wide), ("n", wide), ("n", vast)),
        {
            'h′ depends on h too, so its derivatives need an entry for "h".': (
                but(Accumulator, 1, lambda a_i, a_g, h: 0 * h)
            ),
            "∂h′/∂a_i lacks the factor g, which i multiplies.": (
                but(Accumulator, 2, lambda a_i, a_g, h: sigmoid_slope(sigmoid(a_i)))
            ),
            "∂h′/∂a_g lacks the factor i, which g multiplies.": (
                but(Accumulator, 3, lambda a_i, a_g, h: tanh_slope(tanh(a_g)))
            ),
            "Those are the derivatives by i and g. Multiply each by that gate's own slope.": (
                lambda a_i, a_g, h: (*Accumulator(a_i, a_g, h)[:2], tanh(a_g), sigmoid(a_i))
            ),
            "The slopes are given a. They take the output of σ or tanh.": lambda a_i, a_g, h: (
                *Accumulator(a_i, a_g, h)[:2],
                tanh(a_g) * sigmoid_slope(a_i),
                sigmoid(a_i) * tanh_slope(a_g),
            ),
            SLOPE_TWICE: lambda a_i, a_g, h: (
                *(right := Accumulator(a_i, a_g, h))[:2],
                right[2] * sigmoid_slope(sigmoid(a_i)),
                right[3] * tanh_slope(tanh(a_g)),
            ),
        },
        returns=("h′", "∂h′/∂h", "∂h′/∂a_i", "∂h′/∂a_g"),
    ),
    FunctionExercise(
        paired_interval,
        scores,
        {
            "a and b are resampled apart. Keep each seed's two scores together.": (
                lambda a, b: middle_of_means(np.subtract.outer(a, b).ravel(), len(a))
            ),
            "That is the middle 90%. The middle 95% leaves out 2.5% at each end.": (
                lambda a, b: middle_of_means(a - b, len(a), 0.9)
            ),
            "That is the spread of the gaps themselves. Take that of the resamples' means.": (
                lambda a, b: np.percentile(a - b, [2.5, 97.5])
            ),
            "That is the interval for b − a.": lambda a, b: paired_interval(b, a),
            "Every resample has the same mean. Draw each afresh, and with replacement.": (
                lambda a, b: [np.mean(a - b)] * 2
            ),
            "That is the mean ± 1.96 standard errors. The bootstrap's ends need not be even.": (
                lambda a, b: (
                    np.mean(a - b) + np.array([-1.96, 1.96]) * np.std(a - b) / len(a) ** 0.5
                )
            ),
        },
        returns=("low", "high"),
        measure=Measure("interval", typical_interval),
        slack=interval_slack,
    ),
    CellExercise(
        Resettable,
        one_after_another(
            arrays("n", "n", "n", "n"), arrays(("n", wide), ("n", wide), ("n", vast), ("n", wide))
        ),
        {
            'h′ depends on k too, so its derivatives need an entry for "k".': (
                but(Resettable, 5, lambda a_r, a_g, c, k: 0 * k)
            ),
            "∂c′/∂c is 1, as it was in the Adder. Here r multiplies c.": lambda a_r, a_g, c, k: (
                *(right := Resettable(a_r, a_g, c, k))[:2],
                c**0,
                *right[3:6],
                right[5],
            ),
            "∂c′/∂a_r lacks the factor c, which r multiplies.": (
                but(Resettable, 3, lambda a_r, a_g, c, k: sigmoid_slope(sigmoid(a_r)))
            ),
            "∂c′/∂a_r lacks the slope of its σ.": but(Resettable, 3, lambda a_r, a_g, c, k: c),
            SLOPE_TWICE: lambda a_r, a_g, c, k: (
                *(right := Resettable(a_r, a_g, c, k))[:3],
                right[3] * sigmoid_slope(sigmoid(a_r)),
                right[4] ** 2,
                *right[5:],
            ),
            "h′ does not depend on c′ in your derivatives.": (
                but(Resettable, 6, lambda a_r, a_g, c, k: 0 * c)
            ),
        },
        returns=("c′", "h′", "∂c′/∂c", "∂c′/∂a_r", "∂c′/∂a_g", "∂h′/∂k", "∂h′/∂c"),
    ),
]
