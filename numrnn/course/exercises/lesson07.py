"""Lesson 7: RTRL."""

from collections.abc import Sequence

import numpy as np

from numrnn.core.arrays import Array
from numrnn.course.exercises.inputs import arrays, one_step_late
from numrnn.course.exercises.lesson03 import gradient, last_only
from numrnn.course.judging.functions import FunctionExercise, Rng

TRANSPOSED = "J acts transposed, as it does in BPTT. Going forwards, it is J @ M."
NO_PAST = "M is only this step's F. Add what the old M becomes, through J."


def influences(Js: Array, Fs: Array) -> Array:
    return masked_influences(Js, Fs, True)


def masked_influences(Js: Array, Fs: Array, mask: Array | bool) -> Array:
    Ms = [0 * Fs[0]]
    for J, F in zip(Js, Fs):
        Ms.append(mask * (J @ Ms[-1] + F))
    return np.array(Ms[1:])


def rtrl(Js: Array, Fs: Array, qs: Array) -> Array:
    return gradient(influences(Js, Fs), qs)


def masked_rtrl(Js: Array, Fs: Array, qs: Array, mask: Array) -> Array:
    return gradient(masked_influences(Js, Fs, mask), qs)


def stale(Ms: Array) -> Array:
    """Each M as it was before its step."""
    return one_step_late(Ms - last_only(Ms))


def unmasked_F(Js: Array, Fs: Array, mask: Array) -> Array:
    """Each M, if M ← mask · (J @ M) + F."""
    dropped = ~mask * Fs
    return masked_influences(Js, Fs + Js @ stale(dropped), mask) + dropped


def masks(rng: Rng, shape: Sequence[int]) -> Array:
    """Some columns keep several rows, since on a single row J and Jᵀ would act alike."""
    rows, columns = np.indices(shape)
    return rng.permuted((rows + columns) % 3 != 2, axis=0)


EXERCISES = [
    FunctionExercise(
        influences,
        arrays("tnn", "tnm"),
        {
            TRANSPOSED: lambda Js, Fs: influences(Js.mT, Fs),
            NO_PAST: lambda Js, Fs: Fs,
            "The old M is added as it is. It has to go through J.": lambda Js, Fs: Fs.cumsum(0),
            "Each M is recorded before its step. Update it first.": (
                lambda Js, Fs: stale(influences(Js, Fs))
            ),
            "F goes through J too. It should be added afterwards.": (
                lambda Js, Fs: influences(Js, Js @ Fs)
            ),
            "Each step uses the J of the step before. It needs its own.": (
                lambda Js, Fs: influences(one_step_late(Js), Fs)
            ),
            "Every entry is the last M. Is one array being changed in place?": (
                lambda Js, Fs: [influences(Js, Fs)[-1]] * len(Js)
            ),
        },
    ),
    FunctionExercise(
        rtrl,
        arrays("tnn", "tnm", "tn"),
        {
            TRANSPOSED: lambda Js, Fs, qs: rtrl(Js.mT, Fs, qs),
            NO_PAST: lambda Js, Fs, qs: gradient(Fs, qs),
            "Each q meets the M of the step before. Update M before you use it.": (
                lambda Js, Fs, qs: gradient(stale(influences(Js, Fs)), qs)
            ),
            "That is the term of the last step alone. Every step adds its own Mᵀq.": (
                lambda Js, Fs, qs: rtrl(Js, Fs, last_only(qs))
            ),
        },
    ),
    FunctionExercise(
        masked_rtrl,
        arrays("tnn", "tnm", "tn", ("nm", masks)),
        {
            TRANSPOSED: lambda Js, Fs, qs, mask: masked_rtrl(Js.mT, Fs, qs, mask),
            "The mask has no effect: that is the whole of RTRL.": (
                lambda Js, Fs, qs, mask: rtrl(Js, Fs, qs)
            ),
            "M is masked where it is used, but carried on whole. Carry the masked one.": (
                lambda Js, Fs, qs, mask: gradient(mask * influences(Js, Fs), qs)
            ),
            "Only F is masked, so J @ M fills the other entries in again.": (
                lambda Js, Fs, qs, mask: rtrl(Js, mask * Fs, qs)
            ),
            "Only J @ M is masked. The mask may drop entries of F too.": (
                lambda Js, Fs, qs, mask: gradient(unmasked_F(Js, Fs, mask), qs)
            ),
            "The mask is the wrong way round: True marks the entries to keep.": (
                lambda Js, Fs, qs, mask: masked_rtrl(Js, Fs, qs, ~mask)
            ),
        },
    ),
]
