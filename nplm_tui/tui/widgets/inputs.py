"""One-line inputs, and the labelled ones above a view."""

import regex
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.geometry import Size
from textual.reactive import reactive
from textual.widgets import Input, Label

from nplm_tui.display import visible
from nplm_tui.tui.state.fields import Completion, Field
from nplm_tui.tui.state.workspace import Workspace
from nplm_tui.tui.widgets.drawing import line
from nplm_tui.tui.widgets.internals import suggest_at_once
from nplm_tui.tui.widgets.paths import PathSuggester
from nplm_tui.tui.widgets.wording import worded

LONGEST = 2000  # characters
SHORTEST_COMPLETED = 2


class PlainInput(Input):
    BINDINGS = [
        Binding("down", "app.focus_next", show=False),
        Binding("up", "app.focus_previous", show=False),
    ]

    def validate_value(self, value: str) -> str:
        return visible(value[:LONGEST])

    def on_paste(self, event: events.Paste) -> None:
        event.text = " ".join(event.text.splitlines())  # Input would keep only the first line


class FieldInput(PlainInput):
    """Reports each change in time for the same frame. Input's own message takes one more."""

    virtual_size = reactive(Size(0, 0))  # Input's own lays the whole screen out at every key

    def __init__(self, field: Field, workspace: Workspace) -> None:
        self._field, self._workspace = field, workspace
        super().__init__(
            workspace.fields[field],
            suggester=PathSuggester() if field.completion is Completion.PATHS else None,
            compact=True,
        )

    def watch_value(self, value: str) -> None:
        if self._field.completion is Completion.WORDS and self.has_focus:
            start = regex.split(r"[\s,+]", value)[-1]
            if len(start) >= SHORTEST_COMPLETED:
                lexicon, word = self._workspace.model.lexicon, start
                if not lexicon.has_token(start):
                    word = lexicon.commonest_completion(start) or start
                suggest_at_once(self, value + word.removeprefix(start))
        if value != self._workspace.fields[self._field]:
            self._workspace.fields[self._field] = value


class FieldRow(Horizontal):
    def __init__(self, field: Field, workspace: Workspace) -> None:
        super().__init__()
        self.field, self._workspace = field, workspace
        self.input, self._label, self._unit = FieldInput(field, workspace), Label(), ""
        self._name_it()

    def compose(self) -> ComposeResult:
        yield self._label
        yield self.input

    def _name_it(self) -> None:
        field, unit = self.field, self._workspace.model.kind.unit
        if unit != self._unit:
            self._unit = unit
            hint = field.hint_for_letters * (unit == "letter") or worded(field.hint, unit)
            self._label.update(line(worded(field.label, unit)))
            self.input.placeholder = "optional: " * field.optional + hint

    def redraw(self) -> None:
        self._name_it()
        if (value := self._workspace.fields[self.field]) != self.input.value:
            self.input.value = value
            self.input.cursor_position = len(value)
