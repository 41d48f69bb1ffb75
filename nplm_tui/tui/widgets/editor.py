"""The context: a text area that shows the model's window, and what the model wrote."""

from rich.style import Style
from rich.text import Text
from textual.geometry import Region
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widgets import TextArea
from textual.widgets.text_area import Edit, EditResult

from nplm_tui.display import ending, visible
from nplm_tui.tui.state.draft import with_plain_breaks
from nplm_tui.tui.state.workspace import Workspace
from nplm_tui.tui.widgets.drawing import line

# Wrapping a long text again at every key is slow, so the start of one is folded out of
# sight. It is still part of the text, and comes back as the end is deleted.
MOST_SHOWN, SHOWN_AFTER_FOLDING, FEWEST_SHOWN = 6000, 3000, 200


class Editor(TextArea):
    COMPONENT_CLASSES = {"editor--generated"}

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(
            id="context",
            highlight_cursor_line=False,
            max_checkpoints=1,
            placeholder="Type the start of a sentence",
        )
        self.workspace = workspace
        self.match_cursor_bracket = False
        self.disable_messages(self.Changed, self.SelectionChanged)  # nothing listens for them
        self._folded = ""
        self._window_start = 0
        self._styled: object = None  # the theme whose colours have been looked up

    def edit(self, edit: Edit) -> EditResult:
        """Every change by hand comes through here, and reaches the workspace at once."""
        edit.text = with_plain_breaks(edit.text)
        if len(edit.text) <= MOST_SHOWN:
            result = super().edit(edit)
            if (text := self._folded + self.text) != self.workspace.draft.text:
                self.workspace.type(text)
            return result
        before, after = (
            self.get_text_range((0, 0), edit.top),
            self.get_text_range(edit.bottom, self.document.end),
        )
        self.workspace.type(self._folded + before + edit.text + after)
        return EditResult(self.document.end, "")

    def redraw(self) -> None:
        text = self.workspace.draft.text
        if text != self._folded + self.text or not self._is_well_folded(text):
            if not self._is_well_folded(text):
                self._folded = text[:-SHOWN_AFTER_FOLDING] if len(text) > MOST_SHOWN else ""
            self.load_text(text[len(self._folded) :])
            self.move_cursor(self.document.end)

        sight = self.workspace.model.reader.sight(text, self.workspace.context)
        self._window_start, seen = sight.window, sight.words
        folded = (
            f" ({len(self._folded):,} earlier characters are kept, out of sight)"
            if self._folded
            else ""
        )
        if folded or self.border_title != "Context":
            self.border_title = line("Context" + folded)
        seen = ending(seen, max(self.size.width - 20, 20))
        self.border_subtitle = line(f"the model sees: {seen or 'the start of a paragraph'}")
        self._line_cache.clear()  # they were drawn with the old window
        self.refresh()

    def get_line(self, line_index: int) -> Text:
        plain = "\t".join(map(visible, self.document.get_line(line_index).split("\t")))
        text = Text(plain, end="", no_wrap=True)
        start = len(self._folded) + sum(len(each) + 1 for each in self.document.lines[:line_index])
        for first, last in self.workspace.draft.generated:
            if last > start:
                generated = Style(
                    color=self.get_component_rich_style("editor--generated").color, italic=True
                )
                text.stylize(generated, max(first - start, 0), last - start)
        if self._window_start > start:
            text.stylize(Style(dim=True), 0, self._window_start - start)
        return text

    def render_lines(self, crop: Region) -> list[Strip]:
        """TextArea looks up all its colours for every painting, which is a tenth of a key."""
        if self._styled is self._theme:
            return ScrollView.render_lines(self, crop)
        self._styled = self._theme
        return super().render_lines(crop)

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._styled = None

    def on_resize(self) -> None:
        self.redraw()
        self.call_after_refresh(self.scroll_cursor_visible)

    def _is_well_folded(self, text: str) -> bool:
        shown = len(text) - len(self._folded)
        return (
            text.startswith(self._folded)
            and (FEWEST_SHOWN if self._folded else 0) <= shown <= MOST_SHOWN
        )
