import math

import pytest

from nplm_tui.core.predict.generation import BATCH, TextGenerator, seeds_from
from nplm_tui.core.predict.sampling import PRESETS
from nplm_tui.errors import SettingError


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
    samples = tiny.generate("The cat is", seed=1, samples=4).samples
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
