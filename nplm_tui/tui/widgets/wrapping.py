"""Soft wrapping whose cost follows the size of an edit, and not of the paragraph.

Textual wraps a whole paragraph again at every key, and splits it again for each row it paints.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise

from rich.cells import cell_len, chop_cells
from textual.geometry import Offset, clamp
from textual.widgets.text_area import DocumentBase, Location, WrappedDocument

from nplm_tui.display import visible


def shown(text: str) -> str:
    """Character for character. A tab is a space, as it is to the model."""
    return text if text.isprintable() else visible(text.replace("\t", " "))


def row_breaks(line: str, width: int, start: int = 0) -> Iterator[int]:
    """The column at which each row after the one at `start` begins."""
    while width:
        row = shown(line[start : start + width])
        if not row.isascii() and cell_len(row) > width:
            row = chop_cells(row, width)[0] or row[0]
        if start + len(row) >= len(line):
            return
        start += row.rfind(" ") + 1 or len(row)
        yield start


class Wrapping(WrappedDocument):
    """A line of the document is a paragraph, and takes one or more rows on screen."""

    def __init__(self, document: DocumentBase) -> None:
        self.width = -1
        self._breaks: list[list[int]] = []  # of each line
        self._first_rows = [0]  # of each line, and then the height
        super().__init__(document)

    @property
    def height(self) -> int:
        return self._first_rows[-1]

    def wrap(self, width: int, tab_width: int | None = None) -> None:
        if width != self.width:
            self.width = width
            self._set_breaks(slice(None), self.document.lines)

    def wrap_range(self, start: Location, old_end: Location, new_end: Location) -> None:
        line = start[0]
        if line == old_end[0] == new_end[0]:
            rows = len(self._breaks[line])
            self._wrap_within(line, start[1], new_end[1], shift=new_end[1] - old_end[1])
            if len(self._breaks[line]) != rows:
                self._count_rows()
        else:
            lines = self.document.lines[line : new_end[0] + 1]
            self._set_breaks(slice(line, old_end[0] + 1), lines)

    def row(self, y: int) -> tuple[int, int, int]:
        """The line that a row belongs to, and the columns at which it starts and ends."""
        line = bisect_right(self._first_rows, y) - 1
        breaks, number = self._breaks[line], y - self._first_rows[line]
        end = breaks[number] if number < len(breaks) else len(self.document[line])
        return line, breaks[number - 1] if number else 0, end

    def get_offsets(self, line_index: int) -> list[int]:
        return self._breaks[line_index]

    def get_sections(self, line_index: int) -> list[str]:
        line = self.document[line_index]
        return [line[a:b] for a, b in pairwise([0, *self._breaks[line_index], len(line)])]

    def location_to_offset(self, location: Location) -> Offset:
        line, column = min(location, self.document.end)
        y = self._first_rows[line] + bisect_right(self._breaks[line], column)
        return Offset(cell_len(shown(self.document[line][self.row(y)[1] : column])), y)

    def offset_to_location(self, offset: Offset) -> Location:
        line, start, end = self.row(clamp(offset.y, 0, self.height - 1))
        row = shown(self.document[line][start:end])
        columns = range(1, len(row) + (end == len(self.document[line])))  # one past a line's end
        return line, start + bisect_right(columns, offset.x, key=lambda n: cell_len(row[:n]))

    def get_target_document_column(self, line_index: int, x_offset: int, y_offset: int) -> int:
        rows = range(self._first_rows[line_index], self._first_rows[line_index + 1])
        return self.offset_to_location(Offset(x_offset, rows[y_offset]))[1]

    def _wrap_within(self, line: int, start: int, end: int, shift: int) -> None:
        """From just before an edit, until a row starts with the same word as it did."""
        old = self._breaks[line]
        new = self._breaks[line] = old[: bisect_left(old, start - self.width)]
        for column in row_breaks(self.document[line], self.width, new[-1] if new else 0):
            same = bisect_left(old, column - shift)
            if column >= end and old[same : same + 1] == [column - shift]:
                new += [later + shift for later in old[same:]]
                return
            new.append(column)

    def _set_breaks(self, replaced: slice, lines: list[str]) -> None:
        self._breaks[replaced] = [list(row_breaks(line, self.width)) for line in lines]
        self._count_rows()

    def _count_rows(self) -> None:
        self._first_rows = [0, *accumulate(len(breaks) + 1 for breaks in self._breaks)]
