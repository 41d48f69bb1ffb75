"""Counts in a byte each. Nearly all n-grams are rare, and the few large counts are kept apart."""

from collections.abc import Iterable

import numpy as np

from nplm_tui.core.arrays import Ints

LARGE = np.iinfo(np.uint8).max


class NarrowCounts:
    def __init__(self, slices: Iterable[Ints]) -> None:
        small: list[Ints] = [np.empty(0, np.uint8)]
        large: list[Ints] = [np.empty(0, np.int64)]
        for counts in slices:
            small.append(np.minimum(counts, LARGE).astype(np.uint8))
            large.append(counts[counts >= LARGE])
        self._small, self._large = np.concatenate(small), np.concatenate(large)
        self._places = np.flatnonzero(self._small == LARGE)

    def __len__(self) -> int:
        return len(self._small)

    def __getitem__(self, places: Ints) -> Ints:
        counts = self._small[places].astype(np.int64)
        is_large = counts == LARGE
        counts[is_large] = self._large[self._places.searchsorted(places[is_large])]
        return counts

    def astype(self, dtype: str) -> Ints:
        counts = self._small.astype(dtype)
        counts[self._places] = self._large
        return counts
