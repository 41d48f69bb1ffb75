from collections import Counter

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
        assert pruned.goes_on_from(context) == kept.any()


def test_a_word_that_follows_only_one_other_is_unlikely_elsewhere():
    san, francisco, glasses, new = 3, 4, 5, 13
    text = [san, francisco, PARAGRAPH] * 20 + [
        t for before in range(6, 12) for t in (before, glasses, PARAGRAPH)
    ]
    p = ngrams.count_trigrams(np.array(text), V).probabilities(np.array([new, new]))
    assert p[glasses] > p[francisco]
