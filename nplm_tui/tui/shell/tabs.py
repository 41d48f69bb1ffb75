"""The five tabs, and the area that shows one of their views at a time."""

from textual.containers import Container

from nplm_tui.tui.state.workspace import Workspace
from nplm_tui.tui.views import counts, inside, predict, train, words
from nplm_tui.tui.widgets.page import Page
from nplm_tui.tui.widgets.view import View

TABS: dict[str, tuple[type[View], ...]] = {
    "Predict": predict.VIEWS,
    "Words": words.VIEWS,
    "Inside": inside.VIEWS,
    "Counts": counts.VIEWS,
    "Train": train.VIEWS,
}
VIEWS = {view.TITLE: view for views in TABS.values() for view in views}
HOME = predict.VIEWS[0].TITLE


class Pages(Container):
    """A page is built when it is first asked for, so that starting up builds only one."""

    BLANK = True

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        workspace.entries |= {
            entry.name: entry.default for view in VIEWS.values() for entry in view.ENTRIES
        }
        self.page = Page(VIEWS[HOME](workspace))
        self._pages = {HOME: self.page}
        self._last_seen = {tab: views[0].TITLE for tab, views in TABS.items()}
        super().__init__(self.page)

    @property
    def view(self) -> View:
        return self.page.view

    @property
    def tab(self) -> str:
        return next(tab for tab, views in TABS.items() if type(self.view) in views)

    def last_seen(self, tab: str) -> str:
        return self._last_seen[tab]

    def reset(self) -> None:
        for page in self._pages.values():
            page.view.reset()

    async def show(self, title: str) -> None:
        if title not in self._pages:
            self._pages[title] = Page(VIEWS[title](self._workspace))
            await self.mount(self._pages[title])
        self.page = self._pages[title]
        self._last_seen[self.tab] = title
        for page in self._pages.values():
            page.display = page is self.page
