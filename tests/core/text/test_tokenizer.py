import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nplm_tui.core.text.tokenizer import normalize

TEXT = st.text() | st.lists(
    st.sampled_from([*"\"'’ .,-(s1\u0301\u200b\u2581\n", "cat", "'s", "the", "🙂"])
).map("".join)


@given(TEXT)
def test_tokens_decode_to_what_the_model_sees(tiny, text):
    assert tiny.tokenizer.decode(tiny.tokenizer.encode(text)) == normalize(text)


@given(TEXT)
def test_spans_cover_the_same_tokens(tiny, text):
    text = text.replace("\n", " ").replace("\r", " ")
    spans = list(tiny.reader.spans(text))
    assert [token for span in spans for token in span.tokens] == tiny.tokenizer.encode(text)


def test_a_words_token_never_starts_a_longer_word(tiny):
    tokenizer = tiny.tokenizer
    for word in tiny.lexicon.words:
        assert not any(map(tokenizer.is_term, tokenizer.encode(word + "zqx")))


@pytest.mark.parametrize(
    "text", ['"river', "(river)", "sea-river", "river's", "river,", "'river'", "and/river"]
)
def test_a_word_stays_whole_beside_punctuation(tiny, text):
    assert tiny.tokenizer.term_ids["river"] in tiny.tokenizer.encode(text)


def test_labels_read_as_words(tiny):
    tokenizer = tiny.tokenizer
    start, *rest = map(tokenizer.label, tokenizer.encode("bdbdolo"))
    assert start.endswith("…") and all(label.startswith("…") for label in rest)
    for label in map(tokenizer.label, range(len(tokenizer))):
        assert label and not any(sign in label for sign in ("▁", "<0x", "<s>", "</s>", "\u2060"))


@pytest.mark.parametrize("marks", ["\u0301\u0316", "\u0f73", "\u0301\u200b\u0316"])
def test_a_letter_with_endless_marks_is_normalized_in_short_parts(marks, monkeypatch):
    lengths, nfc = [], unicodedata.normalize
    text = "e\u0301 x" + marks * 100_000
    monkeypatch.setattr(
        unicodedata, "normalize", lambda form, part: lengths.append(len(part)) or nfc(form, part)
    )
    plain = normalize(text)
    assert max(lengths) < 40  # each part takes quadratic time
    assert plain.startswith("é x") and len(plain) == 200_003
