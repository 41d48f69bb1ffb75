"""One-line inputs, what they suggest, and the labelled ones above a view."""

import asyncio
import glob
import os
import shlex
from contextlib import suppress
from pathlib import Path

import regex
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.suggester import Suggester
from textual.widgets import Input, Label

from nplm_tui.display import visible
from nplm_tui.files.paths import typed_path
from nplm_tui.tui.state.state import Field, Store
from nplm_tui.tui.widgets.drawing import line

MAX_LENGTH = 2000  # characters
MAX_PATHS = 500


class PlainInput(Input):
    """An input that holds one line of visible characters, whatever it is given."""

    BINDINGS = [
        Binding("down", "app.focus_next", show=False),
        Binding("up", "app.focus_previous", show=False),
    ]

    def validate_value(self, value: str) -> str:
        return _one_line(value)

    def on_paste(self, event: events.Paste) -> None:
        event.text = " ".join(event.text.splitlines())  # Input would keep only the first line


def _one_line(text: str) -> str:
    return visible(text[:MAX_LENGTH].replace("\n", " "))


class FieldInput(PlainInput):
    BINDINGS = [
        Binding("ctrl+l", "app.clear", "Clear"),
        Binding("tab", "app.focus_next", "Go below", key_display="Tab", priority=True),
    ]

    def __init__(self, field: Field, store: Store) -> None:
        self._field, self._store = field, store
        self._is_given = True  # the app put the text there, and the user has not changed it
        suggesters = {"words": WordSuggester(store), "paths": PathSuggester(), None: None}
        super().__init__(suggester=suggesters[field.completes], compact=True)
        self.cursor_blink = False

    def replace(self, text: str, start: int, end: int) -> None:
        """A first letter replaces a text that was given. A space goes on from it."""
        length = len(self.value)
        if text[:1].isspace() and {start, end} == {0, length}:
            start = end = length
        elif text[:1].isalnum() and self._is_given and start == end == length:
            start = 0
        super().replace(text, start, end)

    def watch_value(self, value: str) -> None:
        state = self._store.state
        if value != _one_line(state.raw_field(self._field)):
            self._is_given = False
            self._store.state = state.with_field(self._field.id, value)

    def redraw(self) -> None:
        state = self._store.state
        hint = state.worded(self._field.hint)
        self.placeholder = f"optional: {hint}" if self._field.optional else hint
        if (value := _one_line(state.raw_field(self._field))) != self.value:
            self.value, self._is_given = value, True
            self.cursor_position = len(value)


class FieldRow(Horizontal):
    def __init__(self, field: Field, store: Store) -> None:
        super().__init__()
        self.field, self._store = field, store
        self.input, self._label = FieldInput(field, store), Label()

    def compose(self) -> ComposeResult:
        yield self._label
        yield self.input

    def redraw(self) -> None:
        name = line(self._store.state.worded(self.field.label))
        if name != self._label.content:
            self._label.update(name, layout=False)
        self.input.redraw()


class WordSuggester(Suggester):
    """Completes the last word to the commonest one that starts so."""

    def __init__(self, store: Store) -> None:
        super().__init__(use_cache=False, case_sensitive=True)
        self._store = store

    async def get_suggestion(self, value: str) -> str | None:
        start, state = regex.split(r"[\s,+(*]", value)[-1], self._store.state
        if len(start) < 2 or state.own_vectors:
            return None
        lexicon = state.model.lexicon
        word = None if lexicon.has_token(start) else lexicon.commonest_completion(start)
        return value + word.removeprefix(start) if word else None


class PathSuggester(Suggester):
    def __init__(self) -> None:
        super().__init__(use_cache=False, case_sensitive=True)

    async def get_suggestion(self, value: str) -> str | None:
        paths = await asyncio.to_thread(paths_starting, value)
        if paths and os.path.normcase(paths[0]).startswith(os.path.normcase(value)):
            return visible(paths[0])
        return None


def typed_paths(text: str) -> list[Path]:
    """Paths typed with ; between them, or dropped together, which puts spaces between them."""
    names = [name.strip() for name in text.split(";") if name.strip()]
    readings = [names, [text]]
    with suppress(ValueError):  # a quote that is never closed
        readings.append(shlex.split(text, posix=os.name != "nt"))
    found = (each for each in readings if all(os.path.lexists(typed_path(name)) for name in each))
    return [typed_path(name) for name in next(found, names)]


def paths_starting(text: str) -> list[str]:
    """The paths that complete a text, each spelt as it was begun. A folder ends in a slash."""
    was_dropped = "\\" in text or text.startswith(("'", '"'))
    return _matches(text) or (_matches(str(typed_path(text))) if was_dropped else [])


def _matches(text: str) -> list[str]:
    folder = text.removesuffix(os.path.basename(text))  # noqa: PTH119 (Path drops a last slash)
    pattern = glob.escape(os.path.expanduser(folder) + text[len(folder) :]) + "*"  # noqa: PTH111
    paths = map(Path, sorted(glob.glob(pattern))[:MAX_PATHS])  # noqa: PTH207
    return [folder + path.name + ("/" if path.is_dir() else "") for path in paths]
