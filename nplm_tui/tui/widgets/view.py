"""A view is one bordered panel that draws itself from the workspace."""

from typing import ClassVar

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.message import Message

from nplm_tui.errors import NplmError
from nplm_tui.language_model import LanguageModel
from nplm_tui.tui.state.workspace import Workspace
from nplm_tui.tui.widgets.drawing import BLANK, WARNING, prose
from nplm_tui.tui.widgets.field import Entry
from nplm_tui.tui.widgets.notice import as_notice
from nplm_tui.tui.widgets.panel import Panel

NARROWEST, SHORTEST = 60, 20  # the smallest terminal that the views are drawn in


class View(Panel, can_focus=True):
    TITLE: ClassVar[str]
    ABOUT: ClassVar[str]  # for the help and the palette
    ENTRIES: ClassVar[tuple[Entry, ...]] = ()  # one-line fields above the panel
    SHOWS: ClassVar[tuple[str, ...]] = ()  # which shared parts go with it, by their ids

    BINDINGS = [Binding("up", "move(-1)", show=False), Binding("down", "move(1)", show=False)]

    class Drawn(Message, bubble=False):
        """The tour's text follows what is on the panel."""

    class Open(Message):
        """Asks for another view, with its cursor on a row."""

        def __init__(self, title: str, cursor: int | None = None, *, typing: bool = False) -> None:
            super().__init__()
            self.title, self.cursor, self.typing = title, cursor, typing

    class Switch(Message):
        """Asks for another model to be opened in every tab."""

        def __init__(self, model: LanguageModel) -> None:
            super().__init__()
            self.model = model

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.cursor = 0
        self._first_line = 0

    @property
    def model(self) -> LanguageModel:
        return self.workspace.model

    @property
    def wants_focus(self) -> bool:
        """Do its keys matter more, on arriving, than typing does?"""
        return False

    def draw(self, width: int, height: int) -> list[Content]:
        """The panel's lines. More than `height` of them can be scrolled through."""
        raise NotImplementedError

    def draw_error(self, error: NplmError, width: int) -> list[Content]:
        return [BLANK, *prose(str(error), width, WARNING)]

    def entry(self, name: str) -> str:
        return self.workspace.entries[name].strip()

    def submit(self) -> None:
        """Enter was pressed in one of the fields."""
        self.focus()

    def reset(self) -> None:
        """Put any experiment in this view back."""

    def stop(self) -> bool:
        """Esc was pressed. True if there was something to stop."""
        return False

    def undo(self) -> bool:
        """Ctrl+Z was pressed. True if the view had something of its own to undo."""
        return False

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Keys do nothing to a view that there is no room to show."""
        return self.app.size.width >= NARROWEST and self.app.size.height >= SHORTEST

    def redraw(self) -> None:
        width, height = self.size
        if width < NARROWEST - 4 or height < 1:
            return
        try:
            lines = self.draw(width, height)
        except NplmError as error:
            self.frame(self.TITLE)
            lines = self.draw_error(error, width)
        self._first_line = max(min(self._first_line, len(lines) - height), 0)
        self.show(lines[self._first_line :])
        self.screen.post_message(self.Drawn())

    def action_move(self, by: int) -> None:
        self._first_line = max(self._first_line + by, 0)
        self.redraw()

    def on_resize(self) -> None:
        self.redraw()

    def on_mouse_scroll_down(self) -> None:
        self.action_move(1)

    def on_mouse_scroll_up(self) -> None:
        self.action_move(-1)


class ListView(View):
    """A view with a cursor on one row of a list that may be longer than the panel."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._first_row = 0
        self._shown, self._offset = range(0), 0
        self._subject: object = None

    def about(self, subject: object) -> bool:
        """Say what the list is about. A new subject puts the cursor back on top."""
        changed = self._subject is not None and subject != self._subject
        self._subject = subject
        if changed:
            self.cursor = self._first_row = 0
        return changed

    def point_at(self, row: int) -> None:
        self.cursor, self._subject = row, None

    def wanted(self, room: int) -> int:
        """How long a list to ask the model for."""
        return max(self._first_row + max(room, 1), self.cursor + 1)

    def rows(self, length: int, room: int, offset: int = 0) -> range:
        """The rows to draw in `room` lines, starting `offset` lines down the panel."""
        room = max(room, 1)
        self.cursor = max(min(self.cursor, length - 1), 0)
        self._first_row = min(max(self._first_row, self.cursor - room + 1), self.cursor)
        self._shown = range(self._first_row, min(self._first_row + room, length))
        self._offset = offset
        return self._shown

    def clicked(self) -> None:
        """A click has just moved the cursor."""

    def action_move(self, by: int) -> None:
        if self._shown and self._offset >= self.size.height - 1:
            self._first_line = max(self._first_line + by, 0)  # the list is out of sight below
        self.cursor = max(self.cursor + by, 0)
        self.redraw()

    def on_click(self, event: events.Click) -> None:
        if (at := event.get_content_offset(self)) is None:
            return
        row = self._first_row + self._first_line + at.y - self._offset
        if row in self._shown:
            self.cursor = row
            self.redraw()
            with as_notice(self):
                self.clicked()
