"""Slow work, kept off the thread that reads the keys."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Executor
from contextvars import copy_context
from typing import Generic, TypeVar

from textual.dom import DOMNode
from textual.worker import WorkType

from nplm_tui.errors import NplmError

T = TypeVar("T")


class Background(Generic[T]):
    """Runs one job at a time in a thread. Of the jobs that wait meanwhile, only the newest runs.

    `answer` is called on the app's thread, with a job's result or the `NplmError` that it raised.
    """

    def __init__(
        self, owner: DOMNode, answer: Callable[[T | NplmError], None], pool: Executor | None = None
    ) -> None:
        self._owner, self._answer, self._pool = owner, answer, pool
        self._waiting: Callable[[], T] | None = None
        self._is_running = False

    @property
    def is_busy(self) -> bool:
        return self._is_running or self._waiting is not None

    def request(self, job: Callable[[], T]) -> None:
        was_busy, self._waiting = self.is_busy, job
        if not was_busy:
            work: WorkType[None] = self._work
            self._owner.run_worker(work, group="background")

    async def _work(self) -> None:
        if job := self._waiting:
            self._waiting, self._is_running = None, True
            loop = asyncio.get_running_loop()
            outcome = await loop.run_in_executor(self._pool, copy_context().run, attempt, job)
            self._is_running = False
            if self._waiting:
                work: WorkType[None] = self._work
                self._owner.run_worker(work, group="background")
            self._answer(outcome)


def attempt(job: Callable[[], T]) -> T | NplmError:
    """A job's result, or the error that the user should see in its place."""
    try:
        return job()
    except NplmError as error:
        return error.with_traceback(None)  # whose frames would keep a model in memory
