"""Which paragraphs a model has read, kept as hashes of their tokens."""

from collections.abc import Iterable, Sequence

import numpy as np

from nplm_tui.core.arrays import Flags, Ints
from nplm_tui.core.text.stream import without_document_ends
from nplm_tui.core.text.tokenizer import PARAGRAPH

MAX_TOKENS = 4_000_000  # of a longer text no hashes are kept
NOTHING = np.empty(0, np.uint64)


def hashes_of(stream: Ints) -> Ints:
    """A hash for each paragraph of a stream, in order."""
    starts, lengths = _paragraphs(stream)
    places = np.arange(len(stream)) - np.repeat(starts, lengths)
    z = (places << 32 | without_document_ends(stream)).astype(np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):  # SplitMix64
        z = (z ^ z >> shift) * factor
    return np.add.reduceat(z ^ z >> 31, starts)


def has_any(seen: Ints, paragraphs: Iterable[Sequence[int]]) -> bool:
    """Is one of these paragraphs among the sorted hashes?"""
    stream = np.array([token for each in paragraphs for token in (*each, PARAGRAPH)], np.int64)
    hashes = hashes_of(stream)
    return bool((np.searchsorted(seen, hashes, "right") > np.searchsorted(seen, hashes)).any())


def only(stream: Ints, paragraphs: Flags) -> Ints:
    """The stream with just the chosen paragraphs."""
    return stream[np.repeat(paragraphs, _paragraphs(stream)[1])]


def are_new(hashes: Ints, seen: Ints) -> Flags:
    """Which hashes are not in the sorted `seen`? Each entry there matches only one of them."""
    order = np.argsort(hashes, kind="stable")
    ranked, is_new = hashes[order], np.empty(len(hashes), bool)
    times_before = np.arange(len(ranked)) - np.searchsorted(ranked, ranked)
    times_seen = np.searchsorted(seen, ranked, "right") - np.searchsorted(seen, ranked)
    is_new[order] = times_before >= times_seen
    return is_new


def _paragraphs(stream: Ints) -> tuple[Ints, Ints]:
    """The start and the length of each paragraph."""
    ends = np.flatnonzero(stream <= PARAGRAPH) + 1
    lengths = np.diff(ends, prepend=0)
    return ends - lengths, lengths
