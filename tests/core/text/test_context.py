"""Reading a text's end gives the tokens that reading all of it would."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nplm_tui.core.text.pieces import PieceTokenizer
from nplm_tui.core.text.tokenizer import PARAGRAPH, normalize
from tests.support import story

PERSIAN, CODER = "می\u200cخواهم", "👩\u200d💻"


@given(st.lists(st.sampled_from(["cat", "zebra.", "well-known", " ", " ", "\n", "\r\n", "\u200b"])))
def test_a_memory_reads_on_across_paragraphs(remembering, parts):
    text = "".join(parts)
    *whole, last = map(remembering.tokenizer.encode, text.split("\n"))
    expected = [token for each in whole if each for token in (*each, PARAGRAPH)] + last
    assert list(remembering.reader.read(text).tokens) == expected[-128:]


def test_only_a_model_with_memory_hears_the_paragraph_before(tiny, remembering):
    def chances(model):
        texts = "The king", "The goat is hiding.\nThe king"
        return [model.predict(text, 0, ["is"]).words[0].probability for text in texts]

    assert len(set(chances(tiny))) == 1 and len(set(chances(remembering))) == 2


def test_a_token_at_a_time_is_the_same_as_reading_afresh(tiny, remembering):
    text = "\n".join(story(12))
    for model in (tiny, remembering):
        context = model.reader.read("")
        for span in model.reader.spans(text):
            for token in span.tokens:
                context = context.then(token)
        assert model.predict(context) == model.predict(text)


def test_the_reader_finds_the_window_and_what_is_remembered(tiny, remembering):
    text = "The cat is\n\nby the river bank"
    window = remembering.reader.window(text, remembering.reader.read(text))
    assert (window.start, window.text) == (text.index("the"), "the river bank")
    assert window.remembered == (12, 10, 8, 4, 0)
    assert tiny.reader.window(text, tiny.reader.read(text)).remembered == ()


@pytest.mark.parametrize("text", [PERSIAN, CODER, "क्\u200dष", "❤️\u200d🔥"])
def test_joiners_that_are_spelling_are_kept(tiny, text):
    assert tiny.tokenizer.decode(tiny.tokenizer.encode(text)) == text


def test_stray_joiners_go_and_a_format_1_tokenizer_reads_none(tiny):
    assert normalize("c\u200cat \u200ddog") == "cat dog"
    sentencepiece = tiny.tokenizer.parts()["sentencepiece"]
    old = PieceTokenizer([PERSIAN.replace("\u200c", "")], sentencepiece, reads_joiners=False)
    assert old.encode(PERSIAN) == [len(old) - 1]
