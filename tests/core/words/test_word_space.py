from dataclasses import replace

import numpy as np
import pytest

from nplm_tui.core.network.shape import Shape
from nplm_tui.core.text.lexicon import Lexicon
from nplm_tui.core.text.tokenizer import WholeWordTokenizer
from nplm_tui.core.words import vectors as word_space
from nplm_tui.core.words.fitted import no_fitted_words
from nplm_tui.core.words.model_vectors import ModelVectors
from nplm_tui.core.words.neighbors import QueryVector, senses_among
from nplm_tui.core.words.vectors import unit
from tests.support import random_network

WORDS = [first + second for first in "abcdefgh" for second in "abcdefgh"]


def build(words=WORDS, *, company=True, m=6, **weights):
    tokenizer = WholeWordTokenizer(words)
    network = random_network(Shape(2, m, 3, True, True, company), len(tokenizer))
    network, counts = replace(network, **weights), np.full(len(tokenizer), 9)
    lexicon = Lexicon(tokenizer, counts)
    space = word_space.WordSpace(network, lexicon)
    return network, lexicon.tokens, space, ModelVectors(network, lexicon, no_fitted_words(m))


def test_the_vectors_are_the_scaled_eigenvectors_of_the_whole_company_table():
    network, words, space, _ = build()
    rows = network.C[words] - network.C[words].mean(axis=0)
    values, axes = np.linalg.eigh(rows @ (network.A + network.A.T) @ rows.T)
    scale = np.abs(values) ** word_space.EIGENVALUE_POWER * np.where(
        values > 0, 1, word_space.NEGATIVE_SCALE
    )
    expected, ours = unit(axes * scale * (np.abs(values) > 1e-3)), unit(space[words])
    assert ours @ ours.T == pytest.approx(expected @ expected.T, abs=5e-3)


def test_with_no_company_head_they_are_centred_rows():
    network, words, space, _ = build(company=False)
    assert space[words] == pytest.approx(network.C[words] - network.C[words].mean(axis=0))


def test_a_point_and_directions_go_back_to_the_rows_that_they_came_from():
    network, words, space, _ = build()
    rows, vectors = network.C[words], space[words]
    origin, basis = space.in_rows(vectors[0], vectors[1:3] - vectors[0])
    assert origin == pytest.approx(rows[0], abs=1e-4)
    assert basis == pytest.approx(rows[1:3] - rows[0], abs=1e-4)


def test_a_capital_borrows_from_lower_case_and_not_the_reverse():
    network, words, space, _ = build(["tiger", "Tiger", "Paris"], company=False)
    lower, capital, name = network.C[words] - network.C[words].mean(axis=0)
    expected = [lower, 0.6 * capital + 0.4 * lower, name]
    assert space[words] == pytest.approx(np.array(expected), abs=1e-6)


@pytest.mark.parametrize("words", [[*WORDS, "Ab", "CD"], ["one", "two"], ["one"], ["1", "2"]])
def test_a_weighted_sum_is_that_of_the_whole_table(words):
    network, _, space, _ = build(words)
    table, rng = space[np.arange(len(network.C))], np.random.default_rng(0)
    weights = rng.random(len(table))
    assert space.weighted_sum(weights) == pytest.approx(weights @ table, rel=1e-3, abs=1e-3)


def test_a_rarer_sense_is_found_behind_all_the_words_of_the_commoner():
    common, rare = np.eye(20)[:2]
    C = np.random.default_rng(0).normal(0, 0.1, (67, 20))
    C[3:33] += common
    C[33:45] += rare
    C[45:] -= (30 * common + 12 * rare) / 22
    *_, vectors = build(company=False, m=20, C=C.astype(np.float32))
    result = senses_among(vectors.nearest(QueryVector("query", unit(2 * common + rare)), 300))
    assert {each.word for each in result.groups[0][:12]} <= set(WORDS[:30])
    assert {each.word for each in result.groups[1][:12]} == set(WORDS[30:42])
    assert result.within > result.between


def test_a_rare_name_is_listed_for_a_name_and_not_for_an_ordinary_word():
    tokenizer = WholeWordTokenizer(["photo", "camera", "Paris", "Rome", "Miroslav"])
    lexicon = Lexicon(tokenizer, np.array([0, 0, 0, 90, 80, 90, 80, 5]))
    network = random_network(Shape(2, 6, 3, True, True, False), len(tokenizer))
    vectors = ModelVectors(network, lexicon, no_fitted_words(6))

    def near(query):
        return {each.word for each in vectors.neighbors(query, 9).neighbors}

    assert near("photo") == {"camera", "Paris", "Rome"} and "Miroslav" in near("Paris")


def test_only_the_chosen_words_are_listed_though_any_can_be_asked_about():
    tokenizer = WholeWordTokenizer(WORDS)
    lexicon = Lexicon(tokenizer, np.full(len(tokenizer), 9))
    network = random_network(Shape(2, 6, 3, True, True, False), len(tokenizer))
    vectors = ModelVectors(network, lexicon, no_fitted_words(6), only={"ab": 3, "cd": 2, "ef": 1})
    assert {each.word for each in vectors.neighbors("gh").neighbors} == {"ab", "cd", "ef"}
