"""A view is a function from the state to a picture, in a frame, with some keys."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Flag, auto
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar, cast

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.content import Content
from textual.geometry import Size
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Static
from textual.worker import Worker, WorkType

from nplm_tui.errors import NplmError
from nplm_tui.tui.state.state import Field, State, Store, ViewState
from nplm_tui.tui.widgets.background import Background, attempt
from nplm_tui.tui.widgets.dialogs import as_notice
from nplm_tui.tui.widgets.drawing import BLANK, WARNING, line, prose

MIN_WIDTH, MIN_HEIGHT = 60, 20  # the smallest terminal that the views are drawn in
PATIENCE = 0.1  # seconds before a view says that it is working
WORKING = "working…"

Own = TypeVar("Own", bound=ViewState)
Result = TypeVar("Result")
Frame = TypeVar("Frame")


class Shared(Flag):
    """The widgets that the main screen can set around a view."""

    NONE = 0
    EDITOR = auto()
    MIX = auto()
    TEMPERATURE = auto()
    STYLE = auto()


@dataclass(frozen=True)
class Page:
    """The rows of a list that are in sight. A list turns a page at a time."""

    rows: range
    cursor: int
    length: int

    @classmethod
    def of(cls, length: int, cursor: int, size: int) -> "Page":
        size, cursor = max(size, 1), max(min(cursor, length - 1), 0)
        first = cursor - cursor % size
        return cls(range(first, min(first + size, length)), cursor, length)

    @staticmethod
    def needs(cursor: int, size: int) -> int:
        """How much of an endless list to ask the model for, to fill the cursor's page."""
        size = max(size, 1)
        return cursor - cursor % size + size


@dataclass(frozen=True)
class Picture(Generic[Result]):
    title: str
    lines: Sequence[Content] = ()  # more than fit can be scrolled through
    caption: str | Content = ""
    page: Page | None = None  # with one, ↑ and ↓ move a cursor and do not scroll
    result: Result | None = None  # whatever the view's keys need, such as the chosen word


class View(VerticalScroll, Generic[Own, Result], inherit_bindings=False):
    """Write `draw`, and an action for each key. No key may be a letter: letters always type."""

    ID: ClassVar[str]  # its address in actions and lessons
    TITLE: ClassVar[str]  # {unit} and {Unit}, here and in ABOUT, become "word" or "letter"
    ABOUT: ClassVar[str]  # for the help and the palette
    FIELDS: ClassVar[tuple[Field, ...]] = ()
    SHARED: ClassVar[Shared] = Shared.NONE
    OWN: ClassVar[type[ViewState]] = ViewState
    SLOW: ClassVar[bool] = False  # can `draw` take longer than a frame, even just once?

    BINDINGS = [Binding("up", "move(-1)", show=False), Binding("down", "move(1)", show=False)]

    @dataclass
    class Open(Message):
        """Asks for a view, with the focus on its panel."""

        view_id: str

    @dataclass
    class Switch(Message):
        """Asks for a model's file to be read, and opened in every tab."""

        path: Path

    def __init__(self, store: Store) -> None:
        super().__init__()
        self.store = store
        self.picture: Picture[Result] = Picture("")
        self._canvas = Static(classes="picture")
        self._canvas.auto_links = False
        self._background: Background[Picture[Result]] = Background(self, self._present)
        self._asked: tuple[State, Size] | None = None
        self._player: Worker[None] | None = None

    def compose(self) -> ComposeResult:
        yield self._canvas

    # What a view defines

    @classmethod
    def draw(cls, state: State, own: Own, room: Size) -> Picture[Result]:
        """Ask the model, and lay the answer out. An `NplmError` is shown in its place."""
        raise NotImplementedError

    @classmethod
    def subject(cls, state: State) -> object:
        """What the view is about. When that changes, its own state starts afresh."""
        return None

    @classmethod
    def fields_in_use(cls, state: State) -> Sequence[Field]:
        return cls.FIELDS

    def drawn(self) -> None:
        """A new picture is on screen. A view can start to `play` here."""

    def submit(self) -> None:
        """Enter was pressed in one of the fields."""
        self.focus_target.focus()

    def stop(self) -> bool:
        """Esc was pressed. Return True if there was something to stop or put back."""
        return False

    @property
    def wants_focus(self) -> bool:
        """Do its keys matter more, on arriving, than the text cursor's?"""
        return False

    @property
    def focus_target(self) -> Widget:
        """The view itself, or the widget in it that takes the keys."""
        return self

    # What a view can use

    @property
    def state(self) -> State:
        return self.store.state

    @state.setter
    def state(self, state: State) -> None:
        self.store.state = state

    @classmethod
    def own_in(cls, state: State) -> Own:
        own, subject = state.views.get(cls.ID, cls.OWN()), cls.subject(state)
        return cast(Own, own if own.subject == subject else own.for_subject(subject))

    @classmethod
    def changed(cls, state: State, **changes: Any) -> State:
        """A state in which this view's own part has been changed."""
        own = replace(cls.own_in(state), **changes)
        return replace(state, views={**state.views, cls.ID: own})

    @property
    def own(self) -> Own:
        return self.own_in(self.state)

    def change(self, **changes: Any) -> None:
        self.state = self.changed(self.state, **changes)

    def reset(self, **changes: Any) -> bool:
        """For `stop`: return True if the changes put anything back."""
        before = self.own
        self.change(**changes)
        return self.own != before

    def visit(self, view_id: str, **fields: str) -> None:
        """Open another view, with some fields filled in."""
        self.state = replace(self.state, fields={**self.state.fields, **fields})
        self.post_message(self.Open(view_id))

    @property
    def result(self) -> Result | None:
        """Of the picture on screen. Keys other than the arrows wait until that is up to date."""
        return self.picture.result

    @property
    def is_working(self) -> bool:
        return self._background.is_busy

    @property
    def is_ready(self) -> bool:
        """Does its picture show the present state? Just after it opens, it has none."""
        return self._asked is not None and not self.is_working

    def play(
        self, frames: Iterator[Frame], show: Callable[[Frame], None], pause: float = 0
    ) -> None:
        """Compute frames in a thread, and show each, until the subject changes or the view closes.

        `pause` is the seconds to wait before each frame.
        """

        async def run() -> None:
            with as_notice(self):
                while True:
                    await asyncio.sleep(pause)
                    frame = await asyncio.to_thread(next, frames, None)
                    if frame is None:
                        return
                    show(frame)

        work: WorkType[None] = run
        self._player = self.run_worker(work, group="play", exclusive=True)

    @property
    def is_playing(self) -> bool:
        player = self._player
        return player is not None and not (player.is_finished or player.is_cancelled)

    def stop_playing(self) -> bool:
        """Return True if something was playing."""
        was_playing, player, self._player = self.is_playing, self._player, None
        if player:
            player.cancel()
        return was_playing

    # From the state to the screen

    def redraw(self) -> None:
        state, room = self.state, self.scrollable_content_region.size
        if self._asked and self.subject(self._asked[0]) != self.subject(state):
            self.stop_playing()
        if room.width < MIN_WIDTH - 4 or room.height < 1 or (state, room) == self._asked:
            return
        self._asked = state, room
        draw = partial(self.draw, state, self.own, room)
        if self.SLOW:
            if not self.is_working:
                self.set_timer(PATIENCE, partial(self._say_if_still_showing, self.picture))
            self._background.request(draw)
        else:
            self._present(attempt(draw))

    def leave(self) -> None:
        """Stop playing, and let go of the state, which may hold a model that is now closed."""
        self.stop_playing()
        self._asked, self.picture = None, Picture("")

    def show(self, picture: Picture[Result]) -> None:
        self.picture = picture
        self.border_title = line(picture.title.replace("\n", "¶"))
        self.border_subtitle = Content("¶").join(line(picture.caption).split("\n"))
        # A fixed height spares the screen a new layout at every key.
        self._canvas.styles.height = max(len(picture.lines), self.size.height)
        self._canvas.update(Content("\n").join(picture.lines), layout=False)

    def _present(self, outcome: Picture[Result] | NplmError) -> None:
        if isinstance(outcome, NplmError):
            message = prose(outcome.spell(), self.scrollable_content_region.width, WARNING)
            outcome = Picture(self.state.worded(self.TITLE), [BLANK, *message])
        if self._asked:
            self.show(outcome)
            if not self.is_working:
                self.drawn()

    def _say_if_still_showing(self, picture: Picture[Result]) -> None:
        if self.is_working and self.picture is picture:
            self.border_subtitle = WORKING

    def on_resize(self) -> None:
        self.redraw()

    # Keys and the mouse

    def action_move(self, by: int) -> None:
        if page := self.picture.page:
            self.change(cursor=max(min(self.own.cursor, page.length - 1) + by, 0))
        else:
            self.scroll_relative(y=by, animate=False)

    def action_point(self, row: int) -> None:
        self.change(cursor=row)

    async def on_click(self, event: events.Click) -> None:
        """Run the action that `clickable` put on that part of the picture."""
        if (action := event.style.meta.get("action")) and not self.is_working:
            await self.app.run_action(action, self)

    def on_mouse_scroll_down(self) -> None:
        if self.picture.page:
            self.action_move(1)

    def on_mouse_scroll_up(self) -> None:
        if self.picture.page:
            self.action_move(-1)
