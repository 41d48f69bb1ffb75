import gc
import math
import pickle
import shutil
import unicodedata
import weakref
from pathlib import Path

import numpy as np
import pytest

import nplm_tui
from nplm_tui.core.predict.scoring import SurpriseMeter
from nplm_tui.errors import MissingPartError, QueryError, SettingError, UnknownWordError


def near(model, query, top=10):
    return [each.word for each in model.neighbors(query, top).neighbors]


def chance(model, text, word, **settings):
    return model.predict(text, 0, [word], **settings).words[0].probability


@pytest.mark.parametrize(
    ("text", "variants"),
    [
        ("", ["   ", "the cat is\n", "\u200b"]),
        (
            "the cat is",
            ["the cat is ", " the  cat\u00a0is", "the c\u200bat is", "Earlier.\r\nthe cat is"],
        ),
        ("I don't", ["I don’t"]),
        ("in the café", [unicodedata.normalize("NFD", "in the café")]),
    ],
)
def test_the_same_text_typed_differently_gives_the_same_bars(tiny, text, variants):
    assert all(tiny.predict(variant) == tiny.predict(text) for variant in variants)


@pytest.mark.parametrize(
    "settings",
    [{}, {"temperature": 0}, {"top_k": 3}, {"preset": "prose", "mix": 0.4}, {"temperature": 5}],
)
def test_the_bars_and_all_others_sum_to_one(tiny, settings):
    result = tiny.predict("café 人生 🙂 \x1b[2J \ud800 the", **settings)
    assert sum(each.probability for each in result.candidates) + result.other == pytest.approx(1)


def test_a_phrase_follows_the_chain_rule(tiny):
    expected = chance(tiny, "I am a", "king") * chance(tiny, "I am a king", "blorping")
    assert chance(tiny, "I am a", "king blorping") == pytest.approx(expected, rel=1e-4, abs=0)
    assert chance(tiny, "I am a", "🙂") > 0


def test_a_rank_does_not_depend_on_the_settings(tiny):
    ranks = {
        tiny.predict("the cat", 0, ["goat hen"], **each).words[0].rank
        for each in ({}, {"top_k": 3}, {"temperature": 0})
    }
    assert len(ranks) == 1 and ranks.pop() > 3


def test_the_likeliest_word_has_rank_one(tiny):
    best = [each.token for each in tiny.predict("The cat is", 2).candidates]
    assert [each.rank for each in tiny.predict("The cat is", words=best).words] == [1, 2]


def test_asking_for_a_bar_by_its_label_gives_that_bar(tiny):
    for candidate in tiny.predict("The cat is by the river", 8).candidates:
        if "…" not in candidate.token:
            assert chance(tiny, "The cat is by the river", candidate.token) == candidate.probability


def test_an_opening_quote_waits_for_a_word(tiny):
    assert tiny.generate('The cat is walking. "', 2, temperature=0).text == "I am"


def test_hot_text_has_no_debris(tiny):
    text = tiny.generate("café 人生 🙂", 3000, seed=0, temperature=5).text
    assert all(character == "\n" or character.isprintable() for character in text)
    assert not set(text) & {"\ufffd", "▁"}


def test_seeds_replay(tiny):
    first = tiny.generate("The cat")
    assert tiny.generate("The cat", seed=first.seed) == first
    assert tiny.generate(seed=0) == tiny.generate(seed=0) != tiny.generate(seed=1)
    assert tiny.generate(seed=0).seed == 0


def test_greedy_generation_stops(tiny):
    assert 0 < len(tiny.generate("of the", temperature=0).text.split()) <= 160


@pytest.mark.parametrize("mix", [0, 0.3, 1])
def test_score_surprise_and_predict_agree(tiny, mix):
    words = ["The", "cat", "is", "walking", "¶"]
    Path("text.txt").write_text("The cat is walking\n")
    bits = -sum(
        math.log2(chance(tiny, " ".join(words[:i]), word, mix=mix)) for i, word in enumerate(words)
    )
    score = tiny.score("text.txt", mix=mix)
    assert (score.paragraphs, score.tokens, score.bytes) == (1, 5, 19)
    assert score.bits_per_byte == pytest.approx(bits / 19, rel=0.01)  # the bars are masked
    surprise = SurpriseMeter(tiny.predictor).measure(
        list(tiny.reader.spans("The cat is walking\n")), mix
    )
    assert surprise.perplexity == pytest.approx(score.perplexity, rel=1e-4)


def test_comparing_contexts(tiny):
    result = tiny.compare("The cat is", "The cat is walking in the")
    assert result.losses[0].token.endswith("ing") and result.gains[0].second > result.gains[0].first


@pytest.mark.parametrize(
    ("typed", "used"), [("the", "the"), ("The", "The"), ("THE", "the"), (" the ", "the")]
)
def test_case_variants(tiny, typed, used):
    assert tiny.neighbors(typed).query == used
    assert "the" not in [word.lower() for word in near(tiny, typed, 500)]
    assert [word.lower() for word in near(tiny, "cat", 500)].count("the") == 1


def test_a_typo_gets_a_suggestion(tiny):
    with pytest.raises(UnknownWordError, match=r"Did you mean human\?"):
        tiny.neighbors("humman")


@pytest.mark.parametrize("query", ["river goat", "well-river"])
def test_phrases_and_compounds_are_composed(tiny, query):
    result = tiny.neighbors(query, 20)
    assert len(result.composed_from) > 1 and len(result.neighbors) == 20
    assert all(each.word not in result.composed_from for each in result.neighbors)


@pytest.mark.parametrize(
    "query", ["", "+", "cat -", "cat - cat", "king-man+woman", "...", "x" * 501]
)
def test_queries_with_no_answer(tiny, query):
    with pytest.raises(QueryError):
        tiny.neighbors(query)


def test_neighbours_analogies_and_the_map_agree_with_the_exported_vectors(tiny):
    tiny.export("word2vec", "vectors.txt")
    header, *rows = (
        line.split(" ") for line in Path("vectors.txt").read_text("utf-8").splitlines()
    )
    assert header == [str(len(rows)), str(len(rows[0]) - 1)]
    vectors = {word: np.array(numbers, float) for word, *numbers in rows}
    vectors = {word: vector / np.linalg.norm(vector) for word, vector in vectors.items()}
    assert list(vectors)[:2] == ["the", "is"]
    for query, total in [
        ("river", vectors["river"]),
        ("king - man + woman", vectors["king"] - vectors["man"] + vectors["woman"]),
    ]:
        cosines = {word: each @ total / np.linalg.norm(total) for word, each in vectors.items()}
        ranked = sorted(cosines, key=cosines.get, reverse=True)
        expected = [word for word in ranked if word.islower() and word not in query.split()]
        ours = [each for each in tiny.neighbors(query, 14).neighbors if each.source == "token"]
        plain = [each.word for each in ours if each.word.islower()]
        assert len(plain) > 5 and plain == expected[: len(plain)]
        assert all(each.cosine == pytest.approx(cosines[each.word], abs=1e-5) for each in ours)
    for place in [each for each in tiny.map("river").places[1:] if each.source == "token"]:
        assert place.cosine == pytest.approx(vectors["river"] @ vectors[place.word], abs=1e-5)
        assert place.cosine == pytest.approx(tiny.similarity("river", place.word), abs=1e-5)


def test_three_words_lie_flat_at_their_true_distances(tiny):
    result = tiny.map("cat, dog, river")
    cat, dog, _ = result.places
    assert result.variance == pytest.approx(1, abs=1e-5)
    assert math.hypot(cat.x - dog.x, cat.y - dog.y) == pytest.approx(
        math.sqrt(2 - 2 * dog.cosine), abs=1e-4
    )


def test_projector_files_have_the_same_rows(tiny):
    result = tiny.export("projector", "vectors.tsv")
    assert (
        len(np.loadtxt("vectors.tsv"))
        == len(Path(result.labels).read_text("utf-8").splitlines())
        == result.words
    )


@pytest.mark.parametrize("name", ["tiny", "bare"])
def test_the_npz_holds_the_papers_equation(name, request):
    model = request.getfixturevalue(name)
    model.export("npz", "weights.npz")
    w = np.load("weights.npz")
    x = np.concatenate([w["C"][w["tokens"].tolist().index(word)] for word in ("is", "cat", "The")])
    y = w["b"] + w["W"] @ x + w["U"] @ np.tanh(w["d"] + w["H"] @ x)
    assert all(
        y[each.id] == pytest.approx(each.logit, abs=1e-4)
        for each in model.predict("The cat is").candidates
    )


def test_the_npz_holds_the_memory_as_the_manual_describes_it(remembering):
    remembering.export("npz", "weights.npz")
    w, words = np.load("weights.npz"), ["Now", "the", "cat", "is", "by", "the", "dog"]
    latest_first = [w["tokens"].tolist().index(word) for word in reversed(words)]
    ages = [latest_first.index(token) for token in set(latest_first)]
    rows = w["C"][latest_first]
    x, s = rows[:3].ravel(), (w["memory_weights"][:, ages] @ rows[ages]).ravel()
    a = np.tanh(w["d"] + w["H"] @ x + w["H_memory"] @ s)
    y = w["b"] + w["W"] @ x + w["W_memory"] @ s + w["U"] @ a
    for each in remembering.predict(" ".join(words)).candidates:
        assert y[each.id] == pytest.approx(each.logit, abs=1e-4)


def test_counts_say_zero_only_when_they_are_complete(tiny, corpus, cli):
    orders = tiny.counts("The cat is", "walking").orders
    assert orders[2].count == corpus.read_text("utf-8").count("cat is walking")
    assert tiny.counts("cat cat", "cat").orders[2].context_count == 0
    shutil.copy(tiny.path, "pruned")
    assert (
        cli("train", corpus, "--out", "pruned", "--counts-only", "--most-counts", 100).status == 0
    )
    pruned = nplm_tui.load("pruned").counts("cat cat", "cat")
    assert pruned.min_count > 1 and pruned.orders[2].count is None


def test_a_bare_model_says_what_it_lacks(bare):
    with pytest.raises(MissingPartError, match="company head; train one with company=True"):
        bare.company("cat")
    with pytest.raises(MissingPartError, match="no n-gram counts"):
        bare.predict("cat", mix=0.5)


def test_teaching_makes_a_new_model_and_leaves_the_file(tiny):
    stored = tiny.path.read_bytes()
    taught, _ = tiny.teach("The cat is", "king")
    assert chance(taught, "The cat is", "king") > 2 * chance(tiny, "The cat is", "king")
    with pytest.raises(QueryError, match="own file"):
        taught.save(tiny.path, force=True)
    assert tiny.path.read_bytes() == stored


@pytest.mark.parametrize("name", ["tiny", "remembering", "bare"])
def test_a_taught_model_that_is_saved_is_the_model_that_was_taught(name, request):
    model = request.getfixturevalue(name)
    for path in ("once", "twice"):
        taught, _ = model.teach("The cat is", "king")
        taught.save(path)
        model = nplm_tui.load(path)
        np.testing.assert_equal(model.network.weights, taught.network.weights)
        assert model.predict("The dog is") == taught.predict("The dog is")


def test_a_copy_of_a_model_that_was_not_taught_is_no_larger(tiny):
    tiny.save("copy")
    assert Path("copy").stat().st_size == tiny.path.stat().st_size


def test_a_model_and_its_results_survive_pickling_for_a_process_pool(remembering):
    def answers(model):
        return [
            model.predict("The cat is", mix=0.5),
            model.compare("The cat", "The dog"),
            model.generate("The", seed=1),
            model.score_lines(["The cat is walking."]),
            model.neighbors("cat"),
            model.company("cat").candidates,
            model.explain("The cat is"),
            model.counts("The cat is"),
            model.info(),
        ]

    for model in (remembering, remembering.teach("The cat is", "king")[0]):
        expected = answers(model)
        assert answers(pickle.loads(pickle.dumps(model))) == expected
        assert pickle.loads(pickle.dumps(expected)) == expected
    company, method = pickle.loads(pickle.dumps([remembering.company("cat"), remembering.predict]))
    assert company.word == "cat" and method("The") == remembering.predict("The")


def test_a_model_that_is_dropped_is_freed_at_once(tiny):
    model = nplm_tui.load(tiny.path)
    taught, _ = model.teach("The cat is", "king")
    assert taught.examples and taught.generate(mix=0.5) and taught.neighbors("cat")
    parts = [*map(weakref.ref, (model.network, model.tokenizer, taught.network, taught.vectors))]
    gc.disable()
    try:
        del model, taught
        assert not any(part() for part in parts)
    finally:
        gc.enable()


def test_a_guess_is_the_probability_weighted_sum_of_vectors(tiny):
    result = tiny.guess("The cat is walking in the blorp")
    p = tiny.predict("The cat is walking in the").distribution.probabilities[tiny.lexicon.tokens]
    expected = p @ tiny.vectors.space[tiny.lexicon.tokens]
    best = tiny.vectors.embed(result.neighbors[0].word).vector
    assert result.word == "blorp"
    assert result.neighbors[0].cosine == pytest.approx(
        best @ expected / np.linalg.norm(expected), abs=1e-4
    )


def test_tidy_comes_before_the_other_filters(tiny):
    text = "Now the cat is running. " + "The dog. " * 5 + "Now the cat"
    raw = {each.token: each.probability for each in tiny.predict(text, 200).candidates}
    listed = tiny.predict(text, 200, tidy=True, top_k=5).candidates
    kept = {each.token: each.probability for each in listed if not each.removed}
    assert (listed[0].token, listed[0].removed_by, len(kept)) == ("is", "tidy", 5)
    total = sum(raw[token] for token in kept)
    assert kept == pytest.approx({token: raw[token] / total for token in kept}, rel=1e-4)


@pytest.mark.parametrize(
    ("method", "arguments"),
    [("map", ["cat"]), ("two_uses", ["a cat", "the cat"]), ("guess", ["the snarfle"])],
)
def test_a_negative_top_is_refused(tiny, method, arguments):
    with pytest.raises(SettingError, match="top must be"):
        getattr(tiny, method)(*arguments, top=-1)
