"""A view under its fields."""

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widget import Widget

from nplm_tui.tui.widgets.field import Field
from nplm_tui.tui.widgets.notice import as_notice
from nplm_tui.tui.widgets.view import View


class Page(Vertical):
    BLANK = True

    def __init__(self, view: View) -> None:
        super().__init__()
        self.view = view
        self.fields = [Field(entry, view.workspace) for entry in view.ENTRIES]

    @property
    def first_input(self) -> Widget | None:
        return next((field.input for field in self.fields if not field.entry.optional), None)

    def compose(self) -> ComposeResult:
        yield from self.fields
        yield self.view

    def redraw(self) -> None:
        for field in self.fields:
            field.redraw()
        self.view.redraw()

    def on_input_submitted(self) -> None:
        with as_notice(self):
            self.view.submit()
