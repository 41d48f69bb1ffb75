"""What the reader decided about a file that its user could not assume, and saying so.

Notes go to the `nplm_tui` logger, which Python prints on standard error unless told otherwise.
"""

from collections import defaultdict
from collections.abc import Callable
from contextlib import AbstractContextManager

import regex

from nplm_tui.errors import log as log
from nplm_tui.errors import redirect_notes

NOTE = "Note: "
MOST_NAMED = 5  # files with a note of their own; a folder's other files share theirs


class Decisions:
    """Those about one file, gathered so that they fit in one line."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._made: dict[str, str] = {}

    def add(self, decision: str, option: str = "") -> None:
        """`option` says how to decide otherwise."""
        self._made[decision] = option

    def take(self) -> str:
        made, self._made = self._made, {}
        options = "; ".join(filter(None, made.values()))
        return "; ".join(made) + "." * bool(made) + (f" ({options}.)" if options else "")


class Notes:
    """Says each thing once, however often a text is read."""

    def __init__(self) -> None:
        self._said: set[str] = set()
        self._others: defaultdict[str, list[str]] = defaultdict(list)

    def about(self, file: Decisions) -> None:
        if not (decided := file.take()) or f"{file.name}: {decided}" in self._said:
            return
        self._said.add(f"{file.name}: {decided}")
        if len(self._said) <= MOST_NAMED:
            log.warning("%s%s: %s", NOTE, file.name, decided)
        else:
            self._others[decided].append(file.name)

    def about_the_rest(self) -> None:
        for decided, (first, *rest) in self._others.items():
            names = f"{first} and {len(rest):,} more" if rest else first
            log.warning("%s%s: %s", NOTE, names, decided)
        self._others.clear()


def hearing_notes(hear: Callable[[str], object]) -> AbstractContextManager[None]:
    return redirect_notes(lambda message: hear(message.spell()))


def without_options(message: str) -> str:
    """A note or a refusal for the app, where there are no options to give."""
    return regex.sub(r" \(--.*\)$", "", message)
