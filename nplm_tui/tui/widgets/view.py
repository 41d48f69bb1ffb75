"""A view computes a result from the state, and then paints it in a frame."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, replace
from enum import Flag, auto
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

from textual import events
from textual.binding import Binding
from textual.message import Message
from textual.widget import Widget

from nplm_tui.errors import NplmError
from nplm_tui.tui.state.fields import Field
from nplm_tui.tui.state.snapshot import Snapshot
from nplm_tui.tui.state.workspace import Workspace
from nplm_tui.tui.widgets.background import Background
from nplm_tui.tui.widgets.drawing import BLANK, WARNING, prose
from nplm_tui.tui.widgets.notice import as_notice
from nplm_tui.tui.widgets.painting import Painting, Viewport
from nplm_tui.tui.widgets.panel import Panel
from nplm_tui.tui.widgets.wording import worded

NARROWEST, SHORTEST = 60, 20  # the smallest terminal that the views are drawn in
Result = TypeVar("Result")


class Shared(Flag):
    """The widgets that the main screen can set around a view."""

    NONE = 0
    EDITOR = auto()
    MIX = auto()
    TEMPERATURE = auto()
    SETTINGS = auto()


class View(Panel, Generic[Result], can_focus=True):
    """Write `compute` and `paint`. For widgets inside the frame, add `compose` and `fill`."""

    ID: ClassVar[str]  # its address in actions and lessons; the title may change freely
    TITLE: ClassVar[str]
    ABOUT: ClassVar[str]  # for the help and the palette
    FIELDS: ClassVar[tuple[Field, ...]] = ()
    SHARED: ClassVar[Shared] = Shared.NONE
    SLOW: ClassVar[bool] = False  # can `compute` take longer than a frame, even just once?

    BINDINGS = [Binding("up", "move(-1)", show=False), Binding("down", "move(1)", show=False)]

    class Drawn(Message, bubble=False):
        """Tells the screen that a new result is on the panel."""

    @dataclass
    class Open(Message):
        """Asks for a view, with its cursor on a row, or with the focus where text is typed."""

        view: "type[View[Any]]"
        cursor: int | None = None
        typing: bool = False

    @dataclass
    class Switch(Message):
        """Asks for another model to be opened in every tab."""

        path: Path
        afresh: bool = False  # read the file again, even if the model has been open

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self._result: Result | None = None
        self._painting = Painting(self.TITLE)
        self._subject: object = None
        self._cursor = self._first_row = self._first_line = 0
        self._viewport = Viewport(0, 0)  # of the newest request
        self._is_behind = True  # has it had to pass over a change, for want of room?
        self._background: Background[Result] = Background(self, self._answered)

    # What a view defines

    def compute(self, state: Snapshot, viewport: Viewport) -> Result:
        """Ask the model, and change nothing. An `NplmError` is shown in place of the result."""
        raise NotImplementedError

    def paint(self, result: Result, viewport: Viewport) -> Painting:
        """Lay the result out. Ask the model nothing, and change nothing."""
        raise NotImplementedError

    def fill(self, result: Result | None) -> None:
        """Put the result into any widgets that the view holds. It is None after an error."""

    def subject(self, state: Snapshot) -> object:
        """What the view is about. When that changes, the cursor goes back to the top."""
        return None

    def leave_subject(self) -> None:
        """Drop what belonged to the last subject."""

    def reset(self) -> None:
        """Put any experiment in this view back."""

    def submit(self) -> None:
        """Enter was pressed in one of the fields."""
        self.screen.focus_next()

    def clicked(self) -> None:
        """A click has just moved the cursor."""

    def stop(self) -> bool:
        """Esc was pressed. True if there was something to stop."""
        return False

    def undo(self) -> bool:
        """Ctrl+Z was pressed. True if the view had something of its own to undo."""
        return False

    @property
    def wants_focus(self) -> bool:
        """Do its keys matter more, on arriving, than typing does?"""
        return False

    @property
    def focus_target(self) -> Widget:
        """The view itself, or the widget in it that takes the keys."""
        return self

    # What a view can use

    @property
    def result(self) -> Result | None:
        """For the present state; None after an error. A key that needs it waits for it."""
        self._background.finish()
        return self._result

    def worded(self, sentence: str) -> str:
        """One of the view's own sentences, with "letter" for "word" if the model reads letters."""
        return worded(sentence, self.workspace.model.kind.unit)

    def point_at(self, row: int, *, at_top: bool = False) -> None:
        self._follow_subject(self.workspace.snapshot())
        self._cursor, self._first_row = row, row if at_top else self._first_row
        self.redraw()

    def redraw(self) -> None:
        width, height = self.room
        is_shown = isinstance(self.parent, Widget) and self.parent.display
        self._is_behind = width < NARROWEST - 4 or height < 1 or not is_shown
        if self._is_behind:
            return
        state = self.workspace.snapshot()
        self._follow_subject(state)
        self._viewport = Viewport(width, height, self._cursor, self._first_row)
        compute = partial(self.compute, state, self._viewport)
        if not self.SLOW:
            self._present(compute)
            return
        self._background.request(compute)
        if self._background.busy:
            self._hang(replace(self._painting, caption="working…"))

    # From a result to the screen

    def _follow_subject(self, state: Snapshot) -> None:
        if (subject := self.subject(state)) != self._subject:
            self._subject, self._cursor, self._first_row = subject, 0, 0
            self.leave_subject()

    def _answered(self, future: Future[Result]) -> None:
        self._present(future.result)

    def _present(self, outcome: Callable[[], Result]) -> None:
        try:
            self._result = outcome()
            painting = self.paint(self._result, self._viewport)
        except NplmError as error:
            self._result = None
            message = prose(str(error), self._viewport.width, WARNING)
            painting = Painting(self.worded(self.TITLE), [BLANK, *message])
        if painting.rows:
            self._cursor, self._first_row = painting.rows.chosen, painting.rows.shown.start
        self._hang(painting)
        self.fill(self._result)
        self.screen.post_message(self.Drawn())

    def _hang(self, painting: Painting) -> None:
        self._painting = painting
        self._first_line = max(min(self._first_line, len(painting.lines) - self.room.height), 0)
        self.show(painting.title, painting.lines[self._first_line :], painting.caption)

    # Keys and the mouse

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Keys do nothing to a view that there is no room to show."""
        return self.app.size.width >= NARROWEST and self.app.size.height >= SHORTEST

    def action_move(self, by: int) -> None:
        self._background.finish()
        painting = self._painting
        if not painting.rows or (painting.rows_at or 0) >= self.room.height - 1:
            self._first_line = max(self._first_line + by, 0)  # any list is out of sight below
        if painting.rows:
            self._cursor = max(self._cursor + by, 0)
            self.redraw()
        else:
            self._hang(painting)

    def on_click(self, event: events.Click) -> None:
        at = event.get_content_offset(self)
        if at is None or self._background.busy:
            return
        target = self._painting.target(self._first_line + at.y)
        if isinstance(target, str):
            self.call_later(self.app.run_action, target, self)
        elif target is not None:
            self.point_at(target)
            with as_notice(self):
                self.clicked()

    def on_resize(self) -> None:
        if self._is_behind or self.room != (self._viewport.width, self._viewport.height):
            self.redraw()

    def watch_virtual_size(self) -> None:
        """This comes while the screen is laid out. A Resize comes a frame later."""
        self.on_resize()

    def on_mouse_scroll_down(self) -> None:
        self.action_move(1)

    def on_mouse_scroll_up(self) -> None:
        self.action_move(-1)
