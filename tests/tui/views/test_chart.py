"""The first screen's chart is read back from the screen, and must agree with the model."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nplm_tui.core.predict.sampling import DEFAULT, RAW, Sampling
from nplm_tui.display import EIGHTHS, percent
from nplm_tui.tui.widgets.chart import Chart
from tests.tui.driving import using

TEXT = "The cat is"
chances = st.floats(1e-4, 1)


def length(row):
    """Of the bar in a row, in cells."""
    return row.count("█") + sum(row.count(part) * n / 8 for n, part in enumerate(EIGHTHS) if n)


def figures(screen):
    """Each listed word's percentage, and that of all others."""
    rows = re.findall(r"^│ [▸ ] (\S+(?: \S+)*?) +[█▏▎▍▌▋▊▉]* ?([\d.]+)%", screen, re.MULTILINE)
    return {name: float(figure) for name, figure in rows}


def drawn(probability, leader, width=76):
    chart = Chart.holding([leader], width)
    return chart.row(chart.name("word"), probability, "")


@given(chances, st.floats(0, 1), st.integers(56, 160))
def test_a_bar_can_be_read_off_the_axis(leader, part, width):
    chart = Chart.holding([leader], width)
    axis, row = chart.axis(), drawn(leader * part, leader, width)
    zero, *_, last = re.finditer(r"▏([\d.]+)%", axis.plain)
    per_cell = float(last[1]) / 100 / (last.start() - zero.start())
    assert length(row.plain) * per_cell == pytest.approx(leader * part, rel=0.06, abs=per_cell / 8)
    assert zero.start() == chart.left and max(axis.cell_length, row.cell_length) <= width


def test_a_likelier_leader_has_a_longer_bar():
    lengths = [length(drawn(each, each).plain) for each in (0.01, 0.04, 0.1, 0.31, 0.6, 1)]
    assert lengths == sorted(set(lengths)) and lengths[3] > 2.5 * lengths[1]


@pytest.mark.parametrize("sampling", [RAW, DEFAULT, Sampling(2, top_k=2), Sampling(top_p=0.5)])
async def test_whatever_the_filters_the_bars_are_the_softmax_and_sum_to_one(tiny, sampling):
    own = tiny.predict(TEXT, temperature=sampling.temperature)
    async with using(tiny, sampling=sampling) as user:
        for each in own.candidates[:5]:
            assert percent(each.probability) in user.line_with(f" {each.token}  ")
        assert sum(figures(user.screen).values()) == pytest.approx(100, abs=0.6)
        assert f"Entropy {own.entropy_bits:.1f} bits" in user.screen
        assert ("Generate draws" in user.screen) == sampling.truncates


async def test_the_line_falls_under_the_last_word_that_can_be_drawn(tiny):
    first, second, third = tiny.predict(TEXT, 3, top_k=2).candidates
    async with using(tiny, sampling=Sampling(top_k=2)) as user:
        lines = user.screen.splitlines()
        at = lines.index(user.line_with("above this line"))
        assert second.token in lines[at - 1] and third.token in lines[at + 1]
        assert percent(first.probability) not in user.screen  # a word has one number
        await user.click_on("above this")
        await user.click_on(f" {third.token}  ")
        assert user.text == f"{TEXT} {third.token}"
        user.state = user.state.with_sampling(Sampling(top_k=40))
        await user.settle()
        assert "only from the likeliest 40" in user.screen


async def test_the_temperature_moves_the_bars_and_the_line(tiny):
    def line_at():
        return user.screen.splitlines().index(user.line_with("Generate draws"))

    async with using(tiny, sampling=Sampling(min_p=0.1)) as user:
        leader, place = length(user.line_with("▸ ")), line_at()
        await user.press(*["pageup"] * 4)
        assert length(user.line_with("▸ ")) < leader and line_at() > place
        await user.pilot.click("#temperature", offset=(19, 0))
        await user.settle()
        assert "█ 100%" in user.line_with("▸ ") and line_at() < place
        await user.press(" ", "a", "ctrl+g")
        assert user.text.startswith(f"{TEXT} a")
        assert "repeats" in user.notices


async def test_all_others_opens_and_closes_by_mouse_and_by_keys(tiny):
    ranked = [each.token for each in tiny.predict(TEXT, 60).candidates]
    async with using(tiny) as user:
        first_page = figures(user.screen)
        size = len(first_page) - 1
        await user.click_on("all others")
        assert (
            f"ranks {size + 1} to {2 * size}" in user.screen and f"▸ {ranked[size]} " in user.screen
        )
        assert sum(figures(user.screen).values()) == pytest.approx(
            first_page["all others"], rel=0.06
        )
        await user.press("left")
        assert figures(user.screen) == first_page
        await user.press("right", "right", "left")
        assert f"▸ {ranked[size]} " in user.screen
        await user.press("escape")
        assert figures(user.screen) == first_page and user.text == TEXT


async def test_a_short_list_has_no_others_to_open(tiny):
    async with using(tiny, "the cat is walki") as user:
        await user.press("tab", "right")
        assert " 0%" in user.line_with("all others") and "▸ walking" in user.screen


async def test_a_pin_below_the_line_keeps_its_probability_in_every_view(tiny):
    (own,) = tiny.predict(TEXT, words=["river"]).words
    async with using(tiny, size=(120, 24), sampling=Sampling(top_k=1)) as user:
        user.state = user.state.with_pin_toggled("river")
        for view, expected in {
            "next-word": [percent(own.probability)],
            "compare": [percent(own.probability)],
        }.items():
            await user.open(view)
            assert all(each in user.line_with("◆ river") for each in expected), view


async def test_a_click_beside_the_bars_adds_nothing(tiny):
    async with using(tiny, size=(140, 30)) as user:
        await user.pilot.click(offset=(120, user.screen.splitlines().index(user.line_with("▸ "))))
        await user.settle()
        assert user.text == TEXT


async def test_five_pins_leave_the_strip_in_sight_in_the_smallest_terminal(tiny):
    pins = ["cat", "dog", "hen", "fox", "bank"]
    async with using(tiny, size=(60, 20)) as user:
        for pin in pins:
            user.state = user.state.with_pin_toggled(pin)
        await user.settle()
        assert all(f"◆ {pin} " in user.screen for pin in pins)
        assert "100% │" in user.screen and "▸" in user.screen


async def test_the_bars_and_the_rest_make_up_the_vocabulary_and_fill_the_strip(tiny):
    async with using(tiny) as user:
        *bars, others = figures(user.screen).values()
        assert f"other {tiny.info().vocabulary - len(bars)} tokens" in user.screen
        strip = user.line_with(" 100%")
        assert strip.count("█") + strip.count("▊") == pytest.approx((100 - others) * 0.68, abs=0.6)
