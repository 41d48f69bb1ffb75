"""Network, Why that word and Counts."""

import re
from dataclasses import replace

import numpy as np
import pytest
from textual.geometry import Size

import nplm_tui
from nplm_tui.core.network.explanation import forward_pass
from nplm_tui.core.predict import hidden_units
from nplm_tui.display import percent
from nplm_tui.errors import MissingPartError
from nplm_tui.tui.state.state import State
from nplm_tui.tui.views import VIEWS
from tests.support import story
from tests.tui.driving import using

CHOICES = {
    "network": [{"stage": name} for name in ("", "memory", "hidden", "output")] + [{"unit": 1}],
    "score": [{}, {"back": 2, "is_on_text": True, "tanh": False}, {"back": 99, "cursor": 99}],
    "n-gram": [{}, {"shows_curse": True}, {"cursor": 9999}],
    "teach": [{"stage": name} for name in ("", "rows", "transfer")],
    "toy": [{}],
}


def drawn(view_id, state, room, **choices):
    view = VIEWS[view_id]
    return [each.plain for each in view.draw(state, view.OWN(**choices), Size(*room)).lines]


def forward_of(model, text):
    return forward_pass(model.network, model.predictor.history(model.reader.read(text)))


def shares_on(screen):
    """The waterfall's rows, by name, from its first down to the total."""
    rows = re.findall(r"│ (\S[^│]*?) +([-+]\d+\.\d\d) [ █-▐]*│\n", screen)
    rows = [(name, float(value)) for name, value in rows]
    return rows[: [name for name, _ in rows].index("its score") + 1]


@pytest.mark.parametrize("view_id", CHOICES)
def test_each_is_whole_at_every_size_for_every_kind_of_model(view_id, remembering, bare):
    for model, text in ((remembering, "The cat is"), (bare, ""), (nplm_tui.load("names"), "an")):
        state = State.opening(model, 1, text)
        state = state.teaching(state.complete_context, 5).with_field("other", "a")
        if view_id == "n-gram" and model is bare:
            with pytest.raises(MissingPartError):
                drawn(view_id, state, (76, 15))
            continue
        for room in ((56, 10), (76, 9), (76, 15), (112, 23), (156, 40)):
            for choices in CHOICES[view_id]:
                lines = drawn(view_id, state, room, **choices)
                size = max(map(len, lines)), len(lines)
                assert size[0] <= room[0] and size[1] <= room[1], (model.name, room, choices)


@pytest.mark.parametrize("room", [(76, 9), (76, 16), (156, 40)])
def test_as_many_units_look_on_as_are(room):
    english, text = nplm_tui.load(), "After dinner, my sister and I went to the"
    lines = drawn("network", State.opening(english, 1, text), room)
    foot = next(number for number, each in enumerate(lines) if " of 2,560 on" in each)
    box = "".join(lines[:foot])
    dots = sum((ord(cell) - 0x2800).bit_count() for cell in box if "⠀" <= cell < "⣿")
    assert box.count("●") + dots == (forward_of(english, text).hidden > 0).sum()


async def test_the_diagram_shows_the_models_own_values_a_stage_at_a_time(remembering):
    forward, best = forward_of(remembering, "The cat is"), remembering.predict("The cat is")
    async with using(remembering) as user:
        await user.open("network")
        row = re.search(r"cat ▶│(\S+)│", user.screen)[1]
        assert [cell in "▄▅▆" for cell in row] == (forward.rows[1, : len(row)] > 0).tolist()
        first = best.candidates[0]
        assert re.search(
            rf"{first.token} +{first.logit:.1f} .*{percent(first.probability)}", user.screen
        )
        await user.press("right", "right")
        assert "We add a memory" in user.words
        await user.click_on("scores y")
        assert f"{forward.output_share:.0%} of the work here" in user.words
        assert f"{forward.paper_output_share:.0%} as built in 2003" in user.words


async def test_a_network_is_drawn_with_only_the_parts_that_it_has(bare):
    async with using(bare) as user:
        await user.open("network")
        await user.press("left")
        assert "5 of 5" in user.screen and " W " not in user.screen and "memory" not in user.screen


async def test_a_unit_opens_by_key_or_number(remembering, monkeypatch):
    monkeypatch.setattr(hidden_units, "TEXTS", 32)
    first, second, *_ = np.argsort(-forward_of(remembering, "The cat is").hidden)
    async with using(remembering) as user:
        await user.open("network")
        await user.press("enter")
        await user.watch()
        assert f"Unit {first} is on" in user.screen and "of 1,024 tokens" in user.screen
        await user.press("down")
        assert f"Hidden unit {second}" in user.screen
        await user.press("escape")
        assert f"▸ {second} " in user.screen and "tanh(d + Hx)" in user.screen
        for typed, outcome in (("²", "The hidden layer"), ("23", "Hidden unit 23")):
            await user.press("#")
            await user.answer(typed)
            assert outcome in user.screen
        assert "numbered from 0 to 23" in user.notices


@pytest.mark.parametrize("size", [(80, 24), (160, 48)])
async def test_the_shares_on_screen_add_up_to_the_score(remembering, size):
    text = "\n".join(story(6)) + "\nThe cat is"
    expected = remembering.explain(text)
    async with using(remembering, text, size) as user:
        await user.open("score")
        first, *shares, total = shares_on(user.screen)
        assert first == ("with no text", pytest.approx(expected.baseline, abs=0.011))
        assert total == ("its score", pytest.approx(expected.logit, abs=0.006))
        assert first[1] + sum(value for _, value in shares) == pytest.approx(total[1])


async def test_a_word_in_the_text_is_explained_from_what_came_before_it(remembering):
    async with using(remembering, "Now the hen is by the king") as user:
        await user.open("score")
        await user.press("left", "left", "left")
        assert "Why “by”?" in user.screen and "hen is [by] the king" in user.screen
        shown = dict(shares_on(user.screen))
        for each in remembering.explain("Now the hen is", "by").context[-4:]:
            assert shown[each.token] == pytest.approx(each.share, abs=0.011)
        await user.press("down")
        assert f"Why “{remembering.explain('Now the hen is').token}”?" in user.screen
        await user.press(*["left"] * 6, "right")
        assert "Now [the] hen" in user.screen


async def test_why_opens_on_the_chosen_bar_and_a_switch_takes_its_term_away(tiny):
    expected = tiny.explain("The cat is", tiny.predict("The cat is").candidates[1].id)
    async with using(tiny) as user:
        await user.open("next-word")
        await user.press("down", "?", "3")
        assert f"Why “{expected.token}”?" in user.screen and "hidden off" in user.screen
        total = shares_on(user.screen)[-1][1]
        assert total == pytest.approx(expected.logit - expected.hidden, abs=0.006)


def test_each_count_stands_under_its_own_context(tiny):
    state = replace(State.opening(tiny, 1, "The cat is"), pins=("sleeping",))
    lines = drawn("n-gram", state, (76, 10))
    heading = next(each for each in lines if "seen after" in each)
    pinned = next(each for each in lines if "◆" in each)
    counts = tiny.counts("The cat is", "sleeping")
    assert percent(counts.probability) in pinned.partition("│")[2]
    for order in counts.orders[1:]:
        end = heading.rindex(f"  {order.context}") + 2 + len(order.context)
        assert pinned[:end].endswith(f" {order.count:,}")


async def test_why_explains_the_chosen_bar_whatever_was_asked_before(tiny):
    async with using(tiny, "The cat is ") as user:
        await user.open("score")
        await user.press("left", "left")
        await user.open("next-word")
        await user.press("?")
        best = tiny.predict("The cat is").candidates[0]
        assert f"Why “{best.token}”? Its chance is {percent(best.probability)}." in user.screen
        await user.open("next-word")
        await user.press(*"walki", "tab", "?")
        walking = tiny.predict("The cat is", words=["walking"]).words[0]
        assert f"Why “walking”? Its chance is {percent(walking.probability)}." in user.screen
