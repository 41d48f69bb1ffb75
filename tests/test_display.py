import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from nplm_tui.display import bar, ending, exp_of, fit, percent, rounded_to_sum, shortened, times


@pytest.mark.parametrize(
    ("probability", "text"),
    [
        (0.241, "24.1%"),
        (0.0034, "0.34%"),
        (0.000012, "0.0012%"),
        (7e-7, "1 in 1.4 million"),
        (4e-6, "1 in 250,000"),
        (1.001e-6, "1 in 1 million"),
        (3e-14, "1 in 33 trillion"),
        (5e-324, "1 in 2.0 × 10³²³"),
        (0, "0%"),
        (1, "100%"),
        (0.99999, ">99.9%"),
    ],
)
def test_percentages(probability, text):
    assert percent(probability) == text


def test_odds_give_way_in_a_narrow_column():
    narrowing = [percent(7e-7, width) for width in (16, 15, 9, 8)]
    assert narrowing == ["1 in 1.4 million", "1 in 1.4M", "1 in 1.4M", "<0.001%"]
    assert percent(5e-324, 9) == "<0.001%"


def test_bars():
    assert [bar(fraction, 4) for fraction in (0, 0.375, 1, 1.5)] == ["    ", "█▌  ", "████", "███▶"]


def test_exponentials_of_any_size():
    assert [exp_of(power) for power in (2, 1000, -1000)] == ["7.389", "1.97e434", "5.08e-435"]
    assert [exp_of(6.7), exp_of(7.1)] == ["812", "1,212"]  # 812.406 would look the larger


def test_only_complete_counts_say_never():
    assert (times(0), times(None, 7)) == ("never", "fewer than 7 times")


@pytest.mark.parametrize("text", ["人生🙂人生🙂", "a\x1b[2J\x00\n", "café", "\uffff\ufdd0"])
def test_labels_fill_their_cells_and_hold_no_controls(text):
    assert cell_len(fit(text, 7)) == 7 and fit(text, 7).isprintable()


@given(st.lists(st.floats(-100, 100), min_size=1, max_size=9))
def test_rounded_terms_add_up_as_printed(values):
    rounded = rounded_to_sum(values, 2)
    assert rounded == pytest.approx(values, abs=0.01001)
    assert sum(rounded) == pytest.approx(sum(values), abs=0.00501)


@pytest.mark.parametrize(
    ("text", "shown"), [("short", "short"), ("a long line", "…g line"), ("人生人生人", "…人生人")]
)
def test_the_end_of_a_line_is_measured_in_cells(text, shown):
    assert ending(text, 7) == shown


@pytest.mark.parametrize(
    ("width", "expected"),
    [
        (21, "seen 4,254 at 3.5e-6%"),
        (20, "seen 4,254 at …"),
        (11, "seen 4,254…"),
        (9, "seen …"),
        (3, "se…"),
    ],
)
def test_a_shortened_line_has_no_half_of_a_number(width, expected):
    assert shortened("seen 4,254 at 3.5e-6%", width) == expected
