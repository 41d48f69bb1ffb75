from dataclasses import replace

import numpy as np
import pytest
import regex

from nplm_tui import LanguageModel
from nplm_tui.core.predict.tidy import Tidier
from nplm_tui.core.text.context import Context
from nplm_tui.core.text.tokenizer import PARAGRAPH
from tests.support import story


def removed_by(model, text, word):
    return model.predict(text, 0, [word], tidy=True).words[0].removed_by


def allowed(model, text):
    kept = model.predict(text, tidy=True).distribution.kept
    return {model.tokenizer.spelling(token).decode(errors="ignore") for token in kept}


def counting(model, token, count):
    """The same model, as if its text had held a token so many times."""
    counts = model.stored.token_counts.copy()
    counts[token] = count
    return LanguageModel(replace(model.stored, token_counts=counts), model.path)


def test_a_phrase_is_not_written_twice(tiny):
    again = "Now the cat is running. " + "The dog. " * 5 + "Now the cat"
    assert removed_by(tiny, again, "is") == "tidy"
    assert removed_by(tiny, again.replace("Now", "The", 1), "is") is None


def test_a_word_waits_its_turn_by_how_common_it_is(tiny):
    cat, the, now = (tiny.lexicon.find(word) for word in ("cat", "the", "Now"))
    counts = np.ones(len(tiny.tokenizer), int)
    counts[the] = 10**6
    tidier, [stop] = (
        Tidier(tiny.tokenizer, counts, tiny.network.shape),
        tiny.predictor.tokens_of("."),
    )

    def barred(*tokens):
        return {cat, the, now} & set(tidier.barred(Context(tokens), the).tolist())

    assert barred(cat, now, the, the, the, stop) == {cat, now}
    assert barred(cat, now, *[the, stop] * 4) == {cat, the}
    assert barred(cat, *[stop] * 16) == set()


def test_a_long_sentence_takes_no_more_commas(tiny):
    model = counting(tiny, *tiny.predictor.tokens_of(","), 100)  # its own text has none
    long = "The cat is running" + " in the barn" * 6
    assert [removed_by(model, text, ",") for text in (long, long + ". The cat")] == ["tidy", None]


def test_no_token_follows_itself(tiny):
    assert removed_by(tiny, "The cat is running.", ".") == "tidy"


def test_a_hyphen_stays_only_as_the_first_choice(tiny):
    assert "-\u2060" in allowed(tiny, "Now the cat is running by the well") - allowed(
        tiny, "The cat"
    )


def test_a_model_with_memory_minds_the_phrases_of_earlier_paragraphs(tiny, remembering):
    again = "Now the cat is running.\nNow the cat"
    assert [removed_by(model, again, "is") for model in (tiny, remembering)] == [None, "tidy"]


def test_a_paragraph_of_prose_is_not_cut_short_but_a_line_of_verse_may_be(remembering):
    general = remembering
    of_one_text = LanguageModel(replace(general.stored, training={"voice": True}), general.path)
    assert removed_by(of_one_text, "The cat is running.", "¶") is None
    assert removed_by(general, "The cat is running.", "¶") == "tidy"
    assert removed_by(general, "The cat is running. " * 12, "¶") is None
    assert removed_by(general, "The cat is running?", "¶") is None
    verse = counting(general, PARAGRAPH, 3000)
    assert removed_by(verse, "The cat is running.", "¶") is None


def test_only_an_open_quote_closes_and_it_does_so_before_the_paragraph_ends(tiny):
    outside, inside = allowed(tiny, "The cat is a king"), allowed(tiny, '"I am a king')
    assert ',"' in inside - outside
    assert {' "\u2060', "\n"} <= outside - inside
    assert allowed(tiny, '"I am a king," said the king') == outside


def test_a_quote_that_has_run_on_closes_with_its_sentence(tiny):
    long = '"The cat is running in the barn and the dog is hiding in the river.'
    assert allowed(tiny, long) == {'"'} and len(allowed(tiny, '"The cat.')) > 1
    assert tiny.generate(long, seed=0, sentences=1).text.startswith('"')


@pytest.mark.parametrize("prompt", ["", "The cat", 'The cat said, "I', "The cat (the king"])
def test_even_hot_writing_has_known_words_and_marks_that_close(remembering, prompt):
    known = set(regex.findall(r"\w+", " ".join(story())))
    for sample in remembering.generate(prompt, seed=0, samples=10, temperature=1.5).samples:
        text = prompt + sample.text
        assert text.count('"') % 2 == 0 and text.count("(") == text.count(")"), text
        assert regex.search(r'\.["\)]?$', text), text
        assert set(regex.findall(r"\w+", sample.text)) <= known, text
