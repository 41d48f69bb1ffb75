"""Models with a token for each character, and models of lists."""

import math
import random
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nplm_tui
from nplm_tui.core.text.tokenizer import UNKNOWN, normalize
from nplm_tui.errors import MissingPartError, QueryError, UnknownWordError
from tests.support import TINY, story

VOWELS, CONSONANTS = "aeiou", "bdklmnrst"


def invented_names(count, seed=0):
    rng = random.Random(seed)

    def name():
        return "".join(
            rng.choice(CONSONANTS) + rng.choice(VOWELS) for _ in range(rng.randint(2, 3))
        )

    return [rng.choice(["", "", "", "st. "]) + name() for _ in range(count)]


NAMES = invented_names(2000)


@pytest.fixture(scope="module")
def names(tmp_path_factory):
    path = tmp_path_factory.mktemp("list") / "list.txt"
    path.write_text("\n".join(NAMES))
    return nplm_tui.train(
        path, order=6, embedding=8, hidden=32, batch=256, epochs=4, out=path.with_name("names")
    )


def train(cli, lines, *options):
    Path("text.txt").write_text("\n".join(lines), encoding="utf-8")
    outcome = cli("train", "text.txt", "--out", "m", "--epochs", 0.5, *TINY, *options)
    assert outcome.status == 0, outcome.err
    return nplm_tui.load("m"), outcome.err


def test_a_list_gets_letters_and_is_told_so(cli):
    model, said = train(cli, NAMES[:500])
    assert "list of short items" in said and "--no-letters" in said
    assert model.info().letters and model.kind.is_list and not model.network.shape.memory_length
    assert model.tokenizer.terms == sorted(set("".join(NAMES)))


@pytest.mark.parametrize(
    ("lines", "options", "unit", "is_list"),
    [
        (NAMES[:500], ["--no-letters"], "word", True),
        (NAMES[:500] * 3, ["--whole-words"], "word", True),
        (story(20), ["--letters"], "letter", False),
        (["猫在花园里睡觉。", "狗在河边跑。"] * 100, [], "letter", False),
        (["the cat is in the garden", "and the dog is in the barn"] * 50, [], "word", False),
    ],
)
def test_letters_are_not_forced_on_anything_else(cli, lines, options, unit, is_list):
    model, said = train(cli, lines, *options)
    assert (model.kind.unit, model.kind.is_list) == (unit, is_list)
    assert "list of short items" not in said


def test_letters_and_whole_words_are_refused_together(cli, corpus):
    outcome = cli("train", corpus, "--out", "m", "--letters", "--whole-words")
    assert outcome.refuses("--letters", "--whole-words")


@given(st.text(VOWELS + CONSONANTS + "  ."))
def test_every_reader_gives_the_same_letters(names, text):
    tokens, plain = names.tokenizer.encode(text), normalize(text)
    assert len(tokens) == len(plain) and names.tokenizer.decode(tokens) == plain
    assert [token for span in names.reader.spans(text) for token in span.tokens] == tokens
    typed = plain + " " * (bool(plain) and text.endswith(" "))
    assert names.tokenizer.decode(names.reader.read(text, typing=True).tokens) == typed


def test_another_case_is_read_and_another_letter_is_unknown(names):
    assert names.tokenizer.encode("Bo") == names.tokenizer.encode("bo")
    assert names.tokenizer.encode("béb")[1] == UNKNOWN
    assert names.score_lines(["béb ñ"]).unknown == 2
    with pytest.raises(UnknownWordError, match=r'"é"\.$'):
        names.predict("b", words=["aéb"])


def test_a_lines_score_is_that_of_its_letters_and_its_end(names):
    Path("one.txt").write_text("st. kima")
    chain = names.predict("", words=["st. kima"]).words[0].probability
    end = names.predict("st. kima", words=["¶"]).words[0].probability
    total, [line] = names.score("one.txt"), names.score_lines(["st. kima"]).lines
    assert total.tokens == line.tokens == 9
    assert line.bits == pytest.approx(9 * math.log2(total.perplexity))
    assert line.bits == pytest.approx(-math.log2(chain * end), abs=0.01)


def test_vowels_are_each_others_neighbours(names):
    for vowel in VOWELS:
        assert {each.word for each in names.neighbors(vowel, 4).neighbors} | {vowel} == {*VOWELS}
    assert {place.word for place in names.map("a").places} == {*VOWELS, *CONSONANTS}
    with pytest.raises(QueryError, match="each letter"):
        names.neighbors("kima")


def test_the_other_questions_have_answers(names):
    assert names.predict("ka ki").candidates and names.predict("k").candidates[0].token in VOWELS
    assert names.predict("st.").candidates[0].token == "(space)"
    assert names.explain("st.", "(space)").token == "(space)"
    assert names.counts("ki", "m").orders[2].count == "\n".join(NAMES).count("kim")
    assert names.teach("ki", "a")[0].predict("ki", words="a").words[0].probability > (
        names.predict("ki", words="a").words[0].probability
    )
    assert names.company("a").candidates and names.senses("a") and names.guess("kim").stand_ins
    assert names.two_uses("kim", "bam").word == "m"


def test_samples_are_whole_items_marked_new_or_seen(names):
    samples = names.generate(samples=100, seed=0).samples
    assert {each.seen for each in samples} == {True, False}
    assert any(each.text.startswith("st. ") for each in samples)
    for each in samples:
        assert "\n" not in each.text and each.seen == (each.text in NAMES)
    for each in names.generate("kima", samples=20, seed=0).samples:
        assert "\n" not in each.text and each.seen == ("kima" + each.text in NAMES)


def test_an_items_chance_includes_its_end(names):
    [sample] = names.generate(seed=3, preset="raw").samples
    assert sample.bits == pytest.approx(names.score_lines([sample.text]).lines[0].bits, abs=0.02)


def test_new_leaves_out_what_was_seen_and_each_seed_replays(names, cli):
    result = cli("generate", "--model", names.path, "--samples", 70, "--new", "--json").json
    assert len(result["samples"]) == 70
    assert not {each["text"] for each in result["samples"]} & set(NAMES)
    last = result["samples"][-1]
    assert names.generate(seed=last["seed"]).text == last["text"]
    with pytest.raises(QueryError, match="lines of its training text"):
        names.generate(NAMES[0], new=True, tokens=0)


def test_without_its_counts_a_model_does_not_know_what_it_has_seen(names, tiny):
    Path("alone").write_bytes(names.path.read_bytes())
    for model in (nplm_tui.load("alone"), tiny):
        assert model.generate().samples[0].seen is None
        with pytest.raises(MissingPartError):
            model.generate(new=True)


def test_opening_examples_are_ones_that_the_model_can_answer(names, tiny, bare):
    for model in (names, tiny, bare):
        examples = model.examples
        assert examples.text != examples.second_text
        assert model.predict(examples.text, words=examples.next_word).words[0].rank <= 50
        assert len(model.map(", ".join(examples.words)).places) == len(examples.words) > 5
        assert model.neighbors(examples.word).source == "token"


def test_a_new_letter_joins_a_model_that_goes_on(names):
    more = [name.replace("k", "ç").title() for name in invented_names(300, seed=1)]
    Path("more.txt").write_text("\n".join(more), "utf-8")
    model = nplm_tui.train("more.txt", init=names.path, epochs=1)
    assert set(model.tokenizer.terms) - set(names.tokenizer.terms) == {"ç", "Ç"}
    assert model.generate(NAMES[0], tokens=0).samples[0].seen
    assert model.generate(more[0], tokens=0).samples[0].seen
