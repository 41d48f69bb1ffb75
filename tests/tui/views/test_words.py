"""The Words views say where a vector comes from, and what to do when there is none."""

import pytest

from tests.tui.driving import using


@pytest.mark.parametrize("view", ["neighbors", "map", "company", "senses"])
async def test_a_view_names_the_kind_of_vector_or_offers_a_guess(tiny, view):
    async with using(tiny) as user:
        await user.open(view, query="garden")
        assert "garden (its own token)" in user.screen
        await user.open(view, query="garden mouse")
        assert "garden mouse (composed" in user.screen
        await user.open(view, query="snarfle")
        assert 'does not know "snarfle"' in user.screen and "█" not in user.screen
        assert "Guess snarfle" in user.screen or "The Guess view" in user.screen


async def test_an_unknown_word_leads_to_a_guess(tiny):
    async with using(tiny) as user:
        await user.press("ctrl+t", *"snarfle", "enter")
        assert 'a few words before "snarfle"' in user.screen
        await user.press("home", *"The cat is ")
        assert "A vector for snarfle" in user.screen


async def test_in_context_says_that_the_shared_word_is_missing(tiny):
    async with using(tiny) as user:
        await user.open("in-context", left="by the harbour", right="in the harbour")
        assert '"harbour" is missing' in user.screen


async def test_a_wide_terminal_names_both_figures_beside_a_neighbour(tiny):
    async with using(tiny, size=(160, 48)) as user:
        for view_id in ("neighbors", "senses", "guess"):
            await user.open(view_id, query="cat")
            assert "cosine  times seen" in user.screen, view_id
