import pytest
from textual.geometry import Region

from tests.tui.driving import using


@pytest.mark.parametrize("between", [" ", "\n"])
async def test_a_long_text_edits_like_a_short_one(tiny, between):
    text = between.join(f"The cat {number} is walking." for number in range(300))
    async with using(tiny, text) as user:
        editor = user.app.main.editor
        assert "cat 299" in user.screen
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


async def test_the_window_is_brightest_and_remembered_words_fade_with_age(remembering):
    async with using(remembering, "king " + "a " * 12 + "hen said the cat is walking ") as user:
        [row] = user.app.main.editor.render_lines(Region(0, 1, 80, 1))
        levels = [
            next(sum(each.style.color.triplet) for each in row if word in each.text)
            for word in ("king", "hen", "walking")
        ]
        assert levels == sorted(set(levels))


async def test_a_first_letter_replaces_the_example_and_a_space_goes_on_from_it(tiny):
    async with using(tiny, None) as user:
        await user.press(*"A hen")
        assert user.text == "A hen"
        await user.press("ctrl+z", "ctrl+z", "ctrl+z", " ", "x")
        assert user.text == f"{tiny.examples.text} x"


async def test_so_it_is_in_a_field_even_after_a_click(tiny):
    async with using(tiny) as user:
        await user.open("compare")
        await user.pilot.click(user.app.main.typing_target, offset=(50, 0))
        await user.press(*"hen")
        assert user.state.fields["second"] == "hen"
        user.fill(second="the dog")
        await user.press("tab", "shift+tab", " ", "x")
        assert user.state.fields["second"] == "the dog x"


async def test_a_line_break_never_reaches_a_field(tiny):
    async with using(tiny) as user:
        await user.open("compare", second="the\ndog")
        assert "the dog" in user.line_with("Compare with")


async def test_there_are_keys_for_a_long_texts_ends(tiny):
    async with using(tiny, "the cat is walking " * 80) as user:
        await user.press("x", "ctrl+home", "y", "ctrl+end", "z")
        assert user.text.startswith("ythe cat") and user.text.endswith("walking xz")
