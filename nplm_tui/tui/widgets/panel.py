"""Lines in a frame, painted straight to segments.

Textual works out a border's colours again for every line, which at each key costs about as
much as the prediction. So the frame is drawn here, in the panel's padding.
"""

from collections.abc import Sequence

from rich.segment import Segment
from rich.style import Style
from textual.content import Content
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from nplm_tui.display import shortened, visible
from nplm_tui.tui.widgets.drawing import BLANK, clipped

# The editor's border has the same colours, in app.tcss.
EDGE, FOCUSED_EDGE, CAPTION = "$foreground 35%", "$primary", "$foreground 75%"


class Panel(Widget):
    ALLOW_SELECT = False
    DEFAULT_CSS = "Panel { padding: 1 2; }"

    def __init__(self) -> None:
        super().__init__()
        self._title = self._caption = ""
        self._lines: Sequence[Content] = ()
        self._inks: dict[str, Style | None] = {}

    def show(self, title: str, lines: Sequence[Content], caption: str = "") -> None:
        self._title, self._lines, self._caption = title, lines, caption
        self.refresh()

    def render_lines(self, crop: Region) -> list[Strip]:
        lines, (width, height) = self._lines, self.outer_size
        edge, title_style = (FOCUSED_EDGE, "bold") if self.has_focus_within else (EDGE, "")

        def row(y: int) -> list[Segment]:
            if y == 0:
                label = self._segment(_label(self._title, width), title_style)
                rest = "─" * (width - 3 - label.cell_length)
                return [self._segment("╭─", edge), label, self._segment(f"{rest}╮", edge)]
            if y == height - 1:
                more = "↓ more" if len(lines) > height - 2 else ""
                label = self._segment(_label(self._caption, width, more), CAPTION)
                rest = "─" * (width - 3 - label.cell_length)
                return [self._segment(f"╰{rest}", edge), label, self._segment("─╯", edge)]
            inside = self._segments(lines[y - 1] if y <= len(lines) else BLANK, width - 4)
            return [self._segment("│ ", edge), *inside, self._segment(" │", edge)]

        return [Strip(row(y), width).crop(*crop.column_span) for y in crop.line_range]

    def on_descendant_focus(self) -> None:
        self.refresh()

    def on_descendant_blur(self) -> None:
        self.refresh()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._inks.clear()

    def _segments(self, content: Content, width: int) -> list[Segment]:
        """These lines never wrap, and their spans never overlap."""
        if content.cell_length > width:
            content = clipped(content, width)
        text, segments, at = content.plain, [], 0
        for start, end, style in content.spans:
            if start > at:
                segments.append(self._segment(text[at:start]))
            segments.append(self._segment(text[start:end], str(style)))
            at = end
        return [*segments, self._segment(text[at:] + " " * (width - content.cell_length))]

    def _segment(self, text: str, style: str = "") -> Segment:
        if style not in self._inks:
            own = self.visual_style + self.app.stylesheet.parse_style(style)
            sample = [Segment(" ", own.rich_style)]
            for line_filter in self.get_line_filters():  # such as the one for NO_COLOR
                sample = line_filter.apply(sample, self.background_colors[1])
            self._inks[style] = sample[0].style
        return Segment(text, self._inks[style])


def _label(text: str, width: int, note: str = "") -> str:
    """What fits in an edge of this width. The text gives way to the note."""
    ending = f" · {note}" if text and note else note
    label = shortened(visible(text).replace("\n", "¶"), width - 6 - len(ending)) + ending
    return label and f" {label} "
