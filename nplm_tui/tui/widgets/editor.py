"""The context: a text area that shows what the model sees of it, and what the model wrote."""

from bisect import bisect_right
from functools import cache
from itertools import accumulate, pairwise

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.binding import Binding
from textual.color import Color
from textual.geometry import Region
from textual.strip import Strip
from textual.widgets import TextArea
from textual.widgets.text_area import DocumentNavigator, Edit, EditResult, Location

from nplm_tui.core.text.context import Window
from nplm_tui.display import ending
from nplm_tui.tui.state.draft import difference, with_plain_breaks
from nplm_tui.tui.state.workspace import Workspace
from nplm_tui.tui.widgets.frame import Frame
from nplm_tui.tui.widgets.wrapping import Wrapping, shown

# How bright the text is: in the window, up to so many words back in memory, and beyond.
SEEN, UNSEEN = 1.0, 0.45
REMEMBERED = ((128, 0.56), (64, 0.62), (32, 0.68), (16, 0.74), (8, 0.8))


class Editor(TextArea):
    """It paints its own rows, so that a key costs the same in a long text as in a short one."""

    COMPONENT_CLASSES = {"editor--generated"}
    BINDINGS = [
        Binding("super+z", "app.undo", show=False),  # TextArea's has a history of its own
        Binding("ctrl+a", "select_all", show=False),
        Binding("ctrl+home", "go_to_edge(False)", show=False),
        Binding("ctrl+end", "go_to_edge(True)", show=False),
    ]

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(id="context", max_checkpoints=1)
        self.workspace = workspace
        self._frame = Frame(self, "Context", button="^l Clear")
        self.cursor_blink = False
        self.disable_messages(self.Changed, self.SelectionChanged)  # nothing listens for them
        self.wrapped_document = self._wrapping = Wrapping(self.document)
        self.navigator = DocumentNavigator(self._wrapping)
        self._text, self._rows = "", 0
        self._line_starts = [0, 1]  # in the text, and then one past its end
        self._brightness = [(0, SEEN)]  # from each of these places in the text onward
        self._style = cache(lambda *look: self._frame.filtered(self._look_up_style(*look)))

    # Editing

    def edit(self, edit: Edit) -> EditResult:
        """Every change by hand comes through here, and reaches the workspace at once."""
        edit.text = with_plain_breaks(edit.text)
        result = self._apply(edit)
        if self._text != self.workspace.prompt.text:
            self.workspace.prompt.type(self._text)
        return result

    def redraw(self) -> None:
        text = self.workspace.prompt.text
        if text != self._text:
            self._take_up(text)
        if self._rows != self._wrapping.height:  # the stylesheet sets the limits
            self._rows = self._wrapping.height
            self.styles.height = self._rows + self.gutter.height
        sight = self.workspace.model.reader.window(text, self.workspace.prompt.context)
        self._brightness = _brightness(sight)
        earlier = f" · remembers {len(sight.remembered)} more" * bool(sight.remembered)
        seen = ending(sight.text, max(self.size.width - 20 - len(earlier), 16))
        is_list = self.workspace.model.kind.is_list
        self.placeholder = f"Type the start of {'an item' if is_list else 'a sentence'}"
        seen = seen or f"a new {'line' if is_list else 'paragraph'}"
        self._frame.caption = f"the model sees: {seen}{earlier}"
        self.refresh()

    def action_go_to_edge(self, end: bool) -> None:
        self.move_cursor(self.document.end if end else self.document.start)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if event.y in (0, self.outer_size.height - 1):
            event.prevent_default()  # or the cursor would go to a row that is out of sight

    async def on_click(self, event: events.Click) -> None:
        if self._frame.is_on_button(event.x, event.y):
            await self.app.run_action("clear")

    def on_resize(self) -> None:
        self.redraw()
        self.call_after_refresh(self.scroll_cursor_visible)

    def find_matching_bracket(self, bracket: str, search_from: Location) -> None:
        """TextArea would search the whole text whenever the cursor is on a bracket."""

    def _apply(self, edit: Edit) -> EditResult:
        result = super().edit(edit)
        self._text = self.text
        self._line_starts = [0, *accumulate(len(each) + 1 for each in self.document.lines)]
        if self._rows != self._wrapping.height:  # which TextArea did not know when it scrolled
            self.scroll_cursor_visible()
        return result

    def _take_up(self, text: str) -> None:
        """Follow a change made elsewhere. The cursor stays with a small one, as after an undo."""
        start, old_end, new_end = difference(self._text, text)
        self._apply(Edit(text[start:new_end], self._place(start), self._place(old_end), False))
        if len(text) - new_end < max(old_end, new_end) - start:
            self.move_cursor(self.document.end)

    def _place(self, index: int) -> Location:
        number = bisect_right(self._line_starts, index) - 1
        return number, index - self._line_starts[number]

    # Painting

    def render_lines(self, crop: Region) -> list[Strip]:
        top, width, plain = self.scroll_offset.y, self._frame.room.width, self._style(SEEN)

        def row(y: int) -> list[Segment]:
            segments = self._segments(top + y) if top + y < self._wrapping.height else []
            return Segment.adjust_line_length(segments, width, plain)

        return self._frame.around(row, crop)

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._style.cache_clear()
        self._frame.forget_colours()

    def _segments(self, y: int) -> list[Segment]:
        """A row, cut wherever its style changes. All places here are indexes in the text."""
        if not self._text:
            hint, mark = str(self.placeholder), "cursor" * self.has_focus
            initial = Segment(hint[:1], self._style(UNSEEN, False, mark))
            return [initial, Segment(hint[1:], self._style(UNSEEN))]
        number, *columns = self._wrapping.row(y)
        start, end = (self._line_starts[number] + column for column in columns)
        row = shown(self._text[start:end])
        if end + 1 == self._line_starts[number + 1]:
            row, end = row + " ", end + 1  # for the cursor, or a selected line break
        anchor, cursor = (self._line_starts[each] + column for each, column in self.selection)
        generated = [edge for written in self.workspace.prompt.draft.generated for edge in written]
        edges = {anchor, cursor, cursor + 1, *generated, *dict(self._brightness)}

        segments = []
        for first, last in pairwise([start, *sorted(e for e in edges if start < e < end), end]):
            brightness = next(level for at, level in reversed(self._brightness) if at <= first)
            is_generated = bisect_right(generated, first) % 2 == 1
            mark = "selection" * (min(anchor, cursor) <= first < max(anchor, cursor))
            mark = "cursor" if first == cursor and self.has_focus else mark
            style = self._style(brightness, is_generated, mark)
            segments.append(Segment(row[first - start : last - start], style))
        return segments

    def _look_up_style(
        self, brightness: float, is_generated: bool = False, mark: str = ""
    ) -> Style:
        style = self.rich_style
        if is_generated:
            colour = self.get_component_rich_style("editor--generated").color
            style += Style(color=colour, italic=True)
        if mark:
            return style + self.get_component_rich_style(f"text-area--{mark}")
        ink, paper = Color.from_rich_color(style.color), Color.from_rich_color(style.bgcolor)
        if self.app.native_ansi_color:  # the terminal's own colours, which cannot be mixed
            return style + Style(dim=brightness < SEEN)
        return style + Style(color=paper.blend(ink, brightness).rich_color)


def _brightness(sight: Window) -> list[tuple[int, float]]:
    """Each place in the text at which it gets brighter, in order."""
    words = sight.remembered
    fading = [(words[:age][-1], level) for age, level in REMEMBERED if words]
    return [(0, UNSEEN), *fading, (sight.start, SEEN)]
