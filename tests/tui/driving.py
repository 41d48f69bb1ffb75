"""Using the app as a person does: keys in, the screen's text out."""

import asyncio
from contextlib import asynccontextmanager
from unittest.mock import patch

from textual import events
from textual.screen import Screen

from nplm_tui.core.predict.sampling import RAW
from nplm_tui.tui.app import NplmApp
from nplm_tui.tui.state.state import State

MAX_FRAMES = 6  # for a layout to lead to another. A view that is playing would go on for ever.


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def state(self):
        return self.app.store.state

    @state.setter
    def state(self, state):
        self.app.store.state = state

    @property
    def view(self):
        return self.app.main.view

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    @property
    def words(self):
        """The screen's text as one line, with no frames."""
        return " ".join(self.screen.replace("│", " ").split())

    @property
    def text(self):
        return self.state.text

    @property
    def notices(self):
        return " ".join(notice.message for notice in self.app._notifications)

    def line_with(self, text):
        return next(line for line in self.screen.splitlines() if text in line)

    @property
    def has_ended(self):
        return self.app.return_code is not None

    @property
    def _is_busy(self):
        """Has any widget a message in hand, or is a key, a resize or slow work still pending?"""
        app = self.app
        slow = any("background" in each.group and not each.is_finished for each in app.workers)
        queues = (node._message_queue for node in (app, *app._registry))
        is_waiting = all(each.empty() and each.ready_event._waiters for each in queues)
        return not self.has_ended and (slow or app.keys.busy or app._resize_timer or not is_waiting)

    async def settle(self):
        """Until the screen shows the answer to everything asked so far.

        It goes by what is pending, where the Pilot's own pause goes by the clock.
        """
        for _ in range(MAX_FRAMES):
            await self.wait_until(lambda: not self._is_busy, settled=False)
            if self.has_ended or not self.app.screen._update_timer._active.is_set():
                return
            self.app.screen._on_timer_update()

    async def watch(self):
        """Until the view, or Generate, has played to its end."""
        await self.settle()
        await self.wait_until(lambda: not (self.view.is_playing or self.app.streamer.is_streaming))

    async def press(self, *keys):
        for key in keys:
            await self.app._press_keys([key])
            await self.settle()

    async def press_quickly(self, *keys):
        """Until they are handled, but not for any slow work that they start."""
        await self.app._press_keys(keys)
        await self.wait_until(lambda: not self.app.keys.busy or self.has_ended, settled=False)

    async def paste(self, text):
        self.app.post_message(events.Paste(text))
        await self.settle()

    async def answer(self, text):
        await self.paste(text)
        await self.press("enter")

    def fill(self, **fields):
        for name, text in fields.items():
            self.state = self.state.with_field(name, text)

    async def open(self, view_id, **fields):
        self.fill(**fields)
        await self.app.main.open(view_id)
        await self.settle()

    async def click_on(self, text):
        y, line = next((y, line) for y, line in enumerate(self.screen.splitlines()) if text in line)
        await self.pilot.click(offset=(line.index(text), y))
        await self.settle()

    async def wait_until(self, condition, settled=True):
        loop = asyncio.get_running_loop()
        async with asyncio.timeout(60):
            await asyncio.sleep(0)
            while loop._ready or not condition():
                await asyncio.sleep(0 if loop._ready else 0.005)
        if settled:
            await self.settle()


@asynccontextmanager
async def using(
    model, text="The cat is", size=(80, 24), sampling=RAW, seed=1, lesson=None, **options
):
    """With no `text`, the app opens on the model's own example."""
    app = NplmApp(State.opening(model, seed, text, sampling), lesson)
    # Painting is much of a test's time, so it is left until the screen is read.
    with patch.object(Screen, "_compositor_refresh", lambda screen: screen._dirty_widgets.clear()):
        async with app.run_test(size=size, **options) as pilot:
            user = User(pilot)
            await user.settle()
            assert user.screen  # from here on, a widget that is not refreshed shows its old text
            yield user
