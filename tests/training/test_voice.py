"""A model of one text writes like it, and its neighbours come from it."""

from pathlib import Path

import numpy as np
import pytest

import nplm_tui
from nplm_tui.files.companions import counts_path
from nplm_tui.training import recipe
from nplm_tui.training.config import TrainingConfig
from nplm_tui.training.data import prepare
from nplm_tui.training.fine_tuning import Parent
from tests.support import TINY, story

BOOK = [
    line.replace("fox", "wombat").replace("barn", "burrow").replace("goat", "hen")
    for line in story(60, seed=1)
]
CHINESE = [
    f"{who}在{where}{what}。" for who in "猫狗鸟" for where in ("河边", "山上") for what in "跑睡"
]


def write(lines):
    Path("text.txt").write_text("\n".join(lines), "utf-8")
    return "text.txt"


def test_from_a_large_model_the_words_are_the_texts_own(tiny, monkeypatch):
    monkeypatch.setattr(recipe, "WIDE", 1)
    reports = []
    options = {"init": tiny.path, "batch": 256, "report": reports.append}
    model = nplm_tui.train(write(BOOK), out="book", **options)
    listed = {each.word for each in model.neighbors("cat", top=999).neighbors}
    assert "wombat" in listed and listed.isdisjoint(["fox", "goat", "barn"])
    assert model.neighbors("goat").neighbors  # any word can still be asked about
    assert set(list(reports[-1].neighbors)[:2]) == {"wombat", "burrow"}
    assert any(line.startswith(" ".join(reports[-1].sample.split()[:4])) for line in BOOK)

    counts_path(Path("book")).unlink()
    assert "goat" in nplm_tui.load("book").vectors.words


def test_a_word_is_watched_in_one_spelling(tiny, monkeypatch):
    monkeypatch.setattr(recipe, "WIDE", 1)
    reports = []
    book = BOOK + [line.replace("wombat", "Wombat") for line in BOOK]
    nplm_tui.train(write(book), init=tiny.path, batch=1024, report=reports.append)
    assert [word.lower() for word in reports[-1].neighbors].count("wombat") == 1


def test_the_sample_starts_as_a_paragraph_does_however_long_that_is(tiny):
    reports = []
    book = [" ".join(["Once upon a time.", *BOOK[start : start + 20]]) for start in (0, 20, 40)]
    nplm_tui.train(write(book), init=tiny.path, epochs=1, report=reports.append)
    assert reports[-1].sample.startswith("Once upon a time.")


def test_a_text_without_spaces_is_measured_in_characters():
    events = []
    prepare(TrainingConfig.parse(files=[write(["".join(CHINESE)] * 5)]), events.append)
    (label,) = (each.label for each in events if "Choosing" in getattr(each, "label", ""))
    assert label.endswith(" characters…")


def test_a_voice_is_kept_even_if_the_perplexity_is_no_better(tiny, monkeypatch):
    monkeypatch.setattr(recipe, "WIDE", 1)
    monkeypatch.setattr("nplm_tui.training.loop.measure_perplexity", lambda *_: 100.0)
    info = nplm_tui.train(write(BOOK), init=tiny.path, batch=1024).info()
    assert info.training["steps"] == info.history[-1].step > 0


def test_a_words_bias_moves_by_the_log_of_how_much_commoner_it_is(tiny):
    counts, ids = tiny.stored.token_counts, tiny.tokenizer.term_ids
    own = counts * 100
    own[[ids["cat"], ids["dog"]]] += own[ids["cat"]] * np.array([-1, 1]) // 2
    stream = np.repeat(np.arange(len(own)), own)
    moved = Parent.read(tiny.path).leaning_to(stream, tiny.network).b - tiny.network.b
    assert moved[[ids["cat"], ids["fox"]]] == pytest.approx([np.log(0.5), 0], abs=0.02)


def test_by_default_it_writes_only_what_the_text_has_after_the_last_two_tokens(corpus, cli):
    cli("train", corpus, "--out", "own", "--epochs", 2, *TINY)
    tiny = nplm_tui.load("own")
    assert tiny.generate(seed=0) == tiny.generate(seed=0, preset="faithful", mix=0.3)
    written = tiny.generate("Now the", 60, seed=0, temperature=3, tidy=False).text
    tokens = tiny.tokenizer.encode("Now the" + written.partition("\n")[0])
    triples = [tuple(tokens[start : start + 3]) for start in range(len(tokens) - 2)]
    assert len(triples) > 10 and all(map(tiny.predictor.trigram().count, triples))

    bars = tiny.predict("Now the", top=9999, attested=True).candidates
    counted = [each for each in bars if tiny.counts("Now the", each.id).orders[2].count]
    assert [each for each in bars if each.probability] == counted
    assert {each.removed_by for each in bars if each not in counted} == {"attested"}
    share = sum(each.unfiltered for each in counted)
    assert counted[0].probability == pytest.approx(counted[0].unfiltered / share)


def test_after_an_unseen_pair_it_goes_by_the_last_token(tiny):
    kept = [c.token for c in tiny.predict("river river don't", attested=True).candidates]
    assert tiny.predict("river river don't", attested=True).kept == 1 and "think" in kept


def test_without_its_counts_a_model_still_writes(tiny):
    Path("alone").write_bytes(tiny.path.read_bytes())
    assert nplm_tui.load("alone").generate(seed=0).text


def test_text_without_spaces(cli):
    options = {"epochs": 4, "batch": 128, "hidden": 32, "precision": "float32"}
    model = nplm_tui.train(write(CHINESE * 30), out="chinese", **options)
    prediction = model.predict("猫在", top=99, words=["河边"])
    assert {each.token for each in prediction.candidates[:2]} == {"河", "山"}
    assert all("space" not in each.token for each in prediction.candidates)
    assert 0.3 < prediction.words[0].probability < 0.7
    assert model.neighbors("猫").neighbors[0].word in "狗鸟" and model.neighbors("河边").neighbors
    assert model.generate("猫在", sentences=1, seed=0).text in [line[2:] for line in CHINESE]
    assert model.export("word2vec", "vectors.txt").words == 10
