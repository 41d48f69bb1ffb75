"""The app with the bundled model of names."""

import re

import pytest

import nplm_tui
from nplm_tui.tui.shell.switcher import opening_of
from nplm_tui.tui.shell.tabs import TABS, VIEWS
from nplm_tui.tui.widgets.wording import worded
from tests.tui.driving import using

NO_SENSE = {"senses", "guess"}


@pytest.fixture(scope="module")
def names():
    return nplm_tui.load("names")


async def test_every_view_opens_on_an_example_and_speaks_of_letters(names):
    async with using(names, None, opening=opening_of(names)) as user:
        for view_id in VIEWS.keys() - {view.ID for view in TABS[-1].views}:
            await user.open(view_id)
            if view_id in NO_SENSE:
                assert "This model reads letters" in user.screen
            else:
                assert user.app.pages.view.result is not None, view_id
                assert not re.search(r"\bwords?\b|king - man", user.screen, re.IGNORECASE), view_id


async def test_generate_gives_a_screenful_of_items_marked_new_or_seen(names):
    async with using(names, "ma", sampling=names.default_sampling) as user:
        await user.press("ctrl+g")
        await user.wait_until(lambda: "are new" in user.screen)
        shown = re.findall(r"(new |seen) (ma\w*)", user.screen)
        samples = names.generate("ma", samples=len(shown), seed=1).samples
        assert len(shown) > 50 and {each.seen for each in samples} == {True, False}
        assert sorted(shown) == sorted(
            ("seen" if each.seen else "new ", f"ma{each.text}") for each in samples
        )
        last = max(shown[3::4], key=lambda each: len(each[1]))[1]  # in the last column
        await user.click_on(f"{last} ")
        assert user.text == f"{last}\n"
        await user.press("ctrl+z", "ctrl+g")
        assert user.text == "ma" and user.workspace.settings.seed != 1


def test_only_the_word_word_is_reworded():
    sentence = "Words: pin a word or phrase, or a whole word's password."
    assert worded(sentence, "word") == sentence
    assert worded(sentence, "letter") == "Letters: pin a letter, or a letter's password."


async def test_the_first_generate_is_not_held_to_the_opening_example(names):
    opening = opening_of(names)
    async with using(names, None, opening=opening) as user:
        await user.press("ctrl+g")
        await user.wait_until(lambda: "are new" in user.screen)
        assert len(set(re.findall(r"(?:new |seen) (\w)", user.screen))) > 10
        await user.press("ctrl+z", "ctrl+g")
        assert user.text == opening.text
