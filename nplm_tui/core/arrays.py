"""Names for the kinds of array that the package passes around, and a few things to do with them."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]


def zeros_in_one_block(sizes: Mapping[str, tuple[int, ...]], dtype: DTypeLike) -> dict[str, Floats]:
    """Room for a network's weights, which the system takes back whole when they are dropped.

    Separate arrays of their size leave holes in the heap, of 100 MB or more over some networks.
    """
    ends = np.cumsum([*map(math.prod, sizes.values())])
    parts = np.split(np.zeros(ends[-1], dtype), ends[:-1])
    return {name: part.reshape(sizes[name]) for name, part in zip(sizes, parts, strict=True)}


def largest(values: Floats, count: int) -> Ints:
    """The indices of the `count` largest values, largest first, ties by index."""
    count = min(count, len(values))
    if count == 0:
        return np.empty(0, np.int64)
    chosen = np.flatnonzero(values >= np.partition(values, -count)[-count])
    return chosen[np.argsort(-values[chosen], kind="stable")[:count]]


def largest_finite(values: Floats, count: int) -> Ints:
    """The same, without those that were ruled out with -inf."""
    best = largest(values, count)
    return best[np.isfinite(values[best])]


def softmax(scores: Floats, temperature: float = 1.0) -> Floats:
    """Over the last axis. At temperature 0 the best score takes everything."""
    if temperature == 0:
        is_best = np.arange(scores.shape[-1]) == scores.argmax(axis=-1, keepdims=True)
        return is_best.astype(scores.dtype)
    p: Floats = scores - scores.max(axis=-1, keepdims=True)  # so that exp cannot overflow
    if temperature != 1:
        with np.errstate(over="ignore"):
            p /= within_float32(temperature)
    np.exp(p, out=p)
    p /= p.sum(axis=-1, keepdims=True)
    return p


def log_softmax(scores: Floats) -> Floats:
    """The log of the softmax over the last axis, which stays finite for the unlikeliest token."""
    shifted = scores - scores.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


def within_float32(temperature: float) -> float:
    """The nearest temperature that float32 can divide by."""
    return min(max(temperature, 1e-30), 1e30)
