"""The app with the bundled model of names."""

import re

import pytest

import nplm_tui
from nplm_tui.tui.views import LEARN, VIEWS
from tests.tui.driving import using


@pytest.fixture(scope="module")
def names():
    return nplm_tui.load("names")


async def test_generate_gives_a_screenful_of_items_marked_new_or_seen(names):
    async with using(names, "ma", sampling=None) as user:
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
        assert user.text == "ma" and user.state.seed != 1


async def test_the_first_generate_is_not_held_to_the_opening_example(names):
    async with using(names, None) as user:
        await user.press("ctrl+g")
        await user.wait_until(lambda: "are new" in user.screen)
        assert len(set(re.findall(r"(?:new |seen) (\w)", user.screen))) > 10
        await user.press("ctrl+z")
        assert user.text == names.examples.text


async def test_every_view_opens_on_an_example_and_speaks_of_letters(names):
    async with using(names, None) as user:
        for view_id in VIEWS.keys() - {view.ID for view in LEARN.views}:
            await user.open(view_id)
            assert not re.search(r"\bwords?\b|king - man", user.screen, re.IGNORECASE), view_id
        await user.press("f1")
        assert "each token is one letter" in "".join(
            str(e.content) for e in user.app.screen.query("Static")
        )
