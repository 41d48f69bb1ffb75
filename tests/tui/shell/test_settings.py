from nplm_tui.core.predict.sampling import DEFAULT, DEFAULT_PRESET, PRESETS, SETTINGS, Sampling
from tests.tui.driving import using


async def test_the_first_screen_has_only_the_temperature_the_style_and_the_seed(tiny):
    async with using(tiny, sampling=DEFAULT) as user:
        await user.press("shift+right")
        row = user.line_with("Temperature")
        assert f"Style {DEFAULT_PRESET}" in row and "Seed 1" in row and "top-k" not in user.screen
        await user.click_on("Seed 1")
        await user.answer("42")
        assert "Seed 42" in user.screen
        await user.press("shift+tab", "right")
        assert user.state.sampling == list(PRESETS.values())[1]


async def test_every_setting_is_in_sight_with_its_sentence_and_works_by_keys(tiny):
    async with using(tiny) as user:
        await user.press("ctrl+f")
        for setting in SETTINGS.values():
            assert setting.about[:20] in user.line_with(f"{setting.label.capitalize()} ")
            assert setting.about.split()[-1] in user.screen
        await user.press("down", "down", "right", "right", "down", "enter")
        await user.answer("1.5")
        assert "top-p must be" in user.notices and "keeps 2 tokens" in user.screen
        await user.press("down", "down", "down", "right", "escape")
        assert user.state.sampling == Sampling(top_k=2, tidy=True)
        assert "Style custom" in user.screen


async def test_the_settings_by_mouse(tiny):
    async with using(tiny) as user:
        await user.click_on("raw ▾")
        await user.click_on("wild")
        assert user.state.sampling == PRESETS["wild"]
        await user.pilot.click(user.app.screen.query_one("#top_k"), offset=(19, 0))
        await user.click_on("Tidy on")
        await user.click_on("Close")
        assert user.state.sampling == Sampling(PRESETS["wild"].temperature)
        await user.press(" ", "a")
        assert user.text == "The cat is a"


async def test_the_last_setting_can_be_reached_in_the_smallest_terminal(tiny):
    async with using(tiny, size=(60, 20)) as user:
        await user.press("shift+f8")
        assert all(name in user.screen for name in PRESETS)
        await user.press("up", "up", "right")
        await user.wait_until(lambda: "▸Attested on" in user.screen)
