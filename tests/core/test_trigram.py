from collections import Counter
from functools import cache
from itertools import product

import numpy as np
import pytest

from nplm_tui.core import trigram as ngrams
from nplm_tui.core.text.tokenizer import PARAGRAPH

V = 14  # the last token never occurs


@pytest.fixture
def stream():
    tokens = np.minimum(np.random.default_rng(0).geometric(0.25, 3000) + 2, V - 2)
    tokens[9::10] = PARAGRAPH
    return tokens.astype(np.uint16)


@pytest.mark.parametrize("slice_size", [170, 10**6])
def test_unpruned_counts_equal_a_brute_force_count(stream, slice_size, monkeypatch):
    monkeypatch.setattr(ngrams, "SLICE", slice_size)
    expected = Counter()
    for paragraph in stream.reshape(-1, 10).tolist():
        marked = [PARAGRAPH, *paragraph]
        expected.update((token,) for token in paragraph)
        expected.update(
            tuple(marked[i : i + n]) for n in (2, 3) for i in range(len(marked) - n + 1)
        )

    trigram = ngrams.count_trigrams(stream, V)
    assert trigram.min_count == 1
    for n in (1, 2, 3):
        assert all(trigram.count(ngram) == expected[ngram] for ngram in np.ndindex((V,) * n))


@pytest.mark.parametrize("max_entries", [10**6, 150, 1])
def test_probabilities_sum_to_one_in_every_context(stream, max_entries):
    trigram = ngrams.count_trigrams(stream, V, max_entries)
    assert len(trigram.bigrams) + len(trigram.trigrams) <= max_entries
    for context in np.ndindex(V, V):
        p = trigram.probabilities(np.array(context))
        assert p.sum() == pytest.approx(1) and p.min() > 0
        assert trigram.probabilities_of(np.tile(context, (V, 1)), np.arange(V)) == pytest.approx(p)


def test_pruning_drops_exactly_the_counts_below_its_threshold(stream):
    whole, pruned = ngrams.count_trigrams(stream, V), ngrams.count_trigrams(stream, V, 150)
    for context in [*np.ndindex(V), *np.ndindex(V, V)]:
        counts, kept = (
            np.array([trigram.count((*context, token)) for token in range(V)])
            for trigram in (whole, pruned)
        )
        assert np.array_equal(kept, counts * (counts >= pruned.min_count))
        assert bool(len(pruned.followers(context))) == kept.any()


def test_a_word_that_follows_only_one_other_is_unlikely_elsewhere():
    san, francisco, glasses, new = 3, 4, 5, 13
    text = [san, francisco, PARAGRAPH] * 20 + [
        t for before in range(6, 12) for t in (before, glasses, PARAGRAPH)
    ]
    p = ngrams.count_trigrams(np.array(text), V).probabilities(np.array([new, new]))
    assert p[glasses] > p[francisco]


def kneser_ney(stream):
    """Chen and Goodman's modified Kneser-Ney, from their formulas, as P(token, context)."""
    marked = [[PARAGRAPH, *each] for each in stream.reshape(-1, 10).tolist()]
    triples = Counter(tuple(each[i : i + 3]) for each in marked for i in range(len(each) - 2))
    # A lower order counts the different tokens that came before, except at a paragraph's start.
    pairs = Counter(key[1:] for key in triples) + Counter(tuple(each[:2]) for each in marked)
    tables = {3: triples, 2: pairs, 1: Counter(key[1:] for key in pairs)}

    @cache
    def discount(order, count):
        n = Counter(tables[order].values())
        n1, n2, n3, n4 = (max(n[times], 1) for times in (1, 2, 3, 4))
        Y = n1 / (n1 + 2 * n2)
        D = {1: 1 - 2 * Y * n2 / n1, 2: 2 - 3 * Y * n3 / n2, 3: 3 - 4 * Y * n4 / n3}
        return min(max(D[count], 0.1), count - 0.05) if count else 0

    def probability(token, context):
        order = len(context) + 1
        lower = probability(token, context[1:]) if context else 1 / V
        counts = [tables[order][(*context, each)] for each in range(V)]
        if not sum(counts):
            return lower
        discounts = [discount(order, min(count, 3)) for count in counts]
        return (counts[token] - discounts[token] + sum(discounts) * lower) / sum(counts)

    return probability


def test_the_probabilities_are_those_of_chen_and_goodmans_formulas(stream):
    trigram, expected = ngrams.count_trigrams(stream, V), kneser_ney(stream)
    for context in product(range(PARAGRAPH, V), repeat=2):
        seen = context[1:] if context[1] == PARAGRAPH else context
        found = trigram.probabilities(np.array(context))
        assert found == pytest.approx([expected(token, seen) for token in range(V)])
