"""The text: a text area that shows what the model sees of it, and what the model wrote."""

from itertools import pairwise
from typing import cast

from rich.style import Style
from rich.text import Text
from textual.binding import Binding
from textual.color import Color
from textual.widgets import TextArea
from textual.widgets.text_area import Document, Edit, EditResult

from nplm_tui.display import ending, visible
from nplm_tui.tui.state.draft import difference, with_plain_breaks
from nplm_tui.tui.state.state import Store
from nplm_tui.tui.widgets.drawing import line

# How bright the text is: beyond the model's memory, and up to so many words back in it.
UNSEEN = 0.45
REMEMBERED = ((128, 0.56), (32, 0.68), (8, 0.8))


class Editor(TextArea):
    COMPONENT_CLASSES = {"editor--generated"}
    BINDINGS = [
        Binding("escape", "app.stop_writing", "Stop"),
        Binding("ctrl+g", "app.generate", "Generate", key_display="^g/F8"),
        Binding("ctrl+n", "app.add_one('word')", "Add a word"),
        Binding("ctrl+n", "app.add_one('letter')", "Add a letter"),
        Binding("ctrl+l", "app.clear", "Clear"),
        Binding("tab", "app.focus_next", "Choose below", key_display="Tab", priority=True),
        Binding("ctrl+z,super+z", "app.undo", show=False),  # TextArea's history knows no model
        Binding("ctrl+a", "select_all", show=False),
        Binding("ctrl+home", "go_to_edge(False)", show=False),
        Binding("ctrl+end", "go_to_edge(True)", show=False),
    ]

    def __init__(self, store: Store) -> None:
        super().__init__(id="text", max_checkpoints=1, highlight_cursor_line=False)
        self._store = store
        self.border_title = "Text"
        self.cursor_blink = self.match_cursor_bracket = False
        self._styles: list[tuple[Style, int, int]] = []  # each for a range of the whole text

    def edit(self, edit: Edit) -> EditResult:
        """Every change by hand comes through here, and reaches the state at once."""
        edit.text = with_plain_breaks(edit.text)
        is_at_end = edit.top == self.document.end
        if self._store.state.draft.is_example and is_at_end and edit.text[:1].isalnum():
            edit.from_location = self.document.start
        result = super().edit(edit)
        if self.text != self._store.state.text:
            self._store.state = self._store.state.typed(self.text)
        return result

    def redraw(self) -> None:
        state = self._store.state
        if state.text != self.text:
            self._take_up(state.text)
        window = state.model.reader.window(state.text, state.context)
        words = window.remembered
        levels = [(words[:age][-1], level) for age, level in REMEMBERED if words]
        styles = [
            (self._faded(level), start, end)
            for (start, level), (end, _) in pairwise([(0, UNSEEN), *levels, (window.start, 1)])
        ]
        written = self.get_component_rich_style("editor--generated", partial=True)
        styles += [(written, start, end) for start, end in state.draft.generated]
        if styles != self._styles:
            self._styles = styles
            self.notify_style_update()
            self.refresh()
        self.placeholder = f"Start typing your {state.model.kind.sentence}"
        seen = ending(window.text, max(self.size.width - 22, 16)) or "(empty)"
        self.border_subtitle = line(f"Context window: {seen}")

    def get_line(self, line_index: int) -> Text:
        plain = self.document.get_line(line_index)
        if not plain.isprintable():  # character for character, so that the cursor stays right
            plain = "\t".join(map(visible, plain.split("\t")))
        text, offset = Text(plain, end="", no_wrap=True), self._index(line_index)
        for style, start, end in self._styles:
            if end > offset:
                text.stylize(style, max(start - offset, 0), end - offset)
        return text

    def action_go_to_edge(self, end: bool) -> None:
        self.move_cursor(self.document.end if end else self.document.start)

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self.call_next(self.redraw))

    def on_resize(self) -> None:
        self.redraw()
        self.call_after_refresh(self.scroll_cursor_visible)

    def _take_up(self, text: str) -> None:
        """Follow a change made elsewhere. The cursor stays with a small one, as after an undo."""
        start, old_end, new_end = difference(self.text, text)
        place = cast(Document, self.document).get_location_from_index
        super().edit(Edit(text[start:new_end], place(start), place(old_end), False))
        is_large = len(text) - new_end < max(old_end, new_end) - start
        if is_large or self._store.state.draft.is_example:
            self.move_cursor(self.document.end)

    def _index(self, line_index: int) -> int:
        return cast(Document, self.document).get_index_from_location((line_index, 0))

    def _faded(self, brightness: float) -> Style:
        if self.app.native_ansi_color:  # the terminal's own colours, which cannot be mixed
            return Style(dim=True)
        style = self.rich_style
        ink, paper = Color.from_rich_color(style.color), Color.from_rich_color(style.bgcolor)
        return Style(color=paper.blend(ink, brightness).rich_color)
