import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nplm_tui.core.predict.distribution import distribution, entropy_bits
from nplm_tui.core.predict.sampling import SETTINGS, Sampling
from nplm_tui.core.predict.softmax_steps import Scores, softmax_steps
from nplm_tui.errors import QueryError, SettingError

SCORES = np.array([2.0, 1.0, 0.0])


def probabilities(**settings):
    return distribution(SCORES, Sampling(**settings)).probabilities


def steps(text, pushes=None, stretch=1, temperature=1):
    scores = Scores.typed(text)
    return softmax_steps(scores, range(len(scores.values)), temperature, pushes or {}, stretch)


def test_the_worked_example():
    assert probabilities() == pytest.approx([0.665, 0.245, 0.090], abs=5e-4)
    assert math.exp(steps("2 1 0").log_Z) == pytest.approx(11.107, abs=5e-4)


@pytest.mark.parametrize(("top_p", "kept"), [(0.49, 2), (0.5, 2), (0.51, 3)])
def test_top_p_stops_as_soon_as_it_has_enough(top_p, kept):
    assert len(distribution(np.zeros(4), Sampling(top_p=top_p)).kept) == kept


def test_temperature_comes_before_top_p():
    assert probabilities(temperature=0.5, top_p=0.8).tolist() == [1, 0, 0]
    assert np.count_nonzero(probabilities(top_p=0.8)) == 2


@pytest.mark.parametrize("temperature", [0, 1e-4, 1e-30, 1e-320])
def test_cold_is_argmax(temperature):
    assert probabilities(temperature=temperature).tolist() == [1, 0, 0]
    assert steps("2 1 0", temperature=temperature).rows[0].probability == 1


def test_hot_is_uniform():
    assert probabilities(temperature=1e6) == pytest.approx([1 / 3] * 3, abs=1e-5)
    assert entropy_bits(probabilities(temperature=1e6)) == pytest.approx(math.log2(3))


def test_each_filter():
    two = [math.e / (1 + math.e), 1 / (1 + math.e), 0]
    assert probabilities(top_k=2) == pytest.approx(two)
    assert probabilities(min_p=0.2) == pytest.approx(two)
    assert probabilities(top_k=99) == pytest.approx(probabilities())


@pytest.mark.parametrize(
    ("settings", "filters"),
    [
        ({"top_k": 2, "min_p": 0.01}, [None, None, "top-k"]),
        ({"top_k": 2, "min_p": 0.5}, [None, "min-p", "top-k"]),
        ({"top_k": 2, "min_p": 0.2, "top_p": 0.5}, [None, "top-p", "top-k"]),
        ({"temperature": 0, "top_k": 1}, [None, None, None]),
    ],
)
def test_a_removed_token_names_the_first_filter_that_cut_it(settings, filters):
    assert distribution(SCORES, Sampling(**settings)).removed_by(np.arange(3)) == filters


@pytest.mark.parametrize("temperature", [0.4, 1, 3])
def test_min_p_is_measured_after_the_temperature(temperature):
    scores = np.linspace(0, 10, 200)
    p = np.exp(scores / temperature)
    kept = distribution(scores, Sampling(temperature, min_p=0.1)).kept
    assert kept.tolist() == np.flatnonzero(p >= 0.1 * p.max()).tolist()


def test_top_p_is_measured_on_what_top_k_left():
    assert np.count_nonzero(probabilities(top_p=0.7)) == 2  # the best has 66.5%
    assert np.count_nonzero(probabilities(top_k=2, top_p=0.7)) == 1  # and now 73.1%


@pytest.mark.parametrize("setting", SETTINGS.values(), ids=SETTINGS)
def test_every_stop_is_allowed_and_reads_back_as_it_is_shown(setting):
    for stop in setting.stops:
        Sampling(**{setting.name: stop})
        assert setting.parse(setting.show(stop)) == stop
    assert setting.step(setting.stops[0], 1) == setting.stops[1]


@pytest.mark.parametrize("typed", ["", "x", "-1", "1.5", "nan", "inf", "9" * 400])
def test_a_typed_value_is_checked(typed):
    with pytest.raises(SettingError, match="top-k must be a whole number of 0 or more"):
        SETTINGS["top_k"].parse(typed)


def test_a_barred_token_is_removed_by_tidy():
    result = distribution(SCORES, Sampling(top_k=1, tidy=True), barred=np.array([0]))
    assert result.removed_by(np.arange(3)) == ["tidy", None, "top-k"]


def test_the_mixture_is_made_before_the_temperature():
    ngram = np.array([0.1, 0.1, 0.8])
    mixed = (0.75 * probabilities() + 0.25 * ngram) ** 2
    result = distribution(SCORES, Sampling(temperature=0.5, mix=0.25), ngram=ngram)
    assert result.probabilities == pytest.approx(mixed / mixed.sum())


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("temperature", -1),
        ("temperature", math.nan),
        ("temperature", math.inf),
        ("top_p", 0),
        ("top_p", 1.5),
        ("top_k", 1.5),
        ("mix", 2),
    ],
)
def test_settings_out_of_range(name, value):
    with pytest.raises(SettingError, match=name.replace("_", "-") + " must be"):
        Sampling(**{name: value})


def test_draws_match_the_bars():
    result = distribution(
        np.array([2, 1, 0, -1, 1.5]), Sampling(1.3, top_k=3), masked=np.array([4])
    )
    rng = np.random.default_rng(0)
    counts = np.bincount([result.draw(rng)[0] for _ in range(20_000)], minlength=5)
    assert counts / 20_000 == pytest.approx(result.probabilities, abs=0.01)
    assert counts[3:].sum() == 0


@pytest.mark.parametrize("settings", [{}, {"top_k": 30}, {"temperature": 0}])
def test_a_draw_is_a_point_on_the_running_sum_of_the_bars(settings):
    result = distribution(np.random.default_rng(0).normal(0, 3, 1000), Sampling(**settings))
    rng, points = np.random.default_rng(1), np.random.default_rng(1).random(500)
    expected = np.searchsorted(np.cumsum(result.probabilities), points, side="right")
    assert [result.draw(rng)[0] for _ in points] == expected.tolist()


@given(
    st.lists(st.floats(-1e4, 1e4), min_size=1, max_size=30),
    st.builds(
        Sampling,
        st.floats(0, 1e9),
        st.integers(0, 40),
        st.floats(0, 1, exclude_min=True),
        st.floats(0, 1),
        st.just(0),
    ),
)
def test_any_settings_give_a_distribution_that_keeps_the_best(scores, sampling):
    result = distribution(np.array(scores), sampling)
    assert result.probabilities.sum() == pytest.approx(1)
    assert result.probabilities[np.argmax(scores)] == result.probabilities.max()
    assert result.probabilities[result.draw(np.random.default_rng(0))[0]] > 0


@given(
    st.lists(st.integers(-9, 9), min_size=1, max_size=40), st.integers(1, 50), st.integers(0, 12)
)
def test_the_top_is_that_of_a_full_sort(values, repeats, count):
    scores = np.array(values * repeats, float)
    assert (
        distribution(scores).top(count).tolist()
        == np.argsort(-scores, kind="stable")[:count].tolist()
    )


def test_a_pushed_score_gains_what_the_others_lose():
    result = steps("2 1 0", pushes={1: 1})
    assert [row.change > 0 for row in result.rows] == [False, True, False]
    assert sum(row.change for row in result.rows) == pytest.approx(0)
    assert result.rows[0].probability == pytest.approx(result.rows[1].probability)


def test_stretching_inflates_every_score():
    assert [row.score for row in steps("2 1 -1", stretch=3).rows] == [6, 3, -3]


@pytest.mark.parametrize("text", ["2", "a b", "1 nan", "1 inf", "1 1e9", "1,5 2,5"])
def test_typed_scores_must_be_numbers(text):
    with pytest.raises(QueryError):
        Scores.typed(text)
