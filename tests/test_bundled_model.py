"""The model that ships is small enough, and behaves like English."""

import numpy as np
import pytest


def test_size_and_vocabulary(english):
    assert sum(path.stat().st_size for path in english.path.parent.iterdir()) <= 50e6
    assert english.info().whole_words >= 25_000
    assert {"Homo", "sapiens", "Bank", "bank"} <= set(english.lexicon.words)


def test_walking_is_likelier_than_most_words(english):
    assert english.predict("the cat is", 0, ["walking"]).words[0].rank < len(english.tokenizer) / 10


def test_an_article_wants_a_noun_or_an_adjective(english):
    noun, adjective, *wrong = english.predict(
        "I am a", 0, ["man", "good", "the", "went", "of"]
    ).words
    assert min(noun.probability, adjective.probability) > 10 * max(
        each.probability for each in wrong
    )


@pytest.mark.parametrize(
    "between", ["\n", " It was late in the day, and there was not much time left to do anything. "]
)
def test_it_remembers_a_cue_far_beyond_its_window(english, between):
    def odds(cue):
        text = f"{cue}{between}She picked up the"
        guitar, spoon = english.predict(text, 0, ["guitar", "spoon"]).words
        return guitar.probability / spoon.probability

    assert odds("Ann plays in a rock band.") > 5 * odds("Ann was making soup.")


@pytest.mark.parametrize("word", ["the", "hot", "very", "no", "ha", "feminism", "Komodo"])
def test_a_word_said_five_times_does_not_call_for_a_sixth(english, word):
    assert english.predict(f"{word} " * 5, 0, [word]).words[0].probability < 0.2


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("cat", "dog"),
        ("Monday", "Tuesday"),
        ("France", "Spain"),
        ("walking", "riding"),
        ("human", "humans"),
        ("bank", "banks"),
        ("king - man + woman", "queen"),
    ],
)
def test_neighbours(english, word, expected):
    assert expected in [each.word for each in english.neighbors(word).neighbors]


def test_bank_has_a_money_group_and_a_river_group(english):
    groups = [{each.word for each in group} for group in english.senses("bank").groups]
    money, river = sorted(groups, key=lambda group: "banking" not in group)
    assert {"money", "banking"} <= money and river & {"river", "shore"}


def test_company_is_the_texts_own(english):
    assert {"the", "and"} <= {each.token for each in english.company("love").candidates}
    assert all(each.lift > 3 for each in english.company("love", by_lift=True).candidates)


def test_one_row_serves_both_senses(english):
    one, other = english.two_uses(
        "I put money in the bank today", "We sat by the river bank.", "bank"
    ).uses
    assert np.array_equal(one.row, other.row) and not np.allclose(
        one.hidden, other.hidden, atol=0.1
    )


def test_a_lesson_spreads_further_to_a_related_context(english):
    taught, _ = english.teach("the cat is", "walking")

    def gain(text):
        after, before = (
            model.predict(text, 0, ["walking"]).words[0].probability for model in (taught, english)
        )
        return after / before

    assert gain("the cat is") > gain("the dog is") > 1.2 * gain("in the year")


def test_a_list_of_neighbours_has_the_case_that_fits(english):
    def near(query, top=10):
        return [each.word for each in english.neighbors(query, top).neighbors]

    assert "Turkey" in near("Istanbul") and "Iran" not in near("turkey", 50)
    assert "June" in near("May")
    assert english.similarity("IT", "it") < 0.5 and english.similarity("US", "us") < 0.5


@pytest.mark.parametrize(
    ("text", "mark", "by"),
    [
        ("The city (founded in 1850", ")", None),
        ("The city founded in 1850", ")", "tidy"),
        ("The city - founded in 1850", ")", "tidy"),
        ("He was the attorney", "-", "tidy"),
        ("He was (the attorney", "-", "tidy"),
    ],
)
def test_tidy_knows_its_brackets_and_hyphens(english, text, mark, by):
    assert english.predict(text, 0, [mark], tidy=True).words[0].removed_by == by


def test_tidy_leaves_it_no_word_to_invent_and_none_to_repeat_at_once(english):
    def invented(**settings):
        text = english.generate("The town of", 200, seed=0, preset="raw", **settings).text
        return [word for word in text.split() if word.isalpha() and not english.lexicon.find(word)]

    assert invented() and not invented(tidy=True)
    assert english.predict("the big river, the", 0, ["river"], tidy=True).words[0].removed_by
    half_typed = english.reader.read("Wednesday or Wednesda", typing=True)
    assert english.predict(half_typed, tidy=True).candidates[0].probability > 0.5


def test_a_piece_that_starts_a_word_may_end_in_a_mark(english):
    start, *_ = english.tokenizer.encode("2,345")
    assert english.tokenizer.label(start) == "2,…"
    assert start not in english.predict("It costs about", tidy=True).distribution.kept


@pytest.mark.parametrize("start", ["The church was founded by Rev", "The army was led by Maj. Gen"])
def test_a_sentence_does_not_end_at_a_title(english, start):
    samples = english.generate(start, sentences=1, samples=8, seed=0, preset="prose").samples
    assert any(each.text.startswith(". ") for each in samples)
    assert "." not in [each.text for each in samples]
