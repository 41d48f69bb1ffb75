"""Lines in a frame, painted straight to segments."""

from collections.abc import Sequence

from rich.segment import Segment
from textual.content import Content
from textual.geometry import Region, Size
from textual.reactive import reactive
from textual.strip import Strip
from textual.widget import Widget

from nplm_tui.tui.widgets.drawing import BLANK, clipped
from nplm_tui.tui.widgets.frame import Frame


class Panel(Widget):
    ALLOW_SELECT = False
    DEFAULT_CSS = "Panel { padding: 1 2; }"

    virtual_size = reactive(Size(0, 0), repaint=False)  # Widget's would lay the screen out again

    def __init__(self) -> None:
        super().__init__()
        self._frame = Frame(self)
        self._lines: Sequence[Content] = ()
        self._painted_at = Size(0, 0)

    @property
    def room(self) -> Size:
        return self._frame.room

    def show(self, title: str, lines: Sequence[Content], caption: str = "") -> None:
        self._frame.title, self._lines, self._frame.caption = title, lines, caption
        if self._painted_at == self.outer_size:  # at a new size, it is about to be painted anyway
            self.refresh()

    def render_lines(self, crop: Region) -> list[Strip]:
        lines, (width, height), self._painted_at = self._lines, self.room, self.outer_size

        def row(y: int) -> list[Segment]:
            return self._segments(lines[y] if y < len(lines) else BLANK, width)

        return self._frame.around(row, crop, note="↓ more" * (len(lines) > height))

    def on_descendant_focus(self) -> None:
        self.refresh()

    def on_descendant_blur(self) -> None:
        self.refresh()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._frame.forget_colours()

    def _segments(self, content: Content, width: int) -> list[Segment]:
        """These lines never wrap, and their spans never overlap."""
        if content.cell_length > width:
            content = clipped(content, width)
        text, segment, segments, at = content.plain, self._frame.segment, [], 0
        for start, end, style in content.spans:
            if start > at:
                segments.append(segment(text[at:start]))
            segments.append(segment(text[start:end], str(style)))
            at = end
        return [*segments, segment(text[at:] + " " * (width - content.cell_length))]
