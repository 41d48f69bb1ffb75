import math
from itertools import product

import numpy as np
import pytest

from nplm_tui.core.predict.generation import BATCH, TextGenerator, seeds_from
from nplm_tui.core.predict.sampling import PRESETS
from nplm_tui.core.text import seen
from nplm_tui.core.text.tokenizer import PARAGRAPH, LetterTokenizer
from nplm_tui.errors import QueryError, SettingError
from nplm_tui.files.model_file import StoredModel
from nplm_tui.language_model import unsaved_model
from tests.support import SHAPES, random_network


@pytest.mark.parametrize("preset", ["readable", "raw"])
def test_each_sample_replays_alone_from_its_seed(tiny, preset):
    result = tiny.generate("The cat", seed=3, samples=8, preset=preset)
    assert (result.text, result.seed) == (result.samples[0].text, 3)
    assert len({sample.text for sample in result.samples}) == 8
    for sample in result.samples:
        assert tiny.generate("The cat", seed=sample.seed, preset=preset).text == sample.text
        assert "".join(tiny.stream("The cat", seed=sample.seed, preset=preset)) == sample.text
        assert sample.seen is None


def test_more_samples_than_a_batch_have_seeds_of_their_own(tiny):
    shares = []
    samples = tiny.generate("", 2, 0, samples=BATCH + 3, progress=shares.append).samples
    assert [sample.seed for sample in samples[:5]] == seeds_from(0, 5)
    assert len({sample.seed for sample in samples}) == BATCH + 3
    assert samples[-1].text == tiny.generate("", 2, samples[-1].seed).text
    assert shares == sorted(shares) and shares[-1] == 1


def test_each_token_is_drawn_from_the_bars_for_the_text_so_far(tiny):
    texts, chances = ["The cat is"] * 4, [1.0] * 4
    generator = TextGenerator(tiny.predictor, tiny.reader.read("The cat is"), PRESETS["readable"])
    for step in generator.steps(seeds_from(1, 4)):
        for place, each in enumerate(step):
            if each:
                bars = tiny.predict(texts[place], preset="readable").distribution.probabilities
                assert each.probability == pytest.approx(bars[each.token], rel=1e-4)
                texts[place] += each.text
                chances[place] *= each.probability
    samples = tiny.generate("The cat is", seed=1, samples=4, preset="readable").samples
    assert ["The cat is" + sample.text for sample in samples] == texts
    assert [sample.bits for sample in samples] == pytest.approx([-math.log2(p) for p in chances])
    assert [sample.probability for sample in samples] == pytest.approx(chances, abs=0, rel=1e-6)


def test_an_option_changes_one_setting_of_the_default(tiny):
    def text(**settings):
        return tiny.generate("The", 80, 0, temperature=3, **settings).text

    assert text() == text(preset="readable") != text(preset="raw")


def test_it_stops_just_before_a_stop_that_spans_tokens(tiny):
    whole = tiny.generate("The cat", 100, 0).text
    stop = whole[40:52]
    assert tiny.generate("The cat", 100, 0, stop=stop).text == whole.partition(stop)[0]
    assert "".join(tiny.stream("The cat", 100, 0, stop=[stop, "§"])) == whole.partition(stop)[0]


def test_a_prompt_that_ends_in_a_space_gets_no_second_one(tiny):
    assert tiny.generate("The cat ", seed=0).text == tiny.generate("The cat", seed=0).text[1:]


@pytest.mark.parametrize("bad", [{"samples": 0}, {"samples": 10**9}, {"seed": -1}, {"seed": 0.5}])
def test_a_bad_request_is_refused(tiny, bad):
    with pytest.raises(SettingError, match=next(iter(bad))):
        tiny.generate("The", **bad)


def test_the_line_falls_after_the_last_token_that_can_be_drawn(tiny):
    raw, cut = tiny.predict("The cat is", 10), tiny.predict("The cat is", 10, top_k=3)
    assert (raw.line, cut.line, cut.kept) == (None, 3, 3)
    assert [c.unfiltered for c in cut.candidates] == [c.probability for c in raw.candidates]
    assert cut.kept_share == pytest.approx(sum(c.probability for c in raw.candidates[:3]))
    assert tiny.predict("The cat is", 2, top_k=3).line is None


def list_model(lines):
    """It writes lines of a and b at random, and counts these as its training text."""
    tokenizer = LetterTokenizer("ab")
    network = random_network(SHAPES[0], len(tokenizer))
    stream = np.array([token for line in lines for token in (*tokenizer.encode(line), PARAGRAPH)])
    stored = StoredModel(network, tokenizer, np.ones(len(tokenizer), int), {"is_list": True})
    return unsaved_model(stored, None, seen.hashes_of(stream), None)


def test_the_probability_of_an_item_includes_its_end():
    model = list_model(["a"])
    for sample in model.generate(seed=0, samples=5, preset="raw").samples:
        expected = math.prod(
            model.predict(sample.text[:place], words=letter).words[0].probability
            for place, letter in enumerate(sample.text.replace("\n", "¶") + "¶")
        )
        assert sample.probability == pytest.approx(expected, rel=1e-4)


SHORT_LINES = ["".join(each) for length in range(3) for each in product("ab", repeat=length)]


@pytest.mark.parametrize("start", ["", "a"])
def test_many_new_lines_come_in_one_sample_though_most_lines_were_seen(start):
    model = list_model(SHORT_LINES)
    assert model.generate(start, seed=0, sentences=30).samples[0].seen
    for sample in model.generate(start, seed=0, sentences=30, samples=3, new=True).samples:
        lines = (start + sample.text).split("\n")
        assert len(lines) == 30 and not set(lines) & set(SHORT_LINES) and sample.seen is False
        again = model.generate(start, seed=sample.seed, sentences=30, new=True)
        assert again.text == sample.text


def test_new_lines_fill_a_number_of_tokens():
    text = list_model(SHORT_LINES).generate(tokens=200, seed=0, new=True).text
    assert len(text) == 200 and min(map(len, text.split("\n")[:-1])) > 2


def test_the_search_for_a_later_line_gives_up(monkeypatch):
    monkeypatch.setattr("nplm_tui.core.predict.generation.MIN_DRAWS", 2)
    with pytest.raises(QueryError, match="lines of its training text"):
        list_model(SHORT_LINES).generate(seed=0, sentences=1000, new=True)
