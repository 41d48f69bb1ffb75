"""Vectors from contexts, on a made-up language in which each word has one of four topics."""

import json
import os
import random
import shutil
import sys
from collections import Counter
from dataclasses import replace
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import pytest

import nplm_tui
from nplm_tui.cli import main
from nplm_tui.core.network.shape import Shape
from nplm_tui.core.text.tokenizer import WholeWordTokenizer
from nplm_tui.core.words.fitted import pack, unpack
from nplm_tui.errors import FileError, QueryError, UnknownWordError
from nplm_tui.files.companions import read_words, words_path
from nplm_tui.files.model_file import StoredModel, write_model
from nplm_tui.training import word_fitting, word_stream
from tests.support import random_network, run_nplm

M = 16
KNOWN = {
    topic: [topic + "".join(end) for end in product("bcdfghjk", "aeiouywz")] for topic in "wxyz"
}
RARE = {
    "w": ["broccoli", "Raven", "C++"],
    "x": ["fridge", "raven", "U.S."],
    "y": ["selfie", "ice cream", "T-shirt"],
    "z": ["sneeze", "Zork", "Homo sapiens"],
}


def paragraphs():
    rng = random.Random(0)
    for topic in "wxyz" * 800:
        words = rng.choices(KNOWN[topic], k=24)
        if rng.random() < 0.15:
            words.insert(12, rng.choice(RARE[topic]))
        yield " ".join(words) + "."
    yield "wba seldom wca."


def model_of(seed):
    tokenizer = WholeWordTokenizer([*(word for words in KNOWN.values() for word in words), "Raven"])
    network = random_network(Shape(2, M, 3, True, True, True), len(tokenizer), seed)
    topics = np.random.default_rng(seed).normal(size=(4, M))
    for centre, words in zip(topics, KNOWN.values(), strict=True):
        network.C[[tokenizer.term_ids[word] for word in words]] += centre
    network = replace(network, A=np.eye(M, dtype=np.float32))
    return StoredModel(network, tokenizer, np.full(len(tokenizer), 300))


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    path = tmp_path_factory.mktemp("topics") / "topics.txt"
    path.write_text("\n".join(paragraphs()) + "\n", encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def model(text):
    out = text.with_name("topics.safetensors")
    write_model(out, model_of(seed=0))
    assert main(["train", str(text), "--out", str(out), "--words-only"]) == 0
    return nplm_tui.load(out)


def near(model, query, top=10):
    return [each.word for each in model.neighbors(query, top).neighbors]


@pytest.mark.parametrize(
    ("topic", "word"),
    [(topic, word) for topic, words in RARE.items() for word in words if word != "Raven"],
)
def test_a_word_or_phrase_lands_among_the_words_of_its_topic(model, topic, word):
    result = model.neighbors(word)
    assert (result.query, result.source, result.composed_from) == (word, "contexts", [])
    assert set(near(model, word)) <= {*KNOWN[topic], *RARE[topic], "ice", "cream", "sapiens"}
    assert {each.token for each in model.company(word).candidates} <= set(KNOWN[topic])


@pytest.mark.parametrize(
    ("typed", "used", "source", "parts"),
    [
        ("Raven", "Raven", "token", []),
        ("raven", "raven", "contexts", []),
        ("u.s", "U.S.", "contexts", []),
        ("FRIDGE", "fridge", "contexts", []),
        ('"fridge\'s."', "fridge", "contexts", []),
        ("homo  Sapiens", "Homo sapiens", "contexts", []),
        ("ice-cream", "ice cream", "contexts", []),
        ("wba ice cream", "wba ice cream", "composed", ["wba", "ice cream"]),
        ("wba-fridge", "wba-fridge", "composed", ["wba", "fridge"]),
        ("C++ - wba + u.s.", "C++ - wba + U.S.", "composed", []),
    ],
)
def test_how_a_query_is_understood(model, typed, used, source, parts):
    result = model.neighbors(typed)
    assert (result.query, result.source, result.composed_from) == (used, source, parts)


def test_every_cosine_is_that_of_the_vectors(model):
    listed = model.neighbors("broccoli", 1000).neighbors
    assert {each.source for each in listed} == {"token", "contexts"}
    assert [each.cosine for each in listed] == sorted((n.cosine for n in listed), reverse=True)
    for each in [*listed, *model.senses("broccoli").groups[1], *model.map("broccoli").places]:
        assert each.cosine == pytest.approx(model.similarity("broccoli", each.word), abs=1e-5)


def test_names_and_phrases_are_not_listed_and_counts_are_true(model, text):
    listed = {each.word: each.count for each in model.neighbors("zba", 1000).neighbors}
    assert not {"Zork", "Homo sapiens", "C++", "T-shirt"} & set(listed)
    assert listed["sneeze"] == text.read_text("utf-8").count("sneeze")


@pytest.mark.parametrize(
    ("query", "suggestions"), [("brocoli", ("broccoli",)), ("seldom", ()), ("Q++", ("C++",))]
)
def test_a_word_with_no_vector_is_refused(model, query, suggestions):
    with pytest.raises(UnknownWordError) as refusal:
        model.neighbors(f"wba + {query}")
    assert (refusal.value.word, refusal.value.suggestions) == (query, suggestions)


def test_a_guess_is_for_the_word_with_no_vector(model):
    assert model.guess("wba wca snarfle wda fridge").word == "snarfle"


def test_in_context_needs_a_token(model):
    with pytest.raises(QueryError, match='"fridge" is missing'):
        model.two_uses("wba wca fridge", "wba xda fridge")


def test_a_taught_model_keeps_its_words_and_so_does_its_file(model):
    taught, _ = model.teach("wba wca", "xda")
    taught.save("taught.safetensors")
    before = model.similarity("fridge", "xba")
    for each in (taught, nplm_tui.load("taught.safetensors")):
        assert each.similarity("fridge", "xba") == pytest.approx(before, abs=0.05)


def test_another_models_words_are_not_used(model, caplog):
    other = Path("other.safetensors")
    write_model(other, model_of(seed=1))
    shutil.copy(words_path(model.path), words_path(other))
    with pytest.raises(UnknownWordError):
        nplm_tui.load(other).neighbors("fridge")
    assert "belongs to another model" in caplog.text


def test_a_damaged_file_is_named(model):
    model.save("copy.safetensors")
    damaged = Path("copy.words.safetensors")
    damaged.write_bytes(damaged.read_bytes()[:-9])
    with pytest.raises(FileError, match=damaged.name):
        nplm_tui.load("copy.safetensors").neighbors("wba")


def test_rebuilding_needs_no_pytorch_and_asks_before_replacing(model, text, cli):
    model.save("copy.safetensors")
    command = "train", text, "--out", "copy.safetensors", "--words-only"
    assert cli(*command).refuses("--force")
    done = run_nplm(
        *command, "--force", "--json", env={"PYTHONPROFILEIMPORTTIME": "1", **os.environ}
    )
    assert json.loads(done.stdout)["phrases"] == 2 and b"torch" not in done.stderr
    assert sys.platform == "win32" or Path("copy.words.safetensors").stat().st_mode & 0o077 == 0


def test_a_small_text_has_nothing_to_fit(tiny, corpus, cli):
    assert not words_path(tiny.path).exists()
    assert cli("train", corpus, "--out", tiny.path, "--words-only").refuses("too small")


def test_training_fits_words_and_a_little_more_keeps_them(text, cli):
    shape = "--order", 3, "--embedding", 8, "--hidden", 8, "--min-count", 100, "--batch", 1024
    assert cli("train", text, "--out", "a.safetensors", "--epochs", 1, *shape).status == 0
    assert (
        cli("neighbors", "fridge", "--model", "a.safetensors", "--json").json["source"]
        == "contexts"
    )
    Path("more.txt").write_text(text.read_text("utf-8")[:5000], encoding="utf-8")
    further = "--init", "a.safetensors", "--epochs", 1
    assert cli("train", "more.txt", "--out", "b.safetensors", *further).status == 0
    assert nplm_tui.load("b.safetensors").neighbors("fridge").source == "contexts"

    # A fitted word that the next text uses often gets a token, and the rest stay.
    Path("more.txt").write_text(text.read_text("utf-8")[:5000] + " fridge" * 100, encoding="utf-8")
    assert cli("train", "more.txt", "--out", "c.safetensors", *further).status == 0
    before, after = (
        read_words(Path(f"{n}.words.safetensors"), nplm_tui.load(f"{n}.safetensors").stored)
        for n in "ac"
    )
    assert set(before.spellings) - set(after.spellings) == {"fridge"}
    assert nplm_tui.load("c.safetensors").neighbors("fridge").source == "token"


def test_fitted_vectors_vary_as_the_true_ones_do_however_little_is_predictable():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(5000, 12))
    true = features[:, :4] * [3, 1, 0.3, 0.1] + rng.normal(size=(5000, 4))
    learned = word_fitting._learn(features, true)
    fitted = learned.mean + learned.deviation * learned.standard(features)
    assert np.cov(fitted.T) == pytest.approx(np.cov(true.T), abs=0.1)


def test_two_bits_keep_a_vectors_direction():
    vectors = np.random.default_rng(0).normal(size=(200, 101))
    error = unpack(pack(vectors), 101) - vectors
    assert (error**2).mean() == pytest.approx(0.1175, abs=0.005)  # the least that two bits allow


def test_counts_and_windows_do_not_depend_on_where_blocks_end(monkeypatch, tmp_path):
    monkeypatch.setattr(word_stream, "BLOCK", 7)
    words = random.Random(0).choices("abc", k=200)
    stream = word_stream.WordStream([" ".join(words) + "\n", "d e, f\fg\n"], tmp_path)
    pairs, counts = stream.count_pairs(np.isin(stream.spellings, [*"abc"]))
    places, recounted = stream.uses_of_pairs(pairs, np.ones(len(pairs)))
    named = [tuple(stream.spellings[each] for each in pair) for pair in pairs]
    assert dict(zip(named, counts, strict=True)) == Counter(pairwise(words))
    assert [*map(len, places)] == [*recounted] == [*counts]

    (at,), _ = stream.uses_of_words(np.array([stream.spellings.index("e")]), np.ones(1))
    sides = ["".join(stream.spellings[each] for each in side) for side in stream.around(at, 1)[0]]
    assert sides == ["d" + "\n" * 5, ",f" + "\n" * 4]
