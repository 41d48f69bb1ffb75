"""Slow work, kept off the thread that reads the keys."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Generic, TypeVar

from textual.dom import DOMNode
from textual.worker import WorkType

T = TypeVar("T")
PATIENCE = 0.035  # seconds: an answer that comes this soon is painted with the key that asked


class Background(Generic[T]):
    """An exclusive worker with one thread. Only the newest request is ever answered.

    A request's future is its tag. `answer` gets it on the app's thread once it is done,
    and calls `result()` for the value or the error.
    """

    def __init__(self, owner: DOMNode, answer: Callable[[Future[T]], None]) -> None:
        self._owner, self._answer = owner, answer
        self._thread = ThreadPoolExecutor(1)
        self._newest: Future[T] | None = None

    @property
    def busy(self) -> bool:
        return self._newest is not None

    def request(self, work: Callable[[], T], patience: float = PATIENCE) -> None:
        if self._newest:
            self._newest.cancel()  # unless it has begun
            patience = 0
        self._newest = future = self._thread.submit(work)
        if wait([future], patience).done:
            self._deliver(future)
            return

        async def deliver_later() -> None:
            with suppress(Exception):  # `answer` meets it again
                await asyncio.wrap_future(future)
            self._deliver(future)

        worker: WorkType[None] = deliver_later
        self._owner.run_worker(worker, group=f"background-{id(self)}", exclusive=True)

    def finish(self) -> None:
        """Wait here for the answer, if one is due."""
        if future := self._newest:
            wait([future])
            self._deliver(future)

    def _deliver(self, future: Future[T]) -> None:
        if future is self._newest:
            self._newest = None
            self._answer(future)
