"""Using the app as a person does: keys in, the screen's text out."""

import asyncio
from contextlib import asynccontextmanager

from textual import events

from nplm_tui.tui.app import NplmApp


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app
        self.workspace = self.app.workspace

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    @property
    def text(self):
        return self.workspace.draft.text

    @property
    def notices(self):
        return " ".join(notice.message for notice in self.app._notifications)

    def line_with(self, text):
        return next(line for line in self.screen.splitlines() if text in line)

    async def press(self, *keys):
        await self.pilot.press(*keys)
        await self.pilot.pause()

    async def paste(self, text):
        self.app.post_message(events.Paste(text))
        await self.pilot.pause()
        await self.pilot.pause()

    async def answer(self, text):
        await self.paste(text)
        await self.press("enter")

    async def open(self, title, **entries):
        await self.app.frame.open(title)
        self.workspace.enter(**entries)
        await self.wait_until(lambda: self.app.pages.view.size.height)
        await self.pilot.pause()

    async def click_on(self, text):
        y, line = next((y, line) for y, line in enumerate(self.screen.splitlines()) if text in line)
        await self.pilot.click(offset=(line.index(text), y))
        await self.pilot.pause()

    async def wait_until(self, condition):
        async with asyncio.timeout(120):
            while not condition():
                await asyncio.sleep(0.02)
        await self.pilot.pause()


@asynccontextmanager
async def using(model, text="The cat is", size=(80, 24), **options):
    async with NplmApp(model, text, **{"seed": 1} | options).run_test(size=size) as pilot:
        await pilot.pause()
        yield User(pilot)
