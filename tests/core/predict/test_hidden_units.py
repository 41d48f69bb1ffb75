from dataclasses import replace

import numpy as np
import pytest

from nplm_tui.core.network.explanation import forward_pass
from nplm_tui.core.predict.hidden_units import (
    SampledText,
    find_triggers,
    inspect_units,
    most_active,
    sample_more,
)
from nplm_tui.core.predict.sampling import RAW
from nplm_tui.core.text.context import Context


@pytest.fixture(params=["remembering", "bare"])
def model(request):
    return request.getfixturevalue(request.param)


def test_a_switched_unit_gives_the_bars_of_a_network_in_which_it_is_held(model):
    context = model.reader.read("The cat is")
    forward = forward_pass(model.network, model.predictor.history(context))
    numbers = [int(forward.hidden.argmax()), int(forward.hidden.argmin())]
    on, off = inspect_units(model.predictor, context, forward, numbers)
    assert off.is_off and not on.is_off
    for unit, switched, bias in ((on, on.off, -1e4), (off, off.on, 1e4)):
        d = model.network.d.copy()
        d[unit.number] = bias
        held = replace(model.predictor, network=replace(model.network, d=d))
        expected = held.distribution(context, RAW).probabilities
        assert switched.probabilities == pytest.approx(expected, abs=1e-5)
        likely = unit.on.top(100)
        best = max(unit.on.probabilities[likely] / unit.off.probabilities[likely])
        factors = [each.first / each.second for each in unit.favoured]
        assert factors[0] == pytest.approx(best) and min(factors) > 1


def test_triggers_are_what_a_search_one_context_at_a_time_finds(model):
    text = sample_more(model.predictor, SampledText())
    contexts = [Context(tuple(row[:end])) for row in text.tokens.tolist() for end in range(1, 33)]
    histories = np.array([*map(model.predictor.history, contexts)])
    hidden = model.network.forward(model.network.x(histories)).a
    number = int((hidden > 0).sum(axis=0).argmax())
    found = find_triggers(model.network, text, number, 5)
    assert (found.searched, found.times_on) == (len(contexts), (hidden[:, number] > 0).sum())
    assert found.strongest[0].activation == pytest.approx(hidden[:, number].max(), abs=1e-5)
    for each in found.strongest:
        actual = forward_pass(model.network, model.predictor.history(each.context)).hidden[number]
        assert each.activation == pytest.approx(actual, abs=1e-5) and actual > 0
    assert len({each.context.tokens[-2:] for each in found.strongest}) == len(found.strongest)


def test_the_model_always_writes_the_same_and_each_part_is_new(tiny):
    first = sample_more(tiny.predictor, SampledText())
    assert np.array_equal(first.tokens, sample_more(tiny.predictor, SampledText()).tokens)
    earlier, later = np.split(sample_more(tiny.predictor, first).tokens, 2)
    assert np.array_equal(earlier, first.tokens) and not np.array_equal(earlier, later)


def test_every_unit_that_is_on_is_listed_and_a_few_always_are():
    hidden = np.array([-0.9, 0.2, -0.1, 0.8, 0.5])
    assert most_active(hidden, 2) == [3, 4, 1]
    assert most_active(hidden, 4) == [3, 4, 1, 2]


def test_two_uses_name_the_words_that_differ(tiny):
    sentences = "The cat is", "Now the hen is"
    assert tiny.two_uses("The cat", "The cat").uses[0].favoured == []
    for use, order in zip(tiny.two_uses(*sentences).uses, (1, -1), strict=True):
        shift = use.favoured[0]
        here, there = (tiny.predict(text, 0, shift.token).words[0] for text in sentences[::order])
        assert (shift.first, shift.second) == pytest.approx((here.probability, there.probability))
        assert shift.first > shift.second
