"""Keeps keys in the order in which they were typed."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress

from textual import events
from textual.app import App
from textual.message_pump import MessagePump
from textual.widgets import Input, TextArea
from textual.worker import WorkType

ROUNDS = 3  # for the key, for a message that it sends, and for the focus to follow that
PATIENCE = 1  # seconds, for a widget that is closed before it answers
POLL = 0.01  # seconds

Typed = events.Key | events.Paste


class KeyQueue:
    """Holds back what is typed until the key before it has had its whole effect.

    Textual types a letter at once, but runs a binding such as Backspace only when its key has
    bubbled up to the app. In a burst, as over a slow link, later letters would overtake it.
    """

    def __init__(
        self,
        app: App[None],
        deliver: Callable[[Typed], Awaitable[None]],
        must_wait: Callable[[Typed], bool],
    ) -> None:
        """`must_wait` says whether a key needs a result that is still being computed."""
        self._app, self._deliver, self._must_wait = app, deliver, must_wait
        self._waiting: deque[Typed] = deque()
        self.busy = False

    async def put(self, event: Typed) -> None:
        self._waiting.append(event)
        if not self.busy:
            await self._deliver_up_to_a_binding()

    async def _deliver_up_to_a_binding(self) -> None:
        """On the app's own task, which is where Textual expects a key to be handled."""
        self.busy = False
        while self._waiting and not self.busy:
            self.busy = not self._is_text(self._waiting[0])
            if self.busy and self._app.focused:
                await _caught_up(self._app.focused)  # with the letters before it
            if not (self.busy and self._must_wait(self._waiting[0])):
                await self._deliver(self._waiting.popleft())
        if self.busy:
            wait: WorkType[None] = self._go_on_when_settled
            self._app.run_worker(wait, group="keys")

    async def _go_on_when_settled(self) -> None:
        for _ in range(ROUNDS):
            for node in (self._app.focused or self._app.screen).ancestors_with_self:
                await _caught_up(node)
        while self._waiting and self._must_wait(self._waiting[0]):
            await asyncio.sleep(POLL)
        self._app.call_later(self._deliver_up_to_a_binding)

    def _is_text(self, event: Typed) -> bool:
        """Text goes straight into the focused widget, whose own queue keeps its order."""
        is_text = isinstance(event, events.Paste) or event.is_printable
        return is_text and isinstance(self._app.focused, Input | TextArea)


async def _caught_up(node: MessagePump) -> None:
    """Until it has handled every message that it has been sent so far."""
    reached = asyncio.Event()
    if node.call_later(reached.set):
        with suppress(TimeoutError):
            await asyncio.wait_for(reached.wait(), PATIENCE)
