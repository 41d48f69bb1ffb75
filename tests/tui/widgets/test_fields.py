from textual.screen import Screen

from tests.tui.driving import using

LONG = " ".join(f"w{number}" for number in range(40))


async def test_a_field_stays_filled_with_the_end_of_a_long_text(tiny):
    async with using(tiny) as user:
        await user.open("compare", second="")
        user.app.pages.page.first_input.focus()
        await user.paste(LONG)
        await user.press("x")
        assert LONG[-55:] + "x" in user.line_with("Compare with")
        await user.press(*["backspace"] * 21)
        assert LONG[-75:-20] in user.line_with("Compare with")
        user.fill(second="the dog")
        await user.settle()
        assert "the dog" in user.line_with("Compare with")


async def test_a_key_in_a_field_does_not_lay_the_screen_out_again(tiny, monkeypatch):
    async with using(tiny) as user:
        await user.open("compare", second="")
        user.app.pages.page.first_input.focus()
        await user.press("t")
        layouts = []
        monkeypatch.setattr(Screen, "_refresh_layout", lambda *_, **__: layouts.append(1))
        await user.press(*"he dog")
        assert "the dog" in user.line_with("Compare with")
        assert not layouts
