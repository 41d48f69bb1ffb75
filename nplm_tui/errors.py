"""Errors and notes for people: each is one line that says what happened and what to do.

A message names an option as data, and each front end spells it in its own way: `--column 2` in a
command, `column="2"` in Python, and in the app the label of a field.
"""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

log = logging.getLogger("nplm_tui")


@dataclass(frozen=True)
class Option:
    """An option by its Python name, and perhaps the value to give it."""

    name: str
    value: object = None
    metavar: str = ""  # stands for a value that the user must choose


@dataclass(frozen=True)
class Hint:
    """An aside, "(OPTION effect.)", which is left out where the option is not on offer."""

    option: Option
    effect: str


Part = str | Option | Hint
Spelling = Callable[[Option], str | None]  # None for an option that the front end does not have


def as_keyword(option: Option) -> str:
    """Python's spelling: `force=True`, or `column=` with no value."""
    return f"{option.name}=" if option.value is None else f"{option.name}={option.value!r}"


class Message:
    """Text with options in it. `str` spells them for Python."""

    def __init__(self, *parts: Part) -> None:
        self.parts = parts

    def __str__(self) -> str:
        return self.spell(as_keyword)

    def spell(self, spelling: Spelling = lambda _: None) -> str:
        """The text for one front end, with its hints last. By default it has no options."""
        text, hints = "", []
        for part in self.parts:
            if isinstance(part, str):
                text += part
            elif isinstance(part, Option):
                text += spelling(part) or part.name.replace("_", " ")
            elif spelled := spelling(part.option):
                hints.append(f"{spelled} {part.effect}")
        return f"{text} ({'; '.join(hints)}.)" if hints else text


def note(*parts: Part) -> None:
    """Say something that the user could not assume. Python prints it on standard error."""
    log.warning(Message("Note: ", *parts))


@contextmanager
def redirect_notes(receive: Callable[[Message], object]) -> Iterator[None]:
    """Send whatever is logged to `receive`, and nowhere else, for the length of the block."""

    class Handler(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            receive(record.msg if isinstance(record.msg, Message) else Message(record.getMessage()))

    before, log.handlers = log.handlers, [Handler()]
    try:
        yield
    finally:
        log.handlers = before


class NplmError(Message, Exception):
    """The base of every error that a front end turns into a message."""

    def __reduce__(self) -> tuple[Any, ...]:
        """Unpickle without calling `__init__`, whose arguments differ among the subclasses."""
        return Exception.__new__, (type(self), *self.args), vars(self)


class SettingError(NplmError):
    """An option is outside its range."""


class FileError(NplmError):
    """A file cannot be read or written."""


class QueryError(NplmError):
    """A question cannot be answered as it was asked."""


class UnknownWordError(QueryError):
    """The model, or a file of vectors, has no vector for a word."""

    def __init__(
        self, word: str, suggestions: Sequence[str] = (), *, seen: bool = False, file: str = ""
    ) -> None:
        if file:
            cause = f'{file} has no vector for "{word}".'
        elif seen:
            cause = f'The model met "{word}" too seldom to give it a vector.'
        else:
            cause = f'The model does not know "{word}".'
        super().__init__(f"{cause} Did you mean {suggestions[0]}?" if suggestions else cause)
        self.word, self.cause = word, cause
        self.suggestions = tuple(suggestions)


class MissingPartError(NplmError):
    """The model was made without the part that a question needs."""


class TrainingError(NplmError):
    """A training run cannot start or go on."""
