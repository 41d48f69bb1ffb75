"""Textual's OptionList, for a view whose result is a list of things to choose from."""

from collections.abc import Sequence

from textual.binding import Binding
from textual.content import Content
from textual.geometry import Size
from textual.reactive import reactive
from textual.widgets import OptionList


class Choices(OptionList):
    BINDINGS = [Binding("enter", "select", "Choose")]

    virtual_size = reactive(Size(0, 0))  # OptionList's lays the screen out for every new list

    def __init__(self) -> None:
        super().__init__(compact=True)
        self._listed: Sequence[Content] = ()

    def show(self, lines: Sequence[Content]) -> None:
        """The same lines again leave the highlight where it is."""
        if lines != self._listed:
            self._listed = lines
            self.set_options(lines)
            self.highlighted = 0 if lines else None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        """It takes keys only when the view around it does."""
        return self.parent is None or self.parent.check_action(action, parameters)
