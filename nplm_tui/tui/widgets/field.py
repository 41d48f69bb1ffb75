"""One-line inputs, and the labelled ones above a view."""

import glob
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import regex
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.geometry import Size
from textual.reactive import reactive
from textual.widgets import Input, Label

from nplm_tui.display import visible
from nplm_tui.tui.state.workspace import Workspace
from nplm_tui.tui.widgets.drawing import line

LONGEST = 2000  # characters


@dataclass(frozen=True)
class Entry:
    name: str  # in `Workspace.entries`
    label: str
    default: str = ""
    hint: str = ""
    completes: Literal["words", "paths", None] = None
    optional: bool = False


class PlainInput(Input):
    BINDINGS = [
        Binding("down", "app.focus_next", show=False),
        Binding("up", "app.focus_previous", show=False),
    ]

    def validate_value(self, value: str) -> str:
        return visible(value[:LONGEST])

    def _on_paste(self, event: events.Paste) -> None:
        event.text = " ".join(event.text.splitlines())  # Input would keep only the first line


class LiveInput(PlainInput):
    """Reports each change, and offers its completion, in time for the same frame.

    Input's own messages and suggester would each take a frame more.
    """

    virtual_size = reactive(Size(0, 0))  # Input's own lays the whole screen out at every key

    def __init__(self, entry: Entry, workspace: Workspace) -> None:
        self._entry, self._workspace = entry, workspace
        hint = "optional: " * entry.optional + entry.hint
        super().__init__(workspace.entries[entry.name], hint, compact=True)

    def watch_value(self, value: str) -> None:
        self._suggestion = self._completed(value)  # shown in grey; the right arrow takes it
        if value != self._workspace.entries[self._entry.name]:
            self._workspace.enter(**{self._entry.name: value})

    def _completed(self, value: str) -> str:
        if self._entry.completes == "paths" and value:
            return visible(next(iter(paths_starting(value)), ""))
        model, word = self._workspace.model, regex.split(r"[\s,+]", value)[-1]
        if self._entry.completes != "words" or len(word) < 2 or word in model.tokenizer.term_ids:
            return ""
        return value + (model.lexicon.commonest_completion(word) or word).removeprefix(word)


def paths_starting(text: str) -> list[str]:
    home = str(Path.home()) if text.startswith("~/") else ""
    pattern = glob.escape(home + text[1:] if home else text) + "*"
    paths = sorted(glob.glob(pattern))[:500]  # noqa: PTH207 (the text is kept as it was typed)
    return [
        ("~" + path[len(home) :] if home else path) + "/" * Path(path).is_dir() for path in paths
    ]


class Field(Horizontal):
    def __init__(self, entry: Entry, workspace: Workspace) -> None:
        super().__init__()
        self.entry, self._workspace = entry, workspace
        self.input = LiveInput(entry, workspace)

    def compose(self) -> ComposeResult:
        yield Label(line(self.entry.label))
        yield self.input

    def redraw(self) -> None:
        if (value := self._workspace.entries[self.entry.name]) != self.input.value:
            self.input.value = value
            self.input.cursor_position = len(value)
