"""A text's words and two-word phrases, and a sample of the places where each is used."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from pathlib import Path

import numpy as np

from nplm_tui.core.arrays import Flags, Floats, Ints
from nplm_tui.core.text.spellings import words_and_marks
from nplm_tui.training.corpus import DOCUMENT_END, on_disk

BREAK, OTHER = 0, 1  # the end of a paragraph; a spelling that there was no room for
MAX_SPELLINGS = 2_000_000
MAX_CHUNKS, MAX_PAIRS = 1_000_000, 3_000_000  # distinct ones held in memory
BLOCK = 1 << 21  # places worked on at once
STRETCH = 1 << 13  # places; about a chapter
REACH = 6  # places on each side of a use


@dataclass(frozen=True, eq=False)
class Occurrences:
    counts: Ints
    spread: Ints  # in how many stretches of the text; a word of one article has little


class WordStream:
    """A text on disk, with a number in the place of each word or mark."""

    def __init__(self, blocks: Iterable[str], folder: Path | None) -> None:
        """Each of the `blocks` ends between words, as those of `SpooledText` do."""
        numbers = {"\n": BREAK, " ": OTHER}

        def number(spelling: str) -> int:
            if len(numbers) < MAX_SPELLINGS:
                return numbers.setdefault(spelling, len(numbers))
            return numbers.get(spelling, OTHER)

        @lru_cache(MAX_CHUNKS)
        def numbers_in(chunk: str) -> list[int]:
            return [BREAK] if chunk == "\n" else [*map(number, words_and_marks(chunk))]

        def encode(block: str) -> Ints:
            chunks = block.replace(DOCUMENT_END, "\n").replace("\n", " \n ").split(" ")
            return np.fromiter(chain.from_iterable(map(numbers_in, chunks)), np.int32)

        margin = np.full(REACH + 1, BREAK, np.int32)
        self._stream = on_disk(chain([margin], map(encode, blocks), [margin]), folder)
        self.spellings = list(numbers)

    def tally(self) -> Occurrences:
        """Count each spelling, and the stretches of the text that have it."""
        counts, spread = np.zeros((2, len(self.spellings)), np.int64)
        for start in range(0, len(self._stream), STRETCH):
            present, times = np.unique(self._stream[start : start + STRETCH], return_counts=True)
            counts[present] += times
            spread[present] += 1
        return Occurrences(counts, spread)

    def count_pairs(self, eligible: Flags) -> tuple[Ints, Ints]:
        """The pairs of eligible spellings that stand side by side, (pairs, 2), and how often.

        When there are too many to hold, the rarest so far are forgotten: a count may be low.
        """
        keys, counts = np.empty((2, 0), np.int64)
        for _, first, second in self._blocks():
            found = self._key(first, second)[eligible[first] & eligible[second]]
            found, times = np.unique(found, return_counts=True)
            keys, counts = np.append(keys, found), np.append(counts, times)
            order = np.argsort(keys, kind="stable")  # merges the two sorted runs
            starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
            keys, counts = keys[order[starts]], np.add.reduceat(counts[order], starts)
            if len(keys) > MAX_PAIRS:
                kept = counts > np.median(counts)
                keys, counts = keys[kept], counts[kept]
        return np.stack(np.divmod(keys, len(self.spellings)), axis=1), counts

    def uses_of_words(self, words: Ints, shares: Floats) -> tuple[list[Ints], Ints]:
        """For each word, about that share of its places, and how many it has in all."""
        index = np.full(len(self.spellings), -1)
        index[words] = np.arange(len(words))
        return _sample(((start, index[first]) for start, first, _ in self._blocks()), shares)

    def uses_of_pairs(self, pairs: Ints, shares: Floats) -> tuple[list[Ints], Ints]:
        """The same for pairs, which must be in the order of `count_pairs`."""
        keys = np.append(self._key(*pairs.T), np.iinfo(np.int64).max)
        opens, closes = (np.isin(np.arange(len(self.spellings)), each) for each in pairs.T)

        def which(first: Ints, second: Ints) -> Ints:
            index, maybe = np.full(len(first), -1), np.flatnonzero(opens[first] & closes[second])
            wanted = self._key(first[maybe], second[maybe])
            found = np.searchsorted(keys, wanted)
            index[maybe] = np.where(keys[found] == wanted, found, -1)
            return index

        return _sample(((start, which(*block)) for start, *block in self._blocks()), shares)

    def around(self, places: Ints, length: int) -> Ints:
        """What stands before and after `length` words at each place: (places, 2, REACH).

        The nearest comes first, and whatever is in another paragraph is BREAK.
        """
        steps = np.arange(REACH)
        near = self._stream[places[:, None, None] + np.stack([-1 - steps, length + steps])]
        return np.where(np.logical_and.accumulate(near != BREAK, axis=2), near, BREAK)

    def _key(self, first: Ints, second: Ints) -> Ints:
        return first.astype(np.int64) * len(self.spellings) + second

    def _blocks(self) -> Iterator[tuple[int, Ints, Ints]]:
        """Where each block starts, what is at each of its places, and what comes next."""
        for start in range(0, len(self._stream), BLOCK):
            block = self._stream[start : start + BLOCK + 1]
            yield start, block[:-1], block[1:]


def _sample(blocks: Iterable[tuple[int, Ints]], shares: Floats) -> tuple[list[Ints], Ints]:
    """Each block has its start and, for each place, the index of what is used there, or -1."""
    random, counts = np.random.default_rng(0), np.zeros(len(shares), np.int64)
    sample = []
    for start, index in blocks:
        places = np.flatnonzero(index >= 0)
        counts += np.bincount(index[places], minlength=len(shares))
        places = places[random.random(len(places)) < shares[index[places]]]
        sample.append(index[places] << 32 | start + places)  # sorts by index, then by place
    keys = np.concatenate(sample)
    keys.sort()
    cuts = np.searchsorted(keys, np.arange(len(shares) + 1) << 32)
    return np.split(keys & 0xFFFFFFFF, cuts)[1:-1], counts
