"""Saves the user's work as it changes, and gives earlier work back only when they ask."""

import os
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from uuid import uuid4

from nplm_tui.errors import FileError, QueryError
from nplm_tui.files.saved_work import (
    Visit,
    Work,
    forget_visits,
    read_visits,
    updating_visits,
    work_path,
)

MOST_VISITS = 10
SAVE_EVERY = 1.0  # seconds


class Autosave:
    """This visit has one place in the saved work for each model, which each save fills anew."""

    def __init__(self, untouched: Work) -> None:
        self._path = work_path()
        self.is_first_visit = not os.path.lexists(self._path)
        self.offers_earlier_work = False
        with suppress(FileError):
            self.offers_earlier_work = bool(read_visits(self._path))
        self._opening_text = untouched.text
        self._untouched = self._saved = untouched
        self._closed: Work | None = None
        self._id = uuid4().hex
        self._left: dict[Path, tuple[str, Work, Work]] = {}  # a model's id, untouched and saved
        self._to_recall: deque[Work] = deque()
        self._disk = ThreadPoolExecutor(1)  # one thread, so that writes keep their order
        self._writing: Future[None] | None = None
        self._failing = False

    def save_in_background(self, work: Work) -> None:
        """Never waits. If the save before has failed, this raises its error, once for a streak."""
        if self._writing is not None:
            if not self._writing.done():
                return
            error, self._writing = self._writing.exception(), None
            was_failing, self._failing = self._failing, error is not None
            if error and not was_failing:
                raise error
        if work != self._saved:
            self._writing = self._disk.submit(self._write, work)

    def switch(self, old: Path, work: Work, new: Path, untouched: Work) -> None:
        """Never waits. The old model's `work` keeps its place, and the new model has another."""

        def switch() -> None:
            try:
                if work != self._saved:
                    self._write(work)
            finally:
                self._left[old] = self._id, self._untouched, self._saved
                fresh = uuid4().hex, untouched, untouched
                self._id, self._untouched, self._saved = self._left.pop(new, fresh)

        self._writing = self._disk.submit(switch)

    def close(self, work: Work) -> None:
        """Save the work for good. Whatever is saved after it takes a new place."""
        self._disk.submit(self._close, work).result()

    def recall(self, current: Work) -> Work:
        """The last visit's work, then that of each before it, and at last what it replaced."""
        if not self._to_recall:
            earlier = [visit.work for visit in read_visits(self._path) if visit.id != self._id]
            if not earlier:
                raise QueryError("No work was kept from last time.")
            for work in earlier:
                self._offer(work)
        if current not in self._to_recall and not self._is_bare(current):
            self.close(current)
            self._offer(current)
        self._to_recall.rotate(-1)
        self.offers_earlier_work = False
        return self._to_recall[-1]

    def forget(self, current: Work) -> None:
        """Delete all saved work. The current text is saved again only if it changes."""
        self._disk.submit(forget_visits, self._path).result()
        self._untouched = self._saved = current
        self._left = {model: (id, saved, saved) for model, (id, _, saved) in self._left.items()}
        self._to_recall.clear()
        self.offers_earlier_work = False

    def _offer(self, work: Work) -> None:
        if _content(work) not in map(_content, self._to_recall):
            self._to_recall.append(work)

    def _is_bare(self, work: Work) -> bool:
        """Does it hold nothing of the user's but settings?"""
        is_blank = not (work.text.strip() or work.pins or work.branches)
        return is_blank or _content(work) == _content(self._untouched)

    def _close(self, work: Work) -> None:
        if work == self._closed == self._saved:
            return
        if not self._is_bare(work):
            self._write(work, last=True)
        elif work != self._untouched or work != self._saved or self.is_first_visit:
            with suppress(FileError):  # settings alone are not worth holding the user up for
                self._write(work, last=True)
        self._id, self._closed = uuid4().hex, work

    def _write(self, work: Work, *, last: bool = False) -> None:
        with updating_visits(self._path) as visits:
            visits[:] = [visit for visit in visits if visit.id != self._id][:MOST_VISITS]
            if kept := self._to_keep(work, visits):
                # Only now may it replace an earlier visit: until the last save, it could change.
                if last:
                    others = [each for each in visits if _content(each.work) != _content(kept)]
                    visits[:] = others[: MOST_VISITS - 1]
                visits.insert(0, Visit(self._id, kept))
        self._saved = work

    def _to_keep(self, work: Work, earlier: list[Visit]) -> Work | None:
        """A visit that only changes settings adds those changes to the visit before."""
        if not self._is_bare(work):
            return work
        before = vars(self._untouched.sampling)
        changes = {name: new for name, new in vars(work.sampling).items() if new != before[name]}
        if not changes:
            return None
        if not earlier:
            return Work(self._opening_text, work.sampling, work.seed)
        return replace(earlier[0].work, sampling=replace(earlier[0].work.sampling, **changes))


def _content(work: Work) -> tuple[object, ...]:
    return work.text, work.pins, work.branches
