from pathlib import Path

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

import nplm_tui
from nplm_tui.core.predict.ending import ENDLESS, Ending, StoppingRule, is_abbreviation, up_to
from nplm_tui.errors import SettingError
from tests.support import story


def is_title(word):
    return word in ("Rev", "vol")


def kept(text, before="", **ending):
    """How much of a text is written. Tokens are its words and its runs of marks."""
    rule, written = StoppingRule(Ending(**ending), before, False, is_title), ""
    for token in regex.findall(r"\n| ?\p{Han}| ?\w+| ?[^\w\s]+", text):
        if rule.is_complete or not rule.accept(token, written.count('"') % 2 == 1):
            break
        written += token
    return written


@pytest.mark.parametrize(
    "sentence",
    [
        "It rained.",
        "Is it so?!",
        "So do I.",
        "Mr. Hill met Dr. Lee and J. Smith in the U.S. Senate.",
        "It was founded by Rev. Hill.",
        "See vol. 2 of it.",
        "It has 3.5 kinds, e.g. Brie.",
        '"Stop!" said the king.',
        'He said, "Stop. Go home."',
        "It was late (very late).",
    ],
)
def test_a_sentence_ends_where_a_reader_would_end_it(sentence):
    assert kept(sentence + " Then more.", sentences=1) == sentence


def test_sentences_without_capitals_or_spaces_end_too():
    assert kept("it rained . we left . so", sentences=2) == "it rained . we left ."
    assert kept("下雨了。我走了。", sentences=1) == "下雨了。"


def test_the_prompts_own_full_stop_is_not_counted_and_its_title_is_no_sentence():
    assert kept(" We left. So", before="It rained.", sentences=1) == " We left."
    assert kept(". Hill left. So", before="Then Mr", sentences=1) == ". Hill left."


def test_a_line_counts_as_one_sentence_with_a_full_stop_or_without():
    assert kept("emma\nolivia.\nava\nmia\n", sentences=3) == "emma\nolivia.\nava"


def test_the_default_is_a_few_whole_sentences():
    short, long = " We went home.", " We went home" + " and slept" * 6 + "."
    assert kept(long * 9) == long * 2
    assert kept(short * 30) == short * 6


def test_a_text_with_no_full_stop_still_ends():
    assert len(kept(" la" * 1000).split()) < ENDLESS
    assert len(kept("人" * 1000)) == ENDLESS


def test_the_first_limit_reached_ends_it():
    text = "One two. Three four. Five."
    assert kept(text, tokens=4, sentences=2) == "One two. Three"
    assert kept(text, tokens=40, sentences=1) == "One two."
    assert kept(text, tokens=0) == kept(text, sentences=0) == ""


@given(st.lists(st.text("ab ", max_size=3)), st.text("ab ", min_size=1, max_size=4))
def test_a_stop_is_found_however_the_text_is_cut_up(pieces, stop):
    assert "".join(up_to((stop,), pieces)) == "".join(pieces).partition(stop)[0]


@pytest.mark.parametrize("ending", [{"tokens": -1}, {"sentences": 1.5}, {"stop": ("",)}])
def test_an_ending_that_could_never_come_is_refused(tiny, ending):
    with pytest.raises(SettingError, match=next(iter(ending))):
        tiny.generate(**ending)


@pytest.fixture(scope="module")
def titled(tmp_path_factory):
    """In its text Rev and vol always have a full stop, as Rome has, and Tom seldom has."""
    line = "The king met Rev. Hill in vol. 2 with Tom. Then Tom and Tom saw Tom in Rome."
    text = tmp_path_factory.mktemp("titles") / "titles.txt"
    text.write_text("\n".join([*story(30), *[line] * 200]), "utf-8")
    return nplm_tui.train(
        text, out=text.with_name("model"), order=4, embedding=16, hidden=24, batch=256, epochs=6
    )


def test_the_counts_or_else_the_network_say_what_is_an_abbreviation(titled):
    words = ["Rev", "vol", "Tom", "Rome", "Unmet"]
    assert [word for word in words if is_abbreviation(titled.predictor, word)] == ["Rev", "vol"]
    Path("alone").write_bytes(titled.path.read_bytes())
    without_counts = nplm_tui.load("alone").predictor
    assert is_abbreviation(without_counts, "Rev") and not is_abbreviation(without_counts, "Tom")


def test_writing_goes_on_past_abbreviations(titled):
    text = titled.generate("The king met", sentences=1, preset="greedy").text
    assert text == " Rev. Hill in vol. 2 with Tom."
