"""The questions that any table of vectors answers, checked against plain NumPy."""

from itertools import combinations, product

import numpy as np
import pytest

from nplm_tui.core.text.spellings import close_spellings
from nplm_tui.core.words.neighbors import WordVectors
from nplm_tui.core.words.picture import picture
from nplm_tui.core.words.vectors import unit
from nplm_tui.errors import QueryError, SettingError, UnknownWordError

WORDS = [
    *("king", "man", "woman", "queen", "cat", "dog", "spoon", "Bank", "bank", "1984", "2", "="),
    *("C++", "U.S.", "well-known", "New_York", "Mercury (planet)", "Paris, Texas", "+", " the"),
]
TABLE = unit(np.random.default_rng(0).normal(size=(len(WORDS), 8))).astype(np.float32)
ROW = dict(zip(WORDS, TABLE, strict=True))
VECTORS = WordVectors(WORDS, TABLE, "mine.txt")


@pytest.mark.parametrize(
    ("query", "understood", "weights"),
    [
        ("king - (man - woman)", "king - man + woman", {"king": 1, "man": -1, "woman": 1}),
        ("man is to KING as woman is to", "king - man + woman", {"king": 1, "man": -1, "woman": 1}),
        ("2*king - man", "2*king - man", {"king": 2, "man": -1}),
        ("0.5*woman", "0.5*woman", {"woman": 1}),
        ("cat - (dog + spoon)/2", "cat - 0.5*dog - 0.5*spoon", {"cat": 2, "dog": -1, "spoon": -1}),
        ("well-known+1984", "well-known + 1984", {"well-known": 1, "1984": 1}),
        ("c++ - u.s", "C++ - U.S.", {"C++": 1, "U.S.": -1}),
        ("cat dog", "cat dog", {"cat": 1, "dog": 1}),
        ("bank", "bank", {"bank": 1}),
        ("new york", "New_York", {"New_York": 1}),
        ('"+" - "mercury (planet)"', '"+" - "Mercury (planet)"', {"+": 1, "Mercury (planet)": -1}),
        *((label, label, {label: 1}) for label in WORDS[-4:]),
    ],
)
def test_neighbours_are_those_of_the_sum_as_written(query, understood, weights):
    direction = unit(sum(weight * ROW[word] for word, weight in weights.items()))
    expected = sorted(set(WORDS) - set(weights), key=lambda word: -ROW[word] @ direction)
    found = VECTORS.neighbors(query, 100)
    assert (found.query, [each.word for each in found.neighbors]) == (understood, expected)
    assert found.neighbors[0].cosine == pytest.approx(ROW[expected[0]] @ direction, abs=1e-6)


@pytest.mark.parametrize(
    "query",
    [
        *("king-man+woman", "king-man + woman", "2*king-man", "king - 2 man", "0.5 woman"),
        *(
            "2 x king",
            "2king - man",
            "king % 2",
            "king^2",
            "king = man",
            "man -> king",
            "cat; dog",
            "man:king",
            "...",
        ),
    ],
)
def test_arithmetic_that_was_not_read_is_not_taken_for_a_phrase(query):
    with pytest.raises(QueryError, match=r"king - man|2\*king"):
        VECTORS.neighbors(query)


def test_an_axis_is_not_taken_for_a_compound():
    with pytest.raises(QueryError, match="a minus"):
        VECTORS.neighbors("man-woman", among="cat, dog")
    assert VECTORS.neighbors("well-known", among="cat, dog").query == "well-known"


def test_an_empty_query_is_no_label():
    with pytest.raises(QueryError, match="Type a word"):
        WordVectors([" ", "_"], TABLE[:2]).neighbors("")


def test_a_word_is_exactly_like_itself():
    assert {VECTORS.similarity(word, word) for word in WORDS} == {1}
    assert (VECTORS.similarity("cat", "3*cat"), VECTORS.similarity("cat", "-cat")) == (1, -1)
    assert {VECTORS.map(word).places[0].cosine for word in WORDS} == {1}


def test_a_list_is_compared_within_itself():
    vectors = WordVectors(["cat", "dog", "spoon"], np.array([[1, 0], [0.8, 0.6], [-0.6, 0.8]]))
    found = vectors.neighbors("spoon, cat, snarfle, dog")
    assert (found.query, found.unknown) == ("spoon, cat, dog", ["snarfle"])
    assert [(pair.first, pair.second, round(pair.cosine, 5)) for pair in found.pairs] == [
        *(("cat", "dog", 0.8), ("spoon", "dog", 0), ("spoon", "cat", -0.6))
    ]
    means = {each.word: each.cosine for each in found.neighbors}
    assert means == pytest.approx({"dog": 0.4, "cat": 0.1, "spoon": -0.3})
    assert found.odd_one_out == "spoon" and vectors.neighbors("cat, dog").odd_one_out is None
    assert vectors.map("cat, snarfle, dog").unknown == ["snarfle"]


def test_a_list_is_never_taken_for_a_sum():
    for ask in (VECTORS.senses, lambda query: VECTORS.similarity(query, "king")):
        with pytest.raises(QueryError, match="A list cannot"):
            ask("cat, dog")


@pytest.mark.parametrize("among", ["cat, man, blorp, dog, cat", ["cat", "man", "blorp", "dog"]])
def test_among_ranks_all_the_chosen_words_and_no_others(among):
    found, axis = VECTORS.neighbors("man - woman", 1, among), unit(ROW["man"] - ROW["woman"])
    expected = sorted(["cat", "man", "dog"], key=lambda word: -ROW[word] @ axis)
    assert ([each.word for each in found.neighbors], found.unknown) == (expected, ["blorp"])
    assert [each.cosine for each in found.neighbors] == pytest.approx(
        [ROW[word] @ axis for word in expected], abs=1e-6
    )


@pytest.mark.parametrize(
    ("query", "word", "suggestions"),
    [
        ("kign - man", "kign", ("king",)),
        ("New Yrok", "New Yrok", ("New_York",)),
        ("cat dgo", "dgo", ("dog",)),
        ("Londo, cat", "Londo", ()),
    ],
)
def test_an_unknown_word_is_named(query, word, suggestions):
    with pytest.raises(UnknownWordError, match=r"mine\.txt has no vector") as refusal:
        VECTORS.neighbors(query)
    assert (refusal.value.word, refusal.value.suggestions) == (word, suggestions)


def test_close_spellings_are_the_nearest_and_then_the_commonest():
    words = ["recieved", "deceive", "Receive", "receive", "relieve", "believe", "the"]
    assert close_spellings("recieve", words) == ["recieved", "Receive", "relieve"]
    assert close_spellings("beleives", words) == ["believe"]


def test_arguments_are_checked():
    for query, top in (("cat", -1), ("cat", 1.5), (7, 1)):
        with pytest.raises(SettingError):
            VECTORS.neighbors(query, top)


def test_a_picture_has_the_words_of_the_list():
    kinds = {"cat": "word", "2*cat + dog": "sum", "cat, dog": "list", "cat - dog": "axis"}
    for query, kind in kinds.items():
        drawn = picture(VECTORS, query, 5)
        assert drawn.kind == kind and not drawn.arrows and 0 < drawn.variance <= 1
        assert [dot.word for dot in drawn.dots] == [each.word for each in drawn.found.neighbors]


def test_a_perfect_analogy_has_parallel_arrows():
    table = unit(np.array([[1, 1, 1], [1, 1, -1], [1, -1, 1], [1, -1, -1], [-1, 0, 0.0]]))
    vectors = WordVectors(["man", "king", "woman", "queen", "spoon"], table)
    arrows = picture(vectors, "man is to king as woman is to", 2).arrows
    assert [(a.word, b.word) for a, b in arrows] == [("man", "king"), ("woman", "queen")]
    one, other = ([b.x - a.x, b.y - a.y] for a, b in arrows)
    assert one == pytest.approx(other) and np.hypot(*one) == pytest.approx(2 / 3**0.5)


def test_along_an_axis_a_word_lies_at_its_cosine():
    drawn = picture(VECTORS, "man - woman", 5, among="cat, dog, king")
    assert [dot.word for dot in drawn.anchors] == ["woman", "man"]
    assert drawn.anchors[0].x < drawn.anchors[1].x
    offsets = [dot.x - n.cosine for dot, n in zip(drawn.dots, drawn.found.neighbors, strict=True)]
    assert np.ptp(offsets) < 1e-5
    assert drawn.anchors[0].y == pytest.approx(drawn.anchors[1].y, abs=1e-5)  # the axis is level


def test_a_map_keeps_the_variance_of_two_principal_components():
    table = np.array([ROW[word] for word in WORDS[:7]])
    eigenvalues = np.linalg.eigvalsh(np.cov(table.T))
    expected = eigenvalues[-2:].sum() / eigenvalues.sum()
    assert VECTORS.map(", ".join(WORDS[:7])).variance == pytest.approx(expected, abs=1e-5)


def test_senses_report_the_mean_cosines_within_and_between_their_groups():
    found = VECTORS.senses("cat")
    one, other = ([ROW[each.word] for each in group] for group in found.groups)
    within = [a @ b for group in (one, other) for a, b in combinations(group, 2)]
    between = [a @ b for a, b in product(one, other)]
    expected = np.mean(within), np.mean(between)
    assert (found.within, found.between) == pytest.approx(expected, abs=1e-5)


def test_senses_are_marked_only_when_they_are_distinct():
    table = np.random.default_rng(0).normal(0, 0.05, (41, 30))
    table[:21, 0] += 1
    table[[0, *range(21, 41)], 1] += 1
    words = ["bank", *(f"river{n}" for n in range(20)), *(f"money{n}" for n in range(20))]
    drawn = picture(WordVectors(words, unit(table)), "bank", 40)
    assert len({(dot.word[:5], dot.sense) for dot in drawn.dots}) == 2
    assert {dot.sense for dot in drawn.dots} == {0, 1}
    assert {drawn.words_of(sense)[0] for sense in (0, 1)} <= {dot.word for dot in drawn.dots}
    table[:, 2] += 1  # now the two groups have much in common
    assert picture(WordVectors(words, unit(table)), "bank", 40).senses is None
