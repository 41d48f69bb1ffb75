"""Rows for the words and phrases that have no token, fitted to their contexts in training.

Each is an estimate of the row of C that the word would have had, so whatever reads a row can
read it, in a taught model too. It is held in two bits for each number.
"""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from nplm_tui.core.arrays import Floats, Ints
from nplm_tui.core.words.vectors import unit

# The four values that stand best for a standard normal variable (Max, 1960).
LEVELS = np.array([-1.510, -0.4528, 0.4528, 1.510], np.float32)
_SHIFTS = np.arange(0, 8, 2, dtype=np.uint8)
_LEVELS_IN_BYTE = LEVELS[np.arange(256)[:, None] >> _SHIFTS & 3]  # (256, 4)

FINGERPRINT_ROWS = 32
MIN_FINGERPRINT_COSINE = 0.9  # the median is about 1 after some teaching, and 0 in another model


@dataclass(frozen=True, eq=False)
class FittedWords:
    spellings: Sequence[str]  # one case of each, in the order of their case-folded forms
    counts: Ints  # (words,) in the training text
    familiar: Ints  # those that may be listed as another word's neighbours
    codes: NDArray[np.uint8]  # (words, m / 4)
    origin: Floats  # (m,)
    basis: Floats  # (m, m); a row is origin + levels @ basis
    fingerprint: Floats  # a few rows of the C that these were fitted to

    def matches(self, C: Floats) -> bool:
        """Is this the table that the rows were fitted to, or near enough?"""
        now = fingerprint_of(C)
        if now.shape != self.fingerprint.shape:
            return False
        return bool(np.median(np.vecdot(now, self.fingerprint)) >= MIN_FINGERPRINT_COSINE)

    def find(self, spelling: str) -> int | None:
        """Return the index of a word or phrase, in whichever case it is held."""
        folded = spelling.casefold()
        at = bisect_left(self.spellings, folded, key=str.casefold)
        return at if at < len(self.spellings) and self.spellings[at].casefold() == folded else None

    def without(self, spellings: Iterable[str]) -> "FittedWords":
        kept = np.ones(len(self.spellings), bool)
        kept[[word for word in map(self.find, spellings) if word is not None]] = False
        return replace(
            self,
            spellings=list(compress(self.spellings, kept)),
            counts=self.counts[kept],
            familiar=(np.cumsum(kept) - 1)[self.familiar[kept[self.familiar]]],
            codes=self.codes[kept],
        )

    def rows(self, words: Ints | int) -> Floats:
        return self.origin + unpack(self.codes[words], len(self.origin)) @ self.basis


def no_fitted_words(m: int) -> FittedWords:
    none, zeros = np.empty(0, np.int64), np.zeros((m, m), np.float32)
    return FittedWords([], none, none, pack(zeros[:0]), zeros[0], zeros, zeros)


def fingerprint_of(C: Floats) -> Floats:
    return unit(C[np.linspace(0, len(C) - 1, FINGERPRINT_ROWS, dtype=int)])


def pack(standard: Floats) -> NDArray[np.uint8]:
    """Quantize numbers with a mean of 0 and a variance of 1 to two bits each."""
    nearest = np.digitize(standard, (LEVELS[1:] + LEVELS[:-1]) / 2).astype(np.uint8)
    nearest = np.pad(nearest, ((0, 0), (0, -nearest.shape[1] % 4)))
    fours = nearest.reshape(len(nearest), nearest.shape[1] // 4, 4)
    return (fours << _SHIFTS).sum(axis=2, dtype=np.uint8)


def unpack(codes: NDArray[np.uint8], m: int) -> Floats:
    levels = _LEVELS_IN_BYTE.take(codes, axis=0)
    return levels.reshape(*codes.shape[:-1], 4 * codes.shape[-1])[..., :m]
