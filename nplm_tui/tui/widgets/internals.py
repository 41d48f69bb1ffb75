"""Every use of a private name of Textual's. The pin in pyproject.toml is there for these."""

from io import TextIOWrapper
from typing import TYPE_CHECKING

from textual._ansi_sequences import ANSI_SEQUENCES_KEYS, IGNORE_SEQUENCE
from textual._xterm_parser import XTermParser
from textual.widgets import Input

if TYPE_CHECKING:  # it cannot be imported on Windows
    from textual.drivers.linux_driver import LinuxDriver


def suggest_at_once(field: Input, text: str) -> None:
    """A Suggester answers through a worker and a message: a second frame for every key."""
    field._suggestion = text


def key_parser() -> XTermParser:
    """Textual's own, which would read Alt and the top row as a Mac does: Alt+2 would type ™."""
    for sequence, meaning in ANSI_SEQUENCES_KEYS.items():
        if len(sequence) == 2 and sequence[0] == "\x1b" and isinstance(meaning, str):
            ANSI_SEQUENCES_KEYS[sequence] = IGNORE_SEQUENCE  # type: ignore[index]
    return XTermParser()


def draw_on(driver: "LinuxDriver", screen: TextIOWrapper) -> None:
    driver._file = screen


def settle_size(driver: "LinuxDriver") -> None:
    """Where a terminal has no size, the app would guess another, and redraw for ever."""
    driver._size = driver._get_terminal_size()


def end_app(driver: "LinuxDriver") -> None:
    """From any thread, or from a signal's handler."""
    driver._loop.call_soon_threadsafe(driver._app.exit)
