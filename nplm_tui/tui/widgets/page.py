"""A view under its fields."""

from typing import Any

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widget import Widget

from nplm_tui.tui.widgets.inputs import FieldRow
from nplm_tui.tui.widgets.notice import as_notice
from nplm_tui.tui.widgets.view import View


class Page(Vertical):
    BLANK = True

    def __init__(self, view: View[Any]) -> None:
        super().__init__()
        self.view = view
        self.rows = [FieldRow(field, view.workspace) for field in view.FIELDS]

    @property
    def first_input(self) -> Widget | None:
        return next((row.input for row in self.rows if not row.field.optional), None)

    @property
    def last_input(self) -> Widget | None:
        return self.rows[-1].input if self.rows else None

    def compose(self) -> ComposeResult:
        yield from self.rows
        yield self.view

    def redraw(self) -> None:
        for row in self.rows:
            row.redraw()
        self.view.redraw()

    def on_input_submitted(self) -> None:
        # Called from here, the view's messages would count as the page's, and stop at it.
        self.view.call_later(self._submit)

    def _submit(self) -> None:
        with as_notice(self):
            self.view.submit()
