"""A row of things to click: the tabs, a tab's views, the footer."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from textual import events
from textual.content import Content
from textual.dom import DOMNode
from textual.widget import Widget

from nplm_tui.tui.widgets.drawing import BLANK, StyledText, line


@dataclass(frozen=True)
class MenuItem:
    parts: tuple[StyledText, ...]
    action: str = ""
    owner: DOMNode | None = None  # whose action it is; the app's by default

    @cached_property
    def content(self) -> Content:
        return line(*self.parts)


class Menu(Widget):
    ALLOW_SELECT = False

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self._items: tuple[Sequence[MenuItem], Sequence[MenuItem]] = (), ()

    def show(self, left: Sequence[MenuItem], right: Sequence[MenuItem] = ()) -> None:
        """Items on the left give way, last first, to those on the right."""
        if (left, right) != self._items:
            self._items = left, right
            self.refresh()

    def render(self) -> Content:
        return BLANK.join(item.content for item in self._laid_out())

    async def on_click(self, event: events.Click) -> None:
        x = event.x
        for item in self._laid_out():
            if 0 <= x < item.content.cell_length and item.action:
                await self.app.run_action(item.action, item.owner)
            x -= item.content.cell_length

    def _laid_out(self) -> list[MenuItem]:
        left, right = map(list, self._items)
        while (
            spare := self.size.width - sum(item.content.cell_length for item in left + right)
        ) < 0 and left:
            left.pop()
        return [*left, MenuItem((" " * spare,)), *right]
