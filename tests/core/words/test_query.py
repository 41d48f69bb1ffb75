import pytest
from hypothesis import given
from hypothesis import strategies as st

from nplm_tui.core.words.query import parse_list, parse_query
from nplm_tui.errors import QueryError


@pytest.mark.parametrize(
    ("query", "terms"),
    [
        ("king - man + woman", [(1, "king"), (-1, "man"), (1, "woman")]),
        ("king -man+woman", [(1, "king"), (-1, "man"), (1, "woman")]),
        ("well-known", [(1, "well-known")]),
        (" Homo  sapiens − ape", [(1, "Homo sapiens"), (-1, "ape")]),
    ],
)
def test_queries(query, terms):
    assert parse_query(query) == terms


@given(st.text() | st.text("+-, ab"))
def test_any_query_is_parsed_or_refused(query):
    assert all(item.strip() for item in parse_list(query))
    try:
        terms = parse_query(query)
    except QueryError:
        return
    assert terms and all(
        sign in (1, -1) and phrase and "+" not in phrase.replace("++", "") for sign, phrase in terms
    )
