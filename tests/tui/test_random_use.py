import random
from contextlib import suppress

import pytest
from textual.errors import NoWidget
from textual.pilot import OutOfBounds

from nplm_tui.tui.views import VIEWS
from tests.tui.driving import using

TURNS = 7  # in each view


@pytest.mark.parametrize("name", ["tiny", "bare"])
async def test_random_keys_clicks_and_resizes(name, tiny, bare, monkeypatch):
    monkeypatch.setattr("nplm_tui.tui.shell.lessons.player.load", lambda _: tiny)  # for the tour
    rng = random.Random(name)
    keys = [
        *"snet1234[]+-*/?=!, é人",
        "cat ",
        "tab",
        "tab",
        "enter",
        "enter",
        "escape",
        "up",
        "down",
        "down",
        "left",
        "right",
        "backspace",
        "pageup",
        "pagedown",
    ]
    keys += ["f2", "f4", "f5", *(f"ctrl+{letter}" for letter in "ttooognzrlf")]
    async with using(tiny if name == "tiny" else bare) as user:
        for turn in range(TURNS * len(VIEWS)):
            if turn % TURNS == 0:
                if user.app.size != (80, 24):
                    await user.pilot.resize_terminal(80, 24)
                await user.press("escape")
                await user.open(list(VIEWS)[turn // TURNS])
            roll, key = rng.random(), rng.choice(keys)
            if roll < 0.02:
                await user.pilot.resize_terminal(rng.randrange(50, 130), rng.randrange(17, 40))
                await user.settle()
            elif roll < 0.12:
                width, height = user.app.size
                with suppress(NoWidget, OutOfBounds):  # the Pilot's own, just after a resize
                    await user.pilot.click(offset=(rng.randrange(width), rng.randrange(height - 2)))
            else:
                await (user.paste(key) if key == "cat " else user.press_quickly(key))
            assert user.screen and not user.has_ended
