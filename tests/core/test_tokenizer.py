import pytest
from hypothesis import given
from hypothesis import strategies as st

from nplm_tui.core.text.tokenizer import normalize
from nplm_tui.core.words.query import parse_list, parse_query
from nplm_tui.errors import QueryError

TEXT = st.text() | st.lists(
    st.sampled_from([*"\"'’ .,-(s1\u0301\u200b\u2581\n", "cat", "'s", "the", "🙂"])
).map("".join)


@given(TEXT)
def test_tokens_decode_to_what_the_model_sees(english, text):
    assert english.tokenizer.decode(english.tokenizer.encode(text)) == normalize(text)


@given(TEXT)
def test_spans_cover_the_same_tokens(english, text):
    text = text.replace("\n", " ").replace("\r", " ")
    spans = list(english.reader.spans(text))
    assert [token for span in spans for token in span.tokens] == english.tokenizer.encode(text)


def test_a_words_token_never_starts_a_longer_word(english):
    tokenizer = english.tokenizer
    for word in english.lexicon.words[::10]:
        assert not any(map(tokenizer.is_term, tokenizer.encode(word + "zqx")))


@pytest.mark.parametrize(
    "text", ['"river', "(river)", "sea-river", "river's", "river,", "'river'", "and/river"]
)
def test_a_word_stays_whole_beside_punctuation(english, text):
    assert english.tokenizer.term_ids["river"] in english.tokenizer.encode(text)


def test_labels_read_as_words(english):
    tokenizer = english.tokenizer
    start, *rest = map(tokenizer.label, tokenizer.encode("zymurgical"))
    assert start.endswith("…") and all(label.startswith("…") for label in rest)
    for label in map(tokenizer.label, range(len(tokenizer))):
        assert label and not any(sign in label for sign in ("▁", "<0x", "<s>", "</s>", "\u2060"))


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
