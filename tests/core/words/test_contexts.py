"""The questions that need the network, checked against their definitions."""

import numpy as np
import pytest

from nplm_tui.core.words.contexts import favoured
from nplm_tui.core.words.vectors import unit


def test_company_is_the_skip_gram_heads_softmax_and_lift_its_ratio_to_frequency(tiny):
    network, counts = tiny.network, tiny.lexicon.token_counts
    scores = network.C[tiny.lexicon.find("cat")] @ network.A @ network.C.T + network.b_company
    candidates = tiny.company("cat").candidates
    ids, p = [each.id for each in candidates], np.array([each.probability for each in candidates])
    assert np.log(p / p[0]) == pytest.approx(scores[ids] - scores[ids[0]], abs=1e-4)
    lifts = [each.lift for each in candidates]
    assert lifts == pytest.approx(p / (counts[ids] / counts.sum()), rel=1e-4)


def test_a_guess_averages_whole_words_and_no_marks(tiny):
    found, words = tiny.guess("The cat is walking in the room blorp"), tiny.lexicon.tokens
    p = tiny.predict("The cat is walking in the room").distribution.probabilities
    best = tiny.vectors.embed(found.neighbors[0].word).vector
    expected = best @ unit(p[words] @ tiny.vectors.space[words])
    assert found.neighbors[0].cosine == pytest.approx(expected, abs=1e-4)


def test_two_uses_share_a_row_and_differ_in_the_hidden_layer(tiny):
    sentences = "The cat is", "Now the hen is"
    histories = (tiny.predictor.history(tiny.reader.read(text)) for text in sentences)
    one, other = (unit(tiny.network.forward(tiny.network.x(h)).a.ravel() + 1) for h in histories)
    found = tiny.two_uses(*sentences)
    assert (found.word, found.row_cosine) == ("is", 1)
    assert found.hidden_cosine == pytest.approx(one @ other, abs=1e-5)


def test_favoured_words_are_ranked_by_their_terms_of_the_kl_divergence(tiny):
    tokens = tiny.lexicon.tokens[:4]
    p, q = np.zeros((2, len(tiny.tokenizer)))
    p[tokens], q[tokens] = (0.6, 0.15, 0.01, 0.24), (0.4, 0.01, 1e-6, 0.59)
    ranked = [each.token for each in favoured(tiny.tokenizer, p, q, 9)]
    assert ranked == [tiny.tokenizer.label(tokens[place]) for place in (1, 0, 2)]
