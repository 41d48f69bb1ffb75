import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len
from textual.geometry import Region
from textual.widgets.text_area import Document

from nplm_tui.core.text.context import Sight
from nplm_tui.tui.widgets.editor import SEEN, UNSEEN, _brightness
from nplm_tui.tui.widgets.wrapping import Wrapping, shown
from tests.tui.driving import using

texts = st.lists(st.sampled_from(["a", "cat ", " ", "walking ", "漢", "\t", "\x1b", "\n"])).map(
    "".join
)


def wrapped(document, width):
    wrapping = Wrapping(document)
    wrapping.wrap(width)
    return wrapping


def rows(wrapping):
    places = map(wrapping.row, range(wrapping.height))
    return [wrapping.document[line][start:end] for line, start, end in places]


def test_rows_break_after_a_space_or_inside_a_word_too_long_for_one():
    wrapping = wrapped(Document("the cat is unmistakably\n\n漢字漢字漢"), 8)
    assert rows(wrapping) == ["the cat ", "is ", "unmistak", "ably", "", "漢字漢字", "漢"]


@given(texts, texts, st.integers(0, 400), st.integers(0, 9), st.integers(2, 12))
def test_wrapping_after_an_edit_is_that_of_the_whole_text(text, typed, start, removed, width):
    document = Document(text.replace("\n", "") * 4 + text)
    wrapping, size = wrapped(document, width), len(document.text)
    start %= size + 1
    top, bottom = map(document.get_location_from_index, (start, min(start + removed, size)))
    wrapping.wrap_range(top, bottom, document.replace_range(top, bottom, typed).end_location)
    assert rows(wrapping) == rows(wrapped(document, width))
    assert "".join(rows(wrapping)) == document.text.replace("\n", "")
    assert all(cell_len(shown(row)) <= width for row in rows(wrapping))


@given(texts, st.integers(2, 12))
def test_every_place_in_the_text_has_a_cell_that_leads_back_to_it(text, width):
    wrapping = wrapped(Document(text), width)
    for place in map(wrapping.document.get_location_from_index, range(len(text) + 1)):
        assert wrapping.offset_to_location(wrapping.location_to_offset(place)) == place


@pytest.mark.parametrize("between", [" ", "\n"])
async def test_a_long_text_edits_like_a_short_one(tiny, between):
    text = between.join(f"The cat {number} is walking." for number in range(3000))
    async with using(tiny, text) as user:
        editor = user.app.main.editor
        assert "cat 2999" in user.screen
        editor.move_cursor((0, 4))
        await user.press(*"old ")
        assert user.text == "The old " + text[4:] and "The old cat 0" in user.screen
        await user.press("ctrl+z")
        assert user.text == text and editor.cursor_location == (0, 4)
        await user.press("ctrl+a", "x")
        assert user.text == "x"


async def test_the_command_key_undoes_as_the_control_key_does(tiny):
    async with using(tiny, "The cat ") as user:
        await user.press(*"is", "super+z")
        assert user.text == user.app.main.editor.text == "The cat "
        await user.press("super+y")
        assert user.text == user.app.main.editor.text


async def test_text_outside_the_window_is_dimmer(tiny):
    async with using(tiny, "The king said the cat is walking ") as user:
        [row] = user.app.main.editor.render_lines(Region(0, 1, 80, 1))
        colours = {each.text: each.style.color.triplet for each in row}
        assert sum(colours["The king said the "]) < sum(colours["cat is walking "])


def test_remembered_words_fade_with_age():
    places, levels = zip(*_brightness(Sight(900, "", tuple(range(895, 295, -5)))), strict=True)
    assert list(places) == sorted(set(places)) and list(levels) == sorted(set(levels))
    assert (places[1], places[-1], levels[0], levels[-1]) == (300, 900, UNSEEN, SEEN)


async def test_the_frame_offers_to_clear_the_text_and_undo_brings_it_back(tiny):
    async with using(tiny) as user:
        await user.open("teach", taught="king")
        await user.click_on("king")
        await user.click_on("^l Clear")
        assert user.text == "" and "king" in user.screen
        await user.press("ctrl+z")
        assert user.text == "The cat is"


async def test_only_keys_and_clicks_on_the_text_move_the_cursor(tiny):
    async with using(tiny, "the cat is walking " * 80) as user:
        await user.click_on("Context")
        await user.press("x", "ctrl+home", "y", "ctrl+end", "z")
        assert user.text.startswith("ythe cat") and user.text.endswith("walking xz")
