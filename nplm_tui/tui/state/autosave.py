"""Saves the user's work as it changes, and gives earlier work back only when they ask."""

import os
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import RLock
from uuid import uuid4

from nplm_tui.core.predict.sampling import DEFAULT
from nplm_tui.errors import FileError, QueryError
from nplm_tui.files.saved_work import (
    Visit,
    Work,
    forget_visits,
    read_visits,
    updating_visits,
    work_path,
)
from nplm_tui.tui.state.state import State, Store

MAX_VISITS = 10
SAVE_EVERY = 1.0  # seconds
BLANK = Work("", DEFAULT, seed=1)


@dataclass
class Slot:
    """One place in the saved work. Each model has its own, and all lessons share one."""

    example: str
    untouched: Work
    work: Work  # the newest; only the app's thread sets it
    saved: Work
    closed: Work | None = None
    id: str = field(default_factory=lambda: uuid4().hex)

    def is_bare(self, work: Work) -> bool:
        """Does the work hold nothing of the user's but settings?"""
        is_blank = not (work.text.strip() or work.pins or work.branches)
        return is_blank or _content(work) == _content(self.untouched)


class Autosave:
    """Follows the state. The methods that touch the disk are for a worker to call."""

    def __init__(self, store: Store) -> None:
        self._path, self._store = work_path(), store
        self.is_first_visit = self.offers_tour = not os.path.lexists(self._path)
        self.offers_earlier_work = False
        with suppress(FileError):
            self.offers_earlier_work = bool(read_visits(self._path))
        self._in_lessons = Slot("", BLANK, BLANK, BLANK)
        self._by_model: dict[Path, Slot] = {}
        self._by_step: dict[str, str] = {}  # the text of each step of a lesson that was changed
        self._forgotten: Work | None = None
        self._to_recall: deque[Work] = deque()
        self._lock = RLock()
        store.listeners.append(self._follow)
        self._follow()

    def save(self, *, closing: bool = False) -> None:
        """Write whatever is not on disk yet, for every model. `closing` makes that final."""
        if self._store.state.own_vectors:  # there is no text, and no setting
            return
        with self._lock:
            for slot in [self._in_lessons, *self._by_model.values()]:
                if closing:
                    self._close(slot)
                elif slot.work != slot.saved:
                    self._write(slot, slot.work)

    def recall(self, state: State) -> Work:
        """The last visit's work, then that of each before it, and at last what it replaced."""
        with self._lock:
            slot = self._by_model[state.outside_lesson.path]
            if not self._to_recall:
                earlier = [each.work for each in read_visits(self._path) if each.id != slot.id]
                if not earlier:
                    raise QueryError("No work was kept from last time.")
                for work in earlier:
                    self._offer(work)
            if slot.work not in self._to_recall and not slot.is_bare(slot.work):
                self._close(slot)
                self._offer(slot.work)
            self._to_recall.rotate(-1)
            self.offers_earlier_work = False
            return self._to_recall[-1]

    def forget(self) -> None:
        """Delete all saved work. What is in the app is saved again only if it changes."""
        with self._lock:
            forget_visits(self._path)
            self._by_step, self._forgotten = {}, self._store.state.work
            self._in_lessons = Slot("", BLANK, BLANK, BLANK)
            for slot in [*self._by_model.values()]:
                slot.untouched = slot.saved = slot.work
            self._to_recall.clear()
            self.offers_earlier_work = False

    def _follow(self) -> None:
        state = self._store.state
        own = state.outside_lesson
        if own.path not in self._by_model:
            untouched = replace(own.work, text=own.example)
            self._by_model[own.path] = Slot(own.example, untouched, untouched, untouched)
        self._by_model[own.path].work = own.work
        if playing := state.playing:
            self.offers_tour = False
            is_forgotten = self._forgotten and state.text == self._forgotten.text
            is_changed = state.text != playing.start.text and not is_forgotten
            self._by_step[playing.id] = state.text.strip() if is_changed else ""
            texts = dict.fromkeys(filter(None, self._by_step.values()))
            self._in_lessons.work = replace(BLANK, text="\n".join(texts))

    def _offer(self, work: Work) -> None:
        if _content(work) not in map(_content, self._to_recall):
            self._to_recall.append(work)

    def _close(self, slot: Slot) -> None:
        """Save a slot's work for good. Whatever is saved after it takes a new place."""
        work = slot.work
        if work == slot.closed == slot.saved:
            return
        if not slot.is_bare(work):
            self._write(slot, work, is_final=True)
        elif work != slot.untouched or work != slot.saved or self.is_first_visit:
            with suppress(FileError):  # settings alone are not worth holding the user up for
                self._write(slot, work, is_final=True)
        slot.id, slot.closed = uuid4().hex, work

    def _write(self, slot: Slot, work: Work, *, is_final: bool = False) -> None:
        with updating_visits(self._path) as visits:
            visits[:] = [visit for visit in visits if visit.id != slot.id]
            if kept := _worth_keeping(slot, work, visits):
                # Only now may it replace an earlier visit: until the last save, it could change.
                if is_final:
                    visits[:] = [each for each in visits if _content(each.work) != _content(kept)]
                del visits[MAX_VISITS - 1 if is_final else MAX_VISITS :]
                visits.insert(0, Visit(slot.id, kept))
        slot.saved = work


def _worth_keeping(slot: Slot, work: Work, earlier: list[Visit]) -> Work | None:
    """If the text is unedited, merge any changed settings into the previous visit's work."""
    if not slot.is_bare(work):
        return work
    before = vars(slot.untouched.sampling)
    changes = {name: new for name, new in vars(work.sampling).items() if new != before[name]}
    if not changes:
        return None
    if not earlier:
        return Work(slot.example, work.sampling, work.seed)
    return replace(earlier[0].work, sampling=replace(earlier[0].work.sampling, **changes))


def _content(work: Work) -> tuple[object, ...]:
    return work.text, work.pins, work.branches
