"""The five tabs, and the area that shows one of their views at a time."""

import asyncio
from dataclasses import dataclass
from typing import Any

from textual.containers import Container

from nplm_tui.tui.state.workspace import Workspace
from nplm_tui.tui.views import counts, inside, predict, train, words
from nplm_tui.tui.widgets.page import Page
from nplm_tui.tui.widgets.view import View


@dataclass(frozen=True)
class Tab:
    title: str
    views: tuple[type[View[Any]], ...]


TABS = (
    Tab("Predict", predict.VIEWS),
    Tab("Words", words.VIEWS),
    Tab("Inside", inside.VIEWS),
    Tab("Counts", counts.VIEWS),
    Tab("Train", train.VIEWS),
)
VIEWS = {view.ID: view for tab in TABS for view in tab.views}
FIELDS = {field.id: field for view in VIEWS.values() for field in view.FIELDS}
HOME = predict.VIEWS[0].ID


class Pages(Container):
    """Starting up builds only one page. The others wait for a lull, or until they are opened."""

    BLANK = True

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.page = Page(VIEWS[HOME](workspace))
        self._pages = {HOME: self.page}
        self._last_seen: dict[Tab, str] = {}
        self._building = asyncio.Lock()
        super().__init__(self.page)

    @property
    def view(self) -> View[Any]:
        return self.page.view

    @property
    def tab(self) -> Tab:
        return next(tab for tab in TABS if type(self.view) in tab.views)

    def last_seen(self, tab: Tab) -> str:
        return self._last_seen.get(tab, tab.views[0].ID)

    def reset(self) -> None:
        for page in self._pages.values():
            page.view.reset()

    async def build(self, view_id: str) -> None:
        """Make a page, and leave it hidden."""
        async with self._building:
            if view_id not in self._pages and self.is_attached:  # the app may be closing
                page = self._pages[view_id] = Page(VIEWS[view_id](self._workspace))
                page.display = False
                await self.mount(page)

    async def show(self, view_id: str) -> None:
        await self.build(view_id)
        self.page = self._pages.get(view_id, self.page)
        self._last_seen[self.tab] = view_id
        for page in self._pages.values():
            page.display = page is self.page
