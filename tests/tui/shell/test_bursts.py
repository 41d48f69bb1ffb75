"""Keys that arrive together, as over a slow link, do what they would do one at a time."""

import pytest

from nplm_tui.tui.terminal.decoder import InputDecoder
from tests.tui.driving import using

BACKSPACE, LEFT, HOME = "\x7f", "\x1b[D", "\x1b[H"
CTRL_G, CTRL_O, CTRL_U, CTRL_W = "\x07", "\x0f", "\x15", "\x17"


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
        await user.watch()
        assert user.text == expected


async def test_letters_follow_the_focus_into_another_views_field(tiny):
    async with using(tiny, "The cat") as user:
        await send(user, f" is{CTRL_O * 3}dot{BACKSPACE}g")
        assert (user.text, user.state.fields["second"]) == ("The cat is", "dog")


async def test_letters_follow_the_focus_into_a_dialog_and_out_of_it(tiny):
    async with using(tiny, "The cat") as user:
        await send(user, "\t*goat\r*hen\r\x1b[Z is")
        assert (user.state.pins, user.text) == (("goat", "hen"), "The cat is")


async def test_typing_an_invisible_character_is_the_same_as_pasting_it(tiny):
    text = "1\xa0kg a\u200cb\u200dc 我\u3000想 a\xadb\u202fc"
    async with using(tiny, "") as user:
        await send(user, f"{text}{CTRL_O * 3}{text}")
        assert user.text == user.state.fields["second"] == text


@pytest.mark.parametrize("text", ["我想去公园", "\u3000" + "長い文" * 300])
@pytest.mark.parametrize("size", [2, 7, 10_000])
def test_what_an_input_method_composes_is_typed_however_it_is_read(text, size):
    data, decoder = (
        f"\x1b[32;;{':'.join(str(ord(each)) for each in text)}u".encode(),
        InputDecoder(),
    )
    keys = [key for at in range(0, len(data), size) for key in decoder.feed(data[at : at + size])]
    assert "".join(key.character for key in keys) == text
