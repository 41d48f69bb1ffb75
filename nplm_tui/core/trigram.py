"""An interpolated Kneser-Ney trigram: what counting alone says comes next.

Each order gives a token its discounted count, and hands what is left to the order below
(Chen and Goodman, 1998, with their three discounts). A pruned entry's share is handed
down as well, so the probabilities sum to 1 whatever was pruned.

An n-gram is one integer, its tokens as digits in base V, so that the continuations of a
context are one slice of a sorted array.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nplm_tui.core.arrays import Floats, Ints
from nplm_tui.core.text.context import Context
from nplm_tui.core.text.stream import without_document_ends
from nplm_tui.core.text.tokenizer import PAD, PARAGRAPH, Tokenizer

MAX_ENTRIES = 3_000_000  # about 40 MB in memory and 10 MB on disk
SLICE = 4_000_000  # tokens handled at once while counting


@dataclass(frozen=True, eq=False)
class Trigram:
    min_count: int  # pairs and triples seen fewer times are left out; 1 is unpruned
    unigram_counts: Ints  # (V,)
    unigram_contexts: Ints  # (V,) how many different tokens came before each token
    bigrams: Ints  # sorted keys
    bigram_counts: Ints
    bigram_contexts: Ints  # how many different tokens came before each pair
    bigram_totals: Ints  # (V,) bigram_contexts summed by first token, before pruning
    trigrams: Ints  # sorted keys
    trigram_counts: Ints
    discounts: Floats  # (3, 4) by order, for counts of 0, 1, 2 and more

    def followers(self, context: tuple[int, ...]) -> Ints:
        """The tokens that were counted after one or two tokens."""
        keys, _ = self._table(len(context) + 1)
        start = self._key((*context, 0))
        first, last = np.searchsorted(keys, np.array([start, start + len(self.unigram_counts)]))
        return keys[first:last] - start

    def attested(self, window: Ints) -> list[Ints]:
        """The tokens that were seen after a window's last two, and those seen after its last."""
        u, v = last_two(window)
        return [self.followers((u, v)), self.followers((v,))]

    def count(self, ngram: tuple[int, ...]) -> int:
        if len(ngram) == 1:
            return int(self.unigram_counts[ngram])
        return int(_look_up(*self._table(len(ngram)), np.array([self._key(ngram)]))[0])

    def probabilities(self, window: Ints) -> Floats:
        """The distribution of the token after a window's last two: (V,)."""
        return self.probabilities_of(window[None], np.arange(len(self.unigram_counts)))

    def probabilities_of(self, windows: Ints, tokens: Ints) -> Floats:
        """The probability of each token after its own window, or after one that they share."""
        V = len(self.unigram_counts)
        u, v = np.where(windows[:, -2:] == PAD, PARAGRAPH, windows[:, -2:]).T
        seen = np.where(v == PARAGRAPH, 0, _look_up(self.bigrams, self.bigram_counts, u * V + v))
        p = self._unigram[tokens]
        for order, keys, counts, context, total in (
            (2, self.bigrams, self.bigram_contexts, v, self.bigram_totals[v]),
            (3, self.trigrams, self.trigram_counts, u * V + v, seen),
        ):
            own = self._discounted(order, _look_up(keys, counts, context * V + tokens))
            divisor = np.maximum(total, 1)
            p = own / divisor + (1 - self._kept(order, keys, counts, context) / divisor) * p
        return p

    def _kept(self, order: int, keys: Ints, counts: Ints, contexts: Ints) -> Floats:
        """For each context, the sum of its continuations' discounted counts."""
        V = len(self.unigram_counts)
        different, which = np.unique(contexts, return_inverse=True)
        first, last = np.searchsorted(keys, np.array([different * V, (different + 1) * V]))
        owners = np.repeat(np.arange(len(different)), last - first)
        at = np.arange(len(owners)) + (last - np.cumsum(last - first))[owners]
        sums = np.bincount(owners, self._discounted(order, counts[at]), len(different))
        return sums[which].astype(np.float64)

    @cached_property
    def _unigram(self) -> Floats:
        """The lowest order, which hands what is left to a uniform distribution."""
        counts = self.unigram_contexts
        own = self._discounted(1, counts) / max(counts.sum(), 1)
        return own + (1 - own.sum()) / len(own)

    def _discounted(self, order: int, counts: Ints) -> Floats:
        return counts - self.discounts[order - 1, np.minimum(counts, 3)]

    def _table(self, order: int) -> tuple[Ints, Ints]:
        if order == 2:
            return self.bigrams, self.bigram_counts
        return self.trigrams, self.trigram_counts

    def _key(self, ngram: tuple[int, ...]) -> int:
        return int(np.ravel_multi_index(ngram, (len(self.unigram_counts),) * len(ngram)))


def last_two(window: Ints) -> tuple[int, int]:
    """The trigram's context. Where the network has padding, it has a paragraph's start."""
    u, v = (PARAGRAPH if token == PAD else int(token) for token in window[-2:])
    return u, v


def count_trigrams(stream: Ints, V: int, max_entries: int = MAX_ENTRIES) -> Trigram:
    """Count a stream of tokens, pruning as little as `max_entries` allows."""
    unigram_counts = count_tokens(stream, V)
    unigram_contexts, bigram_totals = np.zeros((2, V), np.int64)
    counts_of_counts = np.zeros((3, 6), np.int64)  # by order
    pairs, triples = np.empty((3, 0), np.int64), np.empty((2, 0), np.int64)  # key, count, ...
    min_count = 1

    for keys in _trigrams_by_middle_token(stream, unigram_counts):
        keys, counts = np.unique(keys, return_counts=True)
        bigrams, which, contexts = np.unique(keys % V**2, return_inverse=True, return_counts=True)
        bigram_counts = np.bincount(which, counts).astype(np.int64)
        # Nothing comes before a paragraph's start, so there the plain counts stand in.
        contexts = np.where(bigrams // V == PARAGRAPH, bigram_counts, contexts)
        new_triples = np.stack([keys, counts])[:, keys // V % V != PARAGRAPH]

        unigram_contexts += np.bincount(bigrams % V, minlength=V)
        bigram_totals += np.bincount(bigrams // V, contexts, V).astype(np.int64)
        counts_of_counts[1:] += [_count_of_counts(contexts), _count_of_counts(new_triples[1])]
        pairs = np.hstack([pairs, [bigrams, bigram_counts, contexts]])
        triples = np.hstack([triples, new_triples])
        while (pairs[1] >= min_count).sum() + (triples[1] >= min_count).sum() > max_entries:
            min_count += 1
        pairs, triples = pairs[:, pairs[1] >= min_count], triples[:, triples[1] >= min_count]

    counts_of_counts[0] = _count_of_counts(unigram_contexts)
    triples = triples[:, np.argsort(triples[0])]
    return Trigram(
        min_count=min_count,
        unigram_counts=unigram_counts,
        unigram_contexts=unigram_contexts,
        bigrams=pairs[0],
        bigram_counts=pairs[1],
        bigram_contexts=pairs[2],
        bigram_totals=bigram_totals,
        trigrams=triples[0],
        trigram_counts=triples[1],
        discounts=np.array([_discounts(count_of_counts) for count_of_counts in counts_of_counts]),
    )


def count_tokens(stream: Ints, V: int) -> Ints:
    counts = np.zeros(V, np.int64)
    for start in range(0, len(stream), SLICE):
        counts += np.bincount(without_document_ends(stream[start : start + SLICE]), minlength=V)
    return counts


def _trigrams_by_middle_token(stream: Ints, counts: Ints) -> Iterator[Ints]:
    """Every trigram's key, in groups that fit in memory and share no last two tokens."""
    V = len(counts)
    group_of = np.cumsum(counts) // SLICE
    for group in np.unique(group_of):
        members = group_of == group
        keys = []
        for start in range(0, len(stream), SLICE):
            lead_in = np.full(max(2 - start, 0), PARAGRAPH, stream.dtype)
            part = np.concatenate([lead_in, stream[max(start - 2, 0) : start + SLICE]])
            part = without_document_ends(part)
            at = np.flatnonzero(members[part[1:-1]])
            keys.append(np.ravel_multi_index((part[at], part[at + 1], part[at + 2]), (V, V, V)))
        yield np.concatenate(keys)


def _count_of_counts(counts: Ints) -> Ints:
    """How many n-grams were seen 0, 1, 2, 3, 4 and more times."""
    return np.bincount(np.minimum(counts, 5), minlength=6)


def _discounts(count_of_counts: Ints) -> list[float]:
    """Chen and Goodman's estimates, held in range for texts too small to give them."""
    n = np.maximum(count_of_counts, 1)
    Y = n[1] / (n[1] + 2 * n[2])
    return [0.0, *(np.clip(c - (c + 1) * Y * n[c + 1] / n[c], 0.1, c - 0.05) for c in (1, 2, 3))]


def _look_up(keys: Ints, values: Ints, wanted: Ints) -> Ints:
    """The value of each wanted key, or 0."""
    if not len(keys):
        return np.zeros(len(wanted), np.int64)
    at = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return np.where(keys[at] == wanted, values[at], 0)


# What the counts have to say about one context


@dataclass(frozen=True)
class Order:
    """Counts are None where they were pruned, and so are below `min_count`."""

    n: int
    context: str  # its last n - 1 tokens
    context_count: int | None
    count: int | None  # of the context followed by the token


@dataclass(frozen=True)
class Counts:
    token: str
    probability: float  # under the trigram
    orders: list[Order]  # n = 1, 2, 3
    order_used: int  # the highest that has any continuation of this context
    min_count: int  # 1 when nothing was pruned
    last_text_only: bool  # a model that was trained further has read more than is counted here


def count_orders(
    trigram: Trigram, tokenizer: Tokenizer, context: Context, token: int
) -> list[Order]:
    """How often a token was seen after anything, after the last token, and after the last two."""
    u, v = last_two(context.window(2))

    def known(count: int) -> int | None:
        return count if count or trigram.min_count == 1 else None

    def name(*tokens: int) -> str:
        return " ".join(map(tokenizer.label, tokens))

    orders = [
        Order(1, "", int(trigram.unigram_counts.sum()), trigram.count((token,))),
        Order(2, name(v), trigram.count((v,)), known(trigram.count((v, token)))),
    ]
    if v != PARAGRAPH:  # paragraphs are counted apart, so nothing comes before a start
        orders.append(
            Order(3, name(u, v), known(trigram.count((u, v))), known(trigram.count((u, v, token))))
        )
    return orders


def order_used(trigram: Trigram, context: Context) -> int:
    after_two, after_one = trigram.attested(context.window(2))
    return 3 if len(after_two) else 2 if len(after_one) else 1
