import pytest
from hypothesis import given
from hypothesis import strategies as st

from nplm_tui.core.words.query import format_sum, parse_list, parse_query, respell
from nplm_tui.errors import QueryError


def terms(query):
    return [(term.weight, term.phrase) for term in parse_query(query)]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("king - man + woman", [(1, "king"), (-1, "man"), (1, "woman")]),
        ("king -man+woman = ?", [(1, "king"), (-1, "man"), (1, "woman")]),
        (" Homo  sapiens − ape", [(1, "Homo sapiens"), (-1, "ape")]),
        ("Paris - (France - Italy)", [(1, "Paris"), (-1, "France"), (1, "Italy")]),
        ("Paris-(France – Italy)", [(1, "Paris"), (-1, "France"), (1, "Italy")]),
        ("-[a - (b - c)]", [(-1, "a"), (1, "b"), (-1, "c")]),
        ("(a)-b", [(1, "a"), (-1, "b")]),
        ("2*king - man", [(2, "king"), (-1, "man")]),
        ("king × 2-0.5 * man", [(2, "king"), (-0.5, "man")]),
        ("king + -.5*man", [(1, "king"), (-0.5, "man")]),
        ("king*-2", [(-2, "king")]),
        ("1e-2*king", [(0.01, "king")]),
        ("king/-2 + man/(-4)", [(-0.5, "king"), (-0.25, "man")]),
        ("(king)/-2 + man/−4", [(-0.5, "king"), (-0.25, "man")]),
        ("1/4*king", [(0.25, "king")]),
        ("(king + queen)/2 - man/4", [(0.5, "king"), (0.5, "queen"), (-0.25, "man")]),
        ("3(a - 2*b)", [(3, "a"), (-6, "b")]),
        ("2*1984 - 1985*0.5", [(2, "1984"), (-0.5, "1985")]),
        ("C++ + U.S. - well-known", [(1, "C++"), (1, "U.S."), (-1, "well-known")]),
        ("(C++)+1,000", [(1, "C++"), (1, "1,000")]),
        ("km/h + 24/7", [(1, "km/h"), (1, "24/7")]),
        ('“Mercury (planet)” - "a, b"', [(1, "Mercury (planet)"), (-1, "a, b")]),
        ("cat,", [(1, "cat")]),
    ],
)
def test_arithmetic_is_read_as_written(query, expected):
    assert terms(query) == expected


@pytest.mark.parametrize(
    "query",
    [
        "man is to king as woman is to",
        "man is to king as woman is to ?",
        "man is to king, as woman is to...",
        "man IS TO king AS woman is to what?",
        "man is to king as woman is to ___",
        "man is to king what woman is to",
        "man is to king like woman is to X",
        "man is to king as woman to",
        "man to king as woman to",
        "man:king as woman:?",
        "king minus man plus woman",
        "If man is to king, then woman is to?",
        "a man is to a king as a woman is to",
        "man:king::woman:",
        "man : king :: woman : ?",
        "man : king :: woman",
    ],
)
def test_an_analogy_in_words_is_its_sum(query):
    assert terms(query) == terms("king - man + woman")


@pytest.mark.parametrize(
    "query",
    [
        "king is to man as what is to woman",
        "woman is to ? as man is to king",
        "what is to woman as king is to man?",
    ],
)
def test_any_place_of_an_analogy_can_be_the_blank(query):
    assert sorted(terms(query)) == sorted(terms("king - man + woman"))


@pytest.mark.parametrize(
    "query",
    [
        *("", "cat -", "cat ++ dog", "cat -- dog", "(cat", "cat)", "(cat]", "()", "cat (dog)"),
        *("cat*dog", "cat / dog", "cat/0", "2*", "cat**2", "1e999*cat", "cat, dog"),
        *("man is to king", "man is to king as", "man is to king as woman is to queen"),
    ],
)
def test_what_cannot_be_read_is_refused_with_an_example(query):
    with pytest.raises(QueryError, match=r"king|Paris"):
        parse_query(query)


@pytest.mark.parametrize("query", ["x" * 501, "(" * 240 + "cat" + ")" * 240])
def test_a_query_has_limits(query):
    with pytest.raises(QueryError, match="at most"):
        parse_query(query)


def test_a_list_is_split_at_its_commas():
    assert parse_list('cat,dog, 1,000, "a, b", and king - man') == [
        *("cat", "dog", "1,000", '"a, b"', "king - man")
    ]


@pytest.mark.parametrize(
    ("query", "wrong", "right", "expected"),
    [
        ("docto - doctor + nurse", "docto", "doctor", "doctor - doctor + nurse"),
        ("Londo, London", "Londo", "London", "London, London"),
        ("ondon + London", "ondon", "London", "London + London"),
        ("2*(didn - didn't) + didn's", "didn", "din", "2*(din - didn't) + din's"),
        ("Q++ + Java", "Q++", "C++", "C++ + Java"),
        ("ab + c", "ab", "a+b", '"a+b" + c'),
    ],
)
def test_only_the_misspelt_word_changes(query, wrong, right, expected):
    assert respell(query, wrong, right) == expected


@given(st.text() | st.lists(st.sampled_from([*'+-*/(),:" ab2.', " is to ", " as "])).map("".join))
def test_any_query_is_parsed_or_refused(query):
    assert all(item.strip() for item in parse_list(query))
    try:
        parsed = terms(query)
    except QueryError:
        return
    assert parsed and all(phrase for _, phrase in parsed)


@given(
    st.lists(
        st.tuples(st.sampled_from([1, -1, 2, -0.25]), st.text("ab -+(,", min_size=1)), min_size=1
    )
)
def test_a_sum_as_it_is_shown_reads_back_the_same(parts):
    parts = [(weight, " ".join(phrase.split()) or "a") for weight, phrase in parts[:5]]
    assert terms(format_sum(parts)) == parts
