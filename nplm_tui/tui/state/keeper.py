"""Keeps the user's work when they leave, and gives it back only when they ask."""

import os
from contextlib import suppress
from dataclasses import replace

from nplm_tui.errors import FileError, QueryError
from nplm_tui.files.saved_work import Work, read_visits, work_path, write_visits

MOST_VISITS = 10


class Keeper:
    def __init__(self, untouched: Work) -> None:
        self.is_first_visit = not os.path.lexists(work_path())
        self._untouched = untouched
        self._recalled = 0

    def keep(self, work: Work) -> None:
        """Put this visit's work before that of the earlier ones."""
        if work == self._untouched:
            if self.is_first_visit:
                with suppress(FileError):  # nothing is lost but the tour is offered again
                    write_visits(work_path(), self._earlier())
            return
        earlier = self._earlier()
        if earlier and work.text.strip() in (self._untouched.text, "") and not work.branches:
            # Only the settings are new.
            work = replace(work, text=earlier[0].text, branches=earlier[0].branches)
        others = [
            each for each in earlier if (each.text, each.branches) != (work.text, work.branches)
        ]
        write_visits(work_path(), [work, *others][:MOST_VISITS])

    def recall(self) -> Work:
        """The last visit's work and then, each time, that of the visit before."""
        if not (visits := read_visits(work_path())):
            raise QueryError("No work was kept from last time.")
        self._recalled += 1
        return visits[(self._recalled - 1) % len(visits)]

    @staticmethod
    def _earlier() -> list[Work]:
        try:
            return read_visits(work_path())
        except FileError:
            return []  # writing sets the unreadable file aside
