import re

import pytest

import nplm_tui
from nplm_tui.core.network.explanation import forward_pass
from nplm_tui.core.predict import hidden_units
from nplm_tui.core.predict.hidden_units import inspect_units
from nplm_tui.core.words.substitutes import substitutes, swappable
from nplm_tui.display import percent
from nplm_tui.tui.views.inside.forward import UNIT
from tests.support import story
from tests.tui.driving import using


@pytest.fixture(autouse=True)
def little_own_text(monkeypatch):
    monkeypatch.setattr(hidden_units, "TEXTS", 64)


def shares_on(screen):
    """The rows of the table of shares, by name, from its first down to the total."""
    rows = re.findall(r"│ (\S[^│]*?) +([-+]\d+\.\d\d) [ █-▐]*│\n", screen)
    return [(name, float(value)) for name, value in rows if not name.startswith("By path")]


@pytest.mark.parametrize("size", [(60, 20), (80, 24), (160, 48)])
async def test_the_shares_on_screen_add_up_to_the_score(remembering, size):
    text = "\n".join(story(6)) + "\nThe cat is"
    async with using(remembering, text, size) as user:
        await user.open("score")
        first, *shares, total = shares_on(user.screen)
        expected = remembering.explain(text)
        assert first == ("after no text", pytest.approx(expected.baseline, abs=0.011))
        assert total == ("= its score", pytest.approx(expected.logit, abs=0.006))
        assert first[1] + sum(value for _, value in shares) == pytest.approx(total[1])


async def test_a_word_in_the_text_is_explained_from_what_came_before_it(remembering):
    async with using(remembering, "Now the hen is by the king") as user:
        await user.open("score")
        await user.press("left", "left", "left")
        expected = remembering.explain("Now the hen is", "by")
        assert "Why “by”?" in user.screen and "hen is [by] the king" in user.screen
        shown = dict(shares_on(user.screen))
        for each in expected.context[-4:]:
            assert shown[each.token] == pytest.approx(each.share, abs=0.011)

        await user.press("down")
        assert f"Why “{remembering.explain('Now the hen is').token}”?" in user.screen
        await user.press(*["left"] * 9, "right")
        assert "Now [the] hen" in user.screen

        line = user.line_with("[the]")
        await user.pilot.click(offset=(line.index("king"), user.screen.splitlines().index(line)))
        await user.settle()
        assert "by the [king]" in user.screen


async def test_a_switch_stays_with_the_word_and_takes_its_term_away(tiny):
    expected = tiny.explain("The cat is")
    async with using(tiny) as user:
        await user.open("score")
        await user.press("3")
        assert f"Why “{expected.token}”?" in user.screen and "hidden Ua off" in user.screen
        total = shares_on(user.screen)[-1][1]
        assert total == pytest.approx(expected.logit - expected.hidden, abs=0.006)


async def test_a_unit_opens_by_key_or_click_and_shows_the_bars_without_it(remembering):
    context = remembering.reader.read("The cat is")
    forward = forward_pass(
        remembering.network, remembering.tokenizer, remembering.predictor.history(context)
    )
    numbers = hidden_units.most_active(forward.hidden, 2)[:2]
    first, second = inspect_units(remembering.predictor, context, forward, numbers)
    async with using(remembering) as user:
        await user.open("forward-pass")
        assert f"memory (3 × {forward.rows.shape[1]})" in user.screen
        assert f"{(forward.hidden > 0).sum()} of {len(forward.hidden)} hidden units" in user.screen
        assert first.favoured[0].token in user.line_with(f"unit {first.number} ")

        await user.click_on(f"unit {second.number} ")
        assert f"What hidden unit {second.number} does" in user.screen
        without = remembering.predictor.listing(second.off, 1).candidates[0]
        assert re.search(
            rf"│ +{re.escape(without.token)} [^│]*{percent(without.probability)} +│\n", user.screen
        )
        await user.wait_until(lambda: "of 2,048 tokens" in user.screen)

        await user.press("up")
        assert f"What hidden unit {first.number} does" in user.screen
        await user.press("enter")
        assert f"▸ unit {first.number} " in user.screen
        await user.press("enter", "escape")
        assert user.workspace.fields[UNIT] == "" and "softmax(y)" in user.screen


async def test_a_large_terminal_shows_the_stages_and_a_unit_together(tiny):
    async with using(tiny, size=(160, 48)) as user:
        await user.open("forward-pass")
        assert "softmax(y)" in user.screen and "What switches it on" in user.screen


@pytest.mark.parametrize("typed", ["cat", "-1", "99999", "²", "9" * 5000])
async def test_a_unit_that_is_not_there_is_refused(tiny, typed):
    async with using(tiny) as user:
        await user.open("forward-pass", unit=typed)
        assert f"numbered from 0 to {tiny.network.shape.hidden - 1}" in user.screen


async def test_teach_sets_substitutes_beside_the_median_word(tiny):
    async with using(tiny) as user:
        await user.open("teach", taught="king", other="by the")
        await user.press("enter")
        taught, context = user.workspace.model, tiny.reader.read(user.text)
        (king,), (first, second, *_) = (
            tiny.predictor.tokens_of("king"),
            swappable(tiny.predictor, context),
        )
        for swapped in (first, second):
            found = substitutes(tiny.predictor, taught.network, context, swapped, king, 3)
            nearest = found.listed[1]
            assert f"×{nearest.change.gain:.2f}" in user.line_with(f" {nearest.cosine:.2f} ")
            assert f"×{found.median_gain:.2f}" in user.line_with("the median word in that")
            await user.press("w")
        assert "×" in user.line_with("│ by the")


def test_additions_make_up_the_text_even_of_letters_in_several_tokens(remembering):
    text = "The (cat) said 猫, zzyzx.\nIt is"
    additions = remembering.tokenizer.additions(remembering.reader.read(text).tokens)
    assert "".join(additions) == text.replace("\n", " ¶ ")


async def test_teach_names_no_direct_path_in_a_model_without_one():
    names = nplm_tui.load("names")
    assert not names.network.shape.direct and not names.network.shape.tied
    async with using(names, "ma") as user:
        await user.open("teach", taught="e")
        await user.press("enter")
        assert "Rows of U moved most" in user.screen
