from pathlib import Path

import pytest
from textual import events

from nplm_tui.tui.terminal.decoder import InputDecoder
from nplm_tui.tui.views import TABS, VIEWS
from tests.tui.driving import using


async def test_after_a_click_on_a_bar_letters_are_text(tiny):
    best = tiny.predict("The cat is").candidates[0].token
    async with using(tiny) as user:
        await user.click_on(best)
        await user.press(*" sun")
        assert user.text == f"The cat is {best} sun"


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


@pytest.mark.parametrize("key", "1234567890-=")
def test_alt_and_the_top_row_types_nothing(key):
    decoder = InputDecoder()
    heard = [*decoder.feed(b"\x1b" + key.encode()), *decoder.idle(1)]
    assert not any(isinstance(each, events.Key) and each.is_printable for each in heard)


async def test_without_colour_the_chosen_row_and_button_still_stand_out(tiny, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")

    def underlined():
        strips = user.app.screen._compositor.render_strips()
        return "".join(text for strip in strips for text, style, _ in strip if style.underline)

    async with using(tiny) as user:
        await user.click_on("tiny ▾")
        assert "english" in underlined() and "names" not in underlined()
        await user.press("escape")
        await user.app.run_action("forget")
        await user.settle()
        assert "Cancel" in underlined() and "Delete" not in underlined()


async def test_the_narrowest_terminal_lists_every_view_of_a_tab(tiny):
    async with using(tiny, size=(60, 20)) as user:
        for tab in (tab for tab in TABS if len(tab.views) > 1):
            await user.open(tab.views[0].ID)
            row = user.screen.splitlines()[1]
            assert all(user.state.worded(view.TITLE) in row for view in tab.views)


async def test_a_letter_types_and_never_changes_the_view(tiny):
    async with using(tiny) as user:
        for view_id in VIEWS:
            await user.open(view_id)
            await user.press_quickly("ctrl+l", *"men")
            await user.settle()
            target = user.app.main.typing_target
            assert view_id == user.view.ID and len(user.app.screen_stack) == 1
            assert target is None or getattr(target, "value", user.text) == "men", view_id
