"""With --init, a text's own frequent words join the vocabulary."""

from pathlib import Path

import numpy as np
import pytest

import nplm_tui
from nplm_tui.core.arrays import log_softmax
from nplm_tui.core.text.stream import histories_in
from nplm_tui.training.config import TrainingConfig
from nplm_tui.training.data import prepare
from tests.support import ANIMALS, PLACES, story

LINES = [line.replace("fox", "wombat").replace("barn", "burrow") for line in story(100, seed=1)]


@pytest.fixture
def text():
    Path("new.txt").write_text("\n".join([*LINES, "The quokka is hiding."]), "utf-8")
    return Path("new.txt")


@pytest.mark.parametrize("name", ["tiny", "bare"])
def test_a_new_word_starts_among_the_words_that_could_stand_in_its_place(request, name, text):
    parent = request.getfixturevalue(name)
    data = prepare(TrainingConfig((text,), init=parent.path), lambda _: None)
    terms, known = data.tokenizer.terms, len(parent.tokenizer.terms)
    assert terms[:known] == parent.tokenizer.terms
    assert {"wombat", "burrow"} <= set(terms[known:]) and "quokka" not in terms
    for part, weight in parent.network.weights.items():
        assert np.array_equal(data.start.weights[part][: len(weight)], weight)

    def odds(context):
        logits = data.start.logits(parent.predictor.history(parent.reader.read(context)))
        ids = data.tokenizer.term_ids
        return logits[ids["wombat"]] - logits[ids["burrow"]]

    assert odds("Now the") > odds("The cat is sleeping in the")

    wombat = data.tokenizer.term_ids["wombat"]
    logits = data.start.logits(histories_in(data.train, np.arange(2000), 3))
    chance, rate = np.exp(log_softmax(logits))[:, wombat].mean(), np.mean(data.train == wombat)
    assert rate / 30 < chance < 2 * rate


def test_the_new_words_are_learned_and_counted(tiny, text, cli):
    outcome = cli("train", text, "--out", "out", "--init", tiny.path, "--epochs", 6, "--batch", 256)
    assert "The vocabulary gains" in outcome.err and "wombat" in outcome.err
    model = nplm_tui.load("out")
    assert model.neighbors("wombat", 1).neighbors[0].word in ANIMALS
    assert model.neighbors("burrow", 1).neighbors[0].word in PLACES
    uses = text.read_text("utf-8").count("wombat")
    assert model.counts("The", "wombat").orders[0].count == uses
    assert model.stored.token_counts[model.tokenizer.term_ids["wombat"]] == uses


def test_a_paragraph_that_was_read_with_its_word_in_pieces_is_counted_once(cli):
    once = ["The wombat is hiding.", "Now the wombat is eating."]
    Path("a.txt").write_text("\n".join(story(20) + once), "utf-8")
    Path("b.txt").write_text("\n".join(story(20) + once + ["I am a wombat."]), "utf-8")
    first = nplm_tui.train("a.txt", out="first", epochs=1, batch=256)
    second = nplm_tui.train("b.txt", out="second", init="first", epochs=1, batch=256)
    third = nplm_tui.train("b.txt", out="third", init="second", epochs=1, batch=256)
    assert "wombat" in set(second.tokenizer.terms) - set(first.tokenizer.terms)
    for model in (second, third):
        assert model.info().training_tokens == model.score("b.txt").tokens


def test_a_frozen_hidden_layer_stays_as_it_was_while_the_rest_learns(tiny, text):
    model = nplm_tui.train(text, init=tiny.path, freeze_hidden=True, batch=256)
    assert np.array_equal(model.network.H, tiny.network.H)
    assert model.score(text).bits_per_byte < 0.8 * tiny.score(text).bits_per_byte
