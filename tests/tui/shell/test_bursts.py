"""Keys that arrive together, as over a slow link, do what they would do one at a time."""

import pytest

from nplm_tui.tui.terminal.decoder import InputDecoder
from nplm_tui.tui.views.words.query import QUERY
from tests.tui.driving import using

BACKSPACE, LEFT, HOME = "\x7f", "\x1b[D", "\x1b[H"
CTRL_G, CTRL_T, CTRL_U, CTRL_W = "\x07", "\x14", "\x15", "\x17"


async def send(user, keys):
    for event in InputDecoder().feed(keys.encode()):
        user.app.post_message(event)
    await user.settle()


@pytest.mark.parametrize(
    ("keys", "text"),
    [
        (f"{CTRL_U}A dog", "A dog"),
        (f" if{BACKSPACE}s it", "The cat is it"),
        (f"{CTRL_W}dog{LEFT * 3}old {HOME}So ", "So The old dog"),
        (f"{CTRL_U}\x1b[200~A hen\x1b[201~{BACKSPACE}x", "A hex"),
    ],
)
async def test_editing_keys_keep_their_place_among_letters(tiny, keys, text):
    async with using(tiny, "The cat") as user:
        await send(user, keys)
        assert user.text == text


async def test_a_command_waits_for_the_letters_before_it(tiny):
    expected = "The cat is" + tiny.generate("The cat is", seed=1, preset="raw").text
    async with using(tiny, "The cat") as user:
        await send(user, f" is{CTRL_G}")
        await user.wait_until(lambda: not user.app.streamer.streaming)
        assert user.text == expected


async def test_letters_follow_the_focus_into_another_tabs_field(tiny):
    async with using(tiny, "The cat") as user:
        await send(user, f" is{CTRL_T}dot{BACKSPACE}g")
        assert (user.text, user.workspace.fields[QUERY]) == ("The cat is", "dog")


async def test_letters_follow_the_focus_into_a_dialog_and_out_of_it(tiny):
    async with using(tiny, "The cat") as user:
        await send(user, "\tpgoat\rphen\r\x1b[Z is")
        assert (user.workspace.settings.pins, user.text) == (("goat", "hen"), "The cat is")
