from pathlib import Path

import pytest
from textual import events

from nplm_tui.tui.shell.tabs import TABS
from nplm_tui.tui.terminal.decoder import InputDecoder
from tests.tui.driving import using


async def test_after_a_click_on_a_bar_letters_are_text(tiny):
    best = tiny.predict("The cat is").candidates[0].token
    async with using(tiny) as user:
        await user.click_on(best)
        await user.press(*" sun")
        assert user.text == f"The cat is {best} sun"


async def test_after_a_click_on_a_neighbour_letters_are_a_new_word(tiny):
    async with using(tiny) as user:
        await user.open("neighbors", query="dog")
        await user.click_on("▸")
        await user.press(*"cat")
        assert "Nearest to cat" in user.screen


@pytest.mark.parametrize("key", ["tab", "enter", "down"])
async def test_the_first_field_of_in_context_leads_to_the_second(tiny, key):
    async with using(tiny) as user:
        await user.press("ctrl+t")
        await user.click_on("In context")
        await user.paste("the cat")
        await user.press(key)
        await user.paste("a cat")
        assert "the cat" in user.line_with("Left") and "a cat" in user.line_with("Right")


async def test_a_dialog_is_answered_and_left_with_the_mouse(tiny):
    Path("text.txt").write_text("precious")
    async with using(tiny) as user:
        await user.press("ctrl+s")
        await user.pilot.click(offset=(1, 1))
        await user.wait_until(lambda: "Save the text" not in user.screen)
        for answer, content in ("Cancel", "precious"), ("Replace ", "The cat is\n"):
            await user.press("ctrl+s")
            await user.click_on("OK")
            await user.click_on(answer)
            assert Path("text.txt").read_text() == content and "all others" in user.screen


async def test_a_stray_enter_replaces_nothing_and_the_keyboard_can(tiny):
    Path("text.txt").write_text("precious")
    async with using(tiny) as user:
        await user.press("ctrl+s", "enter", "enter")
        assert Path("text.txt").read_text() == "precious"
        await user.press("ctrl+s", "enter", "left", "enter")
        assert Path("text.txt").read_text() == "The cat is\n"


async def test_a_path_is_suggested_and_a_strange_name_stays_text(tiny):
    Path("book [b]one.txt").write_text("The cat is.")
    async with using(tiny) as user:
        await user.open("your-text")
        assert "book [b]one.txt" in user.screen
        await user.press("escape", "b")
        await user.wait_until(lambda: "book [b]one.txt" in user.line_with("  Text "))


@pytest.mark.parametrize("key", "1234567890-=")
def test_alt_and_the_top_row_types_nothing(key):
    decoder = InputDecoder()
    heard = [*decoder.feed(b"\x1b" + key.encode()), *decoder.idle(1)]
    assert not any(isinstance(each, events.Key) and each.is_printable for each in heard)


async def test_saving_a_model_asks_about_the_companions_that_it_would_replace(tiny):
    Path("mine.counts.safetensors").write_text("precious")
    async with using(tiny) as user:
        await user.open("teach")
        await user.press("s")
        await user.answer("mine")
        assert "mine.counts.safetensors exists" in user.screen


async def test_without_colour_the_chosen_row_and_button_still_stand_out(tiny, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")

    def underlined():
        strips = user.app.screen._compositor.render_strips()
        return "".join(text for strip in strips for text, style, _ in strip if style.underline)

    async with using(tiny) as user:
        await user.open("models")
        assert "english" in underlined() and "tiny.safetensors" not in underlined()
        await user.app.run_action("forget")
        await user.settle()
        assert "Cancel" in underlined() and "Delete" not in underlined()


async def test_the_narrowest_terminal_lists_every_view_of_a_tab(tiny):
    async with using(tiny, size=(60, 20)) as user:
        for tab in (tab for tab in TABS if len(tab.views) > 1):
            await user.open(tab.views[0].ID)
            assert all(view.TITLE in user.line_with("^o Next") for view in tab.views)
