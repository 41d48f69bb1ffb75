"""The words file that ships belongs to the model that ships, and knows everyday English."""

import numpy as np
import pytest

from benchmarks.everyday_words import EVERYDAY_WORDS
from nplm_tui.files.companions import read_words, words_path


def test_size_and_reach(english):
    path = words_path(english.path)
    fitted = [each for each in read_words(path, english.stored).spellings if " " not in each]
    assert len({each.casefold() for each in [*fitted, *english.lexicon.words]}) >= 100_000
    assert path.stat().st_size <= 8.5e6
    assert {english.vectors.embed(word).source for word in EVERYDAY_WORDS} == {
        "token",
        "contexts",
    }


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("zucchini", "spinach"),
        ("ice cream", "vanilla"),
        ("Homo sapiens", "erectus"),
        ("C++", "Java"),
    ],
)
def test_neighbours_from_contexts(english, query, expected):
    result = english.neighbors(query, 20)
    assert result.source == "contexts" and expected in [each.word for each in result.neighbors]


def test_a_neighborhood_has_the_vectors_of_its_words(english):
    found = english.neighbors("broccoli", 60)
    neighbors, vectors = found.neighbors, found.vectors
    assert {each.source for each in neighbors} == {"token", "contexts"}
    expected = [english.vectors.embed(each.word).vector for each in neighbors]
    assert vectors == pytest.approx(np.array(expected), abs=1e-5)
