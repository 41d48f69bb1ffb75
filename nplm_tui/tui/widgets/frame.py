"""A rounded frame with a title and a caption, drawn in a widget's padding.

Textual works out a border's colours again for every line, which at each key costs about as
much as the prediction.
"""

from collections.abc import Callable

from rich.segment import Segment
from rich.style import Style
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from nplm_tui.display import shortened, visible
from nplm_tui.tui.widgets.drawing import QUIET

EDGE, FOCUSED_EDGE, CAPTION = "$foreground 35%", "$primary", "$foreground 75%"


class Frame:
    """Its widget needs `padding: 1 2`."""

    def __init__(self, widget: Widget, title: str = "", button: str = "") -> None:
        self.title, self.caption = title, ""
        self._widget, self._button = widget, button
        self._inks: dict[str, Style] = {}

    @property
    def room(self) -> Size:
        """Inside. Unlike the widget's `size`, it never has the screen laid out to find that."""
        return self._widget.outer_size - (4, 2)

    def around(
        self, inside: Callable[[int], list[Segment]], crop: Region, note: str = ""
    ) -> list[Strip]:
        """`inside` gives each row at its full width. The caption gives way to the note."""
        width, height = self._widget.outer_size
        edge, bold = (FOCUSED_EDGE, "bold") if self._widget.has_focus_within else (EDGE, "")

        def row(y: int) -> list[Segment]:
            if y == 0:
                labels = [self.segment(_label(self.title, width), bold)]
                if self._button:
                    labels += [self.segment("─", edge), self.segment(f" {self._button} ", QUIET)]
                rest = "─" * (width - 3 - Segment.get_line_length(labels))
                return [self.segment("╭─", edge), *labels, self.segment(f"{rest}╮", edge)]
            if y == height - 1:
                label = self.segment(_label(self.caption, width, note), CAPTION)
                rest = "─" * (width - 3 - label.cell_length)
                return [self.segment(f"╰{rest}", edge), label, self.segment("─╯", edge)]
            return [self.segment("│ ", edge), *inside(y - 1), self.segment(" │", edge)]

        return [Strip(row(y), width).crop(*crop.column_span) for y in crop.line_range]

    def is_on_button(self, x: int, y: int) -> bool:
        return y == 0 and 0 <= x - len(f"╭─ {self.title} ─ ") < len(self._button)

    def segment(self, text: str, style: str = "") -> Segment:
        if style not in self._inks:
            own = self._widget.visual_style + self._widget.app.stylesheet.parse_style(style)
            self._inks[style] = self.filtered(own.rich_style)
        return Segment(text, self._inks[style])

    def filtered(self, style: Style) -> Style:
        """Through the app's filters, such as the one for NO_COLOR."""
        sample = [Segment(" ", style)]
        for line_filter in self._widget.get_line_filters():
            sample = line_filter.apply(sample, self._widget.background_colors[1])
        return sample[0].style or Style()

    def forget_colours(self) -> None:
        self._inks.clear()


def _label(text: str, width: int, note: str = "") -> str:
    """What fits in an edge of this width."""
    ending = f" · {note}" if text and note else note
    label = shortened(visible(text).replace("\n", "¶"), width - 6 - len(ending)) + ending
    return label and f" {label} "
