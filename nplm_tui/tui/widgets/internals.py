"""Every use of a private name of Textual's. The pin in pyproject.toml is there for these."""

from textual._ansi_sequences import ANSI_SEQUENCES_KEYS, IGNORE_SEQUENCE
from textual._xterm_parser import XTermParser
from textual.widgets import Input


def suggest_at_once(field: Input, text: str) -> None:
    """A Suggester answers through a worker and a message: a second frame for every key."""
    field._suggestion = text


def key_parser() -> XTermParser:
    """Textual's own, which would read Alt and the top row as a Mac does: Alt+2 would type ™."""
    for sequence, meaning in ANSI_SEQUENCES_KEYS.items():
        if len(sequence) == 2 and sequence[0] == "\x1b" and isinstance(meaning, str):
            ANSI_SEQUENCES_KEYS[sequence] = IGNORE_SEQUENCE  # type: ignore[index]
    return XTermParser()
