"""The futures of a model of a list: a screenful of whole items, in columns."""

from dataclasses import dataclass

from rich.cells import cell_len
from textual.content import Content

from nplm_tui.display import ending
from nplm_tui.tui.views.predict.continuations import Continuation, Continuations
from nplm_tui.tui.widgets.drawing import GAIN, MARK, QUIET, clipped, columns, line
from nplm_tui.tui.widgets.painting import Painting, Rows, Viewport

NARROWEST, AROUND = 18, 7  # cells for a column, and those of them that the text cannot have
MOST_ITEMS = 200
MARKS = {True: ("seen ", QUIET), False: ("new  ", GAIN), None: ("     ", "")}


@dataclass(frozen=True)
class Items:
    start: str  # of the line, which they all go on from
    futures: Continuations
    rows: Rows
    is_complete: bool
    column_width: int
    column_height: int

    def at(self, x: int, y: int) -> int | None:
        place = x // self.column_width * self.column_height + y
        return place if y < self.column_height and place in self.rows.shown else None


def items_to_fill(width: int, height: int) -> int:
    return min(max(width // NARROWEST * height, 1), MOST_ITEMS)


def laid_out(start: str, futures: Continuations, is_complete: bool, viewport: Viewport) -> Items:
    """Long items make for fewer columns. Those that are then left over are not shown."""
    longest = max(cell_len(start + each.text) for each in futures)
    across = max(viewport.width // max(longest + AROUND, NARROWEST), 1)
    shown = futures[: across * viewport.height]
    rows, down = viewport.rows(len(shown), len(shown)), -(-len(shown) // across)
    return Items(start, shown, rows, is_complete, viewport.width // across, down)


def paint_items(items: Items) -> Painting:
    width, down = items.column_width, items.column_height
    cells = [_cell(items.start, items.futures[i], chosen, width) for i, chosen in items.rows]
    lines = columns(*((cells[i : i + down], width) for i in range(0, len(cells), down)), gap="")
    marks = [each.seen for each in items.futures]
    title, caption = f"{len(marks)} items", ""
    if items.start:
        title += f" that start with “{ending(items.start, 16)}”. Ctrl+L clears the start."
    if items.is_complete:
        caption = f"{marks.count(False)} are new, and {marks.count(True)} are in the training list."
        if None in marks:
            caption = "This model has no record of which items it was trained on."
    return Painting(title, lines, caption, items.rows, rows_at=None)


def _cell(start: str, item: Continuation, chosen: bool, width: int) -> Content:
    text = line((start + item.text, MARK if chosen else ""))
    return line(("▸" if chosen else " ", MARK), MARKS[item.seen], clipped(text, width - AROUND))
