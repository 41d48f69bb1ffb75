"""The words that are a slip or two of the fingers away from what was typed."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from nplm_tui.core.arrays import Ints

LONG = 8  # letters; a word this long may have two slips
SLICE = 2048  # words outlined at once


class SpellingIndex:
    """A slip adds at most one letter to a word, and takes away at most one.

    So a word's length and its set of letters rule out nearly all the others at a glance.
    """

    def __init__(self, words: Sequence[str]) -> None:
        from rapidfuzz.distance import OSA  # slow to import, and seldom needed

        self._words, self._distance = words, OSA.distance
        left = iter(words)
        outlines = [_outlines([*islice(left, SLICE)]) for _ in range(len(words) // SLICE + 1)]
        self._lengths, self._letters = np.hstack(outlines)

    def close_to(self, word: str) -> list[tuple[int, int]]:
        """The number of slips from the word in lower case, and the place, of each that is close."""
        most, word = 1 if len(word) < LONG else 2, word.casefold()
        length, letters = _outlines([word])
        places = np.flatnonzero(
            (np.abs(self._lengths - length) <= most)
            & (np.bitwise_count(self._letters & ~letters) <= most)
            & (np.bitwise_count(letters & ~self._letters) <= most)
        )
        found = ((self._distance(word, self._words[at]), at) for at in places.tolist())
        return [(slips, at) for slips, at in found if slips <= most]


def _outlines(words: list[str]) -> Ints:
    """Each word's length, and its letters as bits, which some share: (2, words)."""
    padded = np.array(words, "U32")  # of a longer word, the start will do
    letters = padded[:, None].view(np.int32)
    bits = np.bitwise_or.reduce((letters > 0) << letters % 31, axis=1)
    return np.array([np.strings.str_len(padded), bits], np.int32)
