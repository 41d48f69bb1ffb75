"""Using the app as a person does: keys in, the screen's text out."""

import asyncio
from contextlib import asynccontextmanager

from textual import events

from nplm_tui.core.predict.sampling import RAW
from nplm_tui.tui.app import NplmApp
from nplm_tui.tui.state.state import State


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
    def _is_working(self):
        slow = any("background" in each.group and not each.is_finished for each in self.app.workers)
        return self.app.return_code is None and (slow or self.app.keys.busy)

    async def settle(self):
        """Until the screen shows the answer to everything asked so far."""
        await self.pilot.pause(0.02)
        while self._is_working:
            await self.pilot.pause(0.01)
        await self.pilot.pause()

    async def watch(self):
        """Until the view, or Generate, has played to its end."""
        await self.settle()
        await self.wait_until(lambda: not (self.view.is_playing or self.app.streamer.is_streaming))

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.settle()

    async def press_quickly(self, *keys):
        """Until they are handled, but not for any slow work that they start."""
        await self.pilot.press(*keys)
        await self.wait_until(lambda: not self.app.keys.busy, settled=False)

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
        async with asyncio.timeout(30):
            while not condition():
                await asyncio.sleep(0.005)
        if settled:
            await self.settle()


@asynccontextmanager
async def using(
    model, text="The cat is", size=(80, 24), sampling=RAW, seed=1, lesson=None, **options
):
    """With no `text`, the app opens on the model's own example."""
    app = NplmApp(State.opening(model, seed, text, sampling), lesson)
    async with app.run_test(size=size, **options) as pilot:
        user = User(pilot)
        await user.settle()
        yield user
